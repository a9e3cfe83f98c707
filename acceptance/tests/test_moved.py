"""Taking over the real time provider's time_sleep with a moved block."""

from harness import hcl
from simulator import FromFirstRequest

TRIGGERS = {"subnet": "10.0.0.0/24", "note": 'Ünï "quoted"'}
SLEEPS = f"""
resource "time_sleep" "same" {{
  create_duration  = "1s"
  destroy_duration = "0.05m"
  triggers         = {hcl(TRIGGERS)}
}}
resource "time_sleep" "checked" {{
  create_duration = "10ms"
  triggers        = {hcl(TRIGGERS)}
}}
resource "time_sleep" "bare" {{
  count            = 2
  destroy_duration = "1ms"
}}
"""
MOVES = "".join(
    f"moved {{\n from = time_sleep.{name}\n to = propagation_wait.{name}\n}}\n"
    for name in ("same", "checked", "bare")
)


def readers(kind):
    return "".join(
        f"""
        resource "terraform_data" "{name}" {{
          triggers_replace = [{kind}.{name}.id, {kind}.{name}.triggers["subnet"]]
        }}
        """
        for name in ("same", "checked")
    )


def waits(ids, triggers=TRIGGERS):
    return f"""
    resource "propagation_wait" "same" {{
      defer_completion = "1s"
      defer_destroy    = "0.05m"
      triggers         = {hcl(triggers)}
    }}
    resource "propagation_wait" "checked" {{
      ids      = {ids}
      triggers = {hcl(TRIGGERS)}
    }}
    resource "propagation_wait" "bare" {{
      count         = 2
      defer_destroy = "1ms"
    }}
    {MOVES}
    {readers("propagation_wait")}
    """


def test_a_move_keeps_what_was_stored_and_runs_new_checks_without_replacing(sim, workspace):
    workspace.write(SLEEPS + readers("time_sleep"))
    workspace.apply()
    before = workspace.state()

    group = sim.directory.add_group(lag=FromFirstRequest([0, 3]))
    workspace.write(waits(hcl([group.id])))
    plan = workspace.plan()
    assert plan.changes == {"propagation_wait.checked": "update"}
    carried = plan.change("propagation_wait.same")["before"]
    assert (carried["defer_completion"], carried["defer_destroy"]) == ("1s", "0.05m")
    assert not sim.log

    result = workspace.apply(str(plan.file))
    assert result.finished("propagation_wait.checked", "update") > sim.arrival(group.id, "graph")
    after = workspace.state()
    assert len(after) == len(before)
    for address, old in before.items():
        new = after[address.replace("time_sleep", "propagation_wait")]
        assert (new["id"], new.get("triggers")) == (old["id"], old.get("triggers"))
    assert after["propagation_wait.checked"]["evidence"][0]["strength"] == "direct"

    assert workspace.planned() == {}
    assert workspace.destroy().took("propagation_wait.same", "delete") >= 3


def test_an_unknown_new_check_replaces_nothing_but_a_changed_trigger_does(sim, workspace):
    workspace.write(SLEEPS + readers("time_sleep"))
    workspace.apply()

    group = sim.directory.add_group()
    late = f'resource "terraform_data" "late" {{ input = {hcl(group.id)} }}\n'
    workspace.write(late + waits("[terraform_data.late.output]", TRIGGERS | {"subnet": "other"}))
    plan = workspace.plan()
    assert plan.changes == {
        "terraform_data.late": "create",
        "propagation_wait.checked": "update",
        "propagation_wait.same": "replace",
        "terraform_data.same": "replace",
    }
    workspace.apply(str(plan.file))
    assert sim.requests("graph")
    assert workspace.planned() == {}


def test_another_kind_of_resource_cannot_be_moved(workspace):
    workspace.write('resource "time_static" "t" {}')
    workspace.apply()
    state = workspace.state_text()
    workspace.write("""
        resource "propagation_wait" "t" { defer_completion = "1s" }
        moved {
          from = time_static.t
          to   = propagation_wait.t
        }
    """)

    assert "time_static cannot become" in workspace.apply(expect=1).text
    assert workspace.state_text() == state
