"""The Graph writes that azuread makes. They go to the primary and spread with `azure.lag`."""

from simulator.azure import Azure
from simulator.directory import Object, find_by, find_object, handle
from simulator.messages import Request, Response, refusal
from simulator.services.graph import (
    COLLECTION,
    GRAPH,
    OBJECT,
    denied,
    find,
    missing,
    rights,
    shown,
    table_of,
)
from simulator.store import Document, public


def _require_write(request: Request) -> None:
    if not any("ReadWrite" in right or "AccessAsUser" in right for right in rights(request)):
        raise denied()


def _target(azure: Azure, request: Request) -> Object:
    _require_write(request)
    return handle(find(azure.store.primary, request))


def _fields(request: Request) -> Document:
    return {name: value for name, value in request.json.items() if "@odata" not in name}


def _link(azure: Azure, parent: Object, link: str, url: str) -> None:
    object_id = url.rstrip("')")[-36:]
    target = find_object(azure.store.primary, object_id)
    if target is None:
        raise missing(object_id)
    azure.directory.add_member(parent, handle(target), azure.lag, link)


@GRAPH.route("POST", COLLECTION)
def create(azure: Azure, request: Request) -> Response:
    _require_write(request)
    table, fields, primary = table_of(request), _fields(request), azure.store.primary
    name = fields.pop("displayName", "")
    if table == "servicePrincipals":
        application = find_by(primary, "applications", "appId", fields["appId"])
        if application is None:
            raise refusal(400, "Request_BadRequest", "The appId is not that of an application.")
        made = azure.directory.add_service_principal(handle(application), azure.lag, **fields)
    elif table == "applications":
        made = azure.directory.add_application(name, azure.lag, **fields)
    else:
        made = azure.directory.add(table, name, azure.lag, **fields)
    for link in ("owner", "member"):
        for url in request.json.get(f"{link}s@odata.bind", []):
            _link(azure, made, link, url)
    return Response(201, shown(primary, primary[made.id]))


@GRAPH.route("PATCH", OBJECT)
def update(azure: Azure, request: Request) -> Response:
    azure.update(_target(azure, request).id, _fields(request), azure.lag)
    return Response(204)


@GRAPH.route("DELETE", OBJECT)
def delete(azure: Azure, request: Request) -> Response:
    azure.delete(_target(azure, request).id, azure.lag)
    return Response(204)


@GRAPH.route("POST", f"{OBJECT}/addPassword")
def add_password(azure: Azure, request: Request) -> Response:
    asked = request.json.get("passwordCredential", {})
    fields = {name: value for name, value in asked.items() if value and "@odata" not in name}
    secret = azure.directory.add_secret(_target(azure, request), azure.lag, **fields)
    return Response(200, public(azure.store.primary[secret.id]) | {"secretText": secret.value})


@GRAPH.route("POST", f"{OBJECT}/removePassword")
def remove_password(azure: Azure, request: Request) -> Response:
    return _remove(azure, f"{_target(azure, request).object_id}/password/{request.json['keyId']}")


@GRAPH.route("POST", rf"{OBJECT}/(?P<link>member|owner)s/\$ref")
def add_link(azure: Azure, request: Request) -> Response:
    _link(azure, _target(azure, request), request.params["link"], request.json["@odata.id"])
    return Response(204)


@GRAPH.route("DELETE", rf"{OBJECT}/(?P<link>member|owner)s/(?P<target>[^/]+)/\$ref")
def remove_link(azure: Azure, request: Request) -> Response:
    parent = _target(azure, request).object_id
    return _remove(azure, f"{parent}/{request.params['link']}/{request.params['target']}")


def _remove(azure: Azure, key: str) -> Response:
    if azure.get(key) is None:
        raise missing(key)
    azure.delete(key, azure.lag)
    return Response(204)
