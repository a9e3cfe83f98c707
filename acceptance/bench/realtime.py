"""Each kind of check in real time against the simulator, beside the virtual-time prediction."""

import argparse
import random
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import virtual_time
from bench.page import machine, publish, table
from bench.virtual_time import ARM, GRAPH, HOST, IDENTITY, LOGIN, Service
from harness import Sandbox, Workspace, wait_until
from harness.dnsmasq import ZONE, Dnsmasq
from harness.waits import block, ids
from simulator import FromFirstRequest, Request, Response, Simulator
from simulator.world import DAY

LAGS = [0, 2, 4, 6, 8, 10]
LATENCY = 0.12
NETWORK = "Microsoft.Network/virtualNetworks"
ROUTES = ("resource", "action", "command")
SLEEP, DNS = "`time_sleep`, 60 s", "`dns` (one server)"


@dataclass(frozen=True)
class Case:
    service: Service
    body: str
    key: str
    observer: str
    command: tuple[str, ...] = ()
    secret: str = ""


def by_id(service: Service, an_id: str, observer: str, key: str = "") -> Case:
    return Case(service, ids(an_id), key or an_id, observer, (an_id,))


def lagging_endpoint(sim: Simulator, key: str, draw: random.Random, request: Request) -> Response:
    """Its replicas keep step with those of the Graph object `key`."""
    written = sim.arrival(key, "graph") - max(LAGS)
    return Response(200 if request.time >= written + draw.choice(LAGS) else 404)


def add_cases(sim: Simulator) -> dict[str, Case]:
    lag, enforced = FromFirstRequest(LAGS), FromFirstRequest({"arm": 0, "*": LAGS})
    resources, caller = sim.resources, sim.caller.object_id
    sim.delete(sim.caller_arm_role)
    sim.roles.assign(caller, "Reader", age=DAY)
    client, group = sim.directory.add_client(), sim.directory.add_group(lag=lag)
    secret = sim.directory.add_secret(client.application, lag)
    new, old = (resources.id(NETWORK, name) for name in ("new", "old"))
    resources.add(new, lag)
    resources.add(old)
    sim.update(old, {"tags": {"state": "updated"}}, lag)
    contributor = sim.roles.assign(caller, "Contributor", old, enforced)
    vaults = [sim.data.add_vault(name) for name in ("granted", "read")]
    grants = [sim.roles.assign(caller, "Key Vault Secrets User", it.id, enforced) for it in vaults]
    sim.serve("app.test", partial(lagging_endpoint, sim, group.id, random.Random(sim.seed)))
    sign_in = block("sign_in", client_id=client.client_id, client_secret=secret.value)
    permission = block("permission", scope=old, actions=[f"{NETWORK}/write"])
    properties = block("properties", id=old, present=["/tags/state"])
    identity = resources.add_identity("new", FromFirstRequest({"arm": LAGS}))
    return {
        "Graph ID": by_id(GRAPH, group.id, "graph"),
        "ARM ID": by_id(ARM, new, "arm"),
        "user-assigned identity": by_id(IDENTITY, identity.id, "arm"),
        "the caller's Key Vault role": by_id(HOST, grants[0], "vault"),
        "Key Vault URL": by_id(HOST, vaults[1].url, "vault", grants[1]),
        "`sign_in`": Case(
            LOGIN, sign_in, secret.id, "login", ("--sign-in", client.client_id), secret.value
        ),
        "`permission`": Case(ARM, permission, contributor, "authorization"),
        "`properties`": Case(ARM, properties, old, "arm"),
        "`http`": Case(HOST, block("http", url="https://app.test/"), group.id, "graph"),
    }


def configuration(route: str, name: str, body: str) -> str:
    """An alias is a process of its own, so that the cases do not share rate budgets."""
    text = f'provider "propagation" {{ alias = "{name}" }}\n'
    provider = f"provider = propagation.{name}\n"
    if route == "resource":
        text += f'resource "propagation_wait" "{name}" {{\n{provider}{body}}}\n'
        holder = f"depends_on = [propagation_wait.{name}]"
    else:
        text += f'action "propagation_wait" "{name}" {{\n{provider}config {{\n{body}}}\n}}\n'
        trigger = f"events = [before_create]\nactions = [action.propagation_wait.{name}]"
        holder = f"lifecycle {{\naction_trigger {{\n{trigger}\n}}\n}}"
    return f'{text}resource "terraform_data" "{name}" {{\n{holder}\n}}\n'


