"""Runs the model program, which holds the shipped stopping rule."""

import json
import subprocess
from dataclasses import dataclass
from functools import cache

from harness import REPOSITORY

PROGRAM = REPOSITORY / "build/bench/model"
TRIALS = 40_000
REQUEST_MS = 120


@dataclass(frozen=True)
class Service:
    """As in provider/client/budget.c."""

    interval_ms: int
    burst: int = 1

    def words(self) -> tuple[object, ...]:
        return self.interval_ms, 1000 / self.interval_ms, self.burst


GRAPH, ARM, HOST = Service(14, 2), Service(100, 100), Service(102)
LOGIN, IDENTITY = Service(340), Service(2100)


@dataclass(frozen=True)
class World:
    name: str
    special: str
    held_out: bool


@dataclass(frozen=True)
class Means:
    """Times in seconds; `early` in percent."""

    wait: float
    longest: float
    ideal: float
    early: float
    requests: float


@cache
def _run(*words: object) -> str:
    return subprocess.check_output([PROGRAM, *map(str, words)], text=True)


def _means(*words: object) -> Means:
    return Means(**json.loads(_run(*words)))


def worlds() -> list[World]:
    return [World(**json.loads(line)) for line in _run("worlds").splitlines()]


def rule(
    world: str, service: Service, at_once: int = 1, hold: int = 0, trials: int = TRIALS
) -> Means:
    return _means(world, trials, "rule", *service.words(), at_once, hold * 1000)


def count(world: str, successes: int, pause: int) -> Means:
    return _means(world, TRIALS, "count", successes, pause * 1000)


def plain_count(world: str, successes: int) -> Means:
    """What `consecutive_successes` does: a request leaves every second."""
    return _means(world, TRIALS, "count", successes, 1000 - REQUEST_MS)


def azuread(world: str) -> Means:
    return count(world, 5, 5)


def vault(world: str) -> Means:
    return count(world, 8, 1)


def sleep(world: str, seconds: int = 60) -> Means:
    return _means(world, TRIALS, "sleep", seconds * 1000)


def with_lags(service: Service, lags: list[int]) -> Means:
    return _means("lags", *service.words(), *(lag * 1000 for lag in lags))
