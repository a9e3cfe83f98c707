"""ARM resources: how they are written to the store, with the principals of their identities."""

from dataclasses import dataclass

from simulator.directory import Directory, Object
from simulator.store import Document, Lag, merged
from simulator.world import World

MANAGEMENT_GROUPS = "/providers/Microsoft.Management/managementGroups"
IDENTITY_TYPE = "Microsoft.ManagedIdentity/userAssignedIdentities"
CLUSTER_TYPE = "Microsoft.ContainerService/managedClusters"

API_VERSIONS = {
    IDENTITY_TYPE: ["2025-01-31-preview", "2024-11-30", "2023-01-31", "2018-11-30"],
    CLUSTER_TYPE: ["2025-10-02-preview", "2025-10-01", "2024-09-01"],
    "Microsoft.KeyVault/vaults": ["2024-11-01", "2023-07-01", "2023-02-01", "2022-07-01"],
    "Microsoft.Storage/storageAccounts": ["2025-01-01", "2024-01-01", "2023-05-01", "2023-01-01"],
    "Microsoft.ContainerRegistry/registries": ["2025-04-01", "2023-07-01"],
    "Microsoft.AppConfiguration/configurationStores": ["2024-05-01", "2023-03-01"],
    "Microsoft.Network/virtualNetworks": ["2025-01-01", "2024-05-01"],
}
OTHER_API_VERSIONS = ["2024-03-01-preview", "2023-05-01"]


@dataclass(frozen=True)
class Resource:
    """The other fields are those of a user-assigned identity, or of a system-assigned one."""

    id: str
    principal_id: str = ""
    client_id: str = ""

    @property
    def principal(self) -> Object:
        return Object(f"/servicePrincipals/{self.principal_id}", self.principal_id, self.client_id)


def resource_type(path: str) -> str:
    """The type of a resource or of a collection, such as Microsoft.KeyVault/vaults/secrets."""
    start = path.lower().rfind("/providers/")
    if start < 0:
        return "/".join(["Microsoft.Resources", *path.strip("/").split("/")[::2]])
    _, namespace, *rest = path[start:].strip("/").split("/")
    return "/".join([namespace, *rest[::2]])


