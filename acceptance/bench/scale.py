"""100 and 1,000 checks at once on ready objects, under a limit of 1,024 open files."""

import itertools
import tempfile
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.page import machine, publish, table
from bench.usage import apply_seconds, measure_apply
from harness import Workspace, hcl
from harness.waits import ids
from simulator import Simulator

LATENCY = 0.12
SHAPES = ("waits", "IDs in one wait")
COUNTS = (100, 1000)
BUDGETS = {"Graph": (80, 0), "ARM": (10, 100)}  # requests a second, and the burst on top
SPAN = 5  # seconds over which the budget is checked, since requests bunch up on their way


def add_objects(sim: Simulator, service: str, count: int) -> list[str]:
    if service == "Graph":
        return [sim.directory.add_group(f"group{n}").id for n in range(count)]
    kind = "Microsoft.Network/virtualNetworks"
    return [sim.resources.add(sim.resources.id(kind, f"network{n}")).id for n in range(count)]


def measure(service: str, shape: str, count: int) -> list[object]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulator() as sim,
        Workspace(Path(folder), sim) as workspace,
    ):
        sim.latency = LATENCY
        objects = add_objects(sim, service, count)
        each = f"count = {count}\nids = [local.ids[count.index]]\n"
        body = each if shape == "waits" else ids(*objects)
        result, usage = measure_apply(
            workspace,
            f'locals {{ ids = {hcl(objects)} }}\nresource "propagation_wait" "w" {{\n{body}}}\n',
        )
        times = sorted(it.time for it in sim.requests(service.lower()))
        throttled = sum(it.status == 429 for it in sim.log)
    busiest = max(bisect_left(times, at + SPAN) - n for n, at in enumerate(times))
    rate, burst = BUDGETS[service]
    return [
        f"{service}, {count:,} {shape}",
        f"{apply_seconds(result):.0f} s",
        f"{usage.cpu_seconds:.1f} s",
        f"{usage.peak_megabytes:.0f} MB",
        len(times),
        f"{busiest} of {rate * SPAN + burst}",
        throttled,
    ]


def main() -> None:
    cases = list(itertools.product(SHAPES, COUNTS))
    # ARM's runs spend minutes queued for their budget, so they go on in the background.
    with ThreadPoolExecutor(len(cases)) as pool:
        arm = [pool.submit(measure, "ARM", *case) for case in cases]
        rows = [measure("Graph", *case) for case in cases] + [it.result() for it in arm]
    header = ["Checks", "Time", "CPU", "Peak memory", "Requests", f"Busiest {SPAN} s, of budget"]
    publish("scale", table([*header, "429s"], rows), machine())


if __name__ == "__main__":
    main()
