"""A versioned store: each write reaches each replica of each observer after its own lag."""

import copy
import math
import random
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Document = dict[str, Any]

NEVER = math.inf


@dataclass(frozen=True)
class Seeded:
    """Each replica draws its lag between these bounds, from the simulator's seed."""

    low: float
    high: float


@dataclass(frozen=True)
class FromFirstRequest:
    """Counts a lag from the next request, so that a slow start of the CLI cannot use it up."""

    lag: "Lag"


# A number: the replicas are spread evenly from 0 to it (NEVER: none gets the write).
# A list: one lag for each replica, repeated as needed. A dict: by observer, "*" for the others.
Lag = float | Sequence[float] | Seeded | FromFirstRequest | Mapping[str, "Lag"]


@dataclass
class Version:
    """One write. A deletion has no document."""

    document: Document | None
    lag: Lag
    seed: str
    written: float
    first_request: float = NEVER

    def arrival(self, observer: str, replica: int, replicas: int) -> float:
        lag, start = self.lag, self.written
        while isinstance(lag, Mapping | FromFirstRequest):
            if isinstance(lag, FromFirstRequest):
                lag, start = lag.lag, self.first_request
            else:
                lag = lag.get(observer, lag.get("*", 0))
        if isinstance(lag, Seeded):
            draw = random.Random(f"{self.seed}/{observer}/{replica}")
            return start + draw.uniform(lag.low, lag.high)
        if isinstance(lag, Sequence):
            return start + lag[replica % len(lag)]
        if lag == NEVER or replicas == 1:
            return start + lag
        return start + lag * replica / (replicas - 1)


class Store:
    """Documents by table and by key. Keys are IDs as Terraform prints them, in any case."""

    def __init__(self, seed: int, replicas: int) -> None:
        self.lock = threading.RLock()
        self.replicas: dict[str, int] = defaultdict(lambda: replicas)
        self.histories: dict[str, list[Version]] = {}
        self.tables: dict[str, list[str]] = defaultdict(list)
        self.primary = View(self, None, 0)
        self._seed = seed
        self._writes = 0
        self._unstarted: list[Version] = []

    def put(self, table: str, key: str, document: Document, lag: Lag = 0) -> None:
        with self.lock:
            if key.lower() not in self.histories:
                self.histories[key.lower()] = []
                self.tables[table].append(key.lower())
            self._append(key, copy.deepcopy(document), lag)

    def update(self, key: str, changes: Document, lag: Lag = 0) -> None:
        with self.lock:
            self._append(key, merged(self.primary[key], copy.deepcopy(changes)), lag)

    def delete(self, key: str, lag: Lag = 0) -> None:
        with self.lock:
            self._append(key, None, lag)

    def arrival(self, key: str, observer: str) -> float:
        """When the observer's last replica gets the latest write, as time.time() counts."""
        latest, replicas = self.histories[key.lower()][-1], self.replicas[observer]
        return max(latest.arrival(observer, replica, replicas) for replica in range(replicas))

    def notice_request(self, now: float) -> None:
        with self.lock:
            while self._unstarted:
                self._unstarted.pop().first_request = now

    def _append(self, key: str, document: Document | None, lag: Lag) -> None:
        self._writes += 1
        version = Version(document, lag, f"{self._seed}/{self._writes}", time.time())
        self.histories[key.lower()].append(version)
        self._unstarted.append(version)


@dataclass(frozen=True)
class View:
    """What one replica holds now. With no observer it is the primary, which has every write."""

    store: Store
    observer: str | None
    replica: int

    def get(self, key: str) -> Document | None:
        now = time.time()
        for version in reversed(self.store.histories.get(key.lower(), [])):
            if self.observer is None or version.lag == 0:
                return version.document
            replicas = self.store.replicas[self.observer]
            if version.arrival(self.observer, self.replica, replicas) <= now:
                return version.document
        return None

    def __getitem__(self, key: str) -> Document:
        document = self.get(key)
        if document is None:
            raise KeyError(key)
        return document

    def scan(self, table: str, prefix: str = "") -> list[Document]:
        prefix = prefix.lower()
        found = (self.get(key) for key in self.store.tables[table] if key.startswith(prefix))
        return [document for document in found if document is not None]


def merged(document: Document, changes: Document) -> Document:
    result = dict(document)
    for name, value in changes.items():
        old = result.get(name)
        both_objects = isinstance(value, dict) and isinstance(old, dict)
        result[name] = merged(result[name], value) if both_objects else value
    return result


def public(document: Document) -> Document:
    """Drops the fields that start with "_": the simulator keeps them, Azure never shows them."""
    return {name: value for name, value in document.items() if not name.startswith("_")}
