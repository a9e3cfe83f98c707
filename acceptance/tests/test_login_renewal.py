"""Tokens over a long wait: one for all waiters, renewed in time, and kept through trouble."""

from itertools import pairwise

import pytest

from harness import wait_until
from harness.logins import QUICKLY, Logins
from simulator import FromFirstRequest, faults
from simulator.signing import Jwt

LIFETIME = 6
UNKNOWN_SECRET = faults.canned(401, {"error": "invalid_client", "error_codes": [7000215]})


def start_long_wait(sim, sandbox, seconds, waiters=1):
    lag = FromFirstRequest([seconds])
    ids = [sim.directory.add_group(lag=lag).id for _ in range(waiters)]
    return sandbox.start_provider(*QUICKLY, *ids)


def refused_reads(sim):
    return [request for request in sim.requests("graph") if request.status == 401]


@pytest.mark.parametrize(
    ("method", "skew", "as_text"),
    [
        ("secret", 0, False),
        ("secret", 7200, True),
        ("App Service", -7200, False),
        ("CLI", 0, False),
    ],
)
def test_an_expiring_token_is_renewed_once_for_all(sim, sandbox, method, skew, as_text):
    sim.tokens.lifetime, sim.skew = 10, skew
    sim.switch(expires_in_as_text=as_text)
    logins = Logins(sim, sandbox)
    logins.use(method)

    start_long_wait(sim, sandbox, 13, waiters=8).wait()

    times = [request.time for request in logins.token_requests()]
    assert len(times) >= 2
    assert all(later - earlier > 2 for earlier, later in pairwise(times))
    assert not refused_reads(sim)


def test_each_service_costs_one_token(sim, sandbox):
    groups = [sim.directory.add_group().id for _ in range(20)]
    sandbox.provider(*QUICKLY, *groups, *(sim.resources.add_group(f"g{n}").id for n in range(20)))
    scopes = sorted(request.form["scope"] for request in sim.requests("login"))
    assert scopes == sorted(f"https://{it}/.default" for it in (sim.cloud.graph, sim.cloud.arm))


@pytest.mark.parametrize("method", ["GitHub", "Azure DevOps"])
def test_a_pipelines_assertion_is_fetched_for_each_login(sim, sandbox, method):
    sim.tokens.lifetime = LIFETIME
    Logins(sim, sandbox).use(method)
    start_long_wait(sim, sandbox, LIFETIME + 2).wait()
    assertions = [request.form["client_assertion"] for request in sim.requests("login")]
    assert len(set(assertions)) == len(assertions) >= 2


@pytest.mark.parametrize(
    ("method", "file"), [("AKS", "aks-token"), ("HCP Terraform", "oidc-token")]
)
def test_a_rotated_token_file_is_read_again(sim, sandbox, method, file):
    sim.tokens.lifetime = LIFETIME
    logins = Logins(sim, sandbox)
    logins.use(method)
    process = start_long_wait(sim, sandbox, LIFETIME + 2)
    wait_until(lambda: sim.requests("login"))
    logins.file(file, logins.federated_token("rotated"))
    process.wait()
    assert Jwt.parse(sim.requests("login")[-1].form["client_assertion"]).claims["sub"] == "rotated"


def test_refusals_do_not_end_a_wait_whose_login_has_worked(sim, sandbox):
    sim.tokens.lifetime = 4
    lagging = sim.fail(UNKNOWN_SECRET, "login", after=1, times=5)
    start_long_wait(sim, sandbox, 8).wait()
    assert lagging.fired == 5


def test_a_login_with_a_new_secret_outlasts_a_stray_refusal(sim, sandbox):
    sim.fail(UNKNOWN_SECRET, "login", nth=1)
    sandbox.provider(*QUICKLY, sim.directory.add_group().id)


@pytest.mark.parametrize("fault", ["server error", "stall"])
def test_a_valid_token_is_used_while_its_renewal_fails(sim, sandbox, fault):
    sim.tokens.lifetime = 30
    outage = sim.fail(faults.ALL[fault], "login", after=1)
    start_long_wait(sim, sandbox, 60, waiters=2)
    wait_until(lambda: outage.fired)
    before = len(sim.requests("graph"))
    wait_until(lambda: len(sim.requests("graph")) >= before + 3, timeout=15)
    assert len(sim.tokens.issued) == 1
