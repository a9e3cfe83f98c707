"""No wait depends on this machine's wall clock, or on how it differs from Azure's."""

import time
from datetime import datetime
from pathlib import Path

import pytest

from harness import Workspace, wait_until
from harness.tools import BINARY_NAME
from harness.waits import apply_waits, ids
from simulator import NEVER, FromFirstRequest

HOURS = 3600


@pytest.mark.parametrize("jump", [-12 * HOURS, 12 * HOURS])
def test_a_jump_of_the_wall_clock_changes_no_hold_and_no_timeout(sim, tmp_path, monkeypatch, jump):
    monkeypatch.setenv("PROPAGATION_BINARY", f"build/dev/{BINARY_NAME}")
    late = sim.directory.add_group(lag=FromFirstRequest([6]))
    missing = sim.directory.add_group(lag=NEVER)
    offset, draft = tmp_path / "offset", tmp_path / "draft"
    offset.write_text("+0")
    with Workspace(tmp_path / "workspace", sim) as terraform:
        terraform.env |= {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(offset),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }
        terraform.write(
            f"""
            resource "propagation_wait" "hold" {{ defer_completion = "12s" }}
            resource "propagation_wait" "late" {{ ids = ["{late.id}"] }}
            resource "propagation_wait" "missing" {{
              ids        = ["{missing.id}"]
              timeout    = "12s"
              on_timeout = "warn"
            }}
            """
        )
        apply = terraform.start_apply()
        wait_until(lambda: sim.requests("graph"))
        draft.write_text(f"{jump:+}")
        draft.replace(offset)
        result = apply.wait(timeout=120)
        state = terraform.state()

    # Terraform reads the clock without the C library, so its times are true.
    for name in ("hold", "missing"):
        assert 12 <= result.took(f"propagation_wait.{name}") < 60
    assert result.finished("propagation_wait.late") >= sim.arrival(late.id, "graph")
    stamped = datetime.fromisoformat(state["propagation_wait.late"]["completed_at"])
    assert abs(stamped.timestamp() - time.time() - jump) < 600
    assert len(sim.requests("login", "POST")) == 1


@pytest.mark.parametrize("skew", [-12 * HOURS, 12 * HOURS])
def test_a_margin_counts_from_an_objects_age_by_azures_own_clock(sim, terraform, skew):
    sim.skew, began = skew, time.time()
    new = sim.roles.assign(sim.guid(), "Reader")
    old = sim.roles.assign(sim.guid(), "Reader", age=2 * HOURS)
    bodies = {
        "new": ids(new) + 'indirect_margin = "20s"\n',
        "old": ids(old) + 'indirect_margin = "1h"\n',
    }
    waits = apply_waits(terraform, bodies, consecutive_successes=1)
    assert waits["new"].released >= began + 19  # Azure's times are in whole seconds
    assert waits["new"].seconds < 100 and waits["old"].seconds < 100
