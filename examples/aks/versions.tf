terraform {
  required_providers {
    azuread = {
      source  = "hashicorp/azuread"
      version = "~> 3.0"
    }
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 4.0"
    }
    propagation = {
      source = "terraform.local/local/propagation"
    }
  }
}

# All three providers sign in from the same ARM_* variables, or through the Azure CLI.
provider "azurerm" {
  features {}
}
