"""Requests and replies, apart from how they travel."""

import json
import time
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import parse_qsl, unquote, urlencode

from simulator.store import Document, View

Delivery = Literal["whole", "reset", "stall", "truncated", "endless"]


@dataclass
class Request:
    """A request, and its entry in the log. Header names are in lower case."""

    method: str
    scheme: str
    host: str
    target: str
    headers: dict[str, str]
    body: bytes = b""
    proxied: bool = False
    connection: int = 0
    time: float = field(default_factory=time.time)
    service: str = ""
    caller: str = ""  # the object ID in the token, or the client ID at login
    claims: Document = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)  # the route's named groups
    views: dict[str, View] = field(default_factory=dict, repr=False)
    status: int = 0
    faulted: bool = False

    def __post_init__(self) -> None:
        path, _, query = self.target.partition("?")
        self.path = unquote(path)
        self.query = dict(parse_qsl(query, keep_blank_values=True))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self) -> Document:
        document: Document = json.loads(self.body or b"{}")
        return document

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    def url_with(self, query: dict[str, str]) -> str:
        path = self.target.partition("?")[0]
        return f"{self.scheme}://{self.host}{path}?{urlencode(self.query | query, safe='$')}"


@dataclass
class Response:
    """A body that is neither bytes nor text is sent as JSON."""

    status: int = 200
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)
    delivery: Delivery = "whole"

    def encode(self) -> tuple[dict[str, str], bytes]:
        if isinstance(self.body, bytes):
            return self.headers, self.body
        if isinstance(self.body, str):
            return {"Content-Type": "text/plain"} | self.headers, self.body.encode()
        headers = {"Content-Type": "application/json; charset=utf-8"} | self.headers
        return headers, json.dumps(self.body).encode()


class RefusalError(Exception):
    """Raised by a handler, at any depth, to end the request with this reply."""

    def __init__(self, response: Response) -> None:
        super().__init__(response.status)
        self.response = response


def refusal(status: int, code: str, message: str, **headers: str) -> RefusalError:
    """The error body that Graph and ARM share."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return RefusalError(Response(status, {"error": {"code": code, "message": message}}, named))
