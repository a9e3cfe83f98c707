"""Writes results between the markers of the performance page."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness import REPOSITORY

PAGE = REPOSITORY / "docs/guides/performance.md"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def machine() -> str:
    """The load average shows whether the run had the machine to itself."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"Measured on {os.cpu_count()} cores ({model[1] if model else platform.machine()}), "
        f"Linux, at a five-minute load average of {os.getloadavg()[1]:.1f}."
    )


def publish(name: str, *paragraphs: str) -> None:
    text = "\n\n".join(paragraphs)
    print(f"{text}\n", flush=True)
    begin, end = f"<!-- {name} -->\n", f"<!-- end {name} -->\n"
    before, rest = PAGE.read_text().split(begin)
    _, after = rest.split(end)
    PAGE.write_text(f"{before}{begin}\n{text}\n\n{end}{after}")
