"""The provider's own cost beside terraform-provider-time and terraform_data, interleaved."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.page import machine, publish, table
from bench.usage import read_usage, start_apply
from harness import Workspace, provider_binary, tool, wait_until
from harness.tools import MAGIC_COOKIE, PLATFORM
from simulator import Simulator

ARGUMENTS = {
    "propagation_wait": "defer_completion",
    "time_sleep": "create_duration",
    "terraform_data": "input",
}
PLAN_TARGETS = {1: 0.8, 100: 0.5, 1000: 0.33}


def resources(kind: str, count: int) -> str:
    return f'resource "{kind}" "w" {{\n  count = {count}\n  {ARGUMENTS[kind]} = "10m"\n}}\n'


def interleaved(measures: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median of each, after one round to warm up."""
    seen = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*seen, strict=True)]


def client_certificate(folder: Path) -> str:
    """Like the one that Terraform makes for automatic mutual TLS."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-521 -nodes -subj /CN=localhost"
    command = [tool("openssl"), *request.split(), "-keyout", str(folder / "client.key")]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def handshake_ms(binary: Path, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        [binary], env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as plugin:
        line = plugin.stdout.readline() if plugin.stdout else b""
        elapsed = time.perf_counter() - start
        plugin.kill()
    if b"|grpc|" not in line:
        raise RuntimeError(f"{binary} gave no handshake: {line!r}")
    return 1000 * elapsed


def plan_ms(workspace: Workspace) -> float:
    """Not through the harness, whose wait polls too coarsely."""
    command = [tool(workspace.cli), "plan"]
    start = time.perf_counter()
    subprocess.run(
        command, cwd=workspace.path, env=workspace.env, stdout=subprocess.DEVNULL, check=True
    )
    return 1000 * (time.perf_counter() - start)


def peak_megabytes(workspace: Workspace, kind: str) -> float:
    apply, pid = start_apply(workspace, resources(kind, 1000))
    wait_until(lambda: apply.so_far().stdout.count('"apply_start"') == 1000, timeout=300)
    time.sleep(5)  # for the last calls to reach the provider
    usage = read_usage(pid)
    apply.kill()
    return usage.peak_megabytes


def row(name: str, unit: str, values: Sequence[float], target: float) -> list[object]:
    ratio = values[0] / values[1]
    cells = [f"{it:,.{0 if it >= 100 else 1}f} {unit}" for it in values] + [""]
    return [name, *cells[:3], f"{ratio:.2f}", f"{target}{'' if ratio <= target else ', missed'}"]


def measure(workspaces: dict[str, Workspace], rounds: int, folder: Path) -> list[list[object]]:
    plans = []
    for count, target in PLAN_TARGETS.items():
        for kind, workspace in workspaces.items():
            workspace.write(resources(kind, count))
            workspace.run("validate")
        measures = [partial(plan_ms, it) for it in workspaces.values()]
        medians = interleaved(measures, rounds if count > 100 else 4 * rounds)
        plans.append(row(f"`plan`, {count:,} to create", "ms", medians, target))
    installed = workspaces["time_sleep"].path.glob(f".terraform/providers/*/*/time/*/{PLATFORM}")
    binaries = [provider_binary(), next(next(installed).glob("terraform-provider-time*"))]
    environment = {
        "TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE,
        "PLUGIN_PROTOCOL_VERSIONS": "5,6",
        "PLUGIN_CLIENT_CERT": client_certificate(folder),
        "TMPDIR": str(workspaces["time_sleep"].temporary),
    }
    starts = interleaved([partial(handshake_ms, it, environment) for it in binaries], 20 * rounds)
    peaks = [peak_megabytes(workspaces[kind], kind) for kind in list(ARGUMENTS)[:2]]
    return [
        row("exec to handshake", "ms", starts, 0.5),
        *plans,
        row("peak memory, 1,000 holds in flight", "MB", peaks, 0.33),
        row("binary size", "MB", [it.stat().st_size / 2**20 for it in binaries], 0.5),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sim = stack.enter_context(Simulator())
        workspaces = {it: stack.enter_context(Workspace(folder / it, sim)) for it in ARGUMENTS}
        rows = measure(workspaces, rounds, folder)
    header = ["Measure", *(f"`{it}`" for it in ARGUMENTS), "Ratio to `time_sleep`", "Target"]
    publish("overhead", table(header, rows), machine())


if __name__ == "__main__":
    main()
