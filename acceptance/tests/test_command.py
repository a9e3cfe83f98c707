"""terraform-provider-propagation wait."""

import fcntl
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import pytest

from harness import REPOSITORY, provider_binary, wait_until
from harness.tools import BINARY_NAME, VERSION
from simulator import NEVER, FromFirstRequest

GUID = "11111111-2222-3333-4444-555555555555"
GUIDE = (REPOSITORY / "docs/guides/command.md").read_text()


def test_the_binary_explains_itself(sandbox):
    alone = sandbox.provider(expect=2)
    assert "Terraform or OpenTofu starts it" in alone.stderr
    assert not alone.stdout
    for arguments in (["--help"], ["-h"], ["wait", "--help"]):
        assert sandbox.provider(*arguments).stdout == alone.stderr
    assert sandbox.provider("--version").stdout == f"{BINARY_NAME} {VERSION}\n"
    for option in set(re.findall(r"--[a-z-]+", alone.stderr)) - {"--help", "--version"}:
        assert f"`{option}" in GUIDE


def test_wrong_usage_is_named_and_sends_nothing(sim, sandbox):
    mistakes = {
        ("await", GUID): "Unknown command",
        ("wait",): "Nothing to wait for",
        ("wait", "--json", "--timeout", "5m"): "Nothing to wait for",
        ("wait", ""): "Invalid ID number 1",
        ("wait", GUID, "hidden"): "Invalid ID number 2",
        ("wait", "--absent="): "Invalid --absent ID number 1",
        ("wait", GUID, "--timeout"): "--timeout needs a value",
        ("wait", GUID, "--timeout", "--json"): "--timeout needs a value",
        ("wait", GUID, "--timeout", "5"): "(--timeout)",
        ("wait", GUID, "--timeout=1m", "--timeout=2m"): "only once",
        ("wait", GUID, "--indirect-margin", "-1s"): "(--indirect-margin)",
        ("wait", GUID, "--consecutive-successes", "0"): "(--consecutive-successes)",
        ("wait", GUID, "--consecutive-successes", "2x"): "not a whole number",
        ("wait", "--sign-in", GUID): "PROPAGATION_CLIENT_SECRET",
        ("wait", "--client-secret=hidden"): "no option --client-secret",
        ("wait", "--client-secret", "hidden"): "no option --client-secret",
    }
    for arguments, cause in mistakes.items():
        result = sandbox.provider(*arguments, expect=2)
        assert cause in result.stderr, arguments
        assert "hidden" not in result.stderr
        assert not result.stdout
    assert not sim.log


def test_a_plain_delay_needs_no_azure(sim, sandbox):
    sandbox.forget_azure()
    result = sandbox.provider("wait", "--defer-completion=1s")
    assert result.seconds >= 1
    assert result.stdout.startswith("Ready after ")
    assert not sim.log


def test_all_kinds_of_check_are_awaited_and_reported_as_json(sim, sandbox):
    client = sim.directory.add_client(lag=FromFirstRequest([0, 4]))
    old = sim.directory.add_group()
    sim.delete(old.id, FromFirstRequest([0, 4]))
    result = sandbox.provider(
        *("wait", f"{client.principal.id}\r", f"--absent={old.id}", "--json"),
        *("--sign-in", client.client_id),
        env={"PROPAGATION_CLIENT_SECRET": f"{client.secret.value}\r\n"},
    )
    ended = time.time()

    assert ended > sim.arrival(client.secret.id, "login")
    assert ended > sim.arrival(old.id, "graph")
    report = json.loads(result.stdout)
    assert (report["outcome"], report["diagnostics"]) == ("ready", [])
    assert 4 < report["waited_seconds"] <= result.seconds
    assert [it["strength"] for it in report["evidence"]] == ["direct"] * 3
    assert all(it["samples"] > it["misses"] for it in report["evidence"])
    assert client.secret.value not in result.text


def test_a_timeout_exits_1_after_plain_lines_of_progress(sim, sandbox):
    group = sim.directory.add_group(lag=NEVER)
    result = sandbox.provider("wait", "--json", "--timeout", "14s", group.id, expect=1)

    progress = result.stderr.partition("Error: ")[0].splitlines()
    assert 2 <= len(progress) <= 3
    assert group.object_id in progress[-1]
    assert "Request_ResourceNotFound" in progress[-1]
    assert not re.search("[\r\033]", result.stderr)
    report = json.loads(result.stdout)
    assert (report["outcome"], report["evidence"][0]["strength"]) == ("timed_out", "none")
    assert "Request_ResourceNotFound" in report["diagnostics"][0]["detail"]


def test_a_failure_exits_1(sandbox):
    result = sandbox.provider("wait", "--json", GUID, env={"ARM_TENANT_ID": GUID}, expect=1)
    assert json.loads(result.stdout)["outcome"] == "failed"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait_with_a_report(sim, sandbox, number):
    command = sandbox.start_provider("wait", "--json", GUID)
    wait_until(lambda: sim.requests("graph"))
    command.send_signal(number)
    assert json.loads(command.wait(expect=1, timeout=10).stdout)["outcome"] == "interrupted"


def test_progress_on_a_terminal_is_redrawn_in_place_and_fits(sim, sandbox):
    columns = 60
    ids = [sim.resources.add_identity(f"identity-{n}", lag=NEVER).id for n in range(8)]
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command = [provider_binary(), "wait", "--timeout=8s", *ids]
    with subprocess.Popen(command, env=sandbox.env, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # a closed terminal ends in an error
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    assert process.returncode == 1

    *parts, rest = re.split(r"\r\033\[(\d+)A\033\[J", shown.decode())
    frames = [frame.splitlines() for frame in parts[0::2]]
    assert len(frames) >= 3
    assert [len(frame) for frame in frames] == [int(erased) for erased in parts[1::2]]
    assert max(len(line) for frame in frames for line in frame) < columns
    assert frames[-1][0].startswith("0 of 8 checks passed")
    assert "identity-0" in frames[-1][1]
    assert frames[-1][-1] == "  and 2 more"
    assert rest.startswith("Error: ")


def test_the_guides_az_script_creates_the_cluster_only_once_its_login_works(sim, sandbox):
    script = REPOSITORY / "examples/command/create-cluster.sh"
    assert script.read_text() in GUIDE
    client = sim.directory.add_client(lag=FromFirstRequest([0, 4]))
    (sandbox.path / BINARY_NAME).symlink_to(provider_binary())
    stand_in = sandbox.path / "az"
    stand_in.write_text(f"""#!/bin/sh
        case $1 in
        ad) printf '%s\\t%s\\n' '{client.client_id}' '{client.secret.value}' ;;
        aks) echo "$@" >cluster ;;
        esac
    """)
    stand_in.chmod(0o755)
    path = f"{sandbox.path}{os.pathsep}{sandbox.env['PATH']}"
    sandbox.spawn(str(script), env={"PATH": path, "REGION_MARGIN": "1s"}).wait()

    cluster = sandbox.path / "cluster"
    assert client.secret.value in cluster.read_text()
    assert cluster.stat().st_mtime > sim.arrival(client.secret.id, "login")
