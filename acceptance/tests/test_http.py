"""The http block."""

import itertools
import random
import socket
import time

import pytest

from harness import dependant
from harness.configuration import errors_by_name, wait_with
from harness.relay import tls_relay
from simulator.certificates import Authority
from simulator.messages import Response

READY = Response(200, "status: ready")
FAILURES = {
    "missing": Response(404),
    "forbidden": Response(403, "status: ready"),
    "failing": Response(500, "status: ready"),
    "reset": Response(0, delivery="reset"),
    "cut": Response(200, "status: ready" + " " * 100, delivery="truncated"),
    "empty": Response(200),
    "starting": Response(200, "status: starting"),
    "moved": Response(302, headers={"Location": "https://elsewhere.test/"}),
}


def wait(name, settings="", **block):
    return wait_with("http", name, settings, block)


class Rollout:
    """Fails for two seconds, then on every third request for four more."""

    def __init__(self, failure):
        self.failure, self.settles, self.turns = failure, None, itertools.count(1)

    def __call__(self, request):
        self.settles = self.settles or request.time + 6
        left = self.settles - request.time
        return self.failure if left > 4 or (left > 0 and next(self.turns) % 3 == 0) else READY


def test_an_endpoint_that_lags_and_flaps_is_never_released_early(sim, terraform):
    rollouts = {name: Rollout(failure) for name, failure in FAILURES.items()}
    text = ""
    for name, rollout in rollouts.items():
        sim.serve(f"{name}.test", rollout)
        text += wait(name, url=f"https://{name}.test/health", body_contains="status: ready")
        text += dependant(f"propagation_wait.{name}", name)
    terraform.write(text)
    result = terraform.apply()

    for name, rollout in rollouts.items():
        assert rollout.settles < result.started(f"terraform_data.{name}") < rollout.settles + 60
        [evidence] = terraform.state()[f"propagation_wait.{name}"]["evidence"]
        assert (evidence["check"], evidence["strength"]) == (
            f"GET https://{name}.test/health",
            "direct",
        )
    # A login is configured, yet it is not used.
    assert {request.host for request in sim.log} == {f"{name}.test" for name in rollouts}
    assert not any("authorization" in request.headers for request in sim.log)


@pytest.mark.slow
def test_rare_failures_that_never_stop_are_excused_after_a_minute_and_common_ones_never(
    sim, terraform
):
    text, draw = "", random.Random(1)
    for name, share in {"rare": 0.15, "common": 0.4}.items():
        ways = [FAILURES[way] for way in ("failing", "reset", "cut")]
        sim.serve(
            f"{name}.test",
            lambda _, share=share, ways=ways: draw.choice(ways) if draw.random() < share else READY,
        )
        text += wait(name, 'timeout = "3m"', url=f"https://{name}.test")
    terraform.write(text)
    result = terraform.apply(expect=1)

    assert list(errors_by_name(result)) == ["common"]
    assert terraform.state()["propagation_wait.rare"]["waited_seconds"] > 60
    assert "Some requests kept failing" in result.text


def test_a_failure_breaks_a_run_of_successes_and_throttling_does_not(sim, terraform):
    text = ""
    for name, failure in (FAILURES | {"throttled": Response(429)}).items():
        replies = itertools.chain([READY, failure], itertools.repeat(READY))
        sim.serve(f"{name}.test", lambda _request, replies=replies: next(replies))
        text += wait(
            name, "consecutive_successes = 2", url=f"https://{name}.test", body_contains="ready"
        )
    terraform.write(text)
    terraform.apply()

    counts = {
        address.removeprefix("propagation_wait."): (evidence["samples"], evidence["misses"])
        for address, attributes in terraform.state().items()
        for evidence in attributes["evidence"]
    }
    assert counts == dict.fromkeys(FAILURES, (4, 1)) | {"throttled": (2, 0)}


