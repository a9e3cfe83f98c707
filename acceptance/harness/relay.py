"""TLS in front of a plain port, which makes an HTTPS proxy of an HTTP one."""

import contextlib
import select
import socket
import socketserver
import threading
from collections.abc import Iterator

from simulator.certificates import Authority


@contextlib.contextmanager
def tls_relay(authority: Authority, target: str) -> Iterator[str]:
    """Both `target` and the result are HOST:PORT."""
    host, _, port = target.rpartition(":")

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            context = authority.server_context("127.0.0.1")
            with (
                contextlib.suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as near,
                socket.create_connection((host, int(port))) as far,
            ):
                while True:
                    source = select.select([near, far], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    (far if source is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
