"""The Entra ID directory: how its objects are written to the store and found in a replica."""

from dataclasses import dataclass

from simulator.store import Document, Lag, View
from simulator.world import DAY, World

GRAPH_CLIENT_ID = "00000003-0000-0000-c000-000000000000"

# The table of each kind of directory object is its collection's path in Graph.
KINDS = {
    "servicePrincipals": "servicePrincipal",
    "applications": "application",
    "groups": "group",
    "users": "user",
    "directory/administrativeUnits": "administrativeUnit",
    "directoryRoles": "directoryRole",
}


@dataclass(frozen=True)
class Object:
    """`id` is spelled as azuread spells it; `object_id` is Graph's own."""

    id: str
    object_id: str
    client_id: str = ""


@dataclass(frozen=True)
class Secret:
    id: str
    key_id: str
    value: str


@dataclass(frozen=True)
class Client:
    """An application with a service principal and a secret: enough to sign in."""

    application: Object
    principal: Object
    secret: Secret

    @property
    def client_id(self) -> str:
        return self.application.client_id

    @property
    def object_id(self) -> str:
        return self.principal.object_id


class Directory:
    """Further keyword arguments become Graph properties; `age` backdates the timestamps."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._store = world.store
        self.graph = self.add("servicePrincipals", "Microsoft Graph", appId=GRAPH_CLIENT_ID)

    def add(self, table: str, name: str, lag: Lag = 0, age: float = 0, **more: object) -> Object:
        document: Document = {"id": self._world.guid(), "displayName": name}
        document |= {"createdDateTime": self._world.timestamp(age), "_table": table} | more
        key = f"/{table}/{document['id']}"
        self._store.put(table, key, document, lag)
        return Object(key, document["id"], document.get("appId", ""))

    def add_application(
        self, name: str = "app", lag: Lag = 0, age: float = 0, **more: object
    ) -> Object:
        return self.add("applications", name, lag, age, **{"appId": self._world.guid()} | more)

    def add_service_principal(
        self, application: Object | str = "app", lag: Lag = 0, age: float = 0, **more: object
    ) -> Object:
        """Given a name, also adds an application of that name."""
        if isinstance(application, str):
            application = self.add_application(application, lag, age)
        name = self._store.primary[application.id]["displayName"]
        defaults: Document = {
            "appId": application.client_id,
            "appDisplayName": name,
            "appOwnerOrganizationId": self._world.tenant_id,
            "accountEnabled": True,
            "servicePrincipalType": "Application",
            "servicePrincipalNames": [application.client_id],
        }
        return self.add("servicePrincipals", name, lag, age, **defaults | more)

    def add_managed_identity(self, resource_id: str, lag: Lag = 0, age: float = 0) -> Object:
        """The principal behind an ARM resource's identity. It has no application."""
        explicit = "/userassignedidentities/" in resource_id.lower()
        return self.add(
            "servicePrincipals",
            resource_id.rpartition("/")[2],
            lag,
            age,
            appId=self._world.guid(),
            accountEnabled=True,
            servicePrincipalType="ManagedIdentity",
            alternativeNames=[f"isExplicit={explicit}", resource_id],
        )

    def add_client(self, name: str = "client", lag: Lag = 0, age: float = 0) -> Client:
        application = self.add_application(name, lag, age)
        principal = self.add_service_principal(application, lag, age)
        return Client(application, principal, self.add_secret(application, lag, age))

    def add_group(
        self, name: str = "group", lag: Lag = 0, age: float = 0, **more: object
    ) -> Object:
        return self.add("groups", name, lag, age, **{"securityEnabled": True} | more)

    def add_user(self, name: str = "user", lag: Lag = 0, age: float = 0, **more: object) -> Object:
        defaults: Document = {"userPrincipalName": f"{name}@sim.test", "accountEnabled": True}
        return self.add("users", name, lag, age, **defaults | more)

    def add_secret(self, parent: Object, lag: Lag = 0, age: float = 0, **more: object) -> Secret:
        value = f"Sim8Q~{self._world.guid().replace('-', '.')}"
        key = self._add_credential(parent, "password", lag, age, _value=value, hint="Sim", **more)
        return Secret(key, key.rpartition("/")[2], value)

    def add_certificate(self, parent: Object, lag: Lag = 0, age: float = 0, **more: object) -> str:
        usage: Document = {"type": "AsymmetricX509Cert", "usage": "Verify"}
        return self._add_credential(parent, "certificate", lag, age, **usage | more)

    def add_federated_credential(self, parent: Object, lag: Lag = 0, **more: object) -> str:
        document: Document = {
            "id": self._world.guid(),
            "name": "federated",
            "issuer": "https://issuer.sim.test",
            "subject": "workload",
            "audiences": ["api://AzureADTokenExchange"],
        }
        document |= more
        key = f"{parent.object_id}/federatedIdentityCredential/{document['id']}"
        self._store.put("federatedIdentityCredential", key, document, lag)
        return key

    def add_member(self, group: Object, member: Object, lag: Lag = 0, link: str = "member") -> str:
        """`link` may also be "owner"."""
        key = f"{group.object_id}/{link}/{member.object_id}"
        self._store.put(link, key, {"parent": group.object_id, "id": member.object_id}, lag)
        return key

    def add_app_role(
        self, principal: Object, role: str, resource: Object | None = None, lag: Lag = 0
    ) -> str:
        """Grants a role of the resource (Graph by default), which then shows in new tokens."""
        resource = resource or self.graph
        name = self._opaque_id()
        key = f"{resource.id}/appRoleAssignedTo/{name}"
        document = {
            "id": name,
            "appRoleId": self._world.guid(),
            "principalId": principal.object_id,
            "resourceId": resource.object_id,
            "createdDateTime": self._world.timestamp(),
            "_role": role,
        }
        self._store.put("appRoleAssignedTo", key, document, lag)
        return key

    def add_permission_grant(self, client: Object, scope: str = "User.Read", lag: Lag = 0) -> str:
        name = self._opaque_id()
        document = {
            "id": name,
            "clientId": client.object_id,
            "consentType": "AllPrincipals",
            "resourceId": self.graph.object_id,
            "scope": scope,
        }
        self._store.put("oauth2PermissionGrants", f"/oauth2PermissionGrants/{name}", document, lag)
        return f"/oauth2PermissionGrants/{name}"

    def _opaque_id(self) -> str:
        return f"aZ_{self._world.guid()}-Qx"

    def _add_credential(
        self, parent: Object, table: str, lag: Lag, age: float, **more: object
    ) -> str:
        document: Document = {
            "keyId": self._world.guid(),
            "displayName": None,
            "startDateTime": self._world.timestamp(age),
            "endDateTime": self._world.timestamp(age - 730 * DAY),
        }
        document |= more
        key = f"{parent.object_id}/{table}/{document['keyId']}"
        self._store.put(table, key, document, lag)
        return key


