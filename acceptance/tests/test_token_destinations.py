"""A token goes to its own service and nowhere else. Every host here is the simulator."""

import pytest

from harness import hcl
from harness.logins import QUICKLY, Logins
from simulator import Response, faults

FOREIGN = "elsewhere.test"
BRIEFLY = ("wait", "--consecutive-successes", "1", "--timeout", "4s")


def strangers(sim):
    """Requests to any host but the login service, Graph and ARM."""
    known = (sim.cloud.login, sim.cloud.graph, sim.cloud.arm)
    return [it for it in sim.log if it.host not in known or it.scheme != "https"]


def test_a_look_alike_host_is_sent_nothing(sim, sandbox):
    for url in [
        f"https://v.vault.sim.test.{FOREIGN}/",
        f"https://v.vault.azure.net.{FOREIGN}/secrets/s",
        "https://v.notvault.sim.test/",
        "https://notvault.sim.test/",
        f"https://v.vault.sim.test@{FOREIGN}/",
        f"https://{FOREIGN}/v.vault.sim.test",
        f"https://{FOREIGN}#.vault.sim.test",
        f"https://{FOREIGN}\\.vault.sim.test",
        "http://v.vault.sim.test/",
        f"https://a.blob.core.sim.test.{FOREIGN}/container",
        f"https://s.azconfig.sim.test.{FOREIGN}",
        f"r.azurecr.sim.test.{FOREIGN}",
        "https://v.vault.azure.cn/",  # a true suffix, of another cloud
    ]:
        result = sandbox.provider(*BRIEFLY, url, expect=None)
        assert result.code in (1, 2), url
        assert strangers(sim) == [], url


@pytest.mark.parametrize("status", [302, 307, 308])
def test_no_redirect_is_followed(sim, sandbox, status):
    Logins(sim, sandbox).use("GitHub")
    redirect = faults.redirect(f"https://{FOREIGN}/", status)
    rules = [sim.fail(redirect, service, nth=1) for service in ("github", "login", "graph", "arm")]
    sandbox.provider(*QUICKLY, sim.directory.add_group().id, sim.resources.add_group().id)
    assert all(rule.fired for rule in rules)
    assert not [request for request in sim.log if request.host == FOREIGN]


@pytest.mark.parametrize(
    "link",
    [
        f"https://{FOREIGN}/v1.0/users",
        f"https://{{graph}}@{FOREIGN}/v1.0/users",
        f"//{FOREIGN}/v1.0/users",
        f"@{FOREIGN}/v1.0/users",
        "http://{graph}/v1.0/users",
        "https://{arm}/v1.0/users",
    ],
)
def test_a_foreign_next_link_is_not_followed(sim, terraform, link):
    link = link.format(graph=sim.cloud.graph, arm=sim.cloud.arm)
    rule = sim.fail(faults.next_link(link), "graph")
    terraform.write("""
        resource "stable_principal" "p" {
          provider     = propagation
          display_name = "anyone"
          timeout      = "3s"
        }
    """)
    terraform.apply(expect=1)
    assert rule.fired
    assert strangers(sim) == []
    assert not [it for it in sim.log if it.host == sim.cloud.arm and it.bearer]


def test_an_http_check_carries_no_token_even_to_azure(sim, terraform):
    sim.serve(FOREIGN, lambda _request: Response(200, "ready"))
    terraform.write(f"""
        resource "propagation_wait" "signed_in" {{
          ids                   = {hcl([sim.directory.add_group().id])}
          consecutive_successes = 1
        }}
        resource "propagation_wait" "http" {{
          depends_on            = [propagation_wait.signed_in]
          consecutive_successes = 1
          http {{ url = "https://{FOREIGN}/" }}
          http {{
            url          = "https://{sim.cloud.graph}/v1.0/users"
            status_codes = [401]
          }}
        }}
    """)
    terraform.apply()
    sent = sim.requests("site") + sim.requests("graph", path="users")
    assert sim.tokens.issued
    assert {request.service for request in sent} == {"site", "graph"}
    assert not [request for request in sent if "authorization" in request.headers]
