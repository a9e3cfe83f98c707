"""A real kube-apiserver and etcd on loopback, and an admission webhook for them to call."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.process import Json, wait_until
from harness.sandbox import Sandbox
from harness.tools import tool
from simulator.certificates import Authority

LOOPBACK = "127.0.0.1"
TOKEN = "token-of-the-test-cluster"
ISSUERS = "/apis/cert-manager.io/v1/namespaces/default/issuers"


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def _flags(**flags: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]


class Cluster:
    """Its processes end with the sandbox. It admits TOKEN and the authority's certificates."""

    def __init__(self, sandbox: Sandbox, authority: Authority) -> None:
        self._authority = authority
        certificate, key = authority.issue(LOOPBACK)
        files = {"server.crt": certificate, "server.key": key, "tokens.csv": f"{TOKEN},bearer,1\n"}
        for name, text in files.items():
            (sandbox.path / name).write_text(text)

        etcd, peer = (f"http://{LOOPBACK}:{_free_port()}" for _ in range(2))
        etcd_flags = _flags(
            data_dir="etcd",
            listen_client_urls=etcd,
            advertise_client_urls=etcd,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        sandbox.spawn(tool("etcd"), *etcd_flags)

        self._port = _free_port()
        self.url = f"https://{LOOPBACK}:{self._port}"
        server_flags = _flags(
            etcd_servers=etcd,
            bind_address=LOOPBACK,
            advertise_address=LOOPBACK,
            endpoint_reconciler_type="none",
            secure_port=self._port,
            tls_cert_file="server.crt",
            tls_private_key_file="server.key",
            client_ca_file=authority.file,
            token_auth_file="tokens.csv",
            anonymous_auth="false",
            service_account_issuer=self.url,
            service_account_key_file="server.crt",
            service_account_signing_key_file="server.key",
            service_cluster_ip_range="10.96.0.0/24",
        )
        server = sandbox.spawn(tool("kube-apiserver"), *server_flags)
        wait_until(lambda: self._serves("/api/v1/namespaces/default") or server.so_far().code)
        if server.so_far().code:
            raise AssertionError(server.so_far().text)

    def request(self, method: str, path: str, body: Json | None = None) -> tuple[int, Json]:
        trust = ssl.create_default_context(cafile=self._authority.file)
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        connection = http.client.HTTPSConnection(LOOPBACK, self._port, timeout=60, context=trust)
        with contextlib.closing(connection):
            connection.request(method, path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)

    def try_issuer(self) -> tuple[int, Json]:
        issuer = {"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": {"name": "i"}}
        return self.request("POST", f"{ISSUERS}?dryRun=All", issuer)

    def install_issuers(self, webhook_port: int) -> None:
        """What a chart leaves behind: a resource type, guarded by a webhook that is not up yet."""
        anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        version = {"name": "v1", "served": True, "storage": True}
        self._create(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            spec={
                "group": "cert-manager.io",
                "scope": "Namespaced",
                "names": {"plural": "issuers", "kind": "Issuer"},
                "versions": [version | {"schema": {"openAPIV3Schema": anything}}],
            },
        )
        rule = {"apiGroups": ["cert-manager.io"], "apiVersions": ["*"], "resources": ["issuers"]}
        webhook = {
            "name": "webhook.cert-manager.io",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "rules": [rule | {"operations": ["CREATE"]}],
            "clientConfig": {
                "url": f"https://{LOOPBACK}:{webhook_port}/validate",
                "caBundle": base64.b64encode(self._authority.pem.encode()).decode(),
            },
        }
        kind = "ValidatingWebhookConfiguration"
        self._create("admissionregistration.k8s.io/v1", kind, webhooks=[webhook])
        wait_until(lambda: self._serves(ISSUERS) and self.try_issuer()[0] == 500)

    def _create(self, api: str, kind: str, **fields: object) -> None:
        document = {
            "apiVersion": api,
            "kind": kind,
            "metadata": {"name": "issuers.cert-manager.io"},
        }
        status, reply = self.request("POST", f"/apis/{api}/{kind.lower()}s", document | fields)
        if status != 201:
            raise AssertionError(reply)

    def _serves(self, path: str) -> bool:
        try:
            return self.request("GET", path)[0] == 200
        except (OSError, ValueError):
            return False


class Webhook(ThreadingHTTPServer):
    """Holds its port, but refuses connections until it is `running`."""

    def __init__(self, authority: Authority, is_up: Callable[[Json], bool]) -> None:
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request = review.pop("request")
                review["response"] = {"uid": request["uid"], "allowed": True}
                self.send_response(200 if is_up(request) else 503)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(review).encode())

        super().__init__((LOOPBACK, 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.socket = authority.server_context(LOOPBACK).wrap_socket(self.socket, server_side=True)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self.server_activate()
        threading.Thread(target=self.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
