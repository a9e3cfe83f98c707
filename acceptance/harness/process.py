"""A running program, and what it printed, read as Terraform's stream of JSON events."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from harness.tools import BINARY_NAME

Json = dict[str, Any]
T = TypeVar("T")

TIMEOUT = 600.0


def wait_until(condition: Callable[[], T], timeout: float = 120) -> T:
    deadline = time.monotonic() + timeout
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the condition did not hold within {timeout} s")
        time.sleep(0.02)
    return outcome


@dataclass
class Result:
    """Times are as time.time() counts, like the simulator's."""

    code: int | None
    stdout: str
    stderr: str
    seconds: float

    @cached_property
    def events(self) -> list[Json]:
        lines = self.stdout.splitlines()
        return [json.loads(it) for it in lines if it.startswith('{"@level"') and it.endswith("}")]

    @property
    def errors(self) -> list[Json]:
        return self._diagnostics("error")

    @property
    def warnings(self) -> list[Json]:
        return self._diagnostics("warning")

    @property
    def text(self) -> str:
        """What a user would read: messages, the details of diagnostics, and standard error."""
        if not self.events:
            return self.stdout + self.stderr
        lines = (
            f"{event['@message']} {event.get('diagnostic', {}).get('detail', '')}".rstrip()
            for event in self.events
        )
        return "\n".join([*lines, self.stderr])

    def times(self, kind: str, address: str, action: str | None = None) -> list[float]:
        """When events such as "apply_start" happened to a resource."""
        return [
            datetime.fromisoformat(event["@timestamp"]).timestamp()
            for event in self.events
            if event["type"] == kind
            and event["hook"]["resource"]["addr"] == address
            and action in (None, event["hook"].get("action"))
        ]

    def started(self, address: str = "terraform_data.dependant", action: str = "create") -> float:
        return self._time("apply_start", address, action)

    def finished(self, address: str, action: str = "create") -> float:
        return self._time("apply_complete", address, action)

    def took(self, address: str, action: str = "create") -> float:
        return self.finished(address, action) - self.started(address, action)

    def ran(self, address: str = "terraform_data.dependant") -> bool:
        return bool(self.times("apply_start", address))

    def _time(self, kind: str, address: str, action: str) -> float:
        times = self.times(kind, address, action)
        if not times:
            raise AssertionError(f"no {kind} for the {action} of {address}:\n{self.text}")
        return times[0]

    def _diagnostics(self, severity: str) -> list[Json]:
        found = (event["diagnostic"] for event in self.events if event["type"] == "diagnostic")
        return [diagnostic for diagnostic in found if diagnostic["severity"] == severity]


class Process:
    """Runs in a process group of its own, with its output in files beside `stem`."""

    def __init__(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str], stem: Path
    ) -> None:
        self._command = command
        self._stdout, self._stderr = stem.with_suffix(".out"), stem.with_suffix(".err")
        self._start = time.monotonic()
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self._child.pid
        self._gone = False

    def so_far(self) -> Result:
        code, seconds = self._child.poll(), time.monotonic() - self._start
        stdout, stderr = (it.read_text(errors="replace") for it in (self._stdout, self._stderr))
        return Result(code, stdout, stderr, seconds)

    def wait_for_start(self, address: str) -> None:
        def started_or_over() -> bool:
            result = self.so_far()
            return result.ran(address) or result.code is not None

        wait_until(started_or_over)
        if not self.so_far().ran(address):
            raise AssertionError(f"{address} never started:\n{self.so_far().text}")

    def wait(self, expect: int | None = 0, timeout: float = TIMEOUT) -> Result:
        """Fails unless the exit code is `expect`; None takes any."""
        try:
            self._child.wait(timeout)
        except subprocess.TimeoutExpired as expiry:
            raise AssertionError(f"{expiry}:\n{self.so_far().text}") from None
        result = self.so_far()
        if expect not in (None, result.code):
            command = " ".join(self._command)
            raise AssertionError(f"{command} exited {result.code}, not {expect}:\n{result.text}")
        self._gone = result.code == 0
        return result

    def interrupt(self) -> None:
        """Ctrl-C: a terminal signals the whole group, the providers included."""
        os.killpg(self.pid, signal.SIGINT)

    def send_signal(self, number: int) -> None:
        """Signals this process alone."""
        self._child.send_signal(number)

    def members(self) -> dict[int, str]:
        """The live processes of the group, with their command lines. Needs Linux."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                state, _, group = (entry / "stat").read_text().rpartition(")")[2].split()[:3]
                if int(group) == self.pid and state != "Z":
                    found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
        return found

    def provider_pid(self) -> int:
        (pid,) = (pid for pid, line in self.members().items() if BINARY_NAME in line)
        return pid

    def kill(self) -> None:
        if not self._gone:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self._child.wait()
