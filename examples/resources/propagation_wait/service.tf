# A private endpoint's record, and the service behind it. Neither needs an Azure login.
resource "propagation_wait" "api" {
  triggers = { endpoint = azurerm_private_endpoint.api.id }

  dns {
    name      = "api.internal.example.com"
    addresses = ["10.1.0.0/16"]
  }

  http {
    url           = "https://api.internal.example.com/health"
    body_contains = "ready"
  }
}
