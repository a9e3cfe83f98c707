"""Ways to break an exchange, and the rules that say which requests get one."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator.messages import Delivery, Request, Response

# A fault gets the request and a function that gives the true reply.
Fault = Callable[[Request, Callable[[], Response]], Response]


def canned(status: int, body: object = b"", headers: dict[str, str] | None = None) -> Fault:
    return lambda _request, _answer: Response(status, body, dict(headers or {}))


def error(status: int, code: str, headers: dict[str, str] | None = None) -> Fault:
    """An error in the form that Graph and ARM share."""
    return canned(status, {"error": {"code": code, "message": "Scripted fault."}}, headers)


def throttled(retry_after: str | None = None) -> Fault:
    return error(429, "TooManyRequests", {"Retry-After": retry_after} if retry_after else None)


def redirect(location: str, status: int = 307) -> Fault:
    return canned(status, headers={"Location": location})


def next_link(url: str | None = None) -> Fault:
    """An empty page that leads to this URL, or back to itself."""

    def fault(request: Request, _answer: Callable[[], Response]) -> Response:
        link = url or f"{request.scheme}://{request.host}{request.target}"
        return Response(200, {"value": [], "nextLink": link, "@odata.nextLink": link})

    return fault


def _unanswered(delivery: Delivery) -> Fault:
    return lambda _request, _answer: Response(0, delivery=delivery)


def truncated(_request: Request, answer: Callable[[], Response]) -> Response:
    return replace(answer(), delivery="truncated")


def endless(_request: Request, _answer: Callable[[], Response]) -> Response:
    return Response(200, {}, delivery="endless")


reset = _unanswered("reset")
stall = _unanswered("stall")
server_error = error(503, "ServiceUnavailable")
html_page = canned(200, "<html><body>Sign in to Wi-Fi</body></html>", {"Content-Type": "text/html"})
wrong_shape = canned(200, [{"id": 7, "value": "text"}])
empty = canned(200)

ALL: dict[str, Fault] = {
    "reset": reset,
    "stall": stall,
    "truncated": truncated,
    "throttled": throttled(),
    "throttled with Retry-After": throttled("1"),
    "server error": server_error,
    "HTML page": html_page,
    "wrong shape": wrong_shape,
    "empty": empty,
    "endless": endless,
    "nextLink loop": next_link(),
    "redirect": redirect("https://elsewhere.test/"),
}


@dataclass(frozen=True)
class Match:
    """Selects requests. `path` is a regular expression, searched for without regard to case."""

    service: str | None = None
    method: str | None = None
    path: str = ""
    when: Callable[[Request], bool] | None = None

    def __call__(self, request: Request) -> bool:
        return (
            self.service in (None, request.service)
            and self.method in (None, request.method)
            and re.search(self.path, request.path, re.IGNORECASE) is not None
            and (self.when is None or self.when(request))
        )


@dataclass(eq=False)
class Rule:
    """Breaks a share of the matching requests from the `first` on, at most `times` times."""

    fault: Fault
    match: Match
    first: int
    times: float
    share: float
    draw: random.Random
    seen: int = 0
    fired: int = 0

    def fires(self, request: Request) -> bool:
        if not self.match(request):
            return False
        self.seen += 1
        if self.seen < self.first or self.fired >= self.times or self.draw.random() >= self.share:
            return False
        self.fired += 1
        return True

    def stop(self) -> None:
        self.times = 0
