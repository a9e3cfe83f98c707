"""The plugin started as Terraform starts it, and called with curl in Terraform's place."""

import base64
import ssl
import struct
from collections.abc import Mapping

from harness.process import Result, wait_until
from harness.sandbox import Sandbox
from harness.tools import MAGIC_COOKIE, provider_binary
from simulator.signing import ClientCertificate


def field(number: int, content: bytes) -> bytes:
    """A protocol buffer's field of bytes, of text or of another message."""
    size, length = len(content), b""
    while size >= 0x80:
        size, length = size >> 7, length + bytes([size & 0x7F | 0x80])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


class Plugin:
    """`launcher` is a command that goes before the binary."""

    def __init__(
        self, sandbox: Sandbox, *launcher: str, env: Mapping[str, str] | None = None
    ) -> None:
        self._sandbox = sandbox
        self.client = ClientCertificate()
        handshake = {
            "TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE,
            "PLUGIN_PROTOCOL_VERSIONS": "5,6",
            "PLUGIN_CLIENT_CERT": self.client.pem,
        }
        self.process = sandbox.spawn(
            *launcher, str(provider_binary()), env=handshake | dict(env or {})
        )
        wait_until(lambda: "\n" in self.process.so_far().stdout)
        line = self.process.so_far().stdout.strip()
        _, _, self.network, self.address, _, certificate = line.split("|")
        self._authority = sandbox.private / f"plugin-{self.process.pid}.pem"
        self._authority.write_text(ssl.DER_cert_to_PEM_cert(base64.b64decode(f"{certificate}==")))

    def call(self, method: str, message: bytes = b"") -> Result:
        """Standard output has the reply's headers, its message and its trailers."""
        return self.call_as(self.client, method, message)

    def call_as(
        self, caller: ClientCertificate | None, method: str, message: bytes = b"", tls: bool = True
    ) -> Result:
        request, identity = (self._sandbox.private / name for name in ("request", "identity.pfx"))
        request.write_bytes(struct.pack(">BI", 0, len(message)) + message)
        command = ["curl", "--silent", "--show-error", "--include", "--http2-prior-knowledge"]
        command += ["--unix-socket", self.address, "--cacert", str(self._authority)]
        command += ["-H", "content-type: application/grpc", "-H", "te: trailers"]
        if caller:
            identity.write_bytes(caller.pfx("word"))
            command += ["--cert-type", "P12", "--cert", f"{identity}:word"]
        service = "plugin.GRPCController" if method == "Shutdown" else "tfplugin6.Provider"
        url = f"{'https' if tls else 'http'}://localhost/{service}/{method}"
        return self._sandbox.spawn(*command, "--data-binary", f"@{request}", url).wait(None)
