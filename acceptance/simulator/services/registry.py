"""Container Registry's token exchange and catalog. Its observer is "registry"."""

from simulator import roles
from simulator.azure import Azure
from simulator.data import REGISTRY
from simulator.messages import RefusalError, Request, Response
from simulator.routing import Service
from simulator.services import accounts
from simulator.switches import Switch

TOKENS_WITHOUT_RIGHTS = Switch("registry_issues_tokens_without_rights", default=True)


def _error(status: int, code: str, message: str) -> RefusalError:
    return RefusalError(Response(status, {"errors": [{"code": code, "message": message}]}))


def _require(allowed: bool) -> None:
    if not allowed:
        raise _error(401, "UNAUTHORIZED", "authentication required")


def _admit(azure: Azure, request: Request) -> None:
    if accounts.is_closed(accounts.account_of(azure.view(request, "registry"), request, REGISTRY)):
        raise _error(403, "DENIED", "client with IP '127.0.0.1' is not allowed access.")


REGISTRIES = Service(
    "registry", lambda azure, host: host.endswith(f".{azure.cloud.registry_suffix}"), _admit
)


def _redeem(azure: Azure, request: Request, grant: str, audiences: list[str]) -> None:
    form = request.form
    _require(form.get("grant_type") == grant and form.get("service") == request.host)
    _require(accounts.signed_in(azure, request, form.get(grant, ""), audiences))


@REGISTRIES.route("POST", "/oauth2/exchange")
def exchange(azure: Azure, request: Request) -> Response:
    """The caller's rights are written into the token, as this replica sees them now."""
    audiences = ["https://containerregistry.azure.net", f"https://{azure.cloud.arm}"]
    _redeem(azure, request, "access_token", audiences)
    view = azure.view(request, "registry")
    scope = accounts.account_of(view, request, REGISTRY)["id"]
    pull = roles.allows(view, request.caller, scope, f"{REGISTRY}/pull/read")
    _require(pull or azure.is_on(TOKENS_WITHOUT_RIGHTS))
    token = azure.tokens.issue(f"refresh:{request.host}", request.caller, pull=pull)
    return Response(200, {"refresh_token": token})


@REGISTRIES.route("POST", "/oauth2/token")
def issue_access_token(azure: Azure, request: Request) -> Response:
    _redeem(azure, request, "refresh_token", [f"refresh:{request.host}"])
    catalog = request.claims["pull"] and request.form.get("scope") == "registry:catalog:*"
    token = azure.tokens.issue(request.host, request.caller, catalog=catalog)
    return Response(200, {"access_token": token})


@REGISTRIES.route("GET", "/v2/_catalog")
def list_repositories(azure: Azure, request: Request) -> Response:
    _require(accounts.signed_in(azure, request, request.bearer, [request.host]))
    _require(request.claims["catalog"])
    return Response(200, {"repositories": None})
