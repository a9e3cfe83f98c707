"""Behaviour that Azure does not document. Services declare a switch; tests set it either way."""

from dataclasses import dataclass

DECLARED: dict[str, "Switch"] = {}


@dataclass(frozen=True)
class Switch:
    name: str
    default: bool = False

    def __post_init__(self) -> None:
        DECLARED[self.name] = self
