"""State that released versions wrote, and state from a version to come.

Each folder of acceptance/states holds a configuration and what that version stored for it, with the
tenant's ID replaced by TENANT. Add a folder with each change of a schema, and never edit one.
"""

import json

import pytest

from harness import REPOSITORY

STATES = sorted((REPOSITORY / "acceptance/states").iterdir())
TENANT = "11111111-1111-1111-1111-111111111111"
PRINCIPAL = "22222222-2222-2222-2222-222222222222"
CLIENT = "33333333-3333-3333-3333-333333333333"


def restore(sim, workspace, folder):
    sim.directory.add("servicePrincipals", "kept", id=PRINCIPAL, appId=CLIENT)
    workspace.write((folder / "main.tf").read_text())
    stored = (folder / "state.json").read_text().replace(TENANT, sim.tenant_id)
    (workspace.path / "terraform.tfstate").write_text(stored)
    return json.loads(stored)


@pytest.mark.parametrize("folder", STATES, ids=lambda it: it.name)
def test_old_state_opens_whole_and_plans_nothing(sim, workspace, folder):
    restore(sim, workspace, folder)
    before = workspace.state()
    plan = workspace.plan("-parallelism=1")  # or both keys of the principal may share a request
    assert plan.changes == {} and not plan.json.get("resource_drift")
    for address, attributes in before.items():
        assert attributes.items() <= plan.change(address)["after"].items()
    assert len(sim.requests("graph")) == 2

    workspace.destroy()
    assert workspace.state() == {}


def test_every_resource_has_a_kept_state(sim, terraform):
    kept = {it["type"] for it in restore(sim, terraform, STATES[-1])["resources"]}
    schemas = json.loads(terraform.run("providers", "schema", "-json").stdout)["provider_schemas"]
    assert [set(it["resource_schemas"]) for it in schemas.values()] == [kept]


def test_state_from_a_newer_schema_is_refused_and_left_as_it_is(sim, workspace):
    stored = restore(sim, workspace, STATES[-1])
    for resource in stored["resources"]:
        resource["instances"][0]["schema_version"] += 100
        resource["instances"][0]["attributes"]["added_later"] = "kept"
    (workspace.path / "terraform.tfstate").write_text(json.dumps(stored))
    before = workspace.state_text()

    for arguments in ([], ["-destroy"]):
        errors = workspace.apply(*arguments, expect=1).errors
        assert len(errors) == len(stored["resources"])
        assert all("newer provider" in error["summary"] for error in errors)
        assert workspace.state_text() == before
    assert not sim.log
