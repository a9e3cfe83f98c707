resource "azuread_application" "aks" {
  display_name = var.name
}

resource "azuread_service_principal" "aks" {
  client_id = azuread_application.aks.client_id
}

resource "azuread_service_principal_password" "aks" {
  service_principal_id = azuread_service_principal.aks.id
}

# Completes once the principal is visible and its new secret signs in, again and again.
resource "propagation_wait" "aks" {
  ids = [azuread_service_principal.aks.id]

  sign_in {
    client_id     = azuread_application.aks.client_id
    client_secret = azuread_service_principal_password.aks.value
  }

  # AKS signs in from its own region, which cannot be observed from here.
  defer_completion = "30s"
}

resource "azurerm_resource_group" "main" {
  name     = var.name
  location = var.location
}

resource "azurerm_kubernetes_cluster" "main" {
  depends_on = [propagation_wait.aks]

  name                = var.name
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
  dns_prefix          = var.name

  default_node_pool {
    name       = "default"
    node_count = 1
    vm_size    = "Standard_D2s_v5"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  service_principal {
    client_id     = azuread_application.aks.client_id
    client_secret = azuread_service_principal_password.aks.value
  }
}
