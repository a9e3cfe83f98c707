"""Resource Manager: admission, and any resource by its ID.

Records are read from the observer "arm"; the caller's roles are enforced by "authorization".
"""

import math
import re

from simulator import odata, roles
from simulator.azure import Azure
from simulator.messages import Request, Response, refusal
from simulator.resources import IDENTITY_TYPE, resource_type
from simulator.routing import Service
from simulator.store import Document, View, public
from simulator.switches import Switch
from simulator.tokens import TokenError

DISCOVERY_NEEDS_READER = Switch("discovery_needs_subscription_reader", default=True)

SUBSCRIPTION = "/subscriptions/[^/]+"
GROUP = f"{SUBSCRIPTION}/resourceGroups/[^/]+"
RESOURCE = f"(?:{GROUP}|{SUBSCRIPTION})?(?:/providers/[^/]+(?:/[^/]+/[^/]+)+?)+"
ANY_ID = f"(?P<id>{SUBSCRIPTION}|{GROUP}|{RESOURCE})"

TOKEN_ERRORS = {
    "missing": "AuthenticationFailed",
    "invalid": "InvalidAuthenticationToken",
    "expired": "ExpiredAuthenticationToken",
    "audience": "InvalidAuthenticationTokenAudience",
}
VERBS = {"GET": "read", "PUT": "write", "PATCH": "write", "DELETE": "delete", "POST": "action"}


def _throttle(azure: Azure, name: str, account: str) -> None:
    if wait := azure.limits.charge(name, account):
        message = f"The limit for {name} is used up."
        raise refusal(429, "TooManyRequests", message, Retry_After=str(math.ceil(wait)))


def _admit(azure: Azure, request: Request) -> None:
    try:
        request.claims = azure.tokens.verify(request.bearer, [f"https://{azure.cloud.arm}"])
    except TokenError as error:
        raise refusal(401, TOKEN_ERRORS[error.reason], f"Bad token: {error.reason}.") from error
    request.caller = request.claims["oid"]
    if "api-version" not in request.query:
        raise refusal(400, "MissingApiVersionParameter", "The api-version parameter is required.")
    subscription = _prefix(SUBSCRIPTION, request.path)
    if request.method == "GET":
        _throttle(azure, "arm", f"{request.caller}{subscription}")
        if resource_type(request.path).lower() == IDENTITY_TYPE.lower():
            _throttle(azure, "identity", request.path)
            _throttle(azure, "identities of a subscription", subscription)
            _throttle(azure, "identities of a tenant", azure.tenant_id)
    if subscription and azure.view(request, "arm").get(subscription) is None:
        raise refusal(404, "SubscriptionNotFound", f"'{subscription}' could not be found.")


ARM = Service("arm", lambda azure, host: host == azure.cloud.arm, _admit)


def _prefix(pattern: str, path: str) -> str:
    match = re.match(pattern, path, re.IGNORECASE)
    return match[0] if match else ""


def authorize(azure: Azure, request: Request, scope: str, action: str = "") -> None:
    """Refuses a caller who lacks the action, by default the one that the request implies."""
    action = action or f"{resource_type(request.path)}/{VERBS[request.method]}"
    if not roles.allows(azure.view(request, "authorization"), request.caller, scope, action):
        message = (
            f"The client with object id '{request.caller}' does not have authorization to perform "
            f"action '{action}' over scope '{scope}' or the scope is invalid."
        )
        raise refusal(403, "AuthorizationFailed", message)


def require_group(view: View, resource_id: str) -> None:
    group = _prefix(GROUP, resource_id)
    if group and view.get(group) is None:
        message = f"Resource group '{group.rpartition('/')[2]}' could not be found."
        raise refusal(404, "ResourceGroupNotFound", message)


def find(view: View, resource_id: str) -> Document:
    require_group(view, resource_id)
    document = view.get(resource_id)
    if document is None:
        raise refusal(404, "ResourceNotFound", f"The resource '{resource_id}' was not found.")
    return document


def listed(azure: Azure, request: Request, items: list[Document]) -> Response:
    return odata.page(azure, request, [public(item) for item in items], "nextLink")


