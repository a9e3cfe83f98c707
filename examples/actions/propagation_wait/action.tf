action "propagation_wait" "group" {
  config {
    ids = [azuread_group.operators.id]
  }
}

resource "azurerm_role_assignment" "operators" {
  scope                = var.scope
  role_definition_name = "Reader"
  principal_id         = azuread_group.operators.object_id

  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.propagation_wait.group]
    }
  }
}