class Resources:
    """Writing to an ID that exists updates it; delete it first to get new principals."""

    def __init__(self, world: World, directory: Directory) -> None:
        self._world = world
        self._store = world.store
        self._directory = directory
        self.api_versions = {kind: list(versions) for kind, versions in API_VERSIONS.items()}

    def id(self, kind: str, name: str, group: str = "rg") -> str:
        """The ID for a resource in a resource group, which is added if it is missing."""
        group_id = f"{self._world.subscription}/resourceGroups/{group}"
        if self._store.primary.get(group_id) is None:
            self.add(group_id)
        return f"{group_id}/providers/{kind}/{name}"

    def versions_of(self, kind: str) -> list[str] | None:
        """A child type that is not listed by itself takes its parent's versions."""
        known = {name.lower(): versions for name, versions in self.api_versions.items()}
        return known.get(kind.lower()) or known.get("/".join(kind.lower().split("/")[:2]))

    def add(self, resource_id: str, lag: Lag = 0, age: float = 0, **body: object) -> Resource:
        """Keyword arguments are the body of a PUT: `properties`, `identity`, `tags`..."""
        kind = resource_type(resource_id)
        if self.versions_of(kind) is None:
            self.api_versions[kind] = list(OTHER_API_VERSIONS)
        old = self._store.primary.get(resource_id) or {}
        created = {"createdAt": self._world.timestamp(age, precise=True)}
        changed = {"lastModifiedAt": self._world.timestamp(age, precise=True)}
        defaults: Document = {
            "location": "westeurope",
            "properties": {"provisioningState": "Succeeded"},
            "systemData": old.get("systemData", created) | changed,
        }
        names = {"id": resource_id, "name": resource_id.rpartition("/")[2], "type": kind}
        document: Document = merged(defaults, body) | names
        self._attach_identity(document, old.get("_principal"), lag, age)
        self._store.put("arm", resource_id, document, lag)
        principal = document.get("_principal", {})
        return Resource(
            resource_id, principal.get("principalId", ""), principal.get("clientId", "")
        )

    def add_group(self, name: str = "rg", lag: Lag = 0, age: float = 0) -> Resource:
        return self.add(f"{self._world.subscription}/resourceGroups/{name}", lag, age)

    def add_identity(self, name: str = "identity", lag: Lag = 0, age: float = 0) -> Resource:
        return self.add(self.id(IDENTITY_TYPE, name), lag, age)

    def add_subscription(self, guid: str = "", lag: Lag = 0, parent: str = "") -> Resource:
        """Nobody has a role on it yet. `parent` is the ID of a management group."""
        guid = guid or self._world.guid()
        document = {
            "id": f"/subscriptions/{guid}",
            "subscriptionId": guid,
            "tenantId": self._world.tenant_id,
            "displayName": "Simulated",
            "state": "Enabled",
            "_parent": parent,
        }
        self._store.put("arm", document["id"], document, lag)
        return Resource(document["id"])

    def add_management_group(self, name: str, lag: Lag = 0, parent: str = "") -> Resource:
        """Nobody has a role on it yet."""
        group_id = f"{MANAGEMENT_GROUPS}/{name}"
        document = {
            "id": group_id,
            "name": name,
            "type": resource_type(group_id),
            "properties": {"tenantId": self._world.tenant_id, "displayName": name},
            "_parent": parent,
        }
        self._store.put("arm", group_id, document, lag)
        return Resource(group_id)

    def add_cluster(
        self, name: str = "aks", lag: Lag = 0, age: float = 0, **body: object
    ) -> Resource:
        """With a system identity, unless `identity` or a `servicePrincipalProfile` is given.

        The kubelet and each enabled entry of `addonProfiles` get an identity of their own.
        """
        return self.put_cluster(self.id(CLUSTER_TYPE, name), body, lag, age)

    def put_cluster(self, cluster_id: str, body: Document, lag: Lag, age: float = 0) -> Resource:
        name = cluster_id.rpartition("/")[2]
        defaults: Document = {
            "servicePrincipalProfile": {"clientId": "msi"},
            "fqdn": f"{name}.aks.sim.test",
        }
        body = merged({"properties": defaults}, body)
        properties = body["properties"]
        group = properties.get("nodeResourceGroup") or f"MC_{cluster_id.split('/')[4]}_{name}"
        properties["nodeResourceGroup"] = group
        client_id = properties["servicePrincipalProfile"]["clientId"]
        properties["servicePrincipalProfile"] = {"clientId": client_id}
        if client_id == "msi":
            body.setdefault("identity", {"type": "SystemAssigned"})
            if not properties.get("identityProfile"):
                kubelet = self._node_identity(group, f"{name}-agentpool", lag, age)
                properties["identityProfile"] = {"kubeletidentity": kubelet}
            for key, addon in properties.get("addonProfiles", {}).items():
                if addon.get("enabled"):
                    addon["identity"] = self._node_identity(group, f"{key}-{name}", lag, age)
        return self.add(cluster_id, lag, age, **body)

    def delete(self, resource_id: str, lag: Lag = 0) -> None:
        """Deletes the resource, all below it, and the principals of their identities."""
        primary = self._store.primary
        for document in [primary[resource_id], *primary.scan("arm", f"{resource_id}/")]:
            self._store.delete(document["id"], lag)
            self._delete_principal(document.get("_principal"), lag)
            if group := document.get("properties", {}).get("nodeResourceGroup"):
                group_id = f"{self._world.subscription}/resourceGroups/{group}"
                if primary.get(group_id):
                    self.delete(group_id, lag)

    def _node_identity(self, group: str, name: str, lag: Lag, age: float) -> Document:
        made = self.add(self.id(IDENTITY_TYPE, name, group), lag, age)
        return {"resourceId": made.id, "clientId": made.client_id, "objectId": made.principal_id}

    def _delete_principal(self, principal: Document | None, lag: Lag) -> None:
        if principal:
            self._store.delete(f"/servicePrincipals/{principal['principalId']}", lag)

    def _attach_identity(
        self, document: Document, principal: Document | None, lag: Lag, age: float
    ) -> None:
        identity = dict(document.get("identity") or {})
        is_identity = document["type"].lower() == IDENTITY_TYPE.lower()
        if is_identity or "systemassigned" in identity.get("type", "").lower():
            if principal is None:
                made = self._directory.add_managed_identity(document["id"], lag, age)
                principal = {"principalId": made.object_id, "clientId": made.client_id}
            document["_principal"] = principal | {"tenantId": self._world.tenant_id}
            identity |= {"principalId": principal["principalId"], "tenantId": self._world.tenant_id}
        else:
            self._delete_principal(principal, lag)
        if is_identity:
            document["properties"] = document["_principal"]
        elif identity:
            if assigned := identity.get("userAssignedIdentities"):
                identity["userAssignedIdentities"] = {key: self._ids_of(key) for key in assigned}
            document["identity"] = identity

    def _ids_of(self, identity_id: str) -> Document:
        principal = self._store.primary[identity_id]["_principal"]
        return {"principalId": principal["principalId"], "clientId": principal["clientId"]}
