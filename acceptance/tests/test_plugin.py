"""The plugin as a process: who may call it, what it leaves in memory, and what it prints."""

import contextlib
import json
import os
import signal
import stat
from pathlib import Path

import pytest

from harness import wait_until
from harness.plugin import Plugin, field
from harness.waits import block
from simulator.signing import ClientCertificate


def serves_its_schema(plugin):
    reply = plugin.call("GetProviderSchema")
    return "stable_principal" in reply.stdout and "grpc-status: 0" in reply.stdout


def test_only_the_holder_of_terraforms_certificate_is_served(sandbox):
    plugin = Plugin(sandbox)
    assert stat.S_IMODE(Path(plugin.address).parent.stat().st_mode) == 0o700
    assert serves_its_schema(plugin)

    # The stranger's certificate has the same subject as the real one.
    for caller, tls in [(None, True), (ClientCertificate(), True), (None, False)]:
        for method in ("GetProviderSchema", "Shutdown"):
            refused = plugin.call_as(caller, method, tls=tls)
            assert refused.code != 0 and refused.stdout == ""
    assert serves_its_schema(plugin)

    plugin.call("Shutdown")
    plugin.process.wait(expect=0)
    assert not Path(plugin.address).parent.exists()


def test_a_call_that_makes_no_sense_is_refused_and_the_next_is_served(sandbox):
    plugin = Plugin(sandbox)
    assert "grpc-status: 12" in plugin.call("ReadDataSource").stdout
    assert "grpc-status: 3" in plugin.call("PlanResourceChange", b"\xff\xff").stdout
    assert "Unknown resource type" in plugin.call("ReadResource", field(1, b"other")).stdout
    for method in ("ValidateResourceConfig", "UpgradeResourceState", "PlanResourceChange"):
        for name in (b"propagation_wait", b"propagation_pin", b"stable_principal"):
            assert "grpc-status: 0" in plugin.call(method, field(1, name)).stdout
    assert serves_its_schema(plugin)


@pytest.mark.parametrize("name", ["missing/folder", "with space", "a|b", "100%41?#", "x" * 120, ""])
def test_any_temporary_folder_will_do(sandbox, name):
    folder = sandbox.temporary / name
    with contextlib.suppress(OSError):
        folder.mkdir()
    plugin = Plugin(sandbox, env={"TMPDIR": str(folder) if name else "."})
    assert serves_its_schema(plugin)
    plugin.process.send_signal(signal.SIGTERM)
    plugin.process.wait(expect=0)
    assert Path(plugin.address).is_absolute() and not Path(plugin.address).parent.exists()


@pytest.mark.parametrize(("level", "count"), [("", 0), ("WARN", 0), ("info", 1), ("JSON", 1)])
def test_the_log_is_json_lines_at_the_level_asked_for(sandbox, level, count):
    plugin = Plugin(sandbox, env={"TF_LOG": level})
    plugin.call("StopProvider")
    lines = [json.loads(line) for line in plugin.process.so_far().stderr.splitlines()]
    assert (
        lines == [{"@level": "info", "@message": "Stopping every wait, as Terraform asks"}] * count
    )


HOLD = 'resource "propagation_wait" "hold" {\n  defer_completion = "1h"\n  %s\n}\n'


@pytest.mark.release
def test_a_crash_is_explained_and_stores_nothing(terraform):
    terraform.write(HOLD % "")
    apply = terraform.start_apply()
    apply.wait_for_start("propagation_wait.hold")
    os.kill(apply.provider_pid(), signal.SIGSEGV)
    assert "This is a bug in the provider" in apply.wait(expect=1).text
    assert terraform.state() == {}
    assert not [path for path in terraform.temporary.rglob("*") if path.is_socket()]


def writable_memory(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, permissions = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if permissions.startswith("rw"):
                yield os.pread(memory.fileno(), end - start, start)


@pytest.mark.release
def test_a_finished_wait_leaves_no_secret_in_memory(sim, terraform):
    client = sim.directory.add_client()
    sign_in = block(
        "sign_in",
        client_id=client.client_id,
        client_secret_wo=client.secret.value,
        client_secret_wo_version="1",
    )
    terraform.write(
        f'resource "propagation_wait" "w" {{\n{sign_in}consecutive_successes = 2\n}}\n'
        + HOLD % 'triggers = { after = propagation_wait.w.id, held = "still in use" }'
    )
    apply = terraform.start_apply()
    apply.wait_for_start("propagation_wait.hold")
    pid = apply.provider_pid()

    def count(text):
        return sum(region.count(text.encode()) for region in writable_memory(pid))

    wait_until(lambda: count("still in use"))
    assert count(client.secret.value[-24:]) == 0
    assert [count(token[-40:]) for token in sim.tokens.issued] == [0, 0]
