"""The token endpoint, for the client credentials grant. Its observer is "login"."""

from collections.abc import Callable

from simulator.aadsts import aadsts
from simulator.assertions import verify_assertion
from simulator.azure import Azure
from simulator.directory import app_roles, credentials, find_by
from simulator.messages import Request, Response
from simulator.routing import Service
from simulator.store import Document, View
from simulator.switches import Switch

OPAQUE_GRAPH_TOKENS = Switch("opaque_graph_tokens")
EXPIRES_IN_AS_TEXT = Switch("expires_in_as_text")
# A replica that knows only expired secrets calls an unknown one expired too.
EXPIRY_HIDES_UNKNOWN_SECRET = Switch("expiry_hides_unknown_secret")

LOGIN = Service("login", lambda azure, host: host == azure.cloud.login)


def verify_secret(azure: Azure, request: Request, view: View) -> None:
    held = credentials(view, request.form["client_id"], "password")
    expired = [it for it in held if it["endDateTime"] < azure.timestamp()]
    known = [it for it in held if it["_value"] == request.form["client_secret"]]
    if known and known[0] not in expired:
        return
    all_expired = held and expired == held and azure.is_on(EXPIRY_HIDES_UNKNOWN_SECRET)
    raise aadsts(7000222 if known or all_expired else 7000215)


# The form field that carries a credential, and what verifies it.
VERIFIERS: dict[str, Callable[[Azure, Request, View], None]] = {
    "client_secret": verify_secret,
    "client_assertion": verify_assertion,
}


def _resource_principal(azure: Azure, view: View, resource: str) -> str:
    """The object ID whose app roles go into the token; empty for Azure's other services."""
    if resource == f"https://{azure.cloud.graph}":
        return azure.directory.graph.object_id
    if resource.startswith("https://"):
        return ""
    principal = find_by(view, "servicePrincipals", "appId", resource.removeprefix("api://"))
    if principal is None:
        raise aadsts(500011)
    return str(principal["id"])


def issue_token(azure: Azure, view: View, principal: Document, resource: str) -> str:
    resource_id = _resource_principal(azure, view, resource.rstrip("/"))
    claims: Document = {"appid": principal["appId"], "idtyp": "app"}
    if roles := app_roles(view, principal["id"], resource_id):
        claims["roles"] = roles
    opaque = resource_id == azure.directory.graph.object_id and azure.is_on(OPAQUE_GRAPH_TOKENS)
    return azure.tokens.issue(resource, principal["id"], opaque=opaque, **claims)


@LOGIN.route("POST", "/(?P<tenant>[^/]+)/oauth2/v2.0/token")
def token(azure: Azure, request: Request) -> Response:
    form = request.form
    request.caller = client_id = form.get("client_id", "")
    if azure.limits.charge("login", client_id):
        return Response(429, "Too many requests", {"Retry-After": "60"})
    if request.params["tenant"].lower() not in (azure.tenant_id, "sim.test"):
        raise aadsts(90002)
    if form.get("grant_type") != "client_credentials":
        raise aadsts(70003)
    if not form.get("scope", "").endswith("/.default"):
        raise aadsts(70011)
    field = next((name for name in VERIFIERS if form.get(name)), None)
    if field is None:
        raise aadsts(7000218)

    view = azure.view(request, "login")
    principal = find_by(view, "servicePrincipals", "appId", client_id)
    if principal is None:
        raise aadsts(7000229 if find_by(view, "applications", "appId", client_id) else 700016)
    VERIFIERS[field](azure, request, view)
    if not principal.get("accountEnabled", True):
        raise aadsts(7000112)

    lifetime = azure.tokens.lifetime
    body = {
        "token_type": "Bearer",
        "expires_in": str(lifetime) if azure.is_on(EXPIRES_IN_AS_TEXT) else lifetime,
        "access_token": issue_token(
            azure, view, principal, form["scope"].removesuffix("/.default")
        ),
    }
    return Response(200, body)
