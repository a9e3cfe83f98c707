"""Storage's blob, Data Lake, queue and table endpoints. Their observer is "storage"."""

from simulator.azure import Azure
from simulator.data import CONTAINERS, CONTENT
from simulator.messages import RefusalError, Request, Response
from simulator.roles import BLOBS, STORAGE
from simulator.routing import Service
from simulator.services import accounts
from simulator.switches import Switch

ERROR_CODE_HEADER = Switch("storage_error_code_header", default=True)

AUDIENCE = "https://storage.azure.com"
XML = {"Content-Type": "application/xml"}
PROLOG = '\ufeff<?xml version="1.0" encoding="utf-8"?>'
CONTAINER = "/(?P<container>[^/(]+)"
# The data action that a read needs, and the code for a container that is not there.
PLANES = {
    "blob": (f"{BLOBS}/blobs/read", "ContainerNotFound"),
    "dfs": (f"{BLOBS}/blobs/read", "FilesystemNotFound"),
    "queue": (f"{STORAGE}/queueServices/queues/messages/read", "QueueNotFound"),
    "table": (f"{STORAGE}/tableServices/tables/entities/read", "TableNotFound"),
}


def _plane(request: Request) -> str:
    return request.host.split(".")[1]


def _error(
    azure: Azure, request: Request, status: int, code: str, challenge: str = ""
) -> RefusalError:
    with_header = azure.is_on(ERROR_CODE_HEADER) or request.method == "HEAD"
    headers = {"x-ms-error-code": code} if with_header else {}
    headers |= {"WWW-Authenticate": challenge} if challenge else {}
    if _plane(request) in ("dfs", "table"):
        field = "odata.error" if _plane(request) == "table" else "error"
        return RefusalError(Response(status, {field: {"code": code}}, headers))
    body = f"{PROLOG}<Error><Code>{code}</Code><Message>Refused.</Message></Error>"
    return RefusalError(Response(status, body, XML | headers))


def _admit(azure: Azure, request: Request) -> None:
    account = accounts.account_of(azure.view(request, "storage"), request, STORAGE)
    if accounts.is_closed(account):
        raise _error(azure, request, 403, "AuthorizationFailure")
    if request.headers.get("x-ms-version", "") < "2017-11-09":
        raise _error(azure, request, 403, "AuthenticationFailed")
    if authority := accounts.challenger(azure, request, account, AUDIENCE):
        challenge = f"Bearer authorization_uri={authority}/oauth2/authorize resource_id={AUDIENCE}"
        raise _error(azure, request, 401, "InvalidAuthenticationInfo", challenge)


def _service(plane: str) -> Service:
    return Service(
        "storage",
        lambda azure, host: host.endswith(f".{plane}.{azure.cloud.storage_suffix}"),
        _admit,
    )


BLOB, DFS, QUEUE, TABLE = map(_service, PLANES)


def _open(azure: Azure, request: Request) -> str:
    """Returns the ARM ID of the request's container, queue or table, if the caller may read it."""
    view, (action, not_found) = azure.view(request, "storage"), PLANES[_plane(request)]
    account = accounts.account_of(view, request, STORAGE)
    scope = f"{account['id']}/{CONTAINERS[_plane(request)]}/{request.params['container']}"
    exists = view.get(scope) is not None
    checks_access = exists or not azure.is_on(accounts.EXISTENCE_BEFORE_ACCESS)
    if checks_access and not accounts.may(view, request, scope, action):
        raise _error(azure, request, 403, "AuthorizationPermissionMismatch")
    if not exists:
        raise _error(azure, request, 404, not_found)
    return scope


def _names(azure: Azure, request: Request, required: dict[str, str]) -> list[str]:
    if not required.items() <= request.query.items():
        raise _error(azure, request, 400, "InvalidQueryParameterValue")
    blobs = azure.view(request, "storage").scan("blobs", f"{_open(azure, request)}/")
    return [blob["name"] for blob in blobs]


@BLOB.route("GET", CONTAINER)
def list_blobs(azure: Azure, request: Request) -> Response:
    names = _names(azure, request, {"restype": "container", "comp": "list"})
    blobs = "".join(f"<Blob><Name>{name}</Name></Blob>" for name in names)
    body = f"{PROLOG}<EnumerationResults><Blobs>{blobs}</Blobs></EnumerationResults>"
    return Response(200, body, XML)


@DFS.route("GET", CONTAINER)
def list_paths(azure: Azure, request: Request) -> Response:
    names = _names(azure, request, {"resource": "filesystem", "recursive": "false"})
    return Response(200, {"paths": [{"name": name} for name in names]})


@BLOB.route("GET HEAD", f"{CONTAINER}/(?P<name>.+)")
@DFS.route("GET HEAD", f"{CONTAINER}/(?P<name>.+)")
def get_blob(azure: Azure, request: Request) -> Response:
    key = f"{_open(azure, request)}/blobs/{request.params['name']}"
    if azure.view(request, "storage").get(key) is None:
        code = "BlobNotFound" if _plane(request) == "blob" else "PathNotFound"
        raise _error(azure, request, 404, code)
    return Response(200, CONTENT, {"ETag": '"0x8D0"'})


@QUEUE.route("GET", f"{CONTAINER}/messages")
def get_messages(azure: Azure, request: Request) -> Response:
    _open(azure, request)
    message = f"<QueueMessage><MessageText>{CONTENT}</MessageText></QueueMessage>"
    return Response(200, f"{PROLOG}<QueueMessagesList>{message}</QueueMessagesList>", XML)


@TABLE.route("GET", rf"{CONTAINER}\(\)")
def query_entities(azure: Azure, request: Request) -> Response:
    if not request.headers.get("accept", "").startswith("application/json"):
        raise _error(azure, request, 415, "AtomFormatNotSupported")
    _open(azure, request)
    entity = {"PartitionKey": "p", "RowKey": "r", "Text": CONTENT}
    names = request.query.get("$select", ",".join(entity)).split(",")
    return Response(200, {"value": [{name: entity[name] for name in names}]})
