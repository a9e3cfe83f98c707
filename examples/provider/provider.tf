terraform {
  required_providers {
    propagation = {
      source = "terraform.local/local/propagation"
    }
  }
}

# Signs in as azurerm does: from the ARM_* variables, or else through the Azure CLI.
provider "propagation" {}
