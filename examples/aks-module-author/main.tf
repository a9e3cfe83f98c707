# The module finds its identity with stable_principal, so its role assignment stays as it is.

terraform {
  required_providers {
    azurerm     = { source = "hashicorp/azurerm" }
    propagation = { source = "terraform.local/local/propagation" }
  }
}

provider "azurerm" {
  features {}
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

resource "azurerm_user_assigned_identity" "cluster" {
  name                = "cluster"
  location            = var.location
  resource_group_name = var.resource_group_name
  tags                = { applied_at = timestamp() } # an update in every plan
}

resource "azurerm_role_assignment" "operator" {
  scope                = azurerm_user_assigned_identity.cluster.id
  role_definition_name = "Managed Identity Operator"
  principal_id         = azurerm_user_assigned_identity.cluster.principal_id
  principal_type       = "ServicePrincipal"
}

module "cluster" {
  source     = "./cluster"
  depends_on = [azurerm_role_assignment.operator] # puts off every data source in the module

  resource_group_name = var.resource_group_name
  location            = var.location
  subnet_id           = var.subnet_id
  identity_id         = azurerm_user_assigned_identity.cluster.id
}
