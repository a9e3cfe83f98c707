terraform {
  required_providers {
    propagation = { source = "terraform.local/local/propagation" }
  }
}

locals {
  principal = "22222222-2222-2222-2222-222222222222"
  client    = "33333333-3333-3333-3333-333333333333"
  group     = "/subscriptions/44444444-4444-4444-4444-444444444444/resourceGroups/kept"
}

resource "propagation_wait" "delay" {
  defer_completion = "10ms"
}

resource "propagation_wait" "everything" {
  ids                   = ["/servicePrincipals/${local.principal}", local.group]
  absent_ids            = ["${local.group}-not"]
  triggers              = { text = "naïve \"quoted\"\n", empty = "" }
  defer_start           = "1ms"
  defer_completion      = "1ms"
  defer_destroy         = "1ms"
  timeout               = "5s"
  on_timeout            = "warn"
  consecutive_successes = 1
  indirect_margin       = "0s"

  sign_in {
    client_id                = local.client
    client_secret_wo         = "never stored"
    client_secret_wo_version = "1"
    roles                    = ["Orders.Read"]
  }
  permission {
    scope   = local.group
    actions = ["*/read"]
  }
  properties {
    id       = local.group
    contains = jsonencode({ name = "kept" })
    present  = ["/id"]
  }
  http {
    url          = "https://app.test/health"
    headers      = { Accept = "text/plain" }
    status_codes = [200, 204]
  }
  dns {
    name      = "localhost"
    addresses = ["127.0.0.0/8", "::1"]
  }
}

resource "stable_principal" "by_client" {
  provider  = propagation
  client_id = local.client
  triggers  = { generation = "1" }
}

resource "stable_principal" "by_name" {
  provider       = propagation
  display_name   = "Kept"
  principal_type = "ServicePrincipal"
}

resource "propagation_pin" "scope" {
  input = local.group
}
