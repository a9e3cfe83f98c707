"""Many waits side by side in one apply, each with a dependant of its own."""

from collections.abc import Mapping
from dataclasses import dataclass

from harness.process import Json, Result
from harness.workspace import Workspace, dependant, hcl


def ids(*object_ids: str) -> str:
    return f"ids = {hcl(object_ids)}\n"


def absent_ids(*object_ids: str) -> str:
    return f"absent_{ids(*object_ids)}"


def block(kind: str, **arguments: object) -> str:
    lines = "".join(f"  {name} = {hcl(value)}\n" for name, value in arguments.items())
    return f"{kind} {{\n{lines}}}\n"


@dataclass
class Outcome:
    """Of one wait."""

    result: Result
    name: str
    state: Json

    @property
    def passed(self) -> bool:
        return self.result.ran(f"terraform_data.{self.name}")

    @property
    def released(self) -> float:
        """When its dependant started."""
        return self.result.started(f"terraform_data.{self.name}")

    @property
    def seconds(self) -> float:
        return float(self.state["waited_seconds"])

    @property
    def evidence(self) -> Json:
        (only,) = self.state["evidence"]
        return dict(only)

    @property
    def error(self) -> str:
        return self._text(self.result.errors)

    @property
    def warning(self) -> str:
        return self._text(self.result.warnings)

    def _text(self, diagnostics: list[Json]) -> str:
        own = (it for it in diagnostics if it.get("address") == f"propagation_wait.{self.name}")
        return "\n".join(f"{it['summary']}: {it['detail']}" for it in own)


def assert_most_met_a_stale_replica(waits: Mapping[str, Outcome]) -> None:
    """On a busy machine, the lag can be over before a wait has taken its second sample."""
    assert sum(wait.evidence["misses"] > 0 for wait in waits.values()) > len(waits) / 2


def apply_waits(
    workspace: Workspace, bodies: Mapping[str, str], expect: int = 0, **common: object
) -> dict[str, Outcome]:
    """`common` are further arguments of every wait."""
    shared = "".join(f"{name} = {hcl(value)}\n" for name, value in common.items())
    workspace.write(
        "".join(
            f'resource "propagation_wait" "{name}" {{\n{body}{shared}}}\n'
            + dependant(f"propagation_wait.{name}", name)
            for name, body in bodies.items()
        )
    )
    result = workspace.apply(f"-parallelism={2 * len(bodies)}", expect=expect)
    state = workspace.state()
    return {
        name: Outcome(result, name, state.get(f"propagation_wait.{name}", {})) for name in bodies
    }
