"""Configurations of stable_principal, with stand-ins for the role assignments that read them."""

from collections.abc import Mapping
from dataclasses import dataclass

from harness.process import Json
from harness.workspace import Plan, Workspace, hcl
from simulator import Simulator
from simulator.resources import Resource
from simulator.store import Lag


@dataclass(frozen=True)
class Expression:
    """HCL to be written as it is."""

    text: str


def principal(name: str, **arguments: object) -> str:
    """A stable_principal, and a `terraform_data` of the same name that a new ID replaces."""
    lines = "".join(
        f"  {key} = {value.text if isinstance(value, Expression) else hcl(value)}\n"
        for key, value in arguments.items()
    )
    return (
        f'resource "stable_principal" "{name}" {{\n  provider = propagation\n{lines}}}\n'
        f'resource "terraform_data" "{name}" {{\n'
        f"  triggers_replace = stable_principal.{name}.id\n}}\n"
    )


def principals(arguments: Mapping[str, Json]) -> str:
    return "".join(principal(name, **each) for name, each in arguments.items())


def adopt(workspace: Workspace, configuration: str, ids: Mapping[str, str]) -> None:
    """Brings principals into the state by import, which is quicker than a create."""
    blocks = (
        f"import {{\n  provider = propagation\n"
        f"  to = stable_principal.{name}\n  id = {hcl(each)}\n}}\n"
        for name, each in ids.items()
    )
    workspace.write(configuration + "".join(blocks))
    imported = workspace.apply()
    if any(imported.times("apply_start", f"stable_principal.{name}", "create") for name in ids):
        raise AssertionError(f"an import was followed by a replacement:\n{imported.text}")
    workspace.write(configuration)


def planned(plan: Plan, name: str) -> Json:
    """The attributes that are known in the plan."""
    return dict(plan.change(f"stable_principal.{name}")["after"])


def granted(workspace: Workspace) -> dict[str, str]:
    """The principal that each stand-in holds."""
    return {
        address.removeprefix("terraform_data."): attributes["triggers_replace"]["value"]
        for address, attributes in workspace.state().items()
        if address.startswith("terraform_data.") and attributes["triggers_replace"]
    }


def add_machine(sim: Simulator, name: str, lag: Lag = 0, **identity: object) -> Resource:
    """A resource with a system identity, unless `identity` says otherwise."""
    machine_id = sim.resources.id("Microsoft.Compute/virtualMachines", name)
    return sim.resources.add(machine_id, lag, identity={"type": "SystemAssigned"} | identity)


def recreate(sim: Simulator, resource: Resource, lag: Lag = 0) -> Resource:
    """The same ARM ID with a new principal. A lagging replica goes straight from old to new."""
    identity = sim.store.primary[resource.id].get("identity")
    sim.delete(resource.id, lag)
    if identity:
        return sim.resources.add(resource.id, lag, identity={"type": identity["type"]})
    return sim.resources.add(resource.id, lag)
