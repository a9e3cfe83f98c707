# A new service principal and its secret, before AKS is asked to use them.
resource "propagation_wait" "aks" {
  ids = [azuread_service_principal.aks.id]

  sign_in {
    client_id     = azuread_application.aks.client_id
    client_secret = azuread_service_principal_password.aks.value
  }

  # AKS signs in from its own region, which cannot be observed from here.
  defer_completion = "30s"
}
