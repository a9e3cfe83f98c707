"""With the real azurerm: applies that fail without the wait and pass with it."""

import pytest

from harness import hcl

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
    # azurerm's reads of its new role reach the three fresh replicas; the first write that names
    # the role reaches the fourth.
    sim.choice = "round_robin"
    sim.lag = {"arm": [0, 0, 0, 25], "authorization": [25]}
    values = {"scope": hcl(sim.subscription), "principal": hcl(sim.caller.object_id)}
    terraform.write(configuration(CUSTOM_ROLE, "azurerm_role_definition.custom", waits, **values))
    result = terraform.apply(expect=0 if waits else 1)
    assert ("RoleDefinitionDoesNotExist" in result.text) != waits
    assert ("azurerm_role_assignment.joiner" in terraform.state()) == waits


@pytest.mark.parametrize("waits", [False, True])
def test_a_vault_role_for_the_caller_then_a_secret(sim, terraform, waits):
    sim.resources.add_group()
    sim.lag = {"vault": [45, 50, 55, 60]}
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
