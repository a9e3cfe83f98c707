"""The Windows build under Wine, driven by the Linux CLIs. Run by `make test-windows`."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from harness import dependant, hcl
from harness.dnsmasq import ZONE, Dnsmasq
from harness.process import wait_until
from harness.tools import BINARY_NAME, MAGIC_COOKIE, REPOSITORY
from harness.waits import block
from simulator import FromFirstRequest

EXE = REPOSITORY / f"build/windows_amd64/{BINARY_NAME}.exe"
WINE = shlex.split(os.environ["WINE"])
ONCE = ("--consecutive-successes", "1")


def wine(program, *arguments, inside=()):
    command = [*inside, *WINE, f"/usr/lib/wine/{program}", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def start_wine(inside=()):
    """Started by a provider, Wine's services would keep the CLI's pipes open."""
    wine("wineserver64", "--persistent", inside=inside)
    wine("wine64", "wineboot", inside=inside)


def stop_wine():
    wine("wineserver64", "--kill")
    wine("wineserver64", "--wait")


@pytest.fixture(scope="module", autouse=True)
def wine_server():
    (REPOSITORY / "build/wine").mkdir(exist_ok=True)
    start_wine()
    yield
    stop_wine()


@pytest.fixture
def dnsmasq(terraform):
    """Wine's server makes the sockets, so it moves into the namespace too."""
    resolver = Dnsmasq(terraform)
    stop_wine()
    start_wine(resolver.enter)
    yield resolver
    stop_wine()
    start_wine()


def test_it_needs_only_the_dlls_of_windows():
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", EXE], text=True)
    needed = set(re.findall(r"dll name: (\S+)\.dll", headers.lower()))
    windows = {
        "advapi32",
        "bcrypt",
        "crypt32",
        "dbghelp",
        "iphlpapi",
        "kernel32",
        "msvcrt",
        "ntdll",
        "user32",
        "ws2_32",
    }
    assert needed and needed <= windows
    assert "DYNAMIC_BASE" in headers
    assert "NX_COMPAT" in headers


def test_a_plain_delay(sim, workspace):
    workspace.forget_azure()
    workspace.write('resource "propagation_wait" "w" { defer_completion = "2s" }')
    assert workspace.apply().took("propagation_wait.w") >= 2
    assert workspace.planned() == {}
    workspace.destroy()
    assert not sim.log


def test_a_directory_wait_and_a_sign_in(sim, workspace):
    sim.choice = "round_robin"
    group = sim.directory.add_group(lag=FromFirstRequest([0, 4]))
    client = sim.directory.add_client(lag=FromFirstRequest({"login": [0, 4]}))
    workspace.write(
        f"""
        resource "propagation_wait" "w" {{
          ids = {hcl([group.id])}
          sign_in {{
            client_id     = "{client.client_id}"
            client_secret = "{client.secret.value}"
          }}
        }}"""
        + dependant("propagation_wait.w")
    )
    started = workspace.apply().started()
    assert started >= sim.arrival(group.id, "graph")
    assert started >= sim.arrival(client.secret.id, "login")


def test_a_dns_name(terraform, dnsmasq):
    name = f"app.{ZONE}"
    dnsmasq.publish({name: ["192.0.2.1"]})
    check = block("dns", name=name, addresses=["10.0.0.0/8"])
    terraform.write(f'resource "propagation_wait" "w" {{\n{check}}}')
    apply = dnsmasq.start_apply()
    wait_until(lambda: dnsmasq.queries(name) > 3)
    dnsmasq.publish({name: ["10.0.0.4"]})
    apply.wait(0)
    assert terraform.state()["propagation_wait.w"]["evidence"][0]["misses"] >= 3


def test_stable_principal(sim, workspace):
    group = sim.directory.add_group("Øps & Разработка", age=3600)
    workspace.write(
        """
        resource "stable_principal" "p" {
          provider   = propagation
          display_name = "Øps & Разработка"
          principal_type = "Group"
        }"""
    )
    workspace.apply()
    assert workspace.state()["stable_principal.p"]["principal_id"] == group.object_id
    assert workspace.planned() == {}


def test_ctrl_c_stops_an_apply(workspace):
    workspace.write('resource "propagation_wait" "w" { defer_completion = "10m" }')
    apply = workspace.start_apply()
    apply.wait_for_start("propagation_wait.w")
    time.sleep(1)
    apply.interrupt()
    assert "Plugin did not respond" not in apply.wait(1, timeout=20).text
    assert workspace.planned() == {"propagation_wait.w": "create"}


