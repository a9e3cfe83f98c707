"""What a provider's process uses while Terraform applies. Needs Linux."""

import contextlib
import os
import re
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from harness import Process, Result, Workspace, tool, wait_until

OPEN_FILES = 1024


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float = 0
    megabytes: float = 0
    peak_megabytes: float = 0


def read_usage(pid: int) -> Usage:
    """Raises OSError once the process has ended."""
    folder = Path(f"/proc/{pid}")
    user, system = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    kilobytes = dict(re.findall(r"Vm(RSS|HWM):\s*(\d+)", (folder / "status").read_text()))
    if not kilobytes:
        raise ProcessLookupError(pid)
    return Usage(
        (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"),
        int(kilobytes["RSS"]) / 1024,
        int(kilobytes["HWM"]) / 1024,
    )


def wakeups(pid: int) -> int:
    threads = "".join(it.read_text() for it in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(map(int, re.findall(r"^voluntary_ctxt_switches:\s*(\d+)", threads, re.MULTILINE)))


def start_apply(workspace: Workspace, text: str) -> tuple[Process, int]:
    """Applies everything at once under a limit on open files. Also gives the provider's PID."""
    workspace.write(text)
    workspace.run("plan", "-out=saved.tfplan")
    limit = (tool("prlimit"), f"--nofile={OPEN_FILES}")
    apply = workspace.spawn(
        *limit, tool(workspace.cli), "apply", "-json", "-parallelism=1000", "saved.tfplan"
    )
    # Before this, the CLI starts and stops the provider to read its schema.
    wait_until(lambda: '"apply_start"' in (seen := apply.so_far()).stdout or seen.code is not None)
    (pid,) = (pid for pid, line in apply.members().items() if "terraform-provider-" in line)
    return apply, pid


def measure_apply(workspace: Workspace, text: str) -> tuple[Result, Usage]:
    apply, pid = start_apply(workspace, text)
    usage = Usage()
    with contextlib.suppress(OSError):
        while True:
            usage = read_usage(pid)
            time.sleep(0.05)
    return apply.wait(), usage


def apply_seconds(result: Result) -> float:
    """From the start of the first resource to the end of the last."""
    return max(event_times(result, "apply_complete")) - min(event_times(result, "apply_start"))


def event_times(result: Result, kind: str) -> list[float]:
    stamps = (event["@timestamp"] for event in result.events if event["type"] == kind)
    return [datetime.fromisoformat(stamp).timestamp() for stamp in stamps]
