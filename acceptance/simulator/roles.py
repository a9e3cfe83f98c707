"""Azure RBAC: role definitions, role assignments, and what a replica concludes from them."""

import re
from collections.abc import Sequence

from simulator.directory import KINDS, find_object, groups_of
from simulator.store import Document, Lag, View
from simulator.world import DAY, World

DEFINITIONS = "/providers/Microsoft.Authorization/roleDefinitions"
ASSIGNMENTS = "/providers/Microsoft.Authorization/roleAssignments"

VAULT = "Microsoft.KeyVault/vaults"
STORAGE = "Microsoft.Storage/storageAccounts"
BLOBS = f"{STORAGE}/blobServices/containers"

BUILT_IN: dict[str, tuple[str, Document]] = {
    "Owner": ("8e3af657-a8ff-443c-a75c-2fe8c4bcb635", {"actions": ["*"]}),
    "Contributor": (
        "b24988ac-6180-42a0-ab88-20f7382dd24c",
        {
            "actions": ["*"],
            "notActions": ["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"],
        },
    ),
    "Reader": ("acdd72a7-3385-48ef-bd42-f606fba81ae7", {"actions": ["*/read"]}),
    "Network Contributor": (
        "4d97b98b-1d4f-4787-a291-c67834d212e7",
        {"actions": ["Microsoft.Authorization/*/read", "Microsoft.Network/*"]},
    ),
    "Managed Identity Operator": (
        "f1a07417-d97a-45cb-824c-7a7467783830",
        {
            "actions": [
                "Microsoft.Authorization/*/read",
                "Microsoft.ManagedIdentity/userAssignedIdentities/*/read",
                "Microsoft.ManagedIdentity/userAssignedIdentities/*/assign/action",
            ]
        },
    ),
    "AcrPull": (
        "7f951dda-4ed3-4680-a7ca-43fe172d538d",
        {"actions": ["Microsoft.ContainerRegistry/registries/pull/read"]},
    ),
    "Key Vault Administrator": (
        "00482a5a-887f-4fb3-b363-3b7fe8e74483",
        {
            "actions": ["Microsoft.Authorization/*/read", f"{VAULT}/*/read"],
            "dataActions": [f"{VAULT}/*"],
        },
    ),
    "Key Vault Reader": (
        "21090545-7ca7-4776-b22c-e363652d74d2",
        {
            "actions": ["Microsoft.Authorization/*/read", f"{VAULT}/*/read"],
            "dataActions": [f"{VAULT}/*/read", f"{VAULT}/secrets/readMetadata/action"],
        },
    ),
    "Key Vault Secrets Officer": (
        "b86a8fe4-44ce-4948-aee5-eccb2c155cd7",
        {
            "actions": ["Microsoft.Authorization/*/read", f"{VAULT}/*/read"],
            "dataActions": [f"{VAULT}/secrets/*"],
        },
    ),
    "Key Vault Secrets User": (
        "4633458b-17de-408a-b874-0445c86b69e6",
        {
            "dataActions": [
                f"{VAULT}/secrets/getSecret/action",
                f"{VAULT}/secrets/readMetadata/action",
            ]
        },
    ),
    "Key Vault Crypto User": (
        "12338af0-0e69-4776-bea7-57ae8d297424",
        {"dataActions": [f"{VAULT}/keys/read", f"{VAULT}/keys/sign/action"]},
    ),
    "Storage Blob Data Reader": (
        "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1",
        {"actions": [f"{BLOBS}/read"], "dataActions": [f"{BLOBS}/blobs/read"]},
    ),
    "Storage Queue Data Reader": (
        "19e7f393-937e-4f77-808e-94535e297925",
        {"dataActions": [f"{STORAGE}/queueServices/queues/messages/read"]},
    ),
    "Storage Table Data Reader": (
        "76199698-9eea-4c19-bc75-cec21354c6b6",
        {"dataActions": [f"{STORAGE}/tableServices/tables/entities/read"]},
    ),
    "App Configuration Data Reader": (
        "516239f1-63e1-4d78-a4de-a74fb236a071",
        {"dataActions": ["Microsoft.AppConfiguration/configurationStores/*/read"]},
    ),
    "Azure Service Bus Data Sender": (
        "69a216fc-b8fb-44d8-bc22-1f3c2cd27a39",
        {"dataActions": ["Microsoft.ServiceBus/*/send/action"]},
    ),
}
PERMISSION_LISTS = ("actions", "notActions", "dataActions", "notDataActions")


