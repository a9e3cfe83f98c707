"""The propagation_wait action."""

import re
from datetime import datetime

import pytest

from harness import Workspace, hcl, wait_until
from simulator import NEVER, FromFirstRequest

EVENTS = ("before_create", "after_create", "before_update", "after_update")


def attached(name, event, config, version=1):
    """An action, the resource that triggers it, and that resource's dependant."""
    return f"""
    action "propagation_wait" "{name}" {{
      config {{
        {config}
      }}
    }}
    resource "terraform_data" "{name}" {{
      input = {version}
      lifecycle {{
        action_trigger {{
          events  = [{event}]
          actions = [action.propagation_wait.{name}]
        }}
      }}
    }}
    resource "terraform_data" "behind_{name}" {{ input = terraform_data.{name}.output }}
    """


def action_events(result, kind, name):
    return [
        event
        for event in result.events
        if event["type"] == kind and event["hook"]["action"]["addr"].endswith(f".{name}")
    ]


def completed(result, name):
    [event] = action_events(result, "action_complete", name)
    return datetime.fromisoformat(event["@timestamp"]).timestamp()


def test_only_the_before_events_hold_a_resource_and_its_dependants(terraform):
    held = set()
    for version, step in enumerate(("create", "update")):
        terraform.write(
            "".join(attached(it, it, 'defer_completion = "4s"', version) for it in EVENTS)
        )
        result = terraform.apply()
        for event in (f"before_{step}", f"after_{step}"):
            for name in (event, f"behind_{event}"):
                if result.started(f"terraform_data.{name}", step) >= completed(result, event):
                    held.add(name)

    assert held == {
        "before_create",
        "behind_before_create",
        "before_update",
        "behind_before_update",
    }


def test_progress_names_what_is_pending_and_the_resource_waits(sim, terraform):
    group = sim.directory.add_group(lag=FromFirstRequest([12, 15]))
    late = f'resource "terraform_data" "late" {{ input = {hcl(group.id)} }}'
    terraform.write(late + attached("w", "before_create", "ids = [terraform_data.late.output]"))
    apply = terraform.start_apply()

    def report_of_a_miss():
        lines = (
            it["hook"]["message"] for it in action_events(apply.so_far(), "action_progress", "w")
        )
        return next((line for line in lines if "Request_ResourceNotFound" in line), None)

    line = wait_until(report_of_a_miss)
    assert not apply.so_far().ran("terraform_data.w")
    assert group.object_id in line
    assert re.search(r"\b\d+(\.\d)?m?s\b", line)
    assert apply.wait().started("terraform_data.w") > sim.arrival(group.id, "graph")
    assert terraform.planned() == {}


def test_ctrl_c_stops_it_and_the_next_apply_waits_again(sim, terraform):
    group = sim.directory.add_group(lag=NEVER)
    terraform.write(attached("w", "before_create", f"ids = {hcl([group.id])}"))
    apply = terraform.start_apply()
    wait_until(lambda: sim.requests("graph"))
    apply.interrupt()
    assert not apply.wait(expect=1, timeout=10).ran("terraform_data.w")

    terraform.write(attached("w", "before_create", f'ids = {hcl([group.id])}\ntimeout = "3s"'))
    result = terraform.apply(expect=1)
    assert "Request_ResourceNotFound" in result.text
    assert not result.ran("terraform_data.w")


def test_a_mistake_fails_the_plan(terraform):
    terraform.write(attached("w", "before_create", 'ids = ["my-group"]'))
    assert [error["summary"] for error in terraform.failed_plan().errors] == ["Invalid ids"]


@pytest.mark.parametrize("cli", ["tofu", "terraform-old"])
def test_a_cli_without_actions_still_loads_the_provider(sim, tmp_path, cli):
    group = sim.directory.add_group()
    with Workspace(tmp_path, sim, cli) as workspace:
        workspace.write(f"""
            resource "propagation_wait" "w" {{
              ids                   = {hcl([group.id])}
              consecutive_successes = 1
            }}
        """)
        workspace.apply()
        assert workspace.state()["propagation_wait.w"]["evidence"][0]["strength"] == "direct"
        assert workspace.planned() == {}
