"""When propagation_wait waits, when it does not, and what it records."""

import time
from datetime import datetime

from harness import dependant
from simulator import NEVER, FromFirstRequest

WAIT = "propagation_wait.w"


def test_from_the_first_apply_to_destroy(sim, workspace):
    client = sim.directory.add_client()
    workspace.variables = {"secret": client.secret.value, "timeout": "2m", "generation": 1}
    workspace.write(
        f"""
        variable "secret" {{ sensitive = true }}
        variable "timeout" {{}}
        variable "generation" {{}}

        # Its output is unknown in the plan whenever it is replaced.
        resource "terraform_data" "principal" {{
          input            = "{client.principal.id}"
          triggers_replace = var.generation
        }}

        resource "propagation_wait" "w" {{
          ids     = [terraform_data.principal.output]
          timeout = var.timeout
          sign_in {{
            client_id     = "{client.client_id}"
            client_secret = var.secret
          }}
        }}
        """
        + dependant(WAIT)
    )

    workspace.apply()
    first = workspace.state()[WAIT]
    assert [item["strength"] for item in first["evidence"]] == ["direct", "direct"]
    assert abs(datetime.fromisoformat(first["completed_at"]).timestamp() - time.time()) < 60
    assert first["waited_seconds"] > 0

    sim.clear_log()
    assert workspace.planned() == {}
    assert sim.log == []

    workspace.variables["timeout"] = "3m"
    result = workspace.apply()
    assert result.times("apply_complete", WAIT, "update")
    assert not result.ran()
    assert workspace.state()[WAIT] == first | {"timeout": "3m"}
    assert sim.log == []

    rotated = sim.directory.add_secret(client.application, FromFirstRequest({"login": [0, 3]}))
    workspace.variables["secret"] = rotated.value
    assert workspace.apply().started() >= sim.arrival(rotated.id, "login")
    assert sim.requests("login", when=lambda it: it.form["client_secret"] == rotated.value)

    # The principal comes back under its old ID, so only the unknown in the plan tells of it.
    document = sim.get(client.principal.id)
    sim.delete(client.principal.id)
    lag = FromFirstRequest({"graph": [0, 3]})
    sim.store.put("servicePrincipals", client.principal.id, document, lag)
    workspace.variables["generation"] = 2
    assert workspace.apply().started() >= sim.arrival(client.principal.id, "graph")
    assert workspace.state()[WAIT]["ids"] == first["ids"]
    assert workspace.state()[WAIT]["id"] != first["id"]

    sim.clear_log()
    workspace.destroy()
    assert workspace.state() == {}
    assert sim.log == []


def test_a_plain_delay_needs_no_azure(sim, workspace):
    workspace.forget_azure()
    workspace.variables = {"version_tag": "one"}
    workspace.write(
        """
        variable "version_tag" {}
        resource "propagation_wait" "w" {
          defer_completion = "2s"
          defer_destroy    = "1500ms"
          triggers         = { tag = var.version_tag }
        }
        output "tag" { value = propagation_wait.w.triggers.tag }
        """
        + dependant(WAIT)
    )

    result = workspace.apply()
    assert 2 <= result.started() - result.started(WAIT) < 15
    assert workspace.state()[WAIT]["evidence"] == []

    workspace.variables["version_tag"] = "two"
    plan = workspace.plan()
    assert plan.changes[WAIT] == "replace"
    assert plan.json["planned_values"]["outputs"]["tag"]["value"] == "two"

    assert workspace.destroy().took(WAIT, "delete") >= 1.5
    assert sim.log == []


def test_holds_counts_and_tolerated_timeouts(sim, terraform):
    late, counted, held = (sim.directory.add_group() for _ in range(3))
    absent = sim.directory.add_group(lag=NEVER)
    terraform.write(f"""
        resource "propagation_wait" "late" {{
          ids                   = ["{late.id}"]
          defer_start           = "3s"
          consecutive_successes = 1
        }}
        resource "propagation_wait" "counted" {{
          ids                   = ["{counted.id}"]
          consecutive_successes = 4
        }}
        resource "propagation_wait" "held" {{
          ids                   = ["{held.id}"]
          consecutive_successes = 1
          timeout               = "10s"
          defer_completion      = "11s"
        }}
        resource "propagation_wait" "tolerated" {{
          ids        = ["{absent.id}"]
          timeout    = "5s"
          on_timeout = "warn"
        }}
    """)

    result = terraform.apply()

    def probes(group):
        return [request.time for request in sim.requests("graph", path=group.object_id)]

    def evidence(name):
        (item,) = terraform.state()[f"propagation_wait.{name}"]["evidence"]
        return item["strength"], item["samples"], item["misses"]

    assert probes(late)[0] >= result.started("propagation_wait.late") + 3
    assert result.finished("propagation_wait.held") >= probes(held)[-1] + 11
    assert len(probes(counted)) == 4
    assert result.took("propagation_wait.counted") >= 3
    assert evidence("counted") == ("direct", 4, 0)
    strength, samples, misses = evidence("tolerated")
    assert strength == "none"
    assert samples == misses > 0
    assert [warning["address"] for warning in result.warnings] == ["propagation_wait.tolerated"]
