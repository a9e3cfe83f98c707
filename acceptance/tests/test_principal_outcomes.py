"""The outcome table of docs/guides/stable-principal.md."""

from harness import hcl
from harness.principals import (
    Expression,
    add_machine,
    adopt,
    granted,
    planned,
    principal,
    principals,
    recreate,
)
from simulator import NEVER, FromFirstRequest, faults

P, ROLE = "stable_principal.p", "terraform_data.p"


def hidden(value, generation):
    """`terraform_data.source.output` is unknown in the plan whenever the generation changes."""
    return f"""
        resource "terraform_data" "source" {{
          input = {hcl(value)}
          lifecycle {{ replace_triggered_by = [terraform_data.generation] }}
        }}
        resource "terraform_data" "generation" {{ input = {generation} }}
    """


SOURCE = Expression("terraform_data.source.output")


def test_a_create_waits_for_a_principal_that_is_not_there_yet(sim, workspace):
    machine = add_machine(sim, "vm", type="None")
    workspace.write(
        principal("group", display_name="late", principal_type="Group", defer_completion="3s")
        + principal("machine", resource_id=machine.id)
    )
    plan = workspace.plan()
    assert len(plan.result.warnings) == 2
    assert plan.change("stable_principal.machine")["after_unknown"].keys() >= {
        "principal_id",
        "client_id",
        "tenant_id",
        "display_name",
        "principal_type",
    }

    running = workspace.start_apply(str(plan.file))
    for name in ("group", "machine"):
        running.wait_for_start(f"stable_principal.{name}")
    group = sim.directory.add_group("late", lag=4)
    machine = add_machine(sim, "vm", lag={"arm": 2, "graph": 6})
    result = running.wait(0)
    assert granted(workspace) == {"group": group.object_id, "machine": machine.principal_id}
    assert result.started("terraform_data.group") >= sim.arrival(group.id, "graph") + 3
    assert result.started("terraform_data.machine") >= sim.arrival(machine.principal.id, "graph")


def test_a_create_that_fails_stores_nothing(sim, workspace):
    machine = add_machine(sim, "vm")
    workspace.write(
        principal("p", resource_id=machine.id)
        + principal("typo", client_id=sim.guid(), timeout="2s")
    )
    running = workspace.start_apply()
    running.wait_for_start(P)
    live = recreate(sim, machine)
    result = running.wait(1)
    errors = {error["address"]: error for error in result.errors}
    assert errors.keys() == {P, "stable_principal.typo"}
    assert "not the planned one" in errors[P]["summary"]
    assert machine.principal_id in errors[P]["detail"]
    assert live.principal_id in errors[P]["detail"]
    assert workspace.state() == {}


def test_a_principal_recreated_after_a_saved_plan_gets_no_role(sim, workspace):
    machine = add_machine(sim, "vm")
    workspace.write(principal("p", resource_id=machine.id))
    plan = workspace.plan()
    live = recreate(sim, machine)
    workspace.apply(str(plan.file), expect=1)
    assert workspace.state() == {}
    assert planned(workspace.plan(), "p")["id"] == live.principal_id


def test_which_changes_replace_it_and_its_roles(sim, workspace):
    app, other = (sim.directory.add_service_principal(name) for name in ("app", "other"))
    by_client = {"client_id": app.client_id}
    changes = {
        "timeout": (by_client | {"timeout": "9m"}, "update", None),
        "spelling": ({"client_id": app.client_id.upper()}, "update", None),
        "switch": ({"principal_id": app.object_id}, "replace", None),
        "added": (by_client | {"triggers": {"b": "1"}}, "replace", None),
        "fired": (by_client | {"triggers": {"a": "2"}}, "replace", "replace"),
        "trigger": (
            by_client | {"triggers": Expression(f"{{ b = {SOURCE.text} }}")},
            "replace",
            "replace",
        ),
        "unknown": ({"client_id": SOURCE}, "replace", "replace"),
        "key": ({"client_id": other.client_id}, "replace", "replace"),
        "forced": (by_client, "replace", "replace"),
    }
    before = dict.fromkeys(changes, by_client) | {"fired": by_client | {"triggers": {"a": "1"}}}
    workspace.write(principals(before))
    workspace.apply()

    workspace.write(
        principals({name: it[0] for name, it in changes.items()}) + hidden(app.client_id, 1)
    )
    plan = workspace.plan("-replace=stable_principal.forced")
    for name, (_, own, role) in changes.items():
        actions = [
            plan.changes.get(f"{it}.{name}") for it in ("stable_principal", "terraform_data")
        ]
        assert actions == [own, role], name
    workspace.apply(str(plan.file))
    assert granted(workspace) == dict.fromkeys(changes, app.object_id) | {"key": other.object_id}
    assert workspace.state()["stable_principal.switch"]["found_by"] == "principal_id"
    assert workspace.planned() == {}


