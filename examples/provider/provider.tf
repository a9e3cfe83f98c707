terraform {
  required_providers {
    propagation = {
      source = "terraform.local/local/propagation"
    }
  }
}

# The block can be left out: the provider signs in as azurerm does, from the same ARM_* variables.
provider "propagation" {}