def _require_version(azure: Azure, request: Request, resource_id: str) -> None:
    if not _prefix(f"{GROUP}/providers/", resource_id):
        return
    kind, asked = resource_type(resource_id), request.query["api-version"]
    versions = azure.resources.versions_of(kind)
    if versions and asked not in versions:
        message = (
            f"No registered resource provider found for API version '{asked}' and type '{kind}'. "
            f"The supported api-versions are '{', '.join(versions)}'."
        )
        raise refusal(400, "NoRegisteredProviderFound", message)


@ARM.route("GET", f"(?P<scope>{SUBSCRIPTION})?/providers/(?P<namespace>[^/]+)")
def get_provider(azure: Azure, request: Request) -> Response:
    scope, namespace = request.params["scope"], request.params["namespace"]
    if scope and azure.is_on(DISCOVERY_NEEDS_READER):
        authorize(azure, request, scope, "Microsoft.Resources/subscriptions/providers/read")
    types = [
        {"resourceType": kind.partition("/")[2], "apiVersions": versions}
        for kind, versions in azure.resources.api_versions.items()
        if kind.lower().startswith(f"{namespace.lower()}/")
    ]
    if not types:
        raise refusal(404, "InvalidResourceNamespace", f"The namespace '{namespace}' is invalid.")
    body = {"namespace": namespace, "registrationState": "Registered", "resourceTypes": types}
    return Response(200, body)


@ARM.route("GET", f"(?P<scope>{GROUP}|{SUBSCRIPTION})/resources")
def list_resources(azure: Azure, request: Request) -> Response:
    scope = request.params["scope"]
    authorize(azure, request, scope)
    below = azure.view(request, "arm").scan("arm", f"{scope}/")
    items = [it | {"resourceType": it["type"]} for it in below if "/providers/" in it["id"]]
    return listed(azure, request, odata.filtered(azure, request, items))


@ARM.route("GET", ANY_ID, fallback=True)
def get_resource(azure: Azure, request: Request) -> Response:
    resource_id = request.params["id"]
    authorize(azure, request, resource_id)
    _require_version(azure, request, resource_id)
    return Response(200, public(find(azure.view(request, "arm"), resource_id)))


@ARM.route("GET", f"(?P<scope>{GROUP}|{SUBSCRIPTION})/providers/[^/]+/[^/]+", fallback=True)
@ARM.route("GET", f"(?P<scope>{RESOURCE})/[^/]+", fallback=True)
def list_of_type(azure: Azure, request: Request) -> Response:
    scope, kind = request.params["scope"], resource_type(request.path).lower()
    authorize(azure, request, scope)
    below = azure.view(request, "arm").scan("arm", f"{scope}/")
    return listed(azure, request, [item for item in below if item["type"].lower() == kind])


@ARM.route("PUT PATCH", ANY_ID, fallback=True)
def put_resource(azure: Azure, request: Request) -> Response:
    resource_id, body, primary = request.params["id"], request.json, azure.store.primary
    authorize(azure, request, resource_id)
    if not re.fullmatch(GROUP, resource_id, re.IGNORECASE):
        require_group(primary, resource_id)
    if request.method == "PATCH":
        body = public(find(primary, resource_id)) | body
    existed = primary.get(resource_id) is not None
    azure.resources.add(resource_id, azure.lag, **body)
    return Response(200 if existed else 201, public(primary[resource_id]))


@ARM.route("DELETE", ANY_ID, fallback=True)
def delete_resource(azure: Azure, request: Request) -> Response:
    resource_id = request.params["id"]
    authorize(azure, request, resource_id)
    if azure.get(resource_id) is None:
        return Response(204)
    azure.delete(resource_id, azure.lag)
    return Response(200)


@ARM.route("GET", f"(?P<id>{RESOURCE})/providers/Microsoft.ManagedIdentity/identities/default")
def get_system_identity(azure: Azure, request: Request) -> Response:
    authorize(azure, request, request.params["id"])
    owner = find(azure.view(request, "arm"), request.params["id"])
    if "principalId" not in owner.get("identity", {}):
        raise refusal(404, "NotFound", "The resource has no system-assigned identity.")
    secret_url = {"clientSecretUrl": "https://control.identity.sim.test/credentials?sig=secret"}
    properties = owner["_principal"] | secret_url
    return Response(200, {"id": request.path, "name": owner["name"], "properties": properties})
