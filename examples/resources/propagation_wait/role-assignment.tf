# A role for the caller: the wait reads the vault until the role is enforced.
resource "propagation_wait" "vault_access" {
  ids = [azurerm_role_assignment.secrets_officer.id]
}

resource "azurerm_key_vault_secret" "password" {
  name         = "password"
  value        = var.password
  key_vault_id = azurerm_key_vault.main.id

  depends_on = [propagation_wait.vault_access]
}
