variable "principal_id" {
  type = string
}

# In a module with depends_on, this is read only during apply.
data "azurerm_resource_group" "network" {
  name = "network"
}

resource "propagation_pin" "scope" {
  input = data.azurerm_resource_group.network.id
}

resource "azurerm_role_assignment" "network" {
  scope                = propagation_pin.scope.output
  role_definition_name = "Network Contributor"
  principal_id         = var.principal_id
}
