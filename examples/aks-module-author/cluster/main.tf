terraform {
  required_providers {
    azurerm     = { source = "hashicorp/azurerm" }
    propagation = { source = "terraform.local/local/propagation" }
  }
}

variable "resource_group_name" {
  type = string
}

variable "location" {
  type    = string
  default = "westeurope"
}

variable "subnet_id" {
  type = string
}

variable "identity_id" {
  type = string
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "example"
  location            = var.location
  resource_group_name = var.resource_group_name
  dns_prefix          = "example"

  identity {
    type         = "UserAssigned"
    identity_ids = [var.identity_id]
  }

  default_node_pool {
    name           = "default"
    node_count     = 1
    vm_size        = "Standard_D2s_v5"
    vnet_subnet_id = var.subnet_id
  }
}

resource "stable_principal" "cluster" {
  provider    = propagation # the type's prefix is not the provider's name
  resource_id = var.identity_id
}

resource "azurerm_role_assignment" "subnet" {
  scope                = var.subnet_id
  role_definition_name = "Network Contributor"
  principal_id         = stable_principal.cluster.principal_id
  principal_type       = stable_principal.cluster.principal_type
}