def test_changes_outside_terraform(sim, workspace):
    machine = add_machine(sim, "vm")
    application = sim.directory.add_application()
    app = sim.directory.add_service_principal(application)
    groups = {name: sim.directory.add_group(name) for name in ("taken", "rival", "label", "gone")}
    keys = {
        "machine": {"resource_id": machine.id},
        "app": {"client_id": app.client_id},
        "taken": {"display_name": "taken"},
        "rival": {"display_name": "rival"},
        "label": {"principal_id": groups["label"].object_id},
    }
    workspace.write(principals(keys) + principal("gone", display_name="gone"))
    workspace.apply()
    expected = granted(workspace)

    expected["machine"] = recreate(sim, machine).principal_id
    sim.delete(app.id)
    expected["app"] = sim.directory.add_service_principal(application).object_id
    sim.update(groups["taken"].id, {"displayName": "former"})
    expected["taken"] = sim.directory.add_group("taken").object_id
    sim.directory.add_group("rival")
    sim.update(groups["label"].id, {"displayName": "relabelled"})
    sim.delete(groups["gone"].id)

    plan = workspace.plan()
    moved = ("machine", "app", "taken", "gone")
    assert plan.changes == {f"stable_principal.{name}": "create" for name in moved} | {
        f"terraform_data.{name}": "replace" for name in moved
    }
    expected["gone"] = sim.directory.add_group("gone").object_id
    workspace.apply(str(plan.file))
    assert granted(workspace) == expected
    assert workspace.state()["stable_principal.label"]["display_name"] == "relabelled"


def test_stray_and_stale_answers_do_not_move_it(sim, workspace):
    old, unlucky = add_machine(sim, "stale"), add_machine(sim, "unlucky")
    group = sim.directory.add_group()
    stale_replies = {it.id: sim.get(it.id) for it in (old, unlucky)}
    for machine in (old, unlucky):
        recreate(sim, machine)
    ids = {"stale": old.id, "unlucky": unlucky.id, "group": group.id}
    keys = {name: {"resource_id": ids[name]} for name in ("stale", "unlucky")}
    adopt(workspace, principals(keys) + principal("group", principal_id=group.object_id), ids)

    rules = [
        sim.fail(faults.error(404, "Request_ResourceNotFound"), "graph", path=group.id, times=1),
        sim.fail(faults.canned(200, stale_replies[old.id]), "arm", path=old.id, times=3),
        # Every read is stale, and only Graph tells which principal is alive.
        sim.fail(faults.canned(200, stale_replies[unlucky.id]), "arm", path=unlucky.id),
    ]
    assert workspace.planned() == {}
    assert all(rule.fired for rule in rules)


def test_a_stray_404_does_not_make_a_first_plan_unknown(sim, workspace):
    group = sim.directory.add_group()
    sim.fail(faults.error(404, "Request_ResourceNotFound"), "graph", times=2)
    workspace.write(principal("p", principal_id=group.object_id))
    assert planned(workspace.plan(), "p")["id"] == group.object_id


