"""Each way to log in, beside the real azuread where that has it too."""

import base64
import json

import pytest

from harness import hcl, wait_until
from harness.logins import METHODS, QUICKLY, Logins
from simulator import Simulator, faults
from simulator.services import azure_cli, managed_identity, pipelines
from simulator.signing import AUDIENCE, Jwt

# The method under test, what the simulator must see, and the later methods that are set up too.
CASES = [
    ("certificate", "certificate", ["certificate file", "secret", "OIDC token", "GitHub"]),
    ("certificate file", "certificate", ["secret"]),
    ("secret", "secret", ["OIDC token", "GitHub"]),
    ("secret file", "secret", []),
    ("OIDC token", "value", ["Azure DevOps"]),
    ("HCP Terraform", "file", ["GitHub"]),
    ("AKS", "aks", []),
    ("Azure DevOps", "devops", []),
    ("GitHub", "github", []),
    ("system identity", "managed identity", []),
    ("user identity", "managed identity", []),
    ("App Service", "managed identity", []),
    ("CLI", "az", []),
]
NOT_IN_AZUREAD = {"AKS", "App Service"}


def wait_for(group, name="w", provider="propagation"):
    return f"""
        resource "propagation_wait" "{name}" {{
          provider              = {provider}
          ids                   = {hcl([group.id])}
          consecutive_successes = 1
          indirect_margin       = "0s"
          timeout               = "60s"
        }}
    """


def readers(sim, group):
    return {request.caller for request in sim.requests("graph", path=group.object_id)}


def test_every_method_has_a_case():
    assert [case[0] for case in CASES] == list(METHODS)


@pytest.mark.parametrize(("method", "proof", "later"), CASES, ids=[case[0] for case in CASES])
def test_the_method_and_identity_are_those_of_azuread(sim, terraform, method, proof, later):
    logins, group = Logins(sim, terraform), sim.directory.add_group()
    azure_cli.log_in(sim, sim.directory.add_user("bystander"))
    terraform.env |= {"ARM_USE_CLI": "true", "ARM_USE_MSI": json.dumps(method != "CLI")}
    logins.use(*later, method)
    configuration = wait_for(group)
    if method not in NOT_IN_AZUREAD:
        configuration += 'data "azuread_client_config" "theirs" {}'
    terraform.write(configuration)
    log = terraform.capture_log()

    result = terraform.apply()

    assert logins.proofs() == {proof}
    assert readers(sim, group) == {logins.identity.object_id}
    if method not in NOT_IN_AZUREAD:
        theirs = terraform.state()["data.azuread_client_config.theirs"]
        assert theirs["object_id"] == logins.identity.object_id
    # azuread's own lines are not ours to answer for.
    ours = [line for line in log.read_text().splitlines() if "provider-azuread" not in line]
    printed = "\n".join([*ours, result.stdout, result.stderr, terraform.state_text()])
    assert "login method" in printed
    assertions = [it.form.get("client_assertion") for it in sim.requests("login")]
    for credential in filter(None, [*logins.credentials, *sim.tokens.issued, *assertions]):
        assert credential not in printed


def test_aliases_sign_in_to_their_own_tenants(sim, workspace):
    with Simulator(seed=2) as other:
        logins = Logins(sim, workspace)
        logins.use("secret")
        workspace.env["SSL_CERT_FILE"] = logins.file("ca", sim.authority.pem + other.authority.pem)
        here, there = sim.directory.add_group(), other.directory.add_group()
        workspace.write(
            f"""
            provider "propagation" {{}}
            provider "propagation" {{
              alias         = "other"
              metadata_host = "{other.cloud.arm}"
              tenant_id     = "{other.tenant_id}"
              client_id     = "{other.caller.client_id}"
              client_secret = "{other.caller.secret.value}"
            }}
            provider "propagation" {{
              alias                = "federated"
              client_secret        = ""
              use_oidc             = true
              oidc_token_file_path = "{logins.file("token", logins.federated_token("alias"))}"
            }}
            """
            + wait_for(here)
            + wait_for(there, "other", "propagation.other")
            + wait_for(here, "federated", "propagation.federated")
        )
        workspace.apply()
        assert logins.proofs() == {"secret", "alias"}
        assert readers(other, there) == {other.caller.object_id}
        assert {request.caller for request in sim.requests("login")} == {sim.caller.client_id}
        assert not readers(sim, there)


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize(("who", "strength"), [("user", "indirect"), ("application", "direct")])
def test_only_a_users_graph_reads_are_indirect(sim, sandbox, who, strength, opaque):
    sim.switch(opaque_graph_tokens=opaque)
    Logins(sim, sandbox).use("CLI")
    if who == "application":
        azure_cli.log_in(sim, sim.caller.principal)
    group = sim.directory.add_group()

    arguments = ("--json", "--consecutive-successes", "1", "--indirect-margin", "3s", group.id)
    report = json.loads(sandbox.provider("wait", *arguments).stdout)

    # An opaque token from az may be anyone's.
    assert report["evidence"][0]["strength"] == ("indirect" if opaque else strength)
    if strength == "indirect":
        assert report["waited_seconds"] >= 2  # the group's timestamp is in whole seconds


