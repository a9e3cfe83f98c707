"""A cluster's secret is rotated, with the real azuread and azurerm."""

import pytest

from harness import dependant

CLUSTER = "azurerm_kubernetes_cluster.main"
CONFIGURATION = """
    variable "generation" {}
    variable "application_id" {}
    variable "client_id" {}

    resource "azuread_application_password" "aks" {
      application_id      = var.application_id
      rotate_when_changed = { generation = var.generation }
      lifecycle { create_before_destroy = true }
    }

    resource "azurerm_kubernetes_cluster" "main" {
      depends_on          = [terraform_data.dependant]
      name                = "cluster"
      location            = "westeurope"
      resource_group_name = "rg"
      dns_prefix          = "cluster"
      default_node_pool {
        name       = "default"
        node_count = 1
        vm_size    = "Standard_D2s_v5"
      }
      service_principal {
        client_id     = var.client_id
        client_secret = azuread_application_password.aks.value
      }
    }
"""
WAIT = """
    resource "propagation_wait" "aks" {
      sign_in {
        client_id                = var.client_id
        client_secret_wo         = azuread_application_password.aks.value
        client_secret_wo_version = azuread_application_password.aks.key_id
      }
    }
"""


def rotate(sim, terraform, configuration, expect):
    client = sim.directory.add_client()
    sim.resources.add_group()
    terraform.variables = {"application_id": client.application.id, "client_id": client.client_id}
    terraform.write(CONFIGURATION + configuration)
    terraform.apply("-var=generation=1")
    # Graph shows the new secret at once, which is all that azuread waits for.
    sim.lag = {"login": [0, 30], "aks": [30]}
    return terraform.apply("-var=generation=2", expect=expect)


@pytest.mark.slow
def test_the_rotation_fails_without_the_wait(sim, terraform):
    result = rotate(sim, terraform, dependant("azuread_application_password.aks"), expect=1)
    assert [error["address"] for error in result.errors] == [CLUSTER]
    assert "AADSTS7000215" in result.text


@pytest.mark.slow
def test_the_rotation_passes_with_the_wait(sim, terraform):
    result = rotate(sim, terraform, WAIT + dependant("propagation_wait.aks"), expect=0)
    secret = terraform.state()["azuread_application_password.aks"]["id"]
    assert result.started(CLUSTER, "update") >= sim.arrival(secret, "login")
    assert [it.status for it in sim.requests(path="resetServicePrincipalProfile")] == [200]
    assert terraform.planned("-var=generation=2") == {}
