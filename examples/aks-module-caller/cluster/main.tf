# Stands for a published module. Under depends_on, its role assignment is replaced in every apply.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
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

variable "assign_subnet_role" {
  type    = bool
  default = true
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

data "azurerm_user_assigned_identity" "cluster" {
  count               = var.assign_subnet_role ? 1 : 0
  name                = split("/", var.identity_id)[8]
  resource_group_name = split("/", var.identity_id)[4]
}

resource "azurerm_role_assignment" "subnet" {
  count                = var.assign_subnet_role ? 1 : 0
  scope                = var.subnet_id
  role_definition_name = "Network Contributor"
  principal_id         = data.azurerm_user_assigned_identity.cluster[0].principal_id
}