def test_a_failed_refresh_is_an_error_and_keeps_the_state(sim, workspace):
    machine, group = add_machine(sim, "vm"), sim.directory.add_group()
    adopt(
        workspace,
        principal("machine", resource_id=machine.id) + principal("group", display_name="group"),
        {"machine": machine.id, "group": group.id},
    )
    state = workspace.state()

    def assert_refused(words):
        result = workspace.apply("-refresh-only", expect=1)
        assert [words in error["detail"] for error in result.errors] == [True, True], result.text
        assert workspace.state() == state

    for fault, words in [
        (faults.server_error, "503"),
        (faults.error(403, "AuthorizationFailed"), "403"),
        (faults.error(404, "SubscriptionNotFound"), "SubscriptionNotFound"),
    ]:
        rules = [sim.fail(fault, "arm", path="/virtualMachines/")]
        if words == "SubscriptionNotFound":
            assert len(workspace.apply("-refresh-only", expect=1).errors) == 1
        else:
            rules.append(sim.fail(fault, "graph"))
            assert_refused(words)
        for rule in rules:
            rule.stop()

    tenant = sim.guid()

    def sign_in_elsewhere(request, answer):
        reply, audience = answer(), request.form["scope"].removesuffix("/.default")
        reply.body["access_token"] = sim.tokens.issue(audience, sim.caller.object_id, tid=tenant)
        return reply

    sim.fail(sign_in_elsewhere, "login", "POST")
    assert_refused(tenant)


def test_an_unknown_provider_block_asks_nothing(sim, workspace):
    group = sim.directory.add_group()
    existing = principal("p", principal_id=group.object_id)
    adopt(workspace, existing, {"p": group.id})
    workspace.write(
        existing
        + principal("new", display_name="group")
        + hidden(sim.tenant_id, 1)
        + f'provider "propagation" {{ tenant_id = {SOURCE.text} }}'
    )
    sim.clear_log()
    plan = workspace.plan()
    assert sim.log == []
    assert not {P, ROLE} & plan.changes.keys()
    assert "id" not in planned(plan, "new")
    workspace.apply(str(plan.file))
    assert granted(workspace)["new"] == group.object_id


def test_without_graph_permission(sim, workspace):
    sim.delete(sim.caller_graph_role)
    identity = sim.resources.add_identity(age=3600)
    workspace.write(principal("p", resource_id=identity.id) + principal("me", caller=True))
    workspace.apply()
    assert granted(workspace) == {"p": identity.principal_id, "me": sim.caller.object_id}
    stored = workspace.state()[P]
    assert (stored["client_id"], stored["display_name"]) == (identity.client_id, None)
    assert stored["principal_type"] == "ServicePrincipal"
    assert workspace.planned() == {}

    workspace.write(principal("named", display_name="anyone"), "named.tf")
    assert "Authorization_RequestDenied" in workspace.failed_plan().text


def test_a_replacement_outlasts_replicas_that_all_name_the_old_principal(sim, workspace):
    machine = add_machine(sim, "vm")
    adopt(workspace, principal("p", resource_id=machine.id), {"p": machine.id})
    workspace.write(principal("p", resource_id=SOURCE) + hidden(machine.id, 1))
    plan = workspace.plan()
    live = recreate(sim, machine, FromFirstRequest([10, 14]))
    result = workspace.apply(str(plan.file))
    assert granted(workspace)["p"] == live.principal_id
    assert result.started(ROLE) >= sim.arrival(machine.id, "arm")


def test_no_create_succeeds_on_a_principal_that_only_a_stale_replica_names(sim, workspace):
    stale = {"all": [NEVER], "half": [0, NEVER]}
    machines = {name: add_machine(sim, name) for name in stale}
    for name, lag in stale.items():
        recreate(sim, machines[name], {"arm": lag})
    sim.choice = "round_robin"
    workspace.write(
        hidden("", 1)
        + "".join(
            principal(name, resource_id=Expression(f'"{it.id}${{{SOURCE.text}}}"'), timeout="12s")
            for name, it in machines.items()
        )
    )
    result = workspace.apply(expect=1)
    assert "inconsistent" not in result.text
    assert len(result.errors) == 2
    assert granted(workspace) == {}


def test_a_replacement_that_is_created_before_it_is_destroyed(sim, workspace):
    old, new = (sim.directory.add_group(name) for name in ("old", "new"))
    guarded = """
        resource "terraform_data" "guarded" {
          triggers_replace = stable_principal.p.id
          lifecycle { create_before_destroy = true }
        }
    """
    adopt(workspace, principal("p", principal_id=old.object_id) + guarded, {"p": old.id})
    workspace.write(principal("p", principal_id=SOURCE) + guarded + hidden(new.object_id, 1))
    result = workspace.apply()
    assert result.finished(P) <= result.started("terraform_data.guarded")
    assert granted(workspace) == {"p": new.object_id, "guarded": new.object_id}