def handle(document: Document) -> Object:
    key = f"/{document['_table']}/{document['id']}"
    return Object(key, document["id"], document.get("appId", ""))


def find_object(view: View, object_id: str) -> Document | None:
    return next(filter(None, (view.get(f"/{table}/{object_id}") for table in KINDS)), None)


def find_by(view: View, table: str, field: str, value: str) -> Document | None:
    value = value.lower()
    return next((item for item in view.scan(table) if item.get(field, "").lower() == value), None)


def credentials(view: View, client_id: str, table: str) -> list[Document]:
    """The credentials of a client: its application's and its service principal's."""
    owners = (find_by(view, kind, "appId", client_id) for kind in KINDS)
    return [item for owner in owners if owner for item in view.scan(table, owner["id"])]


def groups_of(view: View, object_id: str) -> set[str]:
    """The groups and directory roles that hold the object, directly or not."""
    links = view.scan("member")
    found: set[str] = set()
    reached = {object_id.lower()}
    while reached := {link["parent"] for link in links if link["id"] in reached} - found:
        found |= reached
    return found


def app_roles(view: View, principal_id: str, resource_id: str) -> list[str]:
    grants = view.scan("appRoleAssignedTo", f"/servicePrincipals/{resource_id}/")
    return [grant["_role"] for grant in grants if grant["principalId"] == principal_id]
