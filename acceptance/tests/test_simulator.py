"""The simulator's own model, which every other test takes on trust."""

import http.client
import json
import random
import ssl
from urllib.parse import urlencode

import pytest

from simulator import NEVER, FromFirstRequest, Seeded, faults, store
from simulator.limits import Rate
from simulator.store import Store, View


def send(sim, host, path, token="", form=None, timeout=30):
    context = ssl.create_default_context(cafile=sim.authority.file)
    if host.startswith("localhost:"):
        connection = http.client.HTTPSConnection(host, context=context, timeout=timeout)
    else:
        connection = http.client.HTTPSConnection(sim.local_host, context=context, timeout=timeout)
        connection.set_tunnel(host)
    try:
        headers = {"Authorization": f"Bearer {token}"}
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())
    finally:
        connection.close()


def sign_in(sim, client, host):
    form = {
        "grant_type": "client_credentials",
        "client_id": client.client_id,
        "client_secret": client.secret.value,
        "scope": f"https://{host}/.default",
    }
    return send(sim, sim.cloud.login, f"/{sim.tenant_id}/oauth2/v2.0/token", form=form)[1]


def reader(sim, host, client=None):
    token = sign_in(sim, client or sim.caller, host)["access_token"]
    return lambda path, **options: send(sim, host, path, token, **options)


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def time(self):
            return self.now

    monkeypatch.setattr(store, "time", Clock())
    return store.time


@pytest.mark.parametrize("seed", range(10))
def test_replicas_only_move_forward_and_agree_from_the_arrival_on(clock, seed):
    draw, versions = random.Random(seed), Store(seed, replicas=5)
    for number in range(6):
        clock.now = number
        versions.put("table", "Key", {"n": number}, draw.choice([Seeded(0, 9), 9, [8, 1]]))
    views = [View(versions, "graph", replica) for replica in range(5)]
    arrival, before = versions.arrival("key", "graph"), [-1] * 5

    for tenths in range(50, 150):
        clock.now = tenths / 10
        held = [(view.get("KEY") or {"n": -1})["n"] for view in views]
        assert all(new >= old for new, old in zip(held, before, strict=True))
        assert (held == [5] * 5) == (clock.now >= arrival)
        before = held


def test_each_observer_has_its_own_lag_for_deletions_too(clock):
    versions = Store(1, replicas=2)
    versions.put("table", "key", {"n": 1})
    versions.delete("key", {"login": FromFirstRequest([0, 5]), "aks": NEVER})

    def held(observer):
        return [View(versions, observer, replica).get("key") is not None for replica in (0, 1)]

    clock.now = 100
    assert (held("graph"), held("login"), held("aks")) == ([False] * 2, [True] * 2, [True] * 2)
    versions.notice_request(100)
    assert held("login") == [False, True]
    assert versions.arrival("key", "login") == 105


def test_replica_choice(sim):
    group, graph = sim.directory.add_group(lag=[0, NEVER]), reader(sim, sim.cloud.graph)
    sim.choice = "round_robin"
    assert [graph(f"/v1.0{group.id}")[0] for _ in range(4)] == [200, 404, 200, 404]
    sim.choice = "random"
    assert {graph(f"/v1.0{group.id}")[0] for _ in range(16)} == {200, 404}
    sim.choice, sim.sticky_seconds = "sticky", 1e12
    assert len({graph(f"/v1.0{group.id}")[0] for _ in range(16)}) == 1


@pytest.mark.simulator(cloud="china")
def test_a_token_is_good_for_its_own_service_alone(sim):
    token = sign_in(sim, sim.caller, "management.chinacloudapi.cn")["access_token"]
    path = f"{sim.subscription}?api-version=2022-12-01"
    assert send(sim, sim.cloud.arm, path, token)[0] == 200
    assert send(sim, sim.cloud.arm, path, f"{token}A")[0] == 401
    assert send(sim, sim.cloud.graph, "/v1.0/groups", token)[0] == 401
    assert send(sim, "elsewhere.test", path, token)[0] == 501
    sim.skew = 2 * sim.tokens.lifetime
    assert send(sim, sim.cloud.arm, path, token)[1]["error"]["code"] == "ExpiredAuthenticationToken"


def test_a_role_is_readable_before_it_is_enforced(sim):
    client, group = sim.directory.add_client(), sim.resources.add_group()
    assignment = sim.roles.assign(client.object_id, "Reader", lag={"authorization": NEVER})
    as_client = reader(sim, sim.cloud.arm, client)
    assert reader(sim, sim.cloud.arm)(f"{assignment}?api-version=2022-04-01")[0] == 200
    assert as_client(f"{group.id}?api-version=2021-04-01")[0] == 403
    sim.update(assignment, {})
    assert as_client(f"{group.id}?api-version=2021-04-01")[0] == 200


def test_a_recreated_identity_has_a_new_principal(sim):
    old = sim.resources.add_identity()
    assert sim.resources.add_identity() == old
    sim.delete(old.id)
    new, graph = sim.resources.add_identity(), reader(sim, sim.cloud.graph)
    assert new.id == old.id
    assert (graph(f"/v1.0{old.principal.id}")[0], graph(f"/v1.0{new.principal.id}")[0]) == (
        404,
        200,
    )


def test_filters_and_pages(sim):
    wanted = [sim.directory.add_group("O'Neil & #1").object_id for _ in range(3)]
    sim.directory.add_group("other")
    sim.page_size = 2
    sim.switch(empty_first_page=True)
    graph, pages = reader(sim, sim.cloud.graph), []
    link = "/v1.0/groups?" + urlencode({"$filter": "displayName eq 'o''neil & #1'"})
    while link:
        page = graph(link.removeprefix(f"https://{sim.cloud.graph}"))[1]
        pages.append([item["id"] for item in page["value"]])
        link = page.get("@odata.nextLink")
    assert pages == [[], wanted[:2], wanted[2:]]


def test_rate_limits(sim):
    sim.limits.rates["identity"] = Rate(per_second=0.001, burst=2)
    identity, arm = sim.resources.add_identity(), reader(sim, sim.cloud.arm)
    assert [arm(f"{identity.id}?api-version=2023-01-31")[0] for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        (faults.reset, ConnectionError),
        (faults.stall, TimeoutError),
        (faults.truncated, http.client.IncompleteRead),
        (faults.html_page, json.JSONDecodeError),
    ],
)
def test_a_fault_breaks_the_nth_request_alone(sim, fault, failure):
    graph = reader(sim, sim.cloud.graph)
    sim.fail(fault, "graph", nth=2)
    assert graph("/v1.0/groups")[0] == 200
    with pytest.raises(failure):
        graph("/v1.0/groups", timeout=3)
    assert graph("/v1.0/groups")[0] == 200
    assert [request.faulted for request in sim.requests("graph")] == [False, True, False]