class Roles:
    def __init__(self, world: World) -> None:
        self._world = world
        self._store = world.store
        for name, (guid, block) in BUILT_IN.items():
            properties = {"roleName": name, "type": "BuiltInRole", "assignableScopes": ["/"]}
            self.put_definition(guid, properties | {"permissions": [block]}, age=1000 * DAY)

    def add_definition(
        self, name: str, lag: Lag = 0, age: float = 0, scope: str = "", **block: Sequence[str]
    ) -> str:
        """A custom role; the keywords are `actions`, `dataActions`... Returns its ARM ID."""
        guid, scopes = self._world.guid(), [scope or self._world.subscription]
        properties = {"roleName": name, "assignableScopes": scopes, "permissions": [block]}
        self.put_definition(guid, properties, lag, age)
        return definition_id(scopes[0], guid)

    def put_definition(self, guid: str, properties: Document, lag: Lag = 0, age: float = 0) -> None:
        now = self._world.timestamp(age, precise=True)
        old = self._store.primary.get(f"{DEFINITIONS}/{guid}")
        blocks = [
            {name: list(block.get(name) or []) for name in PERMISSION_LISTS}
            for block in properties.get("permissions", [])
        ]
        times = {"createdOn": old["properties"]["createdOn"] if old else now, "updatedOn": now}
        document = {
            "name": guid,
            "type": "Microsoft.Authorization/roleDefinitions",
            "properties": {"type": "CustomRole"} | properties | {"permissions": blocks} | times,
        }
        self._store.put("roleDefinitions", f"{DEFINITIONS}/{guid}", document, lag)

    def assign(
        self,
        principal_id: str,
        role: str,
        scope: str = "",
        lag: Lag = 0,
        age: float = 0,
        name: str = "",
        **more: object,
    ) -> str:
        """`role` is a name, a GUID or an ID; keywords become properties. Returns the ARM ID."""
        scope, name = scope or self._world.subscription, name or self._world.guid()
        primary = self._store.primary
        guids = {it["properties"]["roleName"]: it["name"] for it in primary.scan("roleDefinitions")}
        kind = KINDS[(find_object(primary, principal_id) or {}).get("_table", "servicePrincipals")]
        now = self._world.timestamp(age, precise=True)
        properties = {
            "scope": scope,
            "roleDefinitionId": definition_id(scope, guids.get(role, role.rpartition("/")[2])),
            "principalId": principal_id,
            "principalType": kind[0].upper() + kind[1:],
            "condition": None,
            "createdOn": now,
            "updatedOn": now,
        }
        key = f"{scope.rstrip('/')}{ASSIGNMENTS}/{name}"
        document = {
            "id": key,
            "name": name,
            "type": "Microsoft.Authorization/roleAssignments",
            "properties": properties | more,
        }
        self._store.put("roleAssignments", key, document, lag)
        return key


def definition_id(scope: str, guid: str) -> str:
    """ARM spells a role's ID under the subscription of the scope, or under nothing."""
    subscription = re.match("/subscriptions/[^/]+", scope, re.IGNORECASE)
    return f"{subscription[0] if subscription else ''}{DEFINITIONS}/{guid}"


def find_definition(view: View, role: str) -> Document | None:
    return view.get(f"{DEFINITIONS}/{role.rpartition('/')[2]}")


def scopes_above(view: View, scope: str) -> set[str]:
    """The scope itself, its prefixes and its management groups, in lower case."""
    parts = scope.lower().rstrip("/").split("/")
    scopes = {"/".join(parts[:length]) or "/" for length in range(1, len(parts) + 1)}
    top = "/".join(parts[: 5 if scope.lower().startswith("/providers/") else 3])
    while top := (view.get(top) or {}).get("_parent", "").lower():
        scopes.add(top)
    return scopes


def assignments_for(view: View, principal_id: str, scope: str) -> list[Document]:
    """The assignments that apply to the principal at the scope, through groups too."""
    holders = groups_of(view, principal_id) | {principal_id}
    scopes = scopes_above(view, scope)
    return [
        assignment
        for assignment in view.scan("roleAssignments")
        if assignment["properties"]["principalId"] in holders
        and assignment["properties"]["scope"].lower() in scopes
    ]


def permissions(view: View, principal_id: str, scope: str) -> list[Document]:
    held = assignments_for(view, principal_id, scope)
    roles = (find_definition(view, item["properties"]["roleDefinitionId"]) for item in held)
    return [block for role in roles if role for block in role["properties"]["permissions"]]


def allows(view: View, principal_id: str, scope: str, action: str, *, data: bool = False) -> bool:
    granted, excluded = PERMISSION_LISTS[2:] if data else PERMISSION_LISTS[:2]
    return any(
        _covers(block[granted], action) and not _covers(block[excluded], action)
        for block in permissions(view, principal_id, scope)
    )


def _covers(patterns: list[str], action: str) -> bool:
    expressions = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return any(re.fullmatch(expression, action, re.IGNORECASE) for expression in expressions)
