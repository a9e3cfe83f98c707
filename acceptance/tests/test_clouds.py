"""Each cloud's own hosts and audiences, reached through the simulator as the proxy."""

import json
import subprocess

import pytest

from harness import hcl, provider_binary, tool, wait_until
from harness.logins import QUICKLY, Logins
from simulator import Response
from simulator.signing import Jwt

# By `environment`: the simulator's cloud, and the last part of App Configuration's audience.
ENVIRONMENTS = {
    "": ("public", "com"),
    "Global": ("public", "com"),
    "usgovernment": ("usgovernment", "us"),
    "USGovernmentL5": ("dod", "us"),
    "china": ("china", "cn"),
}


@pytest.mark.parametrize(
    ("environment", "domain"),
    [
        pytest.param(name, domain, marks=pytest.mark.simulator(cloud=cloud))
        for name, (cloud, domain) in ENVIRONMENTS.items()
    ],
)
def test_each_service_gets_a_token_for_its_own_audience(sim, sandbox, environment, domain):
    cloud = sim.cloud
    audiences = {
        cloud.graph: f"https://{cloud.graph}",
        cloud.arm: f"https://{cloud.arm}",
        f"vault.{cloud.vault_suffix}": f"https://{cloud.vault_suffix}",
        f"account.blob.{cloud.storage_suffix}": "https://storage.azure.com",
        f"store.{cloud.configuration_suffix}": f"https://appconfig.azure.{domain}",
        f"registry.{cloud.registry_suffix}": "https://containerregistry.azure.net",
    }
    ids = [sim.directory.add_group().id, sim.resources.add_group().id]
    container = sim.data.add_container(sim.data.add_account(), "files")
    endpoints = [sim.data.add_vault(), sim.data.add_configuration(), sim.data.add_registry()]
    ids += [endpoint.url for endpoint in (container, *endpoints)]
    for role in ("Key Vault Reader", "Storage Blob Data Reader", "App Configuration Data Reader"):
        sim.roles.assign(sim.caller.object_id, role)

    result = sandbox.provider(*QUICKLY, "--json", *ids, env={"ARM_ENVIRONMENT": environment})

    assert json.loads(result.stdout)["outcome"] == "ready"
    assert {request.host for request in sim.requests("login")} == {cloud.login}
    assert all(request.proxied and request.scheme == "https" for request in sim.log)
    carried = ((it.host, it.bearer or it.form.get("access_token")) for it in sim.log)
    sent = {
        (host, Jwt.parse(token).claims["aud"])
        for host, token in carried
        if token in sim.tokens.issued
    }
    registry = ids[-1]  # It trades Entra's token for one of its own.
    assert sent - {(registry, registry)} == set(audiences.items())


@pytest.mark.simulator(cloud="china")
def test_the_provider_block_beats_the_environment(sim, terraform):
    terraform.env["ARM_ENVIRONMENT"] = "usgovernment"
    terraform.write(f"""
        provider "propagation" {{
          environment                  = "China"
          auxiliary_tenant_ids         = ["{sim.guid()}"]
          partner_id                   = "{sim.guid()}"
          disable_terraform_partner_id = true
        }}
        resource "propagation_wait" "w" {{
          ids                   = {hcl([sim.directory.add_group().id])}
          consecutive_successes = 1
        }}
    """)
    terraform.apply()
    assert {request.host for request in sim.log} == {sim.cloud.login, sim.cloud.graph}


def test_a_metadata_host_beats_the_environment_and_is_asked_once(sim, sandbox):
    ids = [sim.directory.add_group().id for _ in range(5)]
    sandbox.provider(*QUICKLY, *ids, env={"ARM_ENVIRONMENT": "china"})
    (metadata,) = sim.requests(path="/metadata/endpoints")
    assert not metadata.bearer


def test_an_unknown_cloud_is_not_taken_for_the_public_one(sim, sandbox):
    variables = {"ARM_METADATA_HOSTNAME": "", "ARM_ENVIRONMENT": "german"}
    result = sandbox.provider(*QUICKLY, sim.directory.add_group().id, expect=1, env=variables)
    assert "usgovernment" in result.text
    assert not sim.log


@pytest.mark.parametrize(
    ("variable", "exceptions", "method", "proxied"),
    [
        ("http_proxy", "", "GitHub", True),
        ("HTTP_PROXY", "", "GitHub", True),
        ("ALL_PROXY", "", "GitHub", False),
        ("HTTP_PROXY", "issuer.localhost", "GitHub", False),
        ("HTTP_PROXY", "example.test, *.LOCALHOST", "GitHub", False),
        ("HTTP_PROXY", "example.test,*", "GitHub", False),
        ("HTTP_PROXY", "issuer.localhost:{port}", "GitHub", False),
        ("HTTP_PROXY", "issuer.localhost:1,*.other.localhost", "GitHub", True),
        ("HTTP_PROXY", "", "system identity", False),
    ],
)
def test_what_goes_through_the_proxy(sim, sandbox, variable, exceptions, method, proxied):
    Logins(sim, sandbox).use(method)
    # curl resolves this name to loopback by itself, so the simulator is reached either way.
    host = f"issuer.{sim.local_host}"
    sim.serve(host, lambda _request: Response(400))
    sandbox.env = {name: it for name, it in sandbox.env.items() if "proxy" not in name.lower()}
    sandbox.env |= {"ARM_OIDC_REQUEST_URL": f"http://{host}", "ARM_MSI_ENDPOINT": f"http://{host}"}
    sandbox.env[variable] = f"http://{sim.local_host}"
    sandbox.env["NO_PROXY"] = exceptions.format(port=host.partition(":")[2])
    sandbox.start_provider(*QUICKLY, sim.directory.add_group().id)
    assert wait_until(lambda: sim.requests("site"), timeout=30)[0].proxied == proxied


def test_a_private_authority_is_trusted_only_when_it_is_named(sim, sandbox):
    group, folder = sim.directory.add_group(), sandbox.private / "authorities"
    del sandbox.env["SSL_CERT_FILE"]
    result = sandbox.provider(*QUICKLY, group.id, expect=1)
    assert "SSL_CERT_FILE" in result.text
    assert result.seconds < 30
    assert not sim.log
    mistyped = {"SSL_CERT_FILE": str(folder / "private.pem")}
    assert "is missing" in sandbox.provider(*QUICKLY, group.id, expect=1, env=mistyped).text

    folder.mkdir()
    (folder / "private.pem").write_text(sim.authority.pem)
    subprocess.run([tool("openssl"), "rehash", folder], check=True)
    sandbox.provider(*QUICKLY, group.id, env={"SSL_CERT_DIR": str(folder)})


@pytest.mark.parametrize("bundle", ["ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt"])
def test_the_systems_authorities_are_found_at_run_time(sim, sandbox, bundle):
    """In a mount namespace of its own, whose /etc holds nothing but Debian's or Red Hat's file."""
    etc = sandbox.private / "etc"
    (etc / bundle).parent.mkdir(parents=True)
    (etc / bundle).write_text(sim.authority.pem)
    del sandbox.env["SSL_CERT_FILE"]
    script = 'mount --bind "$0" /etc && exec "$@"'
    isolated = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, str(etc))
    sandbox.spawn(*isolated, str(provider_binary()), *QUICKLY, sim.directory.add_group().id).wait()
    assert sim.tokens.issued
