"""The token endpoints of a virtual machine and of App Service, on the plain HTTP listener."""

from simulator.azure import Azure
from simulator.directory import Object, find_by
from simulator.messages import RefusalError, Request, Response
from simulator.routing import Service
from simulator.services.login import issue_token
from simulator.store import Document

INSTANCE_PATH = "/metadata/identity/oauth2/token"
APP_SERVICE_PATH = "/msi/token"
IDENTITY_HEADER = "simulated-app-service-identity-header"

MACHINE = Service("managed identity", lambda azure, host: host == azure.local_host)


def attach(azure: Azure, principal: Object) -> None:
    """The first identity that is attached answers a request that names none."""
    azure.store.put("attached", f"attached/{principal.client_id}", {"appId": principal.client_id})


def _bad_request(error: str, description: str) -> RefusalError:
    return RefusalError(Response(400, {"error": error, "error_description": description}))


def _token(azure: Azure, request: Request, earliest_version: str) -> Document:
    if request.proxied:
        raise _bad_request("invalid_request", "The request came through a proxy.")
    if request.query.get("api-version", "") < earliest_version:
        raise _bad_request("invalid_request", "api-version is invalid or was not specified.")
    resource = request.query.get("resource", "")
    if not resource or resource.endswith("/.default"):
        raise _bad_request("invalid_resource", "The resource was not found.")
    view = azure.store.primary
    attached = view.scan("attached", f"attached/{request.query.get('client_id', '')}")
    principal = attached and find_by(view, "servicePrincipals", "appId", attached[0]["appId"])
    if not principal:
        raise _bad_request("invalid_request", "Identity not found")
    request.caller = principal["appId"]
    return {
        "access_token": issue_token(azure, view, principal, resource),
        "client_id": principal["appId"],
        "expires_on": str(int(azure.now()) + azure.tokens.lifetime),
        "resource": resource,
        "token_type": "Bearer",
    }


@MACHINE.route("GET", INSTANCE_PATH)
def instance_token(azure: Azure, request: Request) -> Response:
    if request.headers.get("metadata") != "true":
        raise _bad_request("bad_request_102", "Required metadata header not specified")
    lifetime = {"expires_in": str(azure.tokens.lifetime)}
    return Response(200, _token(azure, request, "2018-02-01") | lifetime)


@MACHINE.route("GET", APP_SERVICE_PATH)
def app_service_token(azure: Azure, request: Request) -> Response:
    if request.headers.get("x-identity-header") != IDENTITY_HEADER:
        return Response(401)
    return Response(200, _token(azure, request, "2019-08-01"))
