"""Microsoft Graph: admission and reads. Its observer is "graph"."""

import re

from simulator import odata
from simulator.azure import Azure
from simulator.directory import KINDS, find_by, find_object, groups_of
from simulator.messages import RefusalError, Request, Response, refusal
from simulator.routing import Service
from simulator.store import Document, View, public
from simulator.switches import Switch
from simulator.tokens import TokenError

WRAPPED_FEDERATED_CREDENTIAL = Switch("wrapped_federated_credential")

GUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
VERSION = r"/(?P<version>v1\.0|beta)"
COLLECTION = rf"{VERSION}/(?P<table>{'|'.join(KINDS)}|directoryObjects)"
OBJECT = rf"{COLLECTION}(?:/(?P<id>[^/]+)|\((?P<field>appId=)?(?P<literal>{odata.LITERAL})\))"

# The start of the permissions that allow a read of each table, beside Directory's.
READERS = {
    "servicePrincipals": ("Application.Read",),
    "applications": ("Application.Read",),
    "groups": ("Group.Read", "GroupMember.Read"),
    "users": ("User.Read.All", "User.ReadWrite.All", "User.ReadBasic.All"),
    "directory/administrativeUnits": ("AdministrativeUnit.Read",),
    "directoryRoles": ("RoleManagement.Read",),
    "oauth2PermissionGrants": ("DelegatedPermissionGrant.Read",),
}
COSTS = {"applications": 2, "users": 2, "appRoleAssignments": 2, "members": 3, "getByIds": 3}
COSTS |= {"checkMemberGroups": 4, "checkMemberObjects": 4}


def _admit(azure: Azure, request: Request) -> None:
    try:
        request.claims = azure.tokens.verify(request.bearer, [f"https://{azure.cloud.graph}"])
    except TokenError as error:
        raise refusal(401, "InvalidAuthenticationToken", f"Bad token: {error.reason}.") from error
    request.caller = request.claims["oid"]
    cost = max(1, COSTS.get(request.path.rpartition("/")[2], 1) - ("$select" in request.query))
    wait = azure.limits.charge("graph", request.caller, cost)
    if not wait and "keyCredentials" in request.query.get("$select", ""):
        wait = azure.limits.charge("graph key credentials", azure.tenant_id)
    if wait:
        raise refusal(429, "TooManyRequests", "Too many requests.", Retry_After=f"{wait + 1:.3f}")
    if find_object(azure.view(request, "graph"), request.caller) is None:
        message = "The identity of the calling application could not be established."
        raise refusal(401, "Authorization_IdentityNotFound", message)


GRAPH = Service("graph", lambda azure, host: host == azure.cloud.graph, _admit)


def rights(request: Request) -> list[str]:
    return [*request.claims.get("roles", []), *request.claims.get("scp", "").split()]


def denied() -> RefusalError:
    message = "Insufficient privileges to complete the operation."
    return refusal(403, "Authorization_RequestDenied", message)


def missing(name: str) -> RefusalError:
    message = f"Resource '{name}' does not exist or one of its queried objects are not present."
    return refusal(404, "Request_ResourceNotFound", message)


def table_of(request: Request) -> str:
    wanted = request.params["table"].lower()
    return next((table for table in KINDS if table.lower() == wanted), "directoryObjects")


def _require_read(request: Request, table: str) -> None:
    enough = ("Directory.", *READERS.get(table, ()))
    if not any(right.startswith(enough) for right in rights(request)):
        raise denied()


def find(view: View, request: Request) -> Document:
    """The object that the path names, if the caller may read it."""
    table, params = table_of(request), request.params
    name = params["id"] or odata.text_of(params["literal"])
    if params["field"]:
        found = find_by(view, table, "appId", name)
    elif re.fullmatch(GUID, name, re.IGNORECASE):
        found = view.get(f"/{table}/{name}") if table in KINDS else find_object(view, name)
    elif table == "users" and not params["id"].startswith("$"):
        found = find_by(view, table, "userPrincipalName", name)
    else:
        raise refusal(400, "Request_BadRequest", f"Invalid object identifier '{name}'.")
    if found is None or found["id"] != request.caller:
        _require_read(request, found["_table"] if found else table)
    if found is None:
        raise missing(name)
    return found


def shown(view: View, document: Document, *, typed: bool = False) -> Document:
    result = public(document)
    if "appId" in document:
        for field, table in (
            ("passwordCredentials", "password"),
            ("keyCredentials", "certificate"),
        ):
            result[field] = [public(item) for item in view.scan(table, document["id"])]
    if typed:
        result["@odata.type"] = f"#microsoft.graph.{KINDS[document['_table']]}"
    return result


def _selected(request: Request, document: Document) -> Document:
    if "$select" not in request.query:
        return document
    names = {"@odata.type", *request.query["$select"].lower().split(",")}
    return {name: value for name, value in document.items() if name.lower() in names}


def _listed(azure: Azure, request: Request, items: list[Document], *, typed: bool) -> Response:
    view = azure.view(request, "graph")
    response = odata.page(azure, request, odata.filtered(azure, request, items), "@odata.nextLink")
    page = (shown(view, item, typed=typed) for item in response.body["value"])
    response.body["value"] = [_selected(request, item) for item in page]
    return response


