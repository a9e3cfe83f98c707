"""Each way to log in, set up in a sandbox as its platform would set it up."""

import base64
import os
from collections.abc import Callable

from harness.sandbox import Sandbox
from simulator import Request, Simulator
from simulator.directory import Object
from simulator.services import azure_cli, managed_identity, pipelines
from simulator.signing import ClientCertificate, Jwt, oidc_token

Variables = dict[str, str]
PASSWORD = " pfx pass&word "
# The command line for a wait that needs little more than a login.
QUICKLY = ("wait", "--consecutive-successes", "1", "--indirect-margin", "0s", "--timeout", "60s")


class Logins:
    """Starts the sandbox with no credential. `use(name)` adds one of METHODS to its variables."""

    def __init__(self, sim: Simulator, sandbox: Sandbox) -> None:
        self.sim, self.sandbox = sim, sandbox
        self.credentials: list[str] = []  # all that must never be printed
        self.identity = sim.caller.principal  # whom the method used last signs in as
        del sandbox.env["ARM_CLIENT_SECRET"]
        # Whatever goes wrong, neither the real endpoint nor a real az can be reached.
        sandbox.env["ARM_MSI_ENDPOINT"] = f"http://{sim.local_host}{managed_identity.INSTANCE_PATH}"
        azure_cli.install(sim, sandbox.private / "bin")
        sandbox.env["PATH"] = f"{sandbox.private / 'bin'}{os.pathsep}{sandbox.env['PATH']}"

    def use(self, *methods: str) -> None:
        for method in methods:
            self.identity = self.sim.caller.principal
            self.sandbox.env |= METHODS[method](self)

    def file(self, name: str, content: str | bytes) -> str:
        """Replaces the file in one step, as a rotation does."""
        path, draft = self.sandbox.private / name, self.sandbox.private / "draft"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(draft.replace(path))

    def keep(self, credential: str) -> str:
        self.credentials.append(credential)
        return credential

    def trust(self, subject: str) -> None:
        self.sim.directory.add_federated_credential(self.sim.caller.application, subject=subject)

    def federated_token(self, subject: str, lifetime: float = 600) -> str:
        self.trust(subject)
        return self.keep(oidc_token(self.sim.now(), subject, lifetime))

    def registered_certificate(self) -> ClientCertificate:
        certificate = ClientCertificate()
        self.sim.directory.add_certificate(self.sim.caller.application, _pem=certificate.pem)
        return certificate

    def managed_identity(self) -> Object:
        self.identity = self.sim.resources.add_identity(self.sim.guid()).principal
        self.sim.directory.add_app_role(self.identity, "Directory.Read.All")
        return self.identity

    def token_requests(self) -> list[Request]:
        def asks_for_token(request: Request) -> bool:
            if request.service == "az":
                return "get-access-token" in request.json["arguments"]
            return request.service in ("login", "managed identity")

        return self.sim.requests(when=asks_for_token)

    def proofs(self) -> set[str]:
        """How tokens were asked for: "secret", "certificate", an OIDC subject or a service."""
        return {_proof(request) for request in self.token_requests()}


def _proof(request: Request) -> str:
    if request.service != "login":
        return request.service
    if "client_secret" in request.form:
        return "secret"
    subject = str(Jwt.parse(request.form["client_assertion"]).claims["sub"])
    return "certificate" if subject == request.form["client_id"] else subject


def _certificate(logins: Logins) -> Variables:
    bundle = logins.registered_certificate().pfx(PASSWORD, chain=logins.sim.authority.pem)
    return {
        "ARM_CLIENT_CERTIFICATE": logins.keep(base64.b64encode(bundle).decode()),
        "ARM_CLIENT_CERTIFICATE_PASSWORD": logins.keep(PASSWORD),
    }


def _certificate_file(logins: Logins) -> Variables:
    bundle = logins.registered_certificate().pfx(PASSWORD, triple_des=True)
    return {
        "ARM_CLIENT_CERTIFICATE_PATH": logins.file("client.pfx", bundle),
        "ARM_CLIENT_CERTIFICATE_PASSWORD": logins.keep(PASSWORD),
    }


