"""Refreshes 200 stable_principal resources beside 200 azurerm identity data sources."""

import argparse
import statistics
import tempfile
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path

from harness import CLIS, Workspace, hcl
from simulator import Simulator
from simulator.limits import Limits

LATENCY = 0.12

PRINCIPALS = """
    resource "stable_principal" "each" {
      provider    = propagation
      for_each    = toset(local.ids)
      resource_id = each.key
    }
    import {
      provider = propagation
      for_each = toset(local.ids)
      to       = stable_principal.each[each.key]
      id       = each.key
    }
"""
DATA_SOURCES = """
    data "azurerm_user_assigned_identity" "each" {
      for_each            = toset(local.ids)
      name                = basename(each.key)
      resource_group_name = "rg"
    }
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    reads: int
    tokens: int
    busiest_second: int
    throttled: int


def measure(sim: Simulator, workspace: Workspace) -> Run:
    sim.limits = Limits()  # each run starts with full quotas
    sim.clear_log()
    seconds = workspace.run("plan", "-detailed-exitcode").seconds
    times = sorted(it.time for it in sim.requests("arm") + sim.requests("graph"))
    return Run(
        seconds,
        reads=len(times),
        tokens=len(sim.requests("login", "POST")),
        busiest_second=max(bisect_left(times, at + 1) - n for n, at in enumerate(times)),
        throttled=sum(it.status == 429 for it in sim.log),
    )


def compare(cli: str, count: int, repeats: int, folder: Path) -> dict[str, list[Run]]:
    with (
        Simulator() as sim,
        Workspace(folder / "principals", sim, cli) as ours,
        Workspace(folder / "data", sim, cli) as theirs,
    ):
        ids = [sim.resources.add_identity(f"identity-{n}").id for n in range(count)]
        sides = {"`stable_principal`": ours, "`azurerm_user_assigned_identity`": theirs}
        for workspace, text in ((ours, PRINCIPALS), (theirs, DATA_SOURCES)):
            workspace.write(f"locals {{ ids = {hcl(ids)} }}\n{text}")
            workspace.apply()
        sim.latency = LATENCY
        runs: dict[str, list[Run]] = {name: [] for name in sides}
        for _ in range(repeats):
            for name, workspace in sides.items():
                runs[name].append(measure(sim, workspace))
        return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cli", choices=CLIS, action="append")
    options = parser.parse_args()
    print("| CLI | Lookup | Plan, s | Reads | Tokens | Most reads in 1 s | 429s |")
    print("|---|---|---|---|---|---|---|")
    for cli in options.cli or CLIS:
        with tempfile.TemporaryDirectory() as folder:
            results = compare(cli, options.count, options.repeats, Path(folder))
        for name, runs in results.items():
            cells = [
                f"{statistics.median(run.seconds for run in runs):.1f}",
                max(run.reads for run in runs),
                max(run.tokens for run in runs),
                max(run.busiest_second for run in runs),
                max(run.throttled for run in runs),
            ]
            print(f"| {cli} | {name} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
