"""Key Vault: its ARM side and its data plane, whose observer is "vault"."""

from simulator import odata
from simulator.azure import Azure
from simulator.directory import groups_of
from simulator.messages import RefusalError, Request, Response, refusal
from simulator.roles import VAULT
from simulator.routing import Service
from simulator.services import accounts
from simulator.services.arm import ARM, GROUP, SUBSCRIPTION, authorize
from simulator.store import Document, View, public

COLLECTION = "/(?P<collection>secrets|keys|certificates)"
NAME = "/(?P<name>[^/]+)"
# The data action for each permission of an access policy.
ACTIONS = {
    "secrets/list": "secrets/readMetadata/action",
    "secrets/get": "secrets/getSecret/action",
    "secrets/set": "secrets/setSecret/action",
    "secrets/delete": "secrets/delete",
    "keys/list": "keys/read",
    "certificates/list": "certificates/read",
}


def _forbidden(cause: str) -> RefusalError:
    error = {"code": "Forbidden", "message": "Access refused.", "innererror": {"code": cause}}
    return RefusalError(Response(403, {"error": error}))


def _admit(azure: Azure, request: Request) -> None:
    vault = accounts.account_of(azure.view(request, "vault"), request, VAULT)
    resource = f"https://{azure.cloud.vault_suffix}"
    if authority := accounts.challenger(azure, request, vault, resource):
        challenge = f'Bearer authorization="{authority}", resource="{resource}"'
        raise refusal(401, "Unauthorized", "A token is needed.", WWW_Authenticate=challenge)
    if accounts.is_closed(vault):
        private = accounts.is_private(vault)
        raise _forbidden("ForbiddenByConnection" if private else "ForbiddenByFirewall")


KEY_VAULT = Service(
    "vault", lambda azure, host: host.endswith(f".{azure.cloud.vault_suffix}"), _admit
)


def _require(view: View, request: Request, collection: str, permission: str) -> None:
    vault = accounts.account_of(view, request, VAULT)
    if vault["properties"].get("enableRbacAuthorization"):
        name = request.params.get("name")
        scope = f"{vault['id']}/{collection}/{name}" if name else vault["id"]
        action = f"{VAULT}/{ACTIONS[f'{collection}/{permission}']}"
        if not accounts.may(view, request, scope, action):
            raise _forbidden("ForbiddenByRbac")
        return
    holders = groups_of(view, request.caller) | {request.caller}
    held = {
        granted.lower()
        for policy in vault["properties"]["accessPolicies"]
        if policy["objectId"] in holders
        for granted in policy["permissions"].get(collection, [])
    }
    if not held & {permission, "all"}:
        raise _forbidden("AccessDenied")


def _versions(view: View, request: Request, collection: str) -> list[Document]:
    name = f"{request.params['name']}/" if request.params.get("name") else ""
    return view.scan("vault items", f"https://{request.host}/{collection}/{name}")


def _no_secret() -> RefusalError:
    return refusal(404, "SecretNotFound", "No such secret is in this key vault.")


@KEY_VAULT.route("GET", COLLECTION)
@KEY_VAULT.route("GET", f"{COLLECTION}{NAME}/versions")
def list_items(azure: Azure, request: Request) -> Response:
    view, collection = azure.view(request, "vault"), request.params["collection"].lower()
    _require(view, request, collection, "list")
    field = "kid" if collection == "keys" else "id"
    versions = _versions(view, request, collection)
    items = [{field: item["id"], "attributes": item["attributes"]} for item in versions]
    return odata.page(azure, request, items, "nextLink")


@KEY_VAULT.route("GET", f"/secrets{NAME}(?:/(?P<version>[0-9a-f]+))?")
def get_secret(azure: Azure, request: Request) -> Response:
    view = azure.view(request, "vault")
    versions = _versions(view, request, "secrets")
    found = [item for item in versions if item["id"].endswith(request.params["version"])]
    if found or not azure.is_on(accounts.EXISTENCE_BEFORE_ACCESS):
        _require(view, request, "secrets", "get")
    if not found:
        raise _no_secret()
    return Response(200, found[-1])


@KEY_VAULT.route("PUT", f"/secrets{NAME}")
def set_secret(azure: Azure, request: Request) -> Response:
    _require(azure.view(request, "vault"), request, "secrets", "set")
    fields = {name: it for name, it in request.json.items() if name != "attributes"}
    path = f"secrets/{request.params['name']}"
    url = azure.data.add_vault_item(f"https://{request.host}/", path, 0, **fields)
    return Response(200, azure.get(url))


@KEY_VAULT.route("DELETE", f"/secrets{NAME}")
def delete_secret(azure: Azure, request: Request) -> Response:
    _require(azure.view(request, "vault"), request, "secrets", "delete")
    versions = _versions(azure.store.primary, request, "secrets")
    if not versions:
        raise _no_secret()
    for version in versions:
        azure.delete(version["id"])
    return Response(200, {"id": versions[-1]["id"]})


@KEY_VAULT.route("GET DELETE", f"/deletedsecrets{NAME}")
def deleted_secret(_azure: Azure, request: Request) -> Response:
    """A deleted secret is purged at once."""
    if request.method == "GET":
        raise _no_secret()
    return Response(204)


@KEY_VAULT.route("GET", "/certificates/contacts")
def get_contacts(_azure: Azure, _request: Request) -> Response:
    raise refusal(404, "ContactsNotFound", "The vault has no contacts.")


@KEY_VAULT.route("GET", "")
def get_root(_azure: Azure, _request: Request) -> Response:
    return Response(404)


@ARM.route("PUT", f"(?P<id>{GROUP}/providers/{VAULT}{NAME})")
def put_vault(azure: Azure, request: Request) -> Response:
    vault_id, body = request.params["id"], request.json
    authorize(azure, request, vault_id)
    body["properties"]["vaultUri"] = f"https://{request.params['name']}.{azure.cloud.vault_suffix}/"
    azure.resources.add(vault_id, azure.lag, **body)
    return Response(200, public(azure.store.primary[vault_id]))


@ARM.route(
    "GET", f"{SUBSCRIPTION}/providers/Microsoft.KeyVault/locations/[^/]+/deletedVaults{NAME}"
)
def get_deleted_vault(azure: Azure, request: Request) -> Response:
    deleted = azure.view(request, "arm").get(f"deletedVaults/{request.params['name']}")
    if deleted is None:
        raise refusal(404, "ResourceNotFound", "No deleted vault has this name.")
    return Response(200, deleted | {"id": request.path})


@ARM.route("POST", f"{SUBSCRIPTION}/providers/Microsoft.KeyVault/.+/deletedVaults{NAME}/purge")
def purge_vault(azure: Azure, request: Request) -> Response:
    if azure.get(key := f"deletedVaults/{request.params['name']}"):
        azure.delete(key, azure.lag)
    return Response(200)
