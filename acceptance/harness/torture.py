"""Breaks, or cancels, each HTTP exchange of one operation in turn."""

import json
import math
import random
import re
import select
import signal
import subprocess
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Self

from harness.process import Json
from harness.sandbox import Sandbox
from harness.tools import REPOSITORY
from simulator import Request, Response, Simulator, faults

DRIVER = REPOSITORY / "build/asan/bin/acceptance/torture/driver"
CANCEL = "cancel"
WAYS = faults.ALL | {
    "an error with status 200": faults.error(200, "InternalError"),
    "fields of the wrong type": faults.canned(
        200, dict.fromkeys(("id", "value", "properties", "access_token", "error"), 7)
    ),
}
PATIENCE_SECONDS = 120
UNLIMITED = 100_000


@dataclass
class Outcome:
    state: Json | None  # its known strings
    errors: list[str]


@dataclass
class Scenario:
    """`step` is "wait", or for a stable_principal "plan", "create" or "refresh"."""

    step: str
    value: Json
    # What must come of it, whichever exchange is broken. None: it must not end by itself.
    expected: Callable[[Json | None], bool] | None
    with_login: bool = False  # each run signs in anew
    new_process: bool = False  # for what a process asks only once


class Driver:
    """A process that fails, when it is closed, if it leaked."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._child = subprocess.Popen(
            [DRIVER], env=sandbox.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._run = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self._child.kill()
        self._child.communicate(timeout=PATIENCE_SECONDS)
        assert failure or self._child.returncode == 0, "the driver crashed or leaked"

    def run(
        self, scenario: Scenario, most_exchanges: int = UNLIMITED, stalls: str | None = None
    ) -> Outcome:
        self._run = str(uuid.uuid4())
        order = {
            "header": f"X-Run: {self._run}",
            "step": scenario.step,
            "value": scenario.value,
            "new_client": scenario.with_login,
            "most_exchanges": most_exchanges,
            "stalls": stalls,
        }
        assert self._child.stdin and self._child.stdout
        print(json.dumps(order), file=self._child.stdin, flush=True)
        assert select.select([self._child.stdout], [], [], PATIENCE_SECONDS)[0], f"hung: {order}"
        line = self._child.stdout.readline()
        assert line, f"crashed: {order}"
        return Outcome(**json.loads(line))

    def sent(self, request: Request) -> bool:
        """Whether the latest run sent it."""
        return request.service == "az" or request.headers.get("x-run") == self._run

    def cancel(self, request: Request, answer: Callable[[], Response]) -> Response:
        """A fault: Ctrl-C while the request waits for its reply."""
        self._child.send_signal(signal.SIGINT)
        return faults.stall(request, answer)


def _exchange(request: Request) -> str:
    """What is the same in each run. Some probes ask for a random name."""
    what = request.json["arguments"][:2] if request.service == "az" else request.target
    return re.sub("propagation[0-9a-f]{32}", "", f"{request.method} {request.host} {what}")


class Torture:
    """Tries a seeded `share` of the scenarios, and that share of their runs."""

    def __init__(self, sim: Simulator, sandbox: Sandbox, share: float, seed: str) -> None:
        self._sim, self._sandbox, self._share = sim, sandbox, share
        self._draw = random.Random(seed)
        self.runs = 0
        self.unreached = 0  # runs that did not repeat the exchange to be broken
        self.failures: list[str] = []
        sim.limits.rates.clear()  # they count real time, which the driver skips

    def run(self, scenarios: dict[str, Scenario]) -> None:
        with Driver(self._sandbox) as shared:
            for name in self._sample(list(scenarios)):
                self._run_each_way(shared, name, scenarios[name])
        assert not self.failures, "\n".join(self.failures)
        assert self.runs > 10 * self.unreached

    def _sample(self, names: list[str]) -> list[str]:
        return self._draw.sample(names, math.ceil(self._share * len(names)))

    def _run_each_way(self, shared: Driver, name: str, scenario: Scenario) -> None:
        exchanges = self._rehearse(shared, name, scenario)
        for position, request in exchanges:
            enough = position + 1 + len(exchanges)  # for the broken sample and a further one
            for way in self._ways(request):
                with self._driver(shared, scenario) as driver:
                    if problem := self._break(driver, scenario, request, way, enough):
                        self.failures.append(f"{name}: {way} at {_exchange(request)}: {problem}")

    def _ways(self, request: Request) -> list[str]:
        ways = [*WAYS, CANCEL]
        if request.service == "az":
            ways.remove("stall")  # a program would be waited for until its time limit
        if ".table." in request.host or (
            request.service == "vault" and "maxresults=1&" in request.target
        ):
            ways.remove("nextLink loop")  # these ask for one page, and an empty one shows access
        return self._sample(ways)

    @contextmanager
    def _driver(self, shared: Driver, scenario: Scenario) -> Iterator[Driver]:
        with Driver(self._sandbox) if scenario.new_process else nullcontext(shared) as driver:
            yield driver

    def _rehearse(self, shared: Driver, name: str, scenario: Scenario) -> list[tuple[int, Request]]:
        """The distinct exchanges of a run in which nothing is broken, each with a position."""
        limit = UNLIMITED if scenario.expected else 8
        with self._driver(shared, scenario) as driver:
            if not scenario.with_login and not scenario.new_process:
                driver.run(scenario, limit)  # so that tokens and API versions are known
            self._sim.log.clear()
            outcome = driver.run(scenario, limit)
        assert not _judge(scenario, outcome), f"{name}, with nothing broken: {outcome}"
        exchanges: dict[str, tuple[int, Request]] = {}
        for position, request in enumerate(filter(driver.sent, self._sim.log)):
            exchanges.setdefault(_exchange(request), (position, request))
        assert exchanges, name
        return list(exchanges.values())

    def _break(
        self, driver: Driver, scenario: Scenario, request: Request, way: str, enough: int
    ) -> str | None:
        rule = self._sim.fail(
            driver.cancel if way == CANCEL else WAYS[way],
            when=lambda each: driver.sent(each) and _exchange(each) == _exchange(request),
            times=1,
        )
        outcome = driver.run(
            scenario,
            UNLIMITED if scenario.expected else enough,
            request.target[-12:] if way == "stall" else None,
        )
        rule.stop()
        self.runs += rule.fired
        self.unreached += not rule.fired
        if way == CANCEL and rule.fired:
            return _judge_cancelled(scenario, outcome)
        return _judge(scenario, outcome)


def _judge(scenario: Scenario, outcome: Outcome) -> str | None:
    if scenario.expected is None:
        interrupted = any("It was stopped after" in error for error in outcome.errors)
        return None if outcome.state is None and interrupted else f"it ended: {outcome}"
    return None if scenario.expected(outcome.state) and not outcome.errors else str(outcome)


def _judge_cancelled(scenario: Scenario, outcome: Outcome) -> str | None:
    state = outcome.state
    if scenario.step == "refresh":
        untouched = state == {name: it for name, it in scenario.value.items() if it is not True}
    else:
        untouched = state is None or (scenario.step == "plan" and "id" not in state)
    return None if outcome.errors and untouched else f"it went on: {outcome}"
