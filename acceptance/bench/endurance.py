"""Memory over a long wait, and CPU during an idle hold."""

import argparse
import itertools
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.page import machine, publish, table
from bench.usage import read_usage, start_apply, wakeups
from harness import Workspace
from harness.waits import block, ids
from simulator import NEVER, Request, Response, Simulator

REPLICAS, GROUPS, HOSTS = 16, 8, 30
IDLE_SECONDS = 20
HOLDS = {"propagation_wait": "defer_completion", "time_sleep": "create_duration"}


def flapping(turns: Iterator[int], _: Request) -> Response:
    return Response(200 if next(turns) % REPLICAS else 404)


def memory(probes: int, folder: Path) -> str:
    """One replica of each object stays stale, so the wait samples at full pace and never ends."""
    with Simulator(replicas=REPLICAS) as sim, Workspace(folder, sim) as workspace:
        sim.choice = "round_robin"
        lag = [NEVER] + [0.0] * (REPLICAS - 1)
        body = ids(*(sim.directory.add_group(f"group{n}", lag).id for n in range(GROUPS)))
        for n in range(HOSTS):
            sim.serve(f"host{n}.test", partial(flapping, itertools.count()))
            body += block("http", url=f"https://host{n}.test/")
        _, pid = start_apply(
            workspace, f'resource "propagation_wait" "w" {{\n{body}timeout = "2h"\n}}'
        )
        marks = [probes * tenths // 10 for tenths in (1, 2, 4, 6, 8, 10)]
        megabytes = []
        for mark in marks:
            while len(sim.log) < mark:
                read_usage(pid)  # raises if the wait has ended
                time.sleep(0.2)
            megabytes.append(f"{read_usage(pid).megabytes:.1f}")
    return table(["Probes", *(f"{it:,}" for it in marks)], [["Resident MB", *megabytes]])


def idle(kind: str, folder: Path) -> list[object]:
    with Simulator() as sim, Workspace(folder, sim) as workspace:
        _, pid = start_apply(workspace, f'resource "{kind}" "w" {{ {HOLDS[kind]} = "10m" }}')
        time.sleep(3)
        cpu_seconds, woken = read_usage(pid).cpu_seconds, wakeups(pid)
        time.sleep(IDLE_SECONDS)
        cpu_seconds = read_usage(pid).cpu_seconds - cpu_seconds
        return [f"`{kind}`", f"{cpu_seconds:.2f} s", wakeups(pid) - woken]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=100_000)
    probes = parser.parse_args().probes
    with tempfile.TemporaryDirectory() as folder:
        flat = memory(probes, Path(folder, "memory"))
        rows = [idle(kind, Path(folder, kind)) for kind in HOLDS]
    idling = table([f"Idle for {IDLE_SECONDS} s", "CPU", "Wake-ups"], rows)
    publish("endurance", flat, idling, machine())


if __name__ == "__main__":
    main()
