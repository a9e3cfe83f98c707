"""stable_principal with the real azurerm, whose role assignments take 20 s each to create."""

import pytest

from harness import REPOSITORY
from harness.principals import recreate
from simulator import faults
from simulator.resources import Resource

EXAMPLES = REPOSITORY / "examples"
ROLE = "module.cluster.azurerm_role_assignment.subnet"
IDENTITY = "azurerm_user_assigned_identity.cluster"

ROOT = """
    variable "scope" {}
    resource "azurerm_user_assigned_identity" "cluster" {
      name                = "cluster"
      location            = "westeurope"
      resource_group_name = "rg"
      tags                = { applied_at = timestamp() }
    }
    resource "azurerm_role_assignment" "operator" {
      scope                = var.scope
      role_definition_name = "Reader"
      principal_id         = azurerm_user_assigned_identity.cluster.principal_id
    }
    module "cluster" {
      source      = "./cluster"
      depends_on  = [azurerm_role_assignment.operator]
      scope       = var.scope
      identity_id = azurerm_user_assigned_identity.cluster.id
    }
"""
MODULE = """
    variable "scope" {}
    variable "identity_id" {}
    resource "azurerm_role_assignment" "subnet" {
      scope                = var.scope
      role_definition_name = "Network Contributor"
      principal_id         = local.found.principal_id
    }
"""
WITH_DATA_SOURCE = """
    data "azurerm_user_assigned_identity" "cluster" {
      name                = split("/", var.identity_id)[8]
      resource_group_name = split("/", var.identity_id)[4]
    }
    locals { found = data.azurerm_user_assigned_identity.cluster }
"""
WITH_STABLE_PRINCIPAL = """
    resource "stable_principal" "cluster" {
      provider    = propagation
      resource_id = var.identity_id
    }
    locals { found = stable_principal.cluster }
"""


def holder(sim, workspace, address=ROLE):
    """The principal that Azure has the role on."""
    return sim.get(workspace.state()[address]["id"])["properties"]["principalId"]


def write(sim, workspace, lookup):
    workspace.variables = {"scope": sim.resources.add_group().id}
    workspace.write(MODULE + lookup, "cluster/main.tf")
    workspace.write(ROOT)


def test_a_data_source_replaces_the_role_in_every_plan_and_stable_principal_never(sim, workspace):
    write(sim, workspace, WITH_DATA_SOURCE)
    workspace.apply()
    assignment = workspace.state()[ROLE]["id"]
    assert workspace.planned()[ROLE] == "replace"

    write(sim, workspace, WITH_STABLE_PRINCIPAL)
    assert not workspace.apply().ran(ROLE)
    assert workspace.planned() == {IDENTITY: "update"}
    assert workspace.state()[ROLE]["id"] == assignment


@pytest.mark.slow
@pytest.mark.parametrize("how", ["in the same apply", "with stale replicas", "outside Terraform"])
def test_the_role_follows_a_recreated_identity_in_one_apply(sim, workspace, how):
    write(sim, workspace, WITH_STABLE_PRINCIPAL)
    workspace.apply()
    identity = workspace.state()[IDENTITY]
    assert holder(sim, workspace) == identity["principal_id"]

    if how == "outside Terraform":
        recreate(sim, Resource(identity["id"]))
        workspace.apply()
    elif how == "in the same apply":
        workspace.apply(f"-replace={IDENTITY}")
    else:
        # Stale replicas answer this provider alone, because azurerm's own create cannot bear them.
        old = sim.get(identity["id"])
        stale = sim.fail(
            faults.canned(200, old),
            "arm",
            "GET",
            f"{identity['id']}$",
            when=lambda request: (
                "propagation" in request.headers["user-agent"]
                and sim.get(identity["id"])["properties"] != old["properties"]
            ),
            times=5,
        )
        workspace.apply(f"-replace={IDENTITY}")
        assert stale.fired == 5

    live = sim.get(identity["id"])["properties"]["principalId"]
    assert holder(sim, workspace) == live != identity["principal_id"]
    assert workspace.planned() == {IDENTITY: "update"}


def network(sim):
    subnet = sim.resources.id("Microsoft.Network/virtualNetworks", "net/subnets/nodes")
    return {"resource_group_name": "rg", "subnet_id": sim.resources.add(subnet).id}


@pytest.mark.slow
def test_the_example_for_a_module_author(sim, workspace):
    workspace.copy(EXAMPLES / "aks-module-author")
    workspace.variables = network(sim)
    workspace.apply()
    assert holder(sim, workspace) == workspace.state()[IDENTITY]["principal_id"]
    assert workspace.planned() == {IDENTITY: "update"}


@pytest.mark.slow
def test_the_example_for_a_caller_moves_the_role_without_replacing_it(sim, workspace):
    workspace.copy(EXAMPLES / "aks-module-caller")
    workspace.variables = network(sim)
    cured = (workspace.path / "main.tf").read_text()
    workspace.write(cured.partition("  assign_subnet_role")[0] + "}\n")
    workspace.apply()
    assignment = workspace.state()[f"{ROLE}[0]"]["id"]
    assert workspace.planned()[f"{ROLE}[0]"] == "replace"

    workspace.write(cured)
    workspace.apply()
    assert workspace.state()["azurerm_role_assignment.subnet"]["id"] == assignment
    assert workspace.planned() == {IDENTITY: "update"}


@pytest.mark.slow
def test_the_example_for_the_kubelet(sim, workspace):
    cluster = sim.resources.add_cluster()
    registry = sim.resources.add(sim.resources.id("Microsoft.ContainerRegistry/registries", "acr"))
    workspace.copy(EXAMPLES / "aks-kubelet-acr-pull")
    workspace.variables = {"cluster_id": cluster.id, "registry_id": registry.id}
    workspace.apply()
    kubelet = sim.get(cluster.id)["properties"]["identityProfile"]["kubeletidentity"]
    assert holder(sim, workspace, "azurerm_role_assignment.pull") == kubelet["objectId"]
