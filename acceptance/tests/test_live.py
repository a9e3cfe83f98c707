"""The cases that `make test-live` runs, printing the delays that it sees.

With PROPAGATION_LIVE=tenant they create, and then destroy, billable resources in the
subscription that your ARM_* variables name. Otherwise they run against the simulator.
"""

import os
import secrets

import pytest

from harness import Workspace, demo

pytestmark = pytest.mark.live

IN_TENANT = os.environ.get("PROPAGATION_LIVE") == "tenant"
APPLY_TIMEOUT = 3600

GROUP = """
    variable "name" {}
    variable "location" {}
    resource "azurerm_resource_group" "main" {
      name     = var.name
      location = var.location
    }
"""


@pytest.fixture
def live(sim, tmp_path):
    sim.lag = demo.LAG | {"vault": 30, "authorization": 10}
    with Workspace(tmp_path, None if IN_TENANT else sim) as workspace:
        name = f"propagation-{secrets.token_hex(4)}"
        location = os.environ.get("PROPAGATION_LIVE_LOCATION", "westeurope")
        workspace.variables = {"name": name, "location": location}
        place = "your tenant" if IN_TENANT else "the simulator (PROPAGATION_LIVE=tenant opts in)"
        print(f"\nCreating {name} in {place}. Its state is in {tmp_path}.")
        try:
            yield workspace
        finally:
            workspace.start_apply("-destroy").wait(timeout=APPLY_TIMEOUT)
            assert workspace.state() == {}
            print(f"\nDestroyed {name}.")


def apply_and_report(workspace):
    process = workspace.start_apply()
    try:
        result = process.wait(timeout=APPLY_TIMEOUT)
    finally:
        # After Ctrl-C, let Terraform record what it made, so that it can be destroyed.
        if process.so_far().code is None:
            process.interrupt()
            process.wait(expect=None)
    state = workspace.state()
    for address, attributes in state.items():
        if address.startswith(("propagation_wait.", "stable_principal.")) and result.ran(address):
            print(f"  {address} took {result.took(address):.1f} s")
            for item in attributes.get("evidence", []):
                print("    {check}: {strength}, {misses} of {samples} missed".format(**item))
    return state


def test_aks_signs_in_with_a_new_secret(live):
    live.copy(demo.EXAMPLE)
    state = apply_and_report(live)
    assert state[demo.CLUSTER]["fqdn"]
    assert {item["strength"] for item in state[demo.WAIT]["evidence"]} == {"direct"}


def test_a_secret_is_written_right_after_its_role_is_granted(live):
    live.write(
        GROUP
        + """
        data "azurerm_client_config" "current" {}
        resource "azurerm_key_vault" "main" {
          name                       = var.name
          location                   = var.location
          resource_group_name        = azurerm_resource_group.main.name
          tenant_id                  = data.azurerm_client_config.current.tenant_id
          sku_name                   = "standard"
          rbac_authorization_enabled = true
        }
        resource "azurerm_role_assignment" "officer" {
          scope                = azurerm_key_vault.main.id
          role_definition_name = "Key Vault Secrets Officer"
          principal_id         = data.azurerm_client_config.current.object_id
        }
        resource "propagation_wait" "role" { ids = [azurerm_role_assignment.officer.id] }
        resource "azurerm_key_vault_secret" "main" {
          depends_on   = [propagation_wait.role]
          name         = "example"
          value        = "not a secret"
          key_vault_id = azurerm_key_vault.main.id
        }
        """
    )
    assert apply_and_report(live)["azurerm_key_vault_secret.main"]["version"]


def test_a_role_follows_a_recreated_identity(live):
    live.write(
        GROUP
        + """
        variable "generation" { default = 1 }
        resource "terraform_data" "generation" { input = var.generation }
        resource "azurerm_user_assigned_identity" "main" {
          name                = var.name
          location            = var.location
          resource_group_name = azurerm_resource_group.main.name
          lifecycle { replace_triggered_by = [terraform_data.generation] }
        }
        resource "stable_principal" "main" {
          provider    = propagation
          resource_id = azurerm_user_assigned_identity.main.id
        }
        resource "azurerm_role_assignment" "reader" {
          scope                = azurerm_resource_group.main.id
          role_definition_name = "Reader"
          principal_id         = stable_principal.main.principal_id
          principal_type       = stable_principal.main.principal_type
        }
        """
    )
    principals = set()
    for generation in (1, 2):
        live.variables["generation"] = generation
        state = apply_and_report(live)
        principal = state["azurerm_user_assigned_identity.main"]["principal_id"]
        assert state["azurerm_role_assignment.reader"]["principal_id"] == principal
        assert live.planned() == {}
        principals.add(principal)
    assert len(principals) == 2
