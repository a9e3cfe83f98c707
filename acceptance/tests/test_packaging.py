"""The release binary, and the ways in which it reaches a user."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from harness import Workspace
from harness.process import wait_until
from harness.tools import (
    BINARY_NAME,
    MAGIC_COOKIE,
    PLATFORM,
    PLUGINS,
    REPOSITORY,
    SOURCE,
    VERSION,
    provider_binary,
)
from simulator import FromFirstRequest

pytestmark = pytest.mark.release

ASSET = f"{BINARY_NAME}_{VERSION}"
ZIP = f"{ASSET}_{PLATFORM}.zip"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_dist(folder, *settings, **options):
    run(
        "make",
        "-C",
        REPOSITORY,
        "dist",
        f"DIST={folder}",
        f"PLATFORMS={PLATFORM}",
        *settings,
        **options,
    )
    return folder


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    return make_dist(tmp_path_factory.mktemp("dist"))


def apply_aks_example(workspace, sim):
    sim.lag = {"login": [0, 4], "aks": [15]}
    workspace.copy(REPOSITORY / "examples/aks")
    workspace.apply()
    assert any(address.startswith("azurerm_kubernetes_cluster.") for address in workspace.state())


def test_the_binary_is_static_and_hardened():
    headers = run("readelf", "--wide", "--headers", "--dynamic", provider_binary())
    assert "INTERP" not in headers
    assert "(NEEDED)" not in headers
    assert re.search(r"Type:\s+DYN", headers), "not position-independent"
    assert "GNU_RELRO" in headers
    assert "BIND_NOW" in headers
    assert re.search(r"GNU_STACK.* RW ", headers), "the stack is executable"
    assert ".symtab" not in headers


def test_our_own_code_has_stack_canaries_and_checked_library_calls():
    needed = run("nm", "--undefined-only", REPOSITORY / f"build/{PLATFORM}/libprovider.a")
    assert "__stack_chk_fail" in needed
    assert "__vsnprintf_chk" in needed


def test_the_binary_is_under_half_the_size_of_the_time_provider():
    (peer,) = PLUGINS.glob(f"*/hashicorp/time/*/{PLATFORM}/terraform-provider-time*")
    assert provider_binary().stat().st_size < peer.stat().st_size / 2


def test_the_binary_runs_in_an_empty_root(sim, sandbox):
    shutil.copy(provider_binary(), sandbox.path / "provider")
    shutil.copy(sandbox.env["SSL_CERT_FILE"], sandbox.path / "ca.pem")
    sandbox.env["SSL_CERT_FILE"] = "/ca.pem"
    inside = ["unshare", "--map-root-user", f"--root={sandbox.path}", "/provider"]

    group = sim.directory.add_group(lag=FromFirstRequest([1]))
    sandbox.spawn(*inside, "wait", "--consecutive-successes", "1", group.id).wait()
    statuses = [request.status for request in sim.requests("graph")]
    assert (statuses[0], statuses[-1]) == (404, 200)

    handshake = {"TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE, "PLUGIN_PROTOCOL_VERSIONS": "6"}
    plugin = sandbox.spawn(*inside, env=handshake)
    assert wait_until(lambda: plugin.so_far().stdout).startswith("1|6|tcp|127.0.0.1:")


def test_dist_writes_what_the_registry_asks_for(dist):
    manifest, sums = f"{ASSET}_manifest.json", f"{ASSET}_SHA256SUMS"
    assert {file.name for file in dist.iterdir()} == {ZIP, manifest, sums}
    assert json.loads((dist / manifest).read_text())["metadata"]["protocol_versions"] == ["6.0"]
    assert (dist / sums).read_text().splitlines() == [
        f"{hashlib.sha256((dist / name).read_bytes()).hexdigest()}  {name}"
        for name in (ZIP, manifest)
    ]
    with zipfile.ZipFile(dist / ZIP) as archive:
        assert archive.read(f"{BINARY_NAME}_v{VERSION}") == provider_binary().read_bytes()
        assert b"Mozilla Public License" in archive.read("LICENSE.txt")
        notices = archive.read("THIRD_PARTY_NOTICES.txt").decode()
    titles = " ".join(re.findall(r"^======== (.*) ========$", notices, re.MULTILINE))
    for library in (
        "grpc",
        "absl",
        "re2",
        "protobuf-c",
        "msgpack",
        "curl",
        "c-ares",
        "cjson",
        "ssl",
        "zlib",
        "libc6",
        "gcc",
    ):
        assert library in titles


def test_dist_signs_the_checksums_when_given_a_key(sandbox):
    env = os.environ | {"GNUPGHOME": str(sandbox.temporary)}
    try:
        run(
            "gpg",
            "--batch",
            "--passphrase=",
            "--quick-generate-key",
            "Test key",
            "rsa2048",
            env=env,
        )
        sums = make_dist(sandbox.path, "GPG_KEY=Test key", env=env) / f"{ASSET}_SHA256SUMS"
        run("gpg", "--verify", f"{sums}.sig", sums, env=env)
    finally:
        run("gpgconf", "--kill", "gpg-agent", env=env)


def test_the_aks_example_runs_from_the_zip_in_a_mirror(sim, terraform, dist):
    ours = terraform.private / "mirror" / SOURCE
    shutil.rmtree(ours / VERSION)
    shutil.copy(dist / ZIP, ours)
    apply_aks_example(terraform, sim)


@pytest.mark.slow
def test_the_aks_example_runs_after_clone_and_install(sim, tmp_path):
    clone, home = tmp_path / "clone", tmp_path / "home"
    run("git", "clone", REPOSITORY.as_uri(), clone)
    run("make", "install", cwd=clone, env=os.environ | {"HOME": str(home)})
    shutil.rmtree(clone)

    for cli in ("terraform", "tofu"):
        with Workspace(tmp_path / cli, sim, cli) as workspace:
            # With no CLI configuration, the other providers have to be in the same folder.
            for registry in (workspace.private / "mirror").glob("registry.*"):
                target = home / ".terraform.d/plugins" / registry.name
                if not target.exists():
                    shutil.copytree(registry, target, symlinks=True)
            workspace.env["HOME"] = str(home)
            del workspace.env["TF_CLI_CONFIG_FILE"]
            apply_aks_example(workspace, sim)
            workspace.destroy()