def test_the_wait_command(sim, sandbox):
    group = sim.directory.add_group(lag=FromFirstRequest([0, 3]))
    assert json.loads(sandbox.provider("wait", "--json", group.id).stdout)["outcome"] == "ready"
    assert time.time() >= sim.arrival(group.id, "graph")
    sandbox.provider("wait", "--timeout", "2s", "--absent", group.id, expect=1)


def test_a_file_name_in_another_script(sim, sandbox):
    file = sandbox.path / "Größe 証明書.pem"
    shutil.copy(sandbox.env["SSL_CERT_FILE"], file)
    sandbox.env |= {"SSL_CERT_FILE": windows_path(file), "LANG": "C.UTF-8"}
    sandbox.provider("wait", *ONCE, sim.directory.add_group().id)


def test_ctrl_c_stops_the_wait_command(sim, sandbox):
    command = sandbox.start_provider("wait", "--json", "--absent", sim.directory.add_group().id)
    wait_until(lambda: sim.requests("graph"))
    command.interrupt()
    assert json.loads(command.wait(1, timeout=20).stdout)["outcome"] == "interrupted"


def test_the_certificate_store_of_windows_is_trusted(sim, sandbox):
    group = sim.directory.add_group()
    authority = x509.load_pem_x509_certificate(Path(sandbox.env.pop("SSL_CERT_FILE")).read_bytes())
    refused = sandbox.provider("wait", "--timeout", "5s", *ONCE, group.id, expect=1)
    assert "certificate" in refused.text

    # A store's entry is a list of (property, 1, size, bytes); property 32 is the certificate.
    der = authority.public_bytes(serialization.Encoding.DER)
    blob = b"".join(number.to_bytes(4, "little") for number in (32, 1, len(der))) + der
    name = authority.fingerprint(hashes.SHA1()).hex().upper()
    key = rf"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates\{name}"
    wine("wine64", "reg", "add", key, "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(), "/f")
    try:
        sandbox.provider("wait", *ONCE, group.id)
    finally:
        wine("wine64", "reg", "delete", key, "/f")


def install_az(sandbox, script):
    """Like the real one, a batch file that passes on its arguments inside a block."""
    folder = sandbox.path / "Program Files (x86)"
    folder.mkdir()
    (folder / "az.cmd").write_text(f"@echo off\n{script}\n", newline="\r\n")
    (sandbox.path / "az.cmd").write_text("@echo planted> planted.txt\r\n")
    del sandbox.env["ARM_CLIENT_SECRET"]
    sandbox.env |= {"ARM_USE_CLI": "true", "WINEPATH": f".;{windows_path(folder)}"}


def test_az_is_started_from_the_path_and_never_from_the_current_folder(sim, sandbox):
    graph = f"https://{sim.cloud.graph}"
    token = sim.tokens.issue(graph, sim.caller.principal.object_id, roles=["Group.Read.All"])
    reply = {"accessToken": token, "expires_on": int(time.time()) + 3600, "tenant": sim.tenant_id}
    (sandbox.path / "reply.json").write_text(json.dumps(reply))
    install_az(sandbox, "if exist reply.json (\necho %* > arguments.txt\ntype reply.json\n)")

    sandbox.provider("wait", *ONCE, "--indirect-margin", "0s", sim.directory.add_group().id)

    arguments = shlex.split((sandbox.path / "arguments.txt").read_text())
    assert arguments[:2] == ["account", "get-access-token"]
    assert sim.subscription_id in arguments
    assert not (sandbox.path / "planted.txt").exists()


def test_an_az_that_hangs_is_killed(sim, sandbox):
    install_az(sandbox, ":again\necho x>> beats.txt\ngoto again")
    sandbox.provider("wait", "--timeout", "4s", sim.directory.add_group().id, expect=1)
    time.sleep(1)
    beats = (sandbox.path / "beats.txt").stat().st_size
    time.sleep(1)
    assert (sandbox.path / "beats.txt").stat().st_size == beats


def test_the_plugin_ends_with_its_parent(sandbox):
    handshake = {"TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE, "PLUGIN_PROTOCOL_VERSIONS": "6"}
    parent = sandbox.spawn(
        *WINE, "/usr/lib/wine/wine64", "cmd", "/c", windows_path(EXE), env=handshake
    )
    line = wait_until(lambda: parent.so_far().stdout)
    port = int(re.match(r"1\|6\|tcp\|127\.0\.0\.1:(\d+)\|", line)[1])

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    time.sleep(1)
    assert listens()
    parent.send_signal(signal.SIGKILL)
    wait_until(lambda: not listens(), timeout=10)
