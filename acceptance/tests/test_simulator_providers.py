"""The real azuread and azurerm accept the simulator as Azure."""

import pytest


@pytest.mark.slow
def test_apply_plan_and_destroy(sim, terraform):
    group = sim.resources.add_group("existing")
    terraform.write(f"""
        resource "azuread_application" "a" {{ display_name = "a" }}
        resource "azuread_service_principal" "a" {{ client_id = azuread_application.a.client_id }}
        resource "azuread_application_password" "a" {{ application_id = azuread_application.a.id }}
        resource "azuread_group" "a" {{
          display_name     = "a"
          security_enabled = true
        }}
        resource "azuread_group_member" "a" {{
          group_object_id  = azuread_group.a.object_id
          member_object_id = azuread_service_principal.a.object_id
        }}
        resource "azurerm_resource_group" "a" {{
          name     = "a"
          location = "westeurope"
        }}
        resource "azurerm_user_assigned_identity" "a" {{
          name                = "identity"
          location            = "westeurope"
          resource_group_name = "existing"
        }}
        resource "azurerm_role_assignment" "a" {{
          scope                = "{group.id}"
          role_definition_name = "Reader"
          principal_id         = azurerm_user_assigned_identity.a.principal_id
        }}
        resource "azurerm_kubernetes_cluster" "a" {{
          name                = "cluster"
          location            = "westeurope"
          resource_group_name = "existing"
          dns_prefix          = "cluster"
          identity {{ type = "SystemAssigned" }}
          default_node_pool {{
            name       = "default"
            node_count = 1
            vm_size    = "Standard_D2s_v5"
          }}
        }}
    """)
    terraform.apply()
    state = terraform.state()
    kubelet = state["azurerm_kubernetes_cluster.a"]["kubelet_identity"][0]["object_id"]
    assert sim.get(f"/servicePrincipals/{kubelet}")
    assert all(sim.get(resource["id"]) for resource in state.values())
    assert terraform.planned() == {}

    terraform.destroy()
    assert not any(sim.get(resource["id"]) for resource in state.values())
    assert sim.requests(when=lambda request: request.status == 501) == []
