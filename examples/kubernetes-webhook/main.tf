# Helm calls cert-manager installed before the API server can reach and trust its admission
# webhook, so the first Issuer is refused with "failed calling webhook". This module completes once
# a dry-run create of an Issuer keeps succeeding. Make each Issuer and Certificate depend on it.

terraform {
  required_providers {
    propagation = {
      source = "terraform.local/local/propagation"
    }
  }
}

variable "cluster" {
  description = "A token, or a client certificate and key. An AKS cluster's kube_config[0] fits as it is."
  sensitive   = true
  type = object({
    host                   = string
    cluster_ca_certificate = string
    client_certificate     = optional(string)
    client_key             = optional(string)
    token                  = optional(string)
  })
}

variable "release" {
  description = "Something that changes with each install or upgrade, such as the Helm release's revision."
  type        = string
}

resource "propagation_wait" "webhook" {
  triggers = { release = var.release }
  timeout  = "10m"

  http {
    method  = "POST"
    url     = "${var.cluster.host}/apis/cert-manager.io/v1/namespaces/default/issuers?dryRun=All"
    headers = var.cluster.token == null ? {} : { Authorization = "Bearer ${var.cluster.token}" }
    body = jsonencode({
      apiVersion = "cert-manager.io/v1"
      kind       = "Issuer"
      metadata   = { generateName = "webhook-check-" }
      spec       = { selfSigned = {} }
    })
    ca_certificate_pem     = var.cluster.cluster_ca_certificate
    client_certificate_pem = var.cluster.client_certificate
    client_key_pem         = var.cluster.client_key
  }
}
