"""A login that cannot work says why, soon, and never becomes another identity."""

import base64
import subprocess

import pytest

from harness import tool
from harness.logins import QUICKLY, Logins
from simulator import Response, faults
from simulator.services import azure_cli
from simulator.signing import ClientCertificate, oidc_token

OTHER_GUID = "11111111-2222-4333-8444-555555555555"
METHOD_NAMES = [
    "client certificate",
    "client secret",
    "OIDC token",
    "Azure DevOps",
    "GitHub Actions",
    "managed identity",
    "Azure CLI",
]


@pytest.fixture
def logins(sim, sandbox):
    return Logins(sim, sandbox)


def failure(logins, **variables):
    group = logins.sim.directory.add_group()
    result = logins.sandbox.provider(*QUICKLY, group.id, expect=1, env=variables)
    assert result.seconds < 30
    assert not logins.sim.requests("graph")
    return " ".join(result.text.split())


def test_with_no_login_each_method_is_listed_with_its_reason(sim, terraform):
    Logins(sim, terraform).use("secret", "GitHub")
    del terraform.env["ARM_CLIENT_ID"]
    terraform.write(f'resource "propagation_wait" "w" {{ ids = ["/groups/{OTHER_GUID}"] }}')
    (error,) = terraform.apply(expect=1).errors
    lines = [line.strip() for line in error["detail"].splitlines()]
    reasons = dict(line[2:].split(": ", 1) for line in lines if line.startswith("- "))
    assert list(reasons) == METHOD_NAMES
    causes = ["CLIENT_CERT", "CLIENT_ID", "OIDC_TOKEN", "ADO_", "CLIENT_ID", "USE_MSI", "USE_CLI"]
    for reason, cause in zip(reasons.values(), causes, strict=True):
        assert f"ARM_{cause}" in reason


@pytest.mark.parametrize(
    ("installed", "cause"), [(True, "az is not logged in"), (False, "az is not on the PATH")]
)
def test_without_a_usable_az_the_other_methods_are_listed_too(logins, installed, cause):
    path = logins.sandbox.env["PATH"] if installed else str(logins.sandbox.temporary)
    text = failure(logins, ARM_USE_CLI="true", PATH=path)
    assert all(part in text for part in [cause, "az login", *METHOD_NAMES])


@pytest.mark.parametrize(
    ("method", "variables", "causes"),
    [
        ("secret", {"ARM_CLIENT_SECRET": "wrong"}, ["own login (client secret)", "AADSTS7000215"]),
        ("secret", {"ARM_CLIENT_SECRET": OTHER_GUID}, ["most likely the secret's ID"]),
        ("secret", {"ARM_CLIENT_ID": OTHER_GUID}, ["AADSTS700016", "not an object ID"]),
        ("secret", {"ARM_TENANT_ID": OTHER_GUID}, ["AADSTS90002", "ARM_TENANT_ID"]),
        ("certificate", {"ARM_CLIENT_CERTIFICATE_PASSWORD": "x"}, ["password does not open"]),
        ("OIDC token", {"ARM_OIDC_TOKEN": "not-a-token"}, ["AADSTS50027"]),
        ("GitHub", {"ARM_OIDC_REQUEST_TOKEN": "wrong"}, ["id-token: write"]),
        ("Azure DevOps", {"SYSTEM_ACCESSTOKEN": "$(System.AccessToken)"}, ["SYSTEM_ACCESSTOKEN"]),
        ("user identity", {"ARM_CLIENT_ID": OTHER_GUID}, ["assigned to this machine"]),
    ],
)
def test_a_failing_method_is_not_followed_by_another(logins, method, variables, causes):
    azure_cli.log_in(logins.sim, logins.sim.directory.add_user())
    logins.use(method)
    text = failure(logins, ARM_USE_CLI="true", ARM_USE_MSI="true", **variables)
    assert all(cause in text for cause in causes), text
    assert not logins.sim.tokens.issued
    assert len({request.service for request in logins.token_requests()}) <= 1
    assert not logins.sim.requests("az")


