"""Services and their route tables. Every module in services/ is loaded and adds its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from simulator.azure import Azure
from simulator.messages import Request, Response

Handler = Callable[[Azure, Request], Response]

SERVICES: list["Service"] = []


@dataclass(frozen=True)
class Route:
    methods: list[str]
    pattern: re.Pattern[str]
    handler: Handler
    fallback: bool


@dataclass
class Service:
    """`serves` picks the host names; `admit` runs before each handler and raises to refuse."""

    name: str
    serves: Callable[[Azure, str], bool]
    admit: Callable[[Azure, Request], None] = lambda _azure, _request: None
    routes: list[Route] = field(default_factory=list)

    def __post_init__(self) -> None:
        SERVICES.append(self)

    def route(
        self, methods: str, path: str, *, fallback: bool = False
    ) -> Callable[[Handler], Handler]:
        """`path` must match the whole decoded path, in any case; fallbacks are tried last."""

        def add(handler: Handler) -> Handler:
            pattern = re.compile(f"(?:{path})/?", re.IGNORECASE)
            self.routes.append(Route(methods.split(), pattern, handler, fallback))
            self.routes.sort(key=lambda route: route.fallback)
            return handler

        return add


def resolve(azure: Azure, request: Request) -> Handler:
    """Finds the request's handler, and fills in its `service` and `params`."""
    path = re.sub("^/+", "/", request.path)
    services = [service for service in SERVICES if service.serves(azure, request.host)]
    routes = [(service, route) for service in services for route in service.routes]
    for service, route in sorted(routes, key=lambda pair: pair[1].fallback):
        if request.method in route.methods and (match := route.pattern.fullmatch(path)):
            request.service, request.params = service.name, match.groupdict("")
            return _admitted(service, route.handler)
    request.service = services[0].name if services else "unknown"
    return _not_simulated


def _admitted(service: Service, handler: Handler) -> Handler:
    def answer(azure: Azure, request: Request) -> Response:
        service.admit(azure, request)
        return handler(azure, request)

    return answer


def _not_simulated(_azure: Azure, request: Request) -> Response:
    # 501 is the one 5xx status that azuread and azurerm do not retry.
    message = f"The simulator has no route for {request.method} {request.host}{request.path}"
    return Response(501, {"error": {"code": "NotSimulated", "message": message}})
