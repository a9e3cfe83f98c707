variable "identity_id" {
  type = string
}

variable "subnet_id" {
  type = string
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

resource "stable_principal" "operators" {
  provider       = propagation
  display_name   = "Platform operators"
  principal_type = "Group"
}

resource "stable_principal" "pipeline" {
  provider = propagation
  caller   = true
}
