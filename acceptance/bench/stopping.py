"""The stopping rule beside its peers, in virtual time. Fails if a target is missed."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import chart
from bench.page import PAGE, publish, table
from bench.virtual_time import (
    ARM,
    GRAPH,
    HOST,
    IDENTITY,
    LOGIN,
    Means,
    Service,
    azuread,
    plain_count,
    rule,
    sleep,
    vault,
    worlds,
)

LISTED = ("quiet", "typical", "slow", "wide", "sticky", "noisy")
PACES = {"Graph": GRAPH, "ARM": ARM, "Data plane, `http`, `dns`": HOST, "`sign_in`": LOGIN}
PEERS = {"60 s sleep": sleep, "azuread": azuread, "Vault": vault}
STUBBORN = ("sticky 5 s", "one step", "very noisy", "typical")
MOST_REQUESTS = 200
FEWER_TRIALS = 20_000


def cell(means: Means) -> str:
    early = f"{means.early:.{3 if means.early < 1 else 1}f}" if means.early else "0"
    return f"{means.wait:.1f} s / {early}%"


def target(world: str, service: Service) -> tuple[float, float]:
    """The longest mean wait and the most early releases."""
    slack = 12 if service == LOGIN else 8
    wait = azuread(world).wait if world == "noisy" else 1.15 * sleep(world).ideal + slack
    if service == LOGIN:
        return wait, vault(world).early
    return wait, azuread(world).early if world == "sticky" else 0.1


def meets_target(world: str, service: Service) -> bool:
    means, (wait, early) = rule(world, service), target(world, service)
    return means.wait <= wait and means.early <= early and means.requests <= MOST_REQUESTS


def headline() -> str:
    rows = [
        [world, f"{sleep(world).ideal:.1f} s", f"**{cell(rule(world, GRAPH))}**"]
        + [cell(peer(world)) for peer in PEERS.values()]
        for world in ("ready", *LISTED)
    ]
    return table(["World", "Ideal", "This rule (Graph)", *PEERS], rows)


def paces() -> str:
    rows = [
        [world]
        + [f"{cell(rule(world, it))} / {rule(world, it).requests:.0f}" for it in PACES.values()]
        + [cell(rule(world, IDENTITY))]
        for world in ("ready", *LISTED)
    ]
    return table(["World", *PACES, "User-assigned identity"], rows)


def remote() -> str:
    ways = {
        "this rule (Graph)": rule("remote", GRAPH),
        'with `defer_completion = "30s"`': rule("remote", GRAPH, hold=30),
    } | {name: peer("remote") for name, peer in PEERS.items()}
    return table(list(ways), [[cell(it) for it in ways.values()]])


def held_out() -> str:
    rows = [
        [f"{world.name}: {world.special}", f"{sleep(world.name).ideal:.1f} s"]
        + [cell(rule(world.name, it, trials=FEWER_TRIALS)) for it in (GRAPH, ARM)]
        + [cell(peer(world.name)) for peer in PEERS.values()]
        for world in worlds()
        if world.held_out
    ]
    return table(["World", "Ideal", "Graph", "ARM", *PEERS], rows)


def stubborn() -> str:
    ways = {"This rule (Graph)": partial(rule, service=GRAPH, trials=FEWER_TRIALS)} | {
        f"`consecutive_successes = {it}`": partial(plain_count, successes=it) for it in (10, 20)
    }
    rows = [[it, *(cell(way(it)) for way in ways.values())] for it in STUBBORN]
    return table(["World", *ways], rows)


def contention() -> str:
    rows = [
        [at_once] + [cell(rule("typical", it, at_once, trials=FEWER_TRIALS)) for it in (GRAPH, ARM)]
        for at_once in (10, 100)
    ]
    return table(["Checks at once", "Graph", "ARM"], rows)


def main() -> None:
    with ThreadPoolExecutor() as pool:
        sections = {
            it.__name__: pool.submit(it) for it in (paces, remote, held_out, stubborn, contention)
        }
        PAGE.with_suffix(".svg").write_text(chart.draw(LISTED))
    missed = [
        f"{name} in {world}"
        for name, service in PACES.items()
        for world in LISTED
        if not meets_target(world, service)
    ]
    verdict = f"Targets missed: {'; '.join(missed)}." if missed else "Every target is met."
    publish("headline", headline())
    publish("verdict", verdict)
    for name, section in sections.items():
        publish(name, section.result())
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
