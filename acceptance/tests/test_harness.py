"""The harness's safety nets, and the simulator as a command."""

import shlex
import sys

import pytest

from harness import REPOSITORY, Sandbox, wait_until


def test_a_sanitizer_report_fails_the_test(sim, tmp_path):
    sandbox = Sandbox(tmp_path, sim)
    log_path = sandbox.env["UBSAN_OPTIONS"].rpartition("log_path=")[2]
    with open(f"{log_path}.123", "w") as report:
        report.write("runtime error: signed integer overflow")
    with pytest.raises(AssertionError, match="signed integer overflow"):
        sandbox.close()


def test_your_own_azure_login_is_not_inherited(sim, tmp_path, monkeypatch):
    monkeypatch.setenv("ARM_USE_MSI", "true")
    monkeypatch.setenv("AZURE_FEDERATED_TOKEN_FILE", "token")
    with Sandbox(tmp_path, sim) as sandbox:
        names = sandbox.spawn(sys.executable, "-c", "import os; print(*os.environ)").wait().stdout
    assert not {"ARM_USE_MSI", "AZURE_FEDERATED_TOKEN_FILE"} & set(names.split())


def test_other_hosts_are_answered_by_the_simulator(sim, sandbox):
    fetch = "import urllib.request; urllib.request.urlopen('https://elsewhere.test/page')"
    assert "501" in sandbox.spawn(sys.executable, "-c", fetch).wait(expect=1).stderr
    assert [(request.host, request.proxied) for request in sim.log] == [("elsewhere.test", True)]


def test_the_simulator_runs_by_itself(sandbox):
    path = {"PYTHONPATH": str(REPOSITORY / "acceptance")}
    server = sandbox.spawn(sys.executable, "-m", "simulator", "--seed", "2", env=path)
    wait_until(lambda: "ARM_PROVIDER_ENHANCED_VALIDATION" in server.so_far().stdout)
    words = shlex.split(server.so_far().stdout)
    variables = dict(word.split("=", 1) for word in words if word != "export")
    subscription = f"/subscriptions/{variables['ARM_SUBSCRIPTION_ID']}"
    sandbox.provider("wait", "--consecutive-successes", "1", subscription, env=variables)
    server.interrupt()
    assert server.wait().stderr == ""
