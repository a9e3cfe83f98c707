"""A folder and a clean environment in which programs can reach only the simulator."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from harness.process import Process, Result
from harness.tools import provider_binary
from simulator import Simulator

SANITIZERS = ("ASAN", "UBSAN", "TSAN", "LSAN")
INHERITED = ("PATH", "LANG", "GCOV_", "LLVM_PROFILE_FILE", "WINE", "QEMU_")


class Sandbox:
    """Change `env` freely. With no simulator, programs get the user's own environment."""

    def __init__(self, path: Path, simulator: Simulator | None) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        # Not under `path`: the names of Unix sockets must be short.
        self.private = Path(tempfile.mkdtemp(prefix="sandbox-"))
        self.temporary = self.private / "tmp"
        self.temporary.mkdir()
        self._processes: list[Process] = []
        if simulator:
            self.env = {name: it for name, it in os.environ.items() if name.startswith(INHERITED)}
            self.env |= {"HOME": str(self.private), "ARM_USE_CLI": "false"}
            self.env |= simulator.network_environment() | simulator.login_environment()
        else:
            self.env = dict(os.environ)
        self.env |= {"TMPDIR": str(self.temporary), "CHECKPOINT_DISABLE": "1"}
        for name in (f"{sanitizer}_OPTIONS" for sanitizer in SANITIZERS):
            self.env[name] = f"{os.environ.get(name, '')}:log_path={self.private}/sanitizer"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends what still runs, and fails if a sanitizer reported anything."""
        for process in self._processes:
            process.kill()
        reports = [report.read_text() for report in self.private.glob("sanitizer.*")]
        shutil.rmtree(self.private)
        if reports:
            raise AssertionError("\n".join(reports))

    def forget_azure(self) -> None:
        """Removes every Azure setting. The proxy stays, so any request would still be seen."""
        self.env = {name: it for name, it in self.env.items() if not name.startswith("ARM_")}

    def spawn(self, *command: str, env: Mapping[str, str] | None = None) -> Process:
        stem = self.private / f"process-{len(self._processes)}"
        process = Process(command, self.path, self.env | dict(env or {}), stem)
        self._processes.append(process)
        return process

    def start_provider(self, *arguments: str, env: Mapping[str, str] | None = None) -> Process:
        return self.spawn(str(provider_binary()), *arguments, env=env)

    def provider(
        self, *arguments: str, expect: int | None = 0, env: Mapping[str, str] | None = None
    ) -> Result:
        """Runs the provider's binary as a command, such as `provider("wait", some_id)`."""
        return self.start_provider(*arguments, env=env).wait(expect)
