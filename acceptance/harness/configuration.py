"""Many waits in one configuration, and which of them each error is about."""

from collections import defaultdict
from collections.abc import Mapping

from harness.process import Result
from harness.waits import block


def wait_with(kind: str, name: str, settings: str, arguments: Mapping[str, object]) -> str:
    """A propagation_wait with one block. `settings` is HCL for the resource's own arguments."""
    return f'resource "propagation_wait" "{name}" {{\n{settings}\n{block(kind, **arguments)}}}\n'


def errors_by_name(result: Result) -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for error in result.errors:
        found[error["address"].rpartition(".")[2]] += f"{error['summary']} {error['detail']}\n"
    return dict(found)