def run_command(sim: Simulator, folder: Path, case: Case) -> float:
    with Sandbox(folder, sim) as sandbox:
        sandbox.provider("wait", *case.command, env={"PROPAGATION_CLIENT_SECRET": case.secret})
        return time.time()


def lateness(route: str, seed: int, folder: Path) -> dict[str, tuple[Service | None, float]]:
    """For each kind, its pace, and the seconds from the last replica's arrival to the release."""
    with Simulator(seed=seed, replicas=len(LAGS)) as sim, Workspace(folder, sim) as workspace:
        sim.latency = LATENCY
        cases = add_cases(sim)
        late: dict[str, tuple[Service | None, float]] = {}
        if route == "command":
            offered = {kind: case for kind, case in cases.items() if case.command}
            with ThreadPoolExecutor(len(offered)) as pool:
                times = pool.map(partial(run_command, sim, folder), offered.values())
                ends = dict(zip(offered, times, strict=True))
        else:
            text = "".join(
                configuration(route, f"w{n}", it.body) for n, it in enumerate(cases.values())
            )
            sleeps = route == "resource" and seed == 0
            workspace.write(text + 'resource "time_sleep" "s" { create_duration = "60s" }' * sleeps)
            result = workspace.apply("-parallelism=50")
            ends = {kind: result.started(f"terraform_data.w{n}") for n, kind in enumerate(cases)}
            if sleeps:
                arrival = sim.arrival(cases["Graph ID"].key, "graph")
                late[SLEEP] = (None, result.finished("time_sleep.s") - arrival)
        return {
            kind: (cases[kind].service, end - sim.arrival(cases[kind].key, cases[kind].observer))
            for kind, end in ends.items()
        } | late


def dns_lateness(route: str, folder: Path) -> float:
    with Simulator() as sim, Workspace(folder, sim) as workspace:
        dns, name = Dnsmasq(workspace), f"new.{ZONE}"
        workspace.write(configuration(route, "w", block("dns", name=name)))
        apply = dns.start_apply()
        wait_until(lambda: dns.queries(name))
        time.sleep(max(LAGS))
        arrival = time.time()
        dns.publish({name: ["10.1.2.3"]})
        return apply.wait().started("terraform_data.w") - arrival


def predicted(service: Service | None, lags: list[int]) -> str:
    return f"{(virtual_time.with_lags(service, lags).wait if service else 60) - max(lags):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    rounds = parser.parse_args().rounds
    virtual: dict[str, str] = {}
    seen: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(rounds):
            for route in ROUTES:
                measured = lateness(route, seed, Path(folder, f"{route}{seed}"))
                for kind, (service, seconds) in measured.items():
                    virtual[kind] = predicted(service, LAGS)
                    seen[kind, route].append(seconds)
        virtual[DNS] = predicted(HOST, LAGS[-1:])
        for route in ROUTES[:2]:
            seen[DNS, route].append(dns_lateness(route, Path(folder, f"dns-{route}")))
    virtual[SLEEP] = virtual.pop(SLEEP)
    rows = [
        [kind, prediction]
        + [f"{statistics.mean(seen[kind, it]):.1f}" if seen[kind, it] else "" for it in ROUTES]
        for kind, prediction in virtual.items()
    ]
    every = [seconds for runs in seen.values() for seconds in runs]
    publish(
        "realtime",
        table(["Check", "Virtual time", *map(str.capitalize, ROUTES)], rows),
        f"Rounds: {rounds} (`dns` and the sleep: 1). {sum(it < 0 for it in every)} of {len(every)} "
        f"waits ended before the last replica had the write. {machine()}",
    )


if __name__ == "__main__":
    main()
