"""Ctrl-C, and the death of the CLI."""

import contextlib
import os
import signal
import time

import pytest

from harness import dependant, wait_until
from simulator import NEVER, FromFirstRequest, faults

WAIT = "propagation_wait.w"


@pytest.fixture
def group(sim):
    return sim.directory.add_group(lag=NEVER)


@pytest.fixture
def apply(sim, workspace, group):
    """An apply with one wait that polls, one whose request hangs and one in a long hold."""
    unanswered = sim.directory.add_group()
    sim.fail(faults.stall, "graph", path=unanswered.object_id)
    workspace.write(
        f"""
        resource "propagation_wait" "w" {{ ids = ["{group.id}"] }}
        resource "propagation_wait" "hanging" {{ ids = ["{unanswered.id}"] }}
        resource "propagation_wait" "holding" {{ defer_completion = "1h" }}
        """
        + dependant(WAIT)
    )
    process = workspace.start_apply()
    process.wait_for_start("propagation_wait.holding")
    wait_until(lambda: all(sim.requests(path=it.object_id) for it in (group, unanswered)))
    return process


def test_ctrl_c_ends_the_apply_and_the_next_one_waits_again(sim, workspace, group, apply):
    pressed = time.time()
    apply.interrupt()
    result = apply.wait(expect=1)

    # Timed by the CLI's own events, which leave out how long a busy machine takes to end it.
    for name in ("w", "hanging", "holding"):
        (ended,) = result.times("apply_errored", f"propagation_wait.{name}")
        assert ended - pressed < 1
    assert not result.ran()
    assert workspace.state() == {}

    sim.update(group.id, {}, FromFirstRequest([0, 2]))
    result = workspace.apply("-target=terraform_data.dependant")
    assert result.started() >= sim.arrival(group.id, "graph")


def test_nothing_outlives_a_killed_cli(workspace, apply):
    def sockets():
        return [path for path in workspace.temporary.rglob("*") if path.is_socket()]

    assert any("terraform-provider-propagation" in line for line in apply.members().values())
    assert sockets()

    apply.send_signal(signal.SIGKILL)
    apply.wait(expect=-signal.SIGKILL)

    wait_until(lambda: not apply.members(), timeout=10)
    assert sockets() == []


@pytest.mark.slow
def test_a_thousand_waits_in_flight_stop_within_a_second(sim, terraform):
    """A third each poll, hang in a request, and hold."""
    missing, unanswered = sim.directory.add_group(lag=NEVER), sim.directory.add_group()
    sim.fail(faults.stall, "graph", path=unanswered.object_id)
    terraform.write(
        f"""
        resource "propagation_wait" "w" {{
          count            = 1000
          ids              = [["{missing.id}"], ["{unanswered.id}"], []][count.index % 3]
          defer_completion = "1h"
        }}
        """
    )
    apply = terraform.start_apply("-parallelism=1000")

    def count(kind):
        return sum(event["type"] == kind for event in apply.so_far().events)

    while count("apply_progress") < 1000:  # each has been running for ten seconds
        assert apply.so_far().code is None
        time.sleep(2)
    assert count("apply_start") == 1000
    provider = apply.provider_pid()

    def threads():
        with contextlib.suppress(OSError):
            return len(os.listdir(f"/proc/{provider}/task"))
        return 0

    # Each wait holds a thread, and 64 idle ones are kept. Terraform then takes its own time to
    # report a thousand errors.
    assert threads() > 1000
    pressed = time.time()
    apply.interrupt()
    wait_until(lambda: threads() < 100)
    stopped = time.time() - pressed
    result = apply.wait(expect=1)
    print(f"stopped after {stopped:.2f} s, and Terraform after {time.time() - pressed:.2f} s")
    assert sum("interrupted" in error["summary"] for error in result.errors) == 1000
    assert terraform.state() == {}
    assert stopped < 1
