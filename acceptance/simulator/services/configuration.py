"""App Configuration's data plane. Its observer is "configuration"."""

import re

from simulator.azure import Azure
from simulator.data import CONFIGURATION
from simulator.messages import RefusalError, Request, Response
from simulator.routing import Service
from simulator.services import accounts

AUDIENCES = [f"https://appconfig.azure.{domain}" for domain in ("com", "us", "cn")]


def _admit(azure: Azure, request: Request) -> None:
    view = azure.view(request, "configuration")
    store = accounts.account_of(view, request, CONFIGURATION)
    if accounts.is_closed(store):
        problem = {"type": "https://azconfig.io/errors/ip-address-rejected", "status": 403}
        raise RefusalError(Response(403, problem, {"Content-Type": "application/problem+json"}))
    if not accounts.signed_in(azure, request, request.bearer, AUDIENCES):
        raise RefusalError(Response(401))
    if not accounts.may(view, request, store["id"], f"{CONFIGURATION}/keyValues/read"):
        raise RefusalError(Response(403))


STORES = Service(
    "configuration",
    lambda azure, host: host.endswith(f".{azure.cloud.configuration_suffix}"),
    _admit,
)


def _passes(wanted: str, text: str | None) -> bool:
    """A filter is a list of texts, where "*" is a wildcard and NUL stands for no label."""
    special = {"*": ".*", ",": "|"}
    tokens = re.findall(r"\\.|.", wanted)
    pattern = "".join(special.get(token) or re.escape(token[-1]) for token in tokens)
    return re.fullmatch(pattern, text or "\0") is not None


@STORES.route("GET", "/kv")
def list_settings(azure: Azure, request: Request) -> Response:
    settings = azure.view(request, "configuration").scan("settings", f"https://{request.host}/")
    names = request.query.get("$select", "key,label,value").split(",")
    items = [
        {name: setting[name] for name in names}
        for setting in settings
        if all(_passes(request.query.get(field, "*"), setting[field]) for field in ("key", "label"))
    ]
    return Response(200, {"items": items})