def _secret(logins: Logins) -> Variables:
    return {"ARM_CLIENT_SECRET": logins.keep(logins.sim.caller.secret.value)}


def _client_id_file(logins: Logins) -> Variables:
    path = logins.file("client-id", f"{logins.sim.caller.client_id}\r\n")
    return {"ARM_CLIENT_ID": "", "ARM_CLIENT_ID_FILE_PATH": path}


def _secret_file(logins: Logins) -> Variables:
    path = logins.file("secret", f"{logins.keep(logins.sim.caller.secret.value)}\r\n")
    return _client_id_file(logins) | {"ARM_CLIENT_SECRET_FILE_PATH": path}


def _oidc_token(logins: Logins) -> Variables:
    return {"ARM_USE_OIDC": "true", "ARM_OIDC_TOKEN": logins.federated_token("value")}


def _hcp_terraform(logins: Logins) -> Variables:
    path = logins.file("oidc-token", f"{logins.federated_token('file')}\n")
    return _client_id_file(logins) | {"ARM_USE_OIDC": "1", "ARM_OIDC_TOKEN_FILE_PATH": path}


def _aks(logins: Logins) -> Variables:
    return {
        "ARM_USE_AKS_WORKLOAD_IDENTITY": "true",
        "ARM_CLIENT_ID": "",
        "ARM_TENANT_ID": "",
        "AZURE_CLIENT_ID": logins.sim.caller.client_id,
        "AZURE_TENANT_ID": logins.sim.tenant_id,
        "AZURE_FEDERATED_TOKEN_FILE": logins.file("aks-token", logins.federated_token("aks")),
    }


def _devops(logins: Logins) -> Variables:
    logins.trust("devops")
    return {
        "ARM_USE_OIDC": "true",
        "SYSTEM_OIDCREQUESTURI": pipelines.DEVOPS_URL,
        "SYSTEM_ACCESSTOKEN": logins.keep(pipelines.REQUEST_TOKEN),
        "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID": pipelines.SERVICE_CONNECTION,
    }


def _github(logins: Logins) -> Variables:
    logins.trust("github")
    return {
        "ARM_USE_OIDC": "true",
        "ACTIONS_ID_TOKEN_REQUEST_URL": pipelines.GITHUB_URL,
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": logins.keep(pipelines.REQUEST_TOKEN),
    }


def _system_identity(logins: Logins) -> Variables:
    managed_identity.attach(logins.sim, logins.managed_identity())
    return {"ARM_USE_MSI": "true", "ARM_CLIENT_ID": ""}


def _user_identity(logins: Logins) -> Variables:
    _system_identity(logins)
    managed_identity.attach(logins.sim, logins.managed_identity())
    return {"ARM_USE_MSI": "true", "ARM_CLIENT_ID": logins.identity.client_id}


def _app_service(logins: Logins) -> Variables:
    endpoint = f"http://{logins.sim.local_host}{managed_identity.APP_SERVICE_PATH}"
    return _system_identity(logins) | {
        "ARM_MSI_ENDPOINT": endpoint,
        "IDENTITY_ENDPOINT": endpoint,
        "IDENTITY_HEADER": logins.keep(managed_identity.IDENTITY_HEADER),
    }


def _cli(logins: Logins) -> Variables:
    logins.identity = logins.sim.directory.add_user("engineer")
    azure_cli.log_in(logins.sim, logins.identity)
    return {"ARM_USE_CLI": "", "ARM_CLIENT_ID": ""}


METHODS: dict[str, Callable[[Logins], Variables]] = {
    "certificate": _certificate,
    "certificate file": _certificate_file,
    "secret": _secret,
    "secret file": _secret_file,
    "OIDC token": _oidc_token,
    "HCP Terraform": _hcp_terraform,
    "AKS": _aks,
    "Azure DevOps": _devops,
    "GitHub": _github,
    "system identity": _system_identity,
    "user identity": _user_identity,
    "App Service": _app_service,
    "CLI": _cli,
}
