# Lets a cluster's nodes pull images. The grant follows the kubelet identity if that changes.

terraform {
  required_providers {
    azurerm     = { source = "hashicorp/azurerm" }
    propagation = { source = "terraform.local/local/propagation" }
  }
}

provider "azurerm" {
  features {}
}

variable "cluster_id" {
  type = string
}

variable "registry_id" {
  type = string
}

resource "stable_principal" "kubelet" {
  provider    = propagation # the type's prefix is not the provider's name
  resource_id = var.cluster_id
  identity    = "kubelet"
}

resource "azurerm_role_assignment" "pull" {
  scope                = var.registry_id
  role_definition_name = "AcrPull"
  principal_id         = stable_principal.kubelet.principal_id
  principal_type       = stable_principal.kubelet.principal_type
}
