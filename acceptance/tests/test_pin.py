"""propagation_pin keeps a value known, and converges when that value turns out to have changed."""

import pytest

PIN, USER = "propagation_pin.p", "terraform_data.user"
CONFIGURATION = """
    variable "value" {}
    variable "hidden" { type = bool }
    resource "terraform_data" "source" {
      input            = var.value
      triggers_replace = timestamp()
    }
    resource "propagation_pin" "p" {
      input = var.hidden ? terraform_data.source.output : var.value
    }
    resource "terraform_data" "user" { triggers_replace = propagation_pin.p.output }
"""


@pytest.fixture
def pinned(sim, workspace):
    workspace.forget_azure()
    workspace.write(CONFIGURATION)
    workspace.variables = {"value": "value-a", "hidden": True}
    workspace.apply()
    yield workspace
    assert sim.log == []


def apply(workspace, how, expect=0):
    if how == "saved plan":
        result = workspace.apply(str(workspace.plan().file), expect=expect)
    else:
        result = workspace.apply(*([how] if how.startswith("-") else []), expect=expect)
    assert "inconsistent" not in result.text
    return result


def used(workspace):
    return workspace.state()[USER]["triggers_replace"]["value"]


def assert_stops_then_converges(workspace, how, new):
    old = used(workspace)
    stopped = apply(workspace, how, expect=1)
    (error,) = stopped.errors
    assert "apply again" in error["summary"]
    assert "value-" not in error["summary"] + error["detail"]
    assert not stopped.ran(USER)
    assert (workspace.state()[PIN]["input"], workspace.state()[PIN]["output"]) == (new, old)

    apply(workspace, how)
    assert used(workspace) == new


@pytest.mark.parametrize("how", ["plain", "-refresh=false", "saved plan"])
def test_unknown_and_known_changes(pinned, how):
    first_id = pinned.state()[PIN]["id"]
    assert not apply(pinned, how).ran(USER)
    assert pinned.state()[PIN]["id"] == first_id

    pinned.variables = {"value": "value-b", "hidden": True}
    assert_stops_then_converges(pinned, how, "value-b")
    assert pinned.state()[PIN]["id"] != first_id

    pinned.variables = {"value": "value-c", "hidden": False}
    if how == "-refresh=false":
        assert_stops_then_converges(pinned, how, "value-c")
    else:
        apply(pinned, how)
    assert used(pinned) == "value-c"
    assert not {PIN, USER} & pinned.planned().keys()


def test_a_change_that_is_taken_back_replaces_nothing(pinned):
    pinned.variables["value"] = "value-b"
    pinned.apply(expect=1)
    pinned.variables = {"value": "value-a", "hidden": False}
    assert not pinned.apply().ran(USER)
    assert pinned.state()[PIN]["input"] == "value-a"


def test_each_instance_is_judged_by_itself(workspace):
    workspace.write("""
        variable "value" {}
        resource "terraform_data" "source" { input = var.value }
        resource "propagation_pin" "known" {
          count = 20
          input = var.value
        }
        resource "propagation_pin" "hidden" {
          count = 20
          input = terraform_data.source.output
        }
    """)
    workspace.variables = {"value": "a"}
    workspace.apply()
    workspace.variables = {"value": "b"}
    result = workspace.apply(expect=1)
    assert ["apply again" in error["summary"] for error in result.errors] == [True] * 20
    state = workspace.state()
    assert {state[f"propagation_pin.known[{n}]"]["output"] for n in range(20)} == {"b"}
    assert {state[f"propagation_pin.hidden[{n}]"]["output"] for n in range(20)} == {"a"}


def test_an_imported_pin_is_known_from_the_start(workspace):
    workspace.write("""
        resource "terraform_data" "source" { input = "a" }
        resource "propagation_pin" "p" { input = terraform_data.source.output }
        import {
          to = propagation_pin.p
          id = "a"
        }
    """)
    plan = workspace.plan()
    assert plan.change(PIN)["after"]["output"] == "a"
    workspace.apply(str(plan.file))
    assert workspace.planned() == {}
