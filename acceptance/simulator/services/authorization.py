"""Microsoft.Authorization on ARM: role definitions, role assignments and permissions."""

import re

from simulator import odata, roles
from simulator.azure import Azure
from simulator.directory import find_object, groups_of
from simulator.messages import RefusalError, Request, Response, refusal
from simulator.services.arm import ARM, authorize, listed, require_group
from simulator.store import Document, View
from simulator.switches import Switch

NO_PERMISSIONS_IS_FORBIDDEN = Switch("no_permissions_is_forbidden")
PERMISSIONS_NEED_A_GROUP = Switch("permissions_only_within_resource_groups")

SCOPE = "(?P<scope>.*)"
DEFINITION = f"{SCOPE}{roles.DEFINITIONS}/(?P<name>[^/]+)"
ASSIGNMENT = f"{SCOPE}{roles.ASSIGNMENTS}/(?P<name>[^/]+)"


def _scope(azure: Azure, request: Request) -> str:
    scope = request.params["scope"]
    if scope or request.method != "GET":
        authorize(azure, request, scope or "/")
    return scope


def _no_such_role(status: int, guid: str) -> RefusalError:
    message = f"The specified role definition with ID '{guid}' does not exist."
    return refusal(status, "RoleDefinitionDoesNotExist", message)


def _spelled(role: Document, scope: str) -> Document:
    return {"id": roles.definition_id(scope, role["name"])} | role


def _assignable(view: View, role: Document, scope: str) -> bool:
    above = roles.scopes_above(view, scope)
    return any(allowed.lower() in above for allowed in role["properties"]["assignableScopes"])


@ARM.route("GET", DEFINITION)
def get_definition(azure: Azure, request: Request) -> Response:
    scope, guid = _scope(azure, request), request.params["name"]
    role = roles.find_definition(azure.view(request, "arm"), guid)
    if role is None:
        raise _no_such_role(404, guid)
    return Response(200, _spelled(role, scope))


@ARM.route("GET", f"{SCOPE}{roles.DEFINITIONS}")
def list_definitions(azure: Azure, request: Request) -> Response:
    scope, view = _scope(azure, request), azure.view(request, "arm")
    found = [
        _spelled(it, scope) for it in view.scan("roleDefinitions") if _assignable(view, it, scope)
    ]
    return listed(azure, request, odata.filtered(azure, request, found))


@ARM.route("PUT", DEFINITION)
def put_definition(azure: Azure, request: Request) -> Response:
    scope, guid = _scope(azure, request), request.params["name"]
    azure.roles.put_definition(guid, request.json["properties"], azure.lag)
    return Response(201, _spelled(azure.store.primary[f"{roles.DEFINITIONS}/{guid}"], scope))


@ARM.route("GET", ASSIGNMENT)
def get_assignment(azure: Azure, request: Request) -> Response:
    scope, name = _scope(azure, request), request.params["name"]
    assignment = azure.view(request, "arm").get(f"{scope}{roles.ASSIGNMENTS}/{name}")
    if assignment is None:
        raise refusal(404, "RoleAssignmentNotFound", f"The role assignment '{name}' is not found.")
    return Response(200, assignment)


@ARM.route("GET", f"{SCOPE}{roles.ASSIGNMENTS}")
def list_assignments(azure: Azure, request: Request) -> Response:
    scope, view = _scope(azure, request).lower(), azure.view(request, "arm")
    above = roles.scopes_above(view, scope)
    below, holders = True, None
    for clause in filter(None, request.query.get("$filter", "").split(" and ")):
        if clause == "atScope()":
            below = False
        elif match := re.fullmatch(r"principalId eq '(.+)'", clause):
            holders = {match[1].lower()}
        elif match := re.fullmatch(r"assignedTo\('(.+)'\)", clause):
            holders = {match[1].lower()} | groups_of(view, match[1])
        else:
            raise refusal(400, "UnsupportedQuery", f"The filter '{clause}' is not supported.")

    def wanted(properties: Document) -> bool:
        at = properties["scope"].lower()
        in_reach = at in above or (below and scope in roles.scopes_above(view, at))
        return in_reach and (holders is None or properties["principalId"] in holders)

    found = [item for item in view.scan("roleAssignments") if wanted(item["properties"])]
    return listed(azure, request, found)


@ARM.route("PUT", ASSIGNMENT)
def put_assignment(azure: Azure, request: Request) -> Response:
    scope, view = _scope(azure, request), azure.view(request, "arm")
    properties = request.json["properties"]
    principal_id, role = properties.pop("principalId"), properties.pop("roleDefinitionId")
    if roles.find_definition(view, role) is None:
        raise _no_such_role(400, role.rpartition("/")[2])
    unchecked = properties.get("principalType") in ("ServicePrincipal", "User")
    if not unchecked and find_object(view, principal_id) is None:
        message = f"Principal {principal_id} does not exist in the directory {azure.tenant_id}."
        raise refusal(400, "PrincipalNotFound", message)
    properties.pop("scope", None)
    name = request.params["name"]
    key = azure.roles.assign(principal_id, role, scope, azure.lag, name=name, **properties)
    return Response(201, azure.get(key))


@ARM.route("DELETE", DEFINITION)
@ARM.route("DELETE", ASSIGNMENT)
def delete(azure: Azure, request: Request) -> Response:
    _scope(azure, request)
    key = f"/{request.path.strip('/')}"
    document = azure.get(key)
    if document is None:
        return Response(204)
    azure.delete(key, azure.lag)
    return Response(200, document)


@ARM.route("GET", f"{SCOPE}/providers/Microsoft.Authorization/permissions")
def list_permissions(azure: Azure, request: Request) -> Response:
    scope = request.params["scope"]
    if azure.is_on(PERMISSIONS_NEED_A_GROUP) and "/resourcegroups/" not in scope.lower():
        raise refusal(404, "InvalidResourceType", "The resource type could not be found.")
    require_group(azure.view(request, "arm"), scope)
    blocks = roles.permissions(azure.view(request, "authorization"), request.caller, scope)
    if not blocks and azure.is_on(NO_PERMISSIONS_IS_FORBIDDEN):
        authorize(azure, request, scope)
    return listed(azure, request, blocks)