def _objects(view: View, ids: list[str]) -> list[Document]:
    return list(filter(None, (find_object(view, object_id) for object_id in ids)))


def _opaque(view: View, key: str, name: str) -> Response:
    """Unlike a GUID, an opaque ID must be given in its own case."""
    document = view.get(key)
    if document is None or document["id"] != name:
        raise missing(name)
    return Response(200, public(document))


@GRAPH.route("GET", COLLECTION)
def list_objects(azure: Azure, request: Request) -> Response:
    _require_read(request, table_of(request))
    return _listed(
        azure, request, azure.view(request, "graph").scan(table_of(request)), typed=False
    )


@GRAPH.route("GET", OBJECT)
def get_object(azure: Azure, request: Request) -> Response:
    view = azure.view(request, "graph")
    document = shown(view, find(view, request), typed=table_of(request) not in KINDS)
    return Response(200, _selected(request, document))


@GRAPH.route("GET", f"{VERSION}/me")
def get_me(azure: Azure, request: Request) -> Response:
    if "scp" not in request.claims:
        raise refusal(400, "BadRequest", "/me is only valid with delegated authentication.")
    user = azure.view(request, "graph")[f"/users/{request.caller}"]
    return Response(200, _selected(request, public(user)))


@GRAPH.route("POST", f"{VERSION}/directoryObjects/getByIds")
def get_by_ids(azure: Azure, request: Request) -> Response:
    _require_read(request, "directoryObjects")
    found = _objects(azure.view(request, "graph"), request.json["ids"])
    kinds = [kind.lower() for kind in request.json.get("types", [])]
    wanted = [item for item in found if not kinds or KINDS[item["_table"]].lower() in kinds]
    return _listed(azure, request, wanted, typed=True)


@GRAPH.route("GET", f"{OBJECT}/(?P<link>member|owner)s")
def list_links(azure: Azure, request: Request) -> Response:
    view, link = azure.view(request, "graph"), request.params["link"].lower()
    parent = find(view, request)
    linked = _objects(view, [item["id"] for item in view.scan(link, parent["id"])])
    if (request.params["version"], parent["_table"], link) == ("v1.0", "groups", "member"):
        linked = [item for item in linked if item["_table"] != "servicePrincipals"]
    return _listed(azure, request, linked, typed=True)


@GRAPH.route("GET", f"{OBJECT}/(?P<transitive>transitive)?memberOf")
def list_parents(azure: Azure, request: Request) -> Response:
    view = azure.view(request, "graph")
    member = find(view, request)["id"]
    parents = sorted(groups_of(view, member))
    if not request.params["transitive"]:
        parents = [parent for parent in parents if view.get(f"{parent}/member/{member}")]
    return _listed(azure, request, _objects(view, parents), typed=True)


@GRAPH.route("POST", f"{OBJECT}/checkMember(?P<what>Groups|Objects)")
def check_membership(azure: Azure, request: Request) -> Response:
    view = azure.view(request, "graph")
    member = find(view, request)
    if member["_table"] != "servicePrincipals":
        _require_read(request, "groups")
    asked = request.json["groupIds" if request.params["what"].lower() == "groups" else "ids"]
    parents = groups_of(view, member["id"])
    return Response(200, {"value": [it.lower() for it in asked if it.lower() in parents]})


@GRAPH.route("GET", f"{OBJECT}/federatedIdentityCredentials(?:/(?P<name>[^/]+))?")
def get_federated_credentials(azure: Azure, request: Request) -> Response:
    view, name = azure.view(request, "graph"), request.params["name"]
    items = view.scan("federatedIdentityCredential", find(view, request)["id"])
    if not name:
        return _listed(azure, request, items, typed=False)
    for item in items:
        if name.lower() in (item["id"], item["name"].lower()):
            wrapped = azure.is_on(WRAPPED_FEDERATED_CREDENTIAL)
            return Response(200, {"value": public(item)} if wrapped else public(item))
    raise missing(name)


@GRAPH.route("GET", f"{OBJECT}/appRoleAssign(?P<side>edTo|ments)")
def list_app_role_assignments(azure: Azure, request: Request) -> Response:
    view = azure.view(request, "graph")
    field = "resourceId" if request.params["side"].lower() == "edto" else "principalId"
    owner = find(view, request)["id"]
    items = [item for item in view.scan("appRoleAssignedTo") if item[field] == owner]
    return _listed(azure, request, items, typed=False)


@GRAPH.route("GET", f"{OBJECT}/appRoleAssignedTo/(?P<name>[^/]+)")
def get_app_role_assignment(azure: Azure, request: Request) -> Response:
    view, name = azure.view(request, "graph"), request.params["name"]
    resource = find(view, request)["id"]
    return _opaque(view, f"/servicePrincipals/{resource}/appRoleAssignedTo/{name}", name)


@GRAPH.route("GET", f"{VERSION}/oauth2PermissionGrants/(?P<name>[^/]+)")
def get_permission_grant(azure: Azure, request: Request) -> Response:
    _require_read(request, "oauth2PermissionGrants")
    name = request.params["name"]
    return _opaque(azure.view(request, "graph"), f"/oauth2PermissionGrants/{name}", name)