def test_unusable_settings_are_named_and_nothing_is_sent(logins):
    secret = logins.sim.caller.secret.value

    def secret_in(name, content):
        return {"ARM_CLIENT_SECRET_FILE_PATH": logins.file(name, content)}

    pem = ClientCertificate().pem
    for variables, cause in [
        ({"ARM_CLIENT_SECRET_FILE_PATH": secret}, "cannot be opened"),
        ({"ARM_CLIENT_SECRET_FILE_PATH": "."}, "client_secret_file_path names cannot be"),
        (secret_in("empty", "\n"), "is empty"),
        (secret_in("wide", secret.encode("utf-16")), "UTF-16"),
        (secret_in("lines", f"# note\n{secret}\n"), "several lines"),
        (secret_in("large", "x" * 2**21), "larger than 1 MiB"),
        (secret_in("other", secret) | {"ARM_CLIENT_SECRET": "x"}, "give different values"),
        ({"ARM_USE_AKS_WORKLOAD_IDENTITY": "1", "AZURE_CLIENT_ID": OTHER_GUID}, "AZURE_CLIENT_ID"),
        ({"ARM_USE_OIDC": "yes"}, "ARM_USE_OIDC must be true or false"),
        ({"ARM_TENANT_ID": "../common"}, "neither a GUID nor a domain"),
        ({"ARM_CLIENT_CERTIFICATE": pem}, "openssl pkcs12 -export"),
        ({"ARM_CLIENT_CERTIFICATE_PATH": logins.file("pem", pem)}, "not a PKCS#12"),
    ]:
        text = failure(logins, ARM_USE_CLI="true", **variables)
        assert cause in text
        assert secret not in text
    assert not logins.token_requests()


def test_an_rc2_bundle_opens_and_an_rc4_one_is_refused_with_a_remedy_that_works(logins):
    folder = logins.sandbox.private

    def openssl(arguments):
        passwords = ["-passin", "pass:word", "-passout", "pass:word"]
        subprocess.run([tool("openssl"), *arguments.split(), *passwords], cwd=folder, check=True)

    logins.file("first.pfx", logins.registered_certificate().pfx("word"))
    openssl("pkcs12 -in first.pfx -nodes -out first.pem")
    openssl("pkcs12 -export -legacy -certpbe PBE-SHA1-RC2-40 -in first.pem -out rc2.pfx")
    openssl("pkcs12 -export -legacy -certpbe PBE-SHA1-RC4-128 -in first.pem -out old.pfx")
    logins.sandbox.env["ARM_CLIENT_CERTIFICATE_PASSWORD"] = "word"

    text = failure(logins, ARM_CLIENT_CERTIFICATE_PATH=str(folder / "old.pfx"))

    assert "RC4" in text
    for command in text.split("`")[1:4:2]:
        openssl(command.removeprefix("openssl "))
    for name in ("new.pfx", "rc2.pfx"):
        bundle = {"ARM_CLIENT_CERTIFICATE_PATH": str(folder / name)}
        logins.sandbox.provider(*QUICKLY, logins.sim.directory.add_group().id, env=bundle)


def test_an_unregistered_certificate_is_refused(logins):
    logins.registered_certificate()
    stranger = base64.b64encode(ClientCertificate().pfx()).decode()
    assert "AADSTS700027" in failure(logins, ARM_CLIENT_CERTIFICATE=stranger)


def test_an_expired_oidc_token_is_explained(logins):
    logins.use("OIDC token")
    expired = oidc_token(logins.sim.now() - 900, "value")
    assert "oidc_token_file_path" in failure(logins, ARM_OIDC_TOKEN=expired)


def test_az_in_another_tenant_is_not_used(logins):
    logins.use("CLI")
    text = failure(logins, ARM_TENANT_ID=OTHER_GUID, AZUREPS_HOST_ENVIRONMENT="cloud-shell/1.0")
    assert f"logged in to tenant {logins.sim.tenant_id}, not to {OTHER_GUID}" in text


def test_a_refusal_that_quotes_the_credential_is_not_repeated(logins):
    def echo(request, _answer):
        quoted = request.form["client_secret"]
        fields = dict.fromkeys(["error", "trace_id", "correlation_id"], quoted)
        return Response(400, fields | {"error_description": f"AADSTS123456: bad {quoted}"})

    logins.use("secret")
    logins.sim.fail(echo, "login")
    text = failure(logins, TF_LOG="TRACE")
    assert "AADSTS123456" in text
    assert logins.credentials[0] not in text


def test_what_a_failing_az_prints_is_not_repeated(logins):
    logins.use("CLI")
    logins.sim.fail(faults.canned(400, "Traceback: refresh_token=hunter2 AADSTS50076"), "az")
    text = failure(logins, TF_LOG="TRACE")
    assert "AADSTS50076" in text
    assert "hunter2" not in text


def test_many_waiters_do_not_multiply_a_failed_login(sim, sandbox):
    ids = [f"/groups/{sim.guid()}" for _ in range(300)]
    sandbox.provider("wait", *ids, expect=1, env={"ARM_CLIENT_SECRET": "wrong"})
    assert len(sim.requests("login")) <= 8
