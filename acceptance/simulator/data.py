"""Vaults, storage accounts, configuration stores and registries, and what they hold."""

from dataclasses import dataclass
from urllib.parse import quote

from simulator.clouds import Cloud
from simulator.resources import Resources
from simulator.roles import STORAGE, VAULT
from simulator.store import Document, Lag
from simulator.world import World

CONFIGURATION = "Microsoft.AppConfiguration/configurationStores"
REGISTRY = "Microsoft.ContainerRegistry/registries"

# Where ARM keeps the containers of each storage endpoint.
CONTAINERS = {
    "blob": "blobServices/default/containers",
    "dfs": "blobServices/default/containers",
    "queue": "queueServices/default/queues",
    "table": "tableServices/default/tables",
}
# Properties of an account that close it to the tests' address.
FIREWALL: Document = {"networkAcls": {"defaultAction": "Deny", "ipRules": []}}
PRIVATE: Document = {"publicNetworkAccess": "Disabled"}
# The content of every secret, blob, message, entity and setting, so that tests can search for it.
CONTENT = "content-that-must-stay-in-azure"


@dataclass(frozen=True)
class Endpoint:
    id: str
    url: str


class Data:
    """Further keyword arguments become the ARM resource's properties."""

    def __init__(self, world: World, cloud: Cloud, resources: Resources) -> None:
        self._world = world
        self._store = world.store
        self._cloud = cloud
        self._resources = resources

    def add_vault(self, name: str = "vault", group: str = "rg", **more: object) -> Endpoint:
        url = f"https://{name}.{self._cloud.vault_suffix}/"
        defaults: Document = {
            "vaultUri": url,
            "enableRbacAuthorization": True,
            "accessPolicies": [],
        }
        return self._add(VAULT, name, group, url, defaults | more)

    def add_access_policy(
        self, vault: Endpoint, object_id: str, lag: Lag = 0, **permissions: list[str]
    ) -> str:
        """The keywords are `secrets`, `keys` and `certificates`."""
        policies = self._store.primary[vault.id]["properties"]["accessPolicies"]
        policy = {"tenantId": self._world.tenant_id, "objectId": object_id}
        changed = [*policies, policy | {"permissions": permissions}]
        self._store.update(vault.id, {"properties": {"accessPolicies": changed}}, lag)
        return f"{vault.id}/objectId/{object_id}"

    def add_vault_item(self, vault_url: str, path: str, lag: Lag = 0, **more: object) -> str:
        """Adds a version of "secrets/NAME", "keys/NAME" or "certificates/NAME"."""
        url = f"{vault_url}{path}/{self._world.guid().replace('-', '')}"
        now = int(self._world.now())
        document: Document = {"id": url, "value": CONTENT}
        document["attributes"] = {"enabled": True, "created": now, "updated": now}
        self._store.put("vault items", url, document | more, lag)
        return url

    def add_account(self, name: str = "account", group: str = "rg", **more: object) -> Endpoint:
        """Its URL is that of the blob endpoint."""
        return self._add(STORAGE, name, group, self._storage_url(name, "blob"), more)

    def add_container(
        self, account: Endpoint, name: str, plane: str = "blob", lag: Lag = 0
    ) -> Endpoint:
        """`plane` may also be "dfs", "queue" or "table"."""
        made = self._resources.add(f"{account.id}/{CONTAINERS[plane]}/{name}", lag)
        root = self._storage_url(account.id.rpartition("/")[2], plane)
        return Endpoint(made.id, root + (f"Tables('{name}')" if plane == "table" else name))

    def add_blob(self, container: Endpoint, name: str, lag: Lag = 0) -> Endpoint:
        key = f"{container.id}/blobs/{name}"
        self._store.put("blobs", key, {"name": name}, lag)
        return Endpoint(key, f"{container.url}/{name}")

    def add_configuration(self, name: str = "store", group: str = "rg", **more: object) -> Endpoint:
        url = f"https://{name}.{self._cloud.configuration_suffix}"
        return self._add(CONFIGURATION, name, group, url, more)

    def add_setting(self, store: Endpoint, key: str, label: str = "", lag: Lag = 0) -> str:
        url = f"{store.url}/kv/{quote(key, safe='')}?label={quote(label, safe='')}"
        document = {"key": key, "label": label or None, "value": CONTENT}
        self._store.put("settings", url, document, lag)
        return url

    def add_registry(self, name: str = "registry", group: str = "rg", **more: object) -> Endpoint:
        """Its URL is the login server, with no scheme."""
        return self._add(REGISTRY, name, group, f"{name}.{self._cloud.registry_suffix}", more)

    def _storage_url(self, account: str, plane: str) -> str:
        return f"https://{account}.{plane}.{self._cloud.storage_suffix}/"

    def _add(self, kind: str, name: str, group: str, url: str, properties: Document) -> Endpoint:
        made = self._resources.add(self._resources.id(kind, name, group), properties=properties)
        return Endpoint(made.id, url)
