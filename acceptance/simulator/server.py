"""Loopback listeners. Each speaks HTTPS, plain HTTP and CONNECT, and never forwards anything."""

import contextlib
import itertools
import socket
import struct
import threading
import time
from collections.abc import Callable
from io import BufferedReader
from urllib.parse import urlsplit

from simulator.certificates import Authority
from simulator.messages import Request, Response

TLS_HANDSHAKE = b"\x16"
ENDLESS_CHUNK = b"10000\r\n" + b" " * 0x10000 + b"\r\n"


class Server:
    def __init__(self, authority: Authority, answer: Callable[[Request], Response]) -> None:
        self._authority = authority
        self._answer = answer
        self._open: set[socket.socket] = set()
        self._numbers = itertools.count(1)
        self.unreachable: set[str] = set()  # hosts whose tunnels end before TLS starts

    def listen(self) -> int:
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self._open.add(listener)
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
        return int(listener.getsockname()[1])

    def close(self) -> None:
        for connection in self._open.copy():
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def drain(self, patience: float = 10) -> None:
        """Returns when every connection has closed, or after `patience` seconds."""
        deadline = time.monotonic() + patience
        while self._open and time.monotonic() < deadline:
            time.sleep(0.01)

    def _accept(self, listener: socket.socket) -> None:
        with listener, contextlib.suppress(OSError):
            while True:
                connection, _ = listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket, tunnel: str = "") -> None:
        """Serves one connection; `tunnel` is the host that a CONNECT on it asked for."""
        self._open.add(connection)
        with connection, contextlib.suppress(OSError):
            if connection.recv(1, socket.MSG_PEEK) == TLS_HANDSHAKE:
                context = self._authority.server_context(tunnel or "localhost")
                with context.wrap_socket(connection, server_side=True) as secured:
                    self._open.add(secured)
                    try:
                        self._converse(secured, "https", tunnel)
                    finally:
                        self._open.discard(secured)
            else:
                self._converse(connection, "http", tunnel)
        self._open.discard(connection)

    def _converse(self, connection: socket.socket, scheme: str, tunnel: str) -> None:
        number = next(self._numbers)
        with connection.makefile("rb") as reader:
            while request := _read_request(reader, scheme):
                if request.method == "CONNECT":
                    connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    host = request.target.rpartition(":")[0].strip("[]")
                    if host not in self.unreachable:
                        self._serve(connection, host)
                    return
                request.connection = number
                request.proxied |= bool(tunnel)
                response = self._answer(request)
                _deliver(connection, response, with_body=request.method != "HEAD")
                if response.delivery != "whole" or request.headers.get("connection") == "close":
                    return


def _read_request(reader: BufferedReader, scheme: str) -> Request | None:
    words = reader.readline().decode("latin-1").split()
    if len(words) != 3:
        return None
    method, target, _ = words
    headers = {}
    while line := reader.readline().strip():
        name, _, value = line.decode("latin-1").partition(":")
        headers[name.lower()] = value.strip()
    if headers.get("transfer-encoding") == "chunked":
        body = b""
        while size := int(reader.readline(), 16):
            body += reader.read(size + 2)[:-2]
        reader.readline()
    else:
        body = reader.read(int(headers.get("content-length", 0)))
    proxied = target.startswith("http://")
    if proxied:
        target = target.removeprefix(f"http://{urlsplit(target).netloc}")
    host = headers.get("host", "").lower().removesuffix(":443")
    return Request(method, scheme, host, target, headers, body, proxied)


def _head(status: int, headers: dict[str, str]) -> bytes:
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Simulated\r\n{fields}\r\n".encode()


def _deliver(connection: socket.socket, response: Response, *, with_body: bool) -> None:
    headers, body = response.encode()
    match response.delivery:
        case "whole":
            head = _head(response.status, headers | {"Content-Length": str(len(body))})
            connection.sendall(head + body if with_body else head)
        case "truncated":
            head = _head(response.status, headers | {"Content-Length": str(len(body) + 1)})
            connection.sendall(head + body[: len(body) // 2])
        case "reset":
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        case "stall":
            while connection.recv(4096):
                pass
        case "endless":
            connection.sendall(_head(response.status, headers | {"Transfer-Encoding": "chunked"}))
            while True:
                connection.sendall(ENDLESS_CHUNK)