@pytest.mark.parametrize(
    ("account", "variables", "options"),
    [
        ("user", {}, ["--subscription"]),
        ("user", {"ARM_SUBSCRIPTION_ID": ""}, ["--tenant"]),
        ("user", {"ARM_SUBSCRIPTION_ID": "", "ARM_TENANT_ID": ""}, []),
        ("user", {"ARM_SUBSCRIPTION_ID": "", "AZUREPS_HOST_ENVIRONMENT": "cloud-shell/1.0"}, []),
        ("managed identity", {"ARM_SUBSCRIPTION_ID": ""}, []),
    ],
)
def test_az_is_given_only_the_options_that_it_takes(sim, sandbox, account, variables, options):
    logins = Logins(sim, sandbox)
    logins.use("CLI")
    if account == "managed identity":
        azure_cli.log_in(sim, logins.managed_identity())
    sandbox.provider(*QUICKLY, sim.directory.add_group().id, env=variables)
    (request,) = logins.token_requests()
    assert [it for it in request.json["arguments"] if it.startswith("--")] == ["--scope", *options]


def test_ctrl_c_ends_a_hanging_az(sim, sandbox):
    Logins(sim, sandbox).use("CLI")
    hanging = sim.fail(faults.stall, "az")
    process = sandbox.start_provider(*QUICKLY, sim.directory.add_group().id)
    wait_until(lambda: hanging.fired)
    process.send_signal(2)
    process.wait(expect=1, timeout=10)
    wait_until(lambda: not process.members(), timeout=10)


def test_app_service_is_found_by_its_variables_and_keeps_its_header(sim, sandbox):
    Logins(sim, sandbox).use("App Service")
    group = sim.directory.add_group()
    instance = f"http://{sim.local_host}{managed_identity.INSTANCE_PATH}"
    sandbox.provider(*QUICKLY, group.id, env={"ARM_MSI_ENDPOINT": instance})
    sandbox.provider(*QUICKLY, group.id)
    first, second = sim.requests("managed identity")
    assert "x-identity-header" not in first.headers
    assert second.query["api-version"] == "2019-08-01"


def test_a_managed_identity_endpoint_that_is_being_updated_is_asked_again(sim, sandbox):
    Logins(sim, sandbox).use("system identity")
    for number, status in enumerate([404, 410, 429, 500], start=1):
        sim.fail(faults.canned(status), "managed identity", nth=number)
    sandbox.provider(*QUICKLY, sim.directory.add_group().id, env={"NO_PROXY": "", "no_proxy": ""})
    assert [it.status for it in sim.requests("managed identity")] == [404, 410, 429, 500, 200]


def test_an_audience_in_the_request_url_is_kept(sim, sandbox):
    Logins(sim, sandbox).use("GitHub")
    audience = f"{AUDIENCE}USGov"
    sim.directory.add_federated_credential(
        sim.caller.application, subject="github", audiences=[audience]
    )
    url = f"{pipelines.GITHUB_URL}&audience={audience}"
    sandbox.provider(*QUICKLY, sim.directory.add_group().id, env={"ARM_OIDC_REQUEST_URL": url})
    assert Jwt.parse(sim.requests("login")[0].form["client_assertion"]).claims["aud"] == audience


@pytest.mark.parametrize("skew", [-7200, 7200])
def test_a_certificate_works_whatever_this_machines_clock_says(sim, sandbox, skew):
    sim.skew = skew
    Logins(sim, sandbox).use("certificate")
    sandbox.provider(*QUICKLY, sim.directory.add_group().id)
    assert [request.status for request in sim.requests("login")] == [401, 200]


def test_settings_as_people_save_them(sim, sandbox):
    logins, group = Logins(sim, sandbox), sim.directory.add_group()
    client, secret = sim.caller.client_id, sim.caller.secret.value
    bundle = base64.encodebytes(logins.registered_certificate().pfx("word")).decode()
    for variables in [
        {"ARM_CLIENT_SECRET": f" {secret}\r\n", "ARM_TENANT_ID": " SIM.test\n"},
        {"ARM_CLIENT_SECRET": secret, "ARM_TENANT_ID": f"{{{sim.tenant_id.upper()}}}"},
        {"ARM_USE_OIDC": "True ", "ARM_OIDC_TOKEN": f"{logins.federated_token('typed')}\n"},
        {
            "ARM_CLIENT_SECRET": secret,
            "ARM_CLIENT_SECRET_FILE_PATH": logins.file("secret", f"\ufeff{secret} \r\n\r\n"),
            "ARM_CLIENT_ID_FILE_PATH": logins.file("id", f"\ufeff{client.upper()}\n"),
        },
        {
            "ARM_CLIENT_CERTIFICATE": bundle.replace("\n", "\r\n"),
            "ARM_CLIENT_CERTIFICATE_PASSWORD": "word\r\n",
        },
        {"ARM_CLIENT_CERTIFICATE_PATH": logins.file("pfx", logins.registered_certificate().pfx())},
    ]:
        sandbox.provider(*QUICKLY, group.id, env=variables)
    assert [request.status for request in sim.requests("login")] == [200] * 6
