"""What the data planes share: the account behind a host, its firewall, and who may read it."""

from collections.abc import Collection

from simulator import roles
from simulator.azure import Azure
from simulator.messages import RefusalError, Request, Response
from simulator.services.arm import ARM, SUBSCRIPTION
from simulator.store import Document, View
from simulator.switches import Switch
from simulator.tokens import TokenError

EXISTENCE_BEFORE_ACCESS = Switch("existence_checked_before_access")


def _named(view: View, kind: str, name: str) -> Document | None:
    accounts = (item for item in view.scan("arm") if item.get("type", "").lower() == kind.lower())
    return next((item for item in accounts if item["name"].lower() == name.lower()), None)


def account_of(view: View, request: Request, kind: str) -> Document:
    """Behind a proxy, a host that does not exist shows as a broken connection."""
    account = _named(view, kind, request.host.partition(".")[0])
    if account is None:
        raise RefusalError(Response(0, delivery="reset"))
    return account


def is_private(account: Document) -> bool:
    return str(account["properties"].get("publicNetworkAccess")).lower() == "disabled"


def is_closed(account: Document) -> bool:
    rules = account["properties"].get("networkAcls") or {}
    allowed = {"value": "127.0.0.1"} in (rules.get("ipRules") or [])
    return is_private(account) or (rules.get("defaultAction") == "Deny" and not allowed)


def signed_in(azure: Azure, request: Request, token: str, audiences: Collection[str]) -> bool:
    try:
        request.claims = azure.tokens.verify(token, audiences)
    except TokenError:
        return False
    request.caller = request.claims["oid"]
    return True


def challenger(azure: Azure, request: Request, account: Document, audience: str) -> str:
    """Empty if the token is good for the account. Else where to get one: at its tenant's login."""
    tenant = account["properties"].get("tenantId", azure.tenant_id)
    if signed_in(azure, request, request.bearer, [audience]) and request.claims["tid"] == tenant:
        return ""
    return f"https://{azure.cloud.login}/{tenant}"


def may(view: View, request: Request, scope: str, action: str) -> bool:
    return roles.allows(view, request.caller, scope, action, data=True)


@ARM.route("POST", f"{SUBSCRIPTION}/providers/[^/]+/checkNameAvailability")
def check_name(azure: Azure, request: Request) -> Response:
    view, name = azure.view(request, "arm"), request.json["name"]
    taken = _named(view, request.json["type"], name) or view.get(f"deletedVaults/{name}")
    reason = {"reason": "AlreadyExists"} if taken else {}
    return Response(200, {"nameAvailable": not taken} | reason)
