"""With the real azurerm: applies that fail without the wait and pass with it."""

import re
from pathlib import Path

import pytest

from harness import hcl
from simulator import faults
from simulator.store import View

pytestmark = pytest.mark.slow

WAIT = 'resource "propagation_wait" "w" {{ ids = [{}.id] }}\n'

CUSTOM_ROLE = """
resource "azurerm_role_definition" "custom" {{
  name  = "Subnet Joiner"
  scope = {scope}
  permissions {{ actions = ["Microsoft.Network/virtualNetworks/subnets/join/action"] }}
}}

resource "azurerm_role_assignment" "joiner" {{
  scope              = {scope}
  role_definition_id = azurerm_role_definition.custom.role_definition_resource_id
  principal_id       = {principal}
  depends_on         = [{after}]
}}
"""

VAULT_SECRET = """
data "azurerm_client_config" "current" {{}}

resource "azurerm_key_vault" "main" {{
  name                       = "example"
  location                   = "westeurope"
  resource_group_name        = "rg"
  tenant_id                  = data.azurerm_client_config.current.tenant_id
  sku_name                   = "standard"
  rbac_authorization_enabled = true
}}

resource "azurerm_role_assignment" "officer" {{
  scope                = azurerm_key_vault.main.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}}

resource "azurerm_key_vault_secret" "password" {{
  name         = "password"
  value        = "example"
  key_vault_id = azurerm_key_vault.main.id
  depends_on   = [{after}]
}}
"""


def configuration(template, source, waits, **values):
    text = template.format(after="propagation_wait.w" if waits else source, **values)
    return text + (WAIT.format(source) if waits else "")


@pytest.mark.parametrize("waits", [False, True])
def test_a_new_custom_role_then_its_assignment(sim, terraform, waits):
    def pin_replica(request, answer):
        """azurerm's reads reach a fresh replica, and its assignment reaches the slow one."""
        request.views["arm"] = View(sim.store, "arm", 3 if request.method == "PUT" else 0)
        return answer()

    sim.lag = {"arm": [0, 0, 10, 25]}
    sim.fail(pin_replica, "arm", when=lambda it: "azurerm" in it.headers.get("user-agent", ""))
    values = {"scope": hcl(sim.subscription), "principal": hcl(sim.caller.object_id)}
    terraform.write(configuration(CUSTOM_ROLE, "azurerm_role_definition.custom", waits, **values))
    result = terraform.apply(expect=0 if waits else 1)
    assert ("RoleDefinitionDoesNotExist" in result.text) != waits
    assert ("azurerm_role_assignment.joiner" in terraform.state()) == waits


@pytest.mark.parametrize("waits", [False, True])
def test_a_vault_role_for_the_caller_then_a_secret(sim, terraform, waits):
    def enforce_late(_request, answer):
        sim.lag = {"vault": [45, 50, 55, 60]}
        return answer()

    sim.resources.add_group()
    sim.fail(enforce_late, "arm", "PUT", "roleAssignments")
    terraform.write(configuration(VAULT_SECRET, "azurerm_role_assignment.officer", waits))
    result = terraform.apply(expect=0 if waits else 1)
    assert ("ForbiddenByRbac" in result.text) != waits
    if waits:
        state = terraform.state()
        assignment = state["azurerm_role_assignment.officer"]["id"]
        started = result.started("azurerm_key_vault_secret.password")
        assert started >= sim.arrival(assignment, "vault")
        assert state["propagation_wait.w"]["evidence"][0]["strength"] == "direct"
        assert terraform.planned() == {}


def test_a_role_that_azurerm_lost_is_recovered_as_the_errors_guide_says(sim, terraform):
    guide = (Path(__file__).parents[2] / "docs/guides/errors.md").read_text()
    recovery = re.search(r"```hcl\n(import \{.*?)```", guide, re.DOTALL)[1]
    terraform.write('variable "subscription" {}\nvariable "role_guid" {}\n', "variables.tf")
    terraform.variables = {"subscription": sim.subscription, "role_guid": ""}
    terraform.write(recovery[recovery.index("resource ") :])
    # The reads are: is the name free, the new role, and the new role again.
    sim.fail(
        faults.error(404, "RoleDefinitionDoesNotExist"), "arm", "GET", "roleDefinitions/", nth=3
    )
    assert "Root object was present, but now absent" in terraform.apply(expect=1).text
    assert terraform.state() == {}

    (created,) = sim.requests("arm", "PUT")
    terraform.variables["role_guid"] = created.path.rpartition("/")[2]
    terraform.write(recovery)
    terraform.apply()
    assert terraform.planned() == {}
    assert len(sim.requests("arm", "PUT")) == 1