def test_a_certificate_that_is_issued_late_is_waited_for(sim, terraform, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    placeholder, real = Authority(tmp_path / "other"), sim.authority.server_context
    handshakes = []

    def server_context(host):
        handshakes.append(time.time())
        return placeholder.server_context(host) if len(handshakes) in (1, 2, 4) else real(host)

    monkeypatch.setattr(sim.authority, "server_context", server_context)
    sim.serve("app.test", lambda _request: READY)
    terraform.write(wait("w", "consecutive_successes = 2", url="https://app.test"))
    terraform.apply()

    [evidence] = terraform.state()["propagation_wait.w"]["evidence"]
    assert (evidence["samples"], evidence["misses"]) == (6, 3)


def test_an_endpoint_that_never_holds_is_explained_without_secrets(sim, terraform, tmp_path):
    (tmp_path / "other").mkdir()
    secrets = {"headers": {"X-Key": "hidden-header"}, "method": "POST", "body": "hidden-body"}
    causes = {
        "missing": "HTTP 404",
        "forbidden": "credentials",
        "failing": "admission webhook",
        "empty": "body_contains",
        "moved": "Redirects are not followed",
        "untrusted": "ca_certificate_pem",
        "refused": "host and port",
    }
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        blocks = {name: {"url": f"https://me:hidden-word@{name}.test/?k=hidden"} for name in causes}
        blocks["untrusted"]["ca_certificate_pem"] = Authority(tmp_path / "other").pem
        blocks["refused"]["url"] = f"http://127.0.0.1:{closed.getsockname()[1]}/?k=hidden"
        for name in causes:
            reply = FAILURES.get(name, READY)
            reply = Response(reply.status, f"hidden-reply {reply.body}", reply.headers)
            sim.serve(f"{name}.test", lambda _request, reply=reply: reply)
        terraform.write(
            "".join(
                wait(name, 'timeout = "6s"', body_contains="ready", **secrets, **block)
                for name, block in blocks.items()
            )
        )
        log = terraform.capture_log()
        result = terraform.apply(expect=1)

    errors = errors_by_name(result)
    for name, cause in causes.items():
        assert cause in errors[name]
    assert "POST https://missing.test/" in errors["missing"]
    assert "hidden" not in result.text + log.read_text()
    assert not terraform.state()
    assert not sim.requests(when=lambda it: it.host in ("elsewhere.test", "untrusted.test"))


def test_the_request_is_sent_as_written(sim, workspace):
    sim.serve("app.test", lambda _request: Response(409, b"\0binary\0taken"))
    sim.serve("head.test", lambda _request: Response(204))
    once = "consecutive_successes = 1"
    workspace.forget_azure()
    workspace.write(
        wait(
            "put",
            once,
            url=" HTTPS://App.test/a%2Fb?q=1%262\r\n",
            method=" put ",
            headers={"Authorization": "Bearer mine\r\n", "X-Empty": "", "X-Unset": None},
            body='{"name": "Ünï"}',
            status_codes=[201, 409],
            body_contains="taken",
        )
        + wait("head", once, url="http://me:p%40ss@head.test", method="HEAD")
    )
    workspace.apply()

    [put] = sim.requests(method="PUT")
    assert (put.target, put.json, put.bearer) == ("/a%2Fb?q=1%262", {"name": "Ünï"}, "mine")
    assert (put.headers["content-type"], put.headers["x-empty"]) == ("application/json", "")
    assert "x-unset" not in put.headers
    [head] = sim.requests(method="HEAD")
    assert head.headers["authorization"] == "Basic bWU6cEBzcw=="
    assert workspace.planned() == {}


@pytest.fixture
def mistakes(sim):
    certificate, key = sim.authority.issue("one")
    _, other_key = sim.authority.issue("other")
    return [
        ("url", {"url": "app.test/health"}),
        ("url", {"url": "file:///etc/hosts"}),
        ("url", {"url": ""}),
        ("method", {"method": "GET /other HTTP/1.1\r\nX:"}),
        ("method", {"method": " "}),
        ("headers", {"headers": {"Authorization: hidden": ""}}),
        ("headers", {"headers": {"X-One": "hidden\r\nX-Two: 2"}}),
        ("status_codes", {"status_codes": []}),
        ("status_codes", {"status_codes": [2000]}),
        ("status_codes", {"status_codes": [200.5]}),
        ("body_contains", {"method": "head", "body_contains": "ready"}),
        ("ca_certificate_pem", {"ca_certificate_pem": "ca.pem"}),
        ("client_certificate_pem", {"client_certificate_pem": certificate}),
        ("client_key_pem", {"client_key_pem": key}),
        ("client_key_pem", {"client_certificate_pem": certificate, "client_key_pem": "hidden"}),
        ("client_key_pem", {"client_certificate_pem": certificate, "client_key_pem": other_key}),
    ]


def test_mistakes_fail_the_plan_on_their_attribute(sim, terraform, mistakes):
    blocks = ({"url": "https://app.test"} | block for _, block in mistakes)
    terraform.write("".join(wait(f"w{index}", **block) for index, block in enumerate(blocks)))
    result = terraform.failed_plan()

    errors = errors_by_name(result)
    for index, (attribute, _) in enumerate(mistakes):
        assert f"Invalid {attribute} " in errors[f"w{index}"]
    assert "hidden" not in result.text
    assert not sim.log


def test_values_that_are_unknown_in_the_plan_are_checked_at_apply(sim, terraform):
    sim.serve("app.test", lambda _request: READY)
    terraform.write("""
        resource "terraform_data" "late" {
          input = { url = "https://app.test", header = "a\\nb", status = 200 }
        }
        resource "propagation_wait" "w" {
          http {
            url          = terraform_data.late.output.url
            headers      = { X-Late = terraform_data.late.output.header }
            status_codes = [terraform_data.late.output.status]
          }
        }
    """)
    result = terraform.apply(expect=1)

    assert result.ran("terraform_data.late")
    assert [error["summary"] for error in result.errors] == ["Invalid headers"]
    assert not sim.log


def test_one_checks_authority_is_trusted_by_no_other_request(sim, terraform, tmp_path):
    (tmp_path / "other").mkdir()
    terraform.env["SSL_CERT_FILE"] = str(Authority(tmp_path / "other").file)
    sim.serve("app.test", lambda _request: READY)
    once = "consecutive_successes = 1\n"
    later = once + 'timeout = "4s"\ndepends_on = [propagation_wait.own]\n'
    terraform.write(
        wait("own", once, url="https://app.test", ca_certificate_pem=sim.authority.pem)
        + wait("other", later, url="https://app.test")
        + f'resource "propagation_wait" "azure" {{\n{later}ids = ["{sim.caller.principal.id}"]\n}}'
    )
    errors = errors_by_name(terraform.apply(expect=1))

    assert errors.keys() == {"other", "azure"}
    assert all("not trusted" in error for error in errors.values())
    assert len(sim.log) == 1


def test_an_https_proxy_is_trusted_apart_from_the_checks_authority(sim, terraform, tmp_path):
    (tmp_path / "proxy").mkdir()
    authority = Authority(tmp_path / "proxy")
    sim.serve("app.test", lambda _request: READY)
    with tls_relay(authority, sim.local_host) as address:
        terraform.env |= dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"https://{address}")
        terraform.env["SSL_CERT_FILE"] = str(authority.file)
        settings = 'consecutive_successes = 1\ntimeout = "30s"'
        terraform.write(
            wait("w", settings, url="https://app.test", ca_certificate_pem=sim.authority.pem)
        )
        terraform.apply()
    assert [request.proxied for request in sim.log] == [True]


def test_a_reply_past_the_limit_fails_the_wait_quickly(sim, terraform):
    sim.serve("app.test", lambda _request: Response(200, {}, delivery="endless"))
    terraform.write(wait("w", 'timeout = "5m"', url="https://app.test"))
    error = errors_by_name(terraform.apply(expect=1))["w"]
    assert "cannot pass" in error
    assert "over the limit" in error


def test_a_backend_that_hangs_before_it_fails_is_not_outrun(sim, terraform):
    """As an API server does when one pod of a webhook drops its packets."""
    turns, settles = itertools.count(1), []

    def hang_then_fail(request, answer):
        settles.append(request.time + 12)
        if next(turns) % 30 or request.time > settles[0]:
            return answer()
        time.sleep(10)
        return Response(500)

    sim.serve("app.test", lambda _request: READY)
    sim.fail(hang_then_fail)
    terraform.write(wait("w", url="https://app.test") + dependant("propagation_wait.w"))
    assert terraform.apply().started() > settles[0]
