"""Every form of ID: under lag, when it never holds, when it must be gone, and under faults."""

import json
import random
from dataclasses import dataclass

import pytest

from harness.waits import absent_ids, apply_waits, assert_most_met_a_stale_replica, block, ids
from simulator import NEVER, FromFirstRequest, faults
from simulator.data import CONTENT
from simulator.roles import VAULT
from simulator.world import DAY

pytestmark = pytest.mark.simulator(cloud="public", replicas=2)

# Longer than the shortest run that the stopping rule accepts.
FLAPPING = FromFirstRequest([0, 12])
NETWORK = "Microsoft.Network/virtualNetworks"


@dataclass
class Case:
    id: str
    observer: str
    cause: str  # in the error, if the object never arrives
    key: str = ""  # the simulator's, if it is not the ID

    def __post_init__(self):
        self.key = self.key or self.id


def graph_cases(sim, lag):
    directory = sim.directory
    old = directory.add_client("old", age=DAY)
    team, role = directory.add_group("team"), directory.add("directoryRoles", "Readers")
    by_object_id = directory.add_group("bare", lag)
    by_client_id = directory.add_service_principal("bare", lag)
    gone, unlisted = "Request_ResourceNotFound", "its parent does not list it"
    unknown = "no directory object, service principal or role definition"
    return {
        "principal": Case(directory.add_service_principal("new", lag).id, "graph", gone),
        "application": Case(directory.add_application("new", lag).id, "graph", gone),
        "group": Case(directory.add_group("new", lag).id, "graph", gone),
        "user": Case(directory.add_user("new", lag).id, "graph", gone),
        "unit": Case(directory.add("directory/administrativeUnits", "u", lag).id, "graph", gone),
        "grant": Case(directory.add_permission_grant(old.principal, lag=lag), "graph", gone),
        "app_role": Case(directory.add_app_role(old.principal, "Job", lag=lag), "graph", gone),
        "object_guid": Case(by_object_id.object_id, "graph", unknown, by_object_id.id),
        "client_guid": Case(by_client_id.client_id, "graph", unknown, by_client_id.id),
        "password": Case(directory.add_secret(old.application, lag).id, "graph", unlisted),
        "sp_password": Case(directory.add_secret(old.principal, lag).id, "graph", unlisted),
        "certificate": Case(directory.add_certificate(old.application, lag), "graph", unlisted),
        "federated": Case(
            directory.add_federated_credential(old.application, lag), "graph", unlisted
        ),
        "member": Case(directory.add_member(team, old.principal, lag), "graph", "as a member"),
        "role_member": Case(directory.add_member(role, old.principal, lag), "graph", "as a member"),
    }


def arm_cases(sim, lag):
    resources, roles = sim.resources, sim.roles
    roles.assign(sim.caller.object_id, "Reader", "/", age=DAY)
    role, barred, bare = (roles.add_definition(name, lag, actions=["*/read"]) for name in "a'c")
    vault, other = sim.data.add_vault("policies", enableRbacAuthorization=False), sim.guid()
    network = resources.add(resources.id(NETWORK, "old")).id
    no_role, missing = "RoleDefinitionDoesNotExist", "ResourceNotFound"
    return {
        "role": Case(role, "arm", no_role),
        "role_with_scope": Case(f"{barred}|{sim.subscription}", "arm", no_role),
        "role_guid": Case(bare.rpartition("/")[2], "arm", "role definition has this GUID", bare),
        "assignment": Case(roles.assign(other, "Reader", lag=lag), "arm", "RoleAssignmentNotFound"),
        "policy": Case(sim.data.add_access_policy(vault, other, lag), "arm", "not list", vault.id),
        "identity": Case(resources.add_identity("new", lag).id, "arm", missing),
        "resource": Case(resources.add(resources.id(NETWORK, "new (1)"), lag).id, "arm", missing),
        "child": Case(resources.add(f"{network}/subnets/new", lag).id, "arm", missing),
        "group": Case(resources.add_group("new", lag).id, "arm", "ResourceGroupNotFound"),
        "subscription": Case(resources.add_subscription(lag=lag).id, "arm", "SubscriptionNotFound"),
        "management": Case(resources.add_management_group("new", lag).id, "arm", missing),
    }


def content_cases(sim, lag):
    """Things inside a data plane, which the caller has long been allowed to read."""
    data = sim.data
    for plane in ("Storage Blob", "Storage Queue", "Storage Table", "App Configuration"):
        sim.roles.assign(sim.caller.object_id, f"{plane} Data Reader", age=DAY)
    sim.roles.assign(sim.caller.object_id, "Key Vault Administrator", age=DAY)
    account, vault = data.add_account(), data.add_vault()
    data.add_vault_item(vault.url, "secrets/rotated")
    key = data.add_vault_item(data.add_vault("keys").url, "keys/new", lag)
    cases = {
        "version": Case(
            data.add_vault_item(vault.url, "secrets/rotated", lag), "vault", "not list"
        ),
        "key": Case(key.rpartition("/")[0], "vault", "not list", key),
        "setting": Case(
            data.add_setting(data.add_configuration(), "app/a,b*", "my label", lag),
            "configuration",
            "no such key",
        ),
    }
    for plane in ("blob", "dfs", "queue", "table"):
        made = data.add_container(account, f"new{plane}", plane, lag)
        cases[plane] = Case(made.url, "storage", "NotFound", made.id)
    for plane in ("blob", "dfs"):
        files = data.add_container(data.add_account(f"files{plane}"), "files", plane)
        made = data.add_blob(files, "folder/my file.txt", lag)
        cases[f"{plane}_file"] = Case(made.url, "storage", "NotFound", made.id)
    return cases


FAMILIES = [graph_cases, arm_cases, content_cases]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("broken", [0, pytest.param(0.15, marks=pytest.mark.slow)])
def test_no_dependant_starts_before_the_last_replica_has_its_object(sim, terraform, family, broken):
    draw, ways = random.Random(1), list(faults.ALL.values())
    sim.fail(lambda *exchange: draw.choice(ways)(*exchange), share=broken)
    sim.choice = "round_robin"
    cases = family(sim, FLAPPING)
    log = terraform.capture_log()
    waits = apply_waits(terraform, {n: ids(it.id) for n, it in cases.items()}, indirect_margin="0s")

    indirect = {"password", "sp_password", "certificate", "federated", "assignment", "policy"}
    for name, case in cases.items():
        assert waits[name].released >= sim.arrival(case.key, case.observer), name
        assert waits[name].evidence["strength"] == ("indirect" if name in indirect else "direct")
    assert_most_met_a_stale_replica(waits)
    assert CONTENT not in log.read_text() + terraform.state_text()
    for request in sim.requests(when=lambda it: it.service != "login"):
        assert request.method in ("GET", "HEAD")
    for request in sim.requests("vault"):
        assert request.path.endswith("/versions")
    for request in sim.requests("storage", "GET"):
        assert "/files/" not in request.path
        assert ".queue." not in request.host or request.query["peekonly"] == "true"
    for request in sim.requests("configuration"):
        assert request.query["$select"] == "key"


@pytest.mark.parametrize("family", FAMILIES)
def test_an_object_that_never_arrives_is_an_error_with_its_cause(sim, terraform, family):
    cases = family(sim, NEVER)
    waits = apply_waits(terraform, {n: ids(it.id) for n, it in cases.items()}, 1, timeout="15s")
    for name, case in cases.items():
        assert not waits[name].passed
        assert case.cause in waits[name].error, name


@pytest.mark.parametrize("family", FAMILIES)
def test_absence_waits_for_the_last_replica_to_lose_the_object(sim, terraform, family):
    sim.choice = "round_robin"
    cases = family(sim, 0)
    for name, case in cases.items():
        if name == "policy":
            sim.update(case.key, {"properties": {"accessPolicies": []}}, FLAPPING)
        else:
            sim.delete(case.key, FLAPPING)
    waits = apply_waits(terraform, {name: absent_ids(it.id) for name, it in cases.items()})
    for name, case in cases.items():
        assert waits[name].released >= sim.arrival(case.key, case.observer), name
    assert_most_met_a_stale_replica(waits)


BROKEN = {
    "403": faults.error(403, "AuthorizationFailed"),
    "5xx": faults.server_error,
    "empty 200": faults.empty,
    "another object": faults.canned(200, {"id": "other", "value": [7], "items": [7]}),
    "404 from a gateway": faults.canned(404, "<html>Not Found</html>"),
    "reset": faults.reset,
    "truncated": faults.truncated,
}


@pytest.mark.parametrize(
    "fault",
    [
        name
        if name in ("403", "5xx", "empty 200", "reset")
        else pytest.param(name, marks=pytest.mark.slow)
        for name in BROKEN
    ],
)
def test_a_broken_reply_is_neither_presence_nor_absence(sim, terraform, fault):
    """One sample would do here, so a single one that counted would release a dependant."""
    cases = [case for family in FAMILIES for case in family(sim, 0).values()]
    targets = [case.id for case in cases] + [sim.data.add_registry().url]
    if fault == "truncated":  # the reply to HEAD has no body to cut
        sim.fail(faults.reset, method="HEAD")
    sim.fail(BROKEN[fault], when=lambda request: request.service != "login")
    bodies = {f"present{n}": ids(it) for n, it in enumerate(targets)}
    bodies |= {f"absent{n}": absent_ids(it) for n, it in enumerate(targets)}
    bodies["permission"] = block("permission", scope=sim.subscription, actions=["*"])
    bodies["properties"] = block("properties", id=sim.subscription, present=["/id"])
    waits = apply_waits(
        terraform, bodies, 1, timeout="20s", consecutive_successes=1, indirect_margin="0s"
    )
    assert [bodies[name] for name, wait in waits.items() if wait.passed] == []
    reached = {request.service for request in sim.log if request.faulted}
    assert reached >= {"graph", "arm", "vault", "storage", "configuration", "registry"}


def test_mistakes_that_no_wait_can_cure_fail_at_once(sim, terraform):
    client, resources = sim.directory.add_client(), sim.resources
    failed = resources.add(resources.id(NETWORK, "a"), properties={"provisioningState": "Failed"})
    causes = {
        f"/servicePrincipals/{client.application.object_id}": "object ID of an application",
        f"/servicePrincipals/{client.client_id}": f"Write {client.principal.id}",
        f"/applications/{client.client_id}": f"Write {client.application.id}",
        failed.id: "provisioning state is Failed",
        resources.id("Microsoft.Netwrok/virtualNetworks", "a"): "no such namespace",
        resources.id("Microsoft.Network/virtualNetwork", "a"): "no such resource type",
        "https://vault.vault.azure.net.elsewhere.test": "elsewhere.test",
        "registry.azurecr.io.elsewhere.test": "elsewhere.test",
    }
    waits = apply_waits(terraform, {f"w{n}": ids(it) for n, it in enumerate(causes)}, 1)
    for wait, cause in zip(waits.values(), causes.values(), strict=True):
        assert cause in wait.error
    assert not sim.requests(when=lambda request: "elsewhere" in request.host)


def test_what_may_still_come_is_waited_for_and_explained(sim, terraform):
    resources = sim.resources
    busy = resources.add(resources.id(NETWORK, "a"), properties={"provisioningState": "Updating"})
    causes = {
        ids(sim.directory.add_application().client_id): "has no service principal",
        ids(busy.id): "provisioning state is Updating",
        ids(resources.add_identity(lag={"graph": NEVER}).id): "the identity's principal",
        absent_ids(busy.id): "still there",
        absent_ids(f"/subscriptions/{sim.guid()}/resourceGroups/a"): "not show the subscription",
    }
    waits = apply_waits(terraform, {f"w{n}": it for n, it in enumerate(causes)}, 1, timeout="12s")
    for wait, cause in zip(waits.values(), causes.values(), strict=True):
        assert cause in wait.error


def test_a_recreated_identity_outlasts_the_replica_that_names_the_old_principal(sim, terraform):
    sim.choice = "round_robin"
    lag = FromFirstRequest({"arm": [35, 0]})
    sim.delete(sim.resources.add_identity().id, lag)
    identity = sim.resources.add_identity(lag=lag)
    sim.delete(sim.caller_graph_role)
    wait = apply_waits(terraform, {"w": ids(identity.id)}, indirect_margin="0s")["w"]
    assert wait.released >= sim.arrival(identity.id, "arm")
    assert wait.evidence["strength"] == "indirect"


def test_a_dead_principal_that_every_replica_named_is_given_up(sim, sandbox):
    lag = FromFirstRequest({"arm": [10]})
    sim.delete(sim.resources.add_identity().id, lag)
    identity = sim.resources.add_identity(lag=lag)
    sandbox.provider("wait", "--consecutive-successes", "1", "--timeout", "2m", identity.id)
    assert sim.requests("graph")[-1].path.endswith(identity.principal_id)


@pytest.mark.parametrize("needs_reader", [True, False])
def test_a_caller_with_few_rights_is_served(sim, terraform, needs_reader):
    sim.switch(discovery_needs_subscription_reader=needs_reader)
    group = sim.resources.add_group()
    sim.delete(sim.caller_arm_role)
    sim.delete(sim.caller_graph_role)
    sim.roles.assign(sim.caller.object_id, "Reader", group.id)
    sim.directory.add_app_role(sim.caller.principal, "Group.Read.All")
    networks = [sim.resources.add(sim.resources.id(NETWORK, f"n{n}")).id for n in range(5)]
    bodies = {
        "guid": ids(sim.directory.add_group().object_id),
        "networks": ids(*networks),
        "hidden": absent_ids(sim.directory.add_user().object_id),
    }
    waits = apply_waits(terraform, bodies, 1, consecutive_successes=2)
    assert waits["guid"].passed and waits["networks"].passed
    assert "absence cannot be shown" in waits["hidden"].error
    assert len(sim.requests("arm", path="/Microsoft.Network$")) == 1 + needs_reader


def test_an_api_version_that_the_cloud_lacks_is_replaced(sim, sandbox):
    vault = sim.data.add_vault()
    sim.resources.api_versions[VAULT] = ["2022-02-01-preview", "2019-09-01"]
    sandbox.provider("wait", "--consecutive-successes", "3", vault.id)
    asked = [request.query["api-version"] for request in sim.requests("arm")]
    assert asked[1:] == ["2019-09-01"] * 3


def test_a_name_is_free_only_once_its_vault_is_purged(sim, terraform):
    sim.choice = "round_robin"
    vault, registry = sim.data.add_vault(), sim.data.add_registry()
    sim.delete(vault.id)
    sim.store.put("deletedVaults", "deletedVaults/vault", {"name": "vault"})
    sim.delete("deletedVaults/vault", FLAPPING)
    sim.delete(registry.id, FLAPPING)
    waits = apply_waits(terraform, {"v": absent_ids(vault.url), "r": absent_ids(registry.url)})
    assert waits["v"].released >= sim.arrival("deletedVaults/vault", "arm")
    assert waits["r"].released >= sim.arrival(registry.id, "arm")


def test_an_update_is_waited_for_by_its_properties(sim, terraform):
    sim.choice = "round_robin"
    role = sim.roles.add_definition("custom", actions=["a/read"], age=DAY)
    sim.update(role, {"properties": {"permissions": [{"actions": ["a/read", "b/read"]}]}}, FLAPPING)
    # While an update spreads, a replica may answer that the role does not exist.
    sim.fail(faults.error(404, "RoleDefinitionDoesNotExist"), path="roleDefinitions", times=4)
    user, cluster = sim.directory.add_user(), sim.resources.add(sim.resources.id(NETWORK, "a"))
    sim.update(user.id, {"department": "Sales"}, FLAPPING)
    sim.update(cluster.id, {"identity": {"principalId": sim.guid()}}, FLAPPING)
    wanted = json.dumps({"properties": {"permissions": [{"actions": ["B/READ"]}]}})
    waits = apply_waits(
        terraform,
        {
            "role": block("properties", id=f"{role}|{sim.subscription}", contains=wanted),
            "user": block("properties", id=user.id, contains='{"department": "sales"}'),
            "pointer": block("properties", id=cluster.id, present=["/identity/principalId"]),
        },
    )
    assert waits["role"].released >= sim.arrival(role, "arm")
    assert waits["user"].released >= sim.arrival(user.id, "graph")
    assert waits["pointer"].released >= sim.arrival(cluster.id, "arm")
    assert "department" in sim.requests("graph", path="/users/")[0].query["$select"]


def test_existence_does_not_satisfy_properties_and_no_value_is_shown(sim, terraform):
    role = sim.roles.add_definition("actual-name", actions=["a/read"], age=DAY)
    log = terraform.capture_log("DEBUG")
    wanted = '{"properties": {"roleName": "wanted-name"}}'
    bodies = {
        "exists": ids(role),
        "contains": block("properties", id=role, contains=wanted),
        "present": block("properties", id=role, present=["/properties/description"]),
    }
    waits = apply_waits(terraform, bodies, 1, timeout="12s", consecutive_successes=1)
    assert waits["exists"].passed
    assert "wanted value at /properties/roleName" in waits["contains"].error
    assert "nothing at /properties/description" in waits["present"].error
    shown = waits["contains"].error + log.read_text()
    assert "wanted-name" not in shown and "actual-name" not in shown


def test_wrong_input_fails_the_plan_on_its_attribute(sim, terraform):
    guid, group = sim.guid(), f"{sim.subscription}/resourceGroups/a"
    causes = {
        ids(f"/applications/{guid}/appRoles/{guid}"): ("ids", "properties block"),
        absent_ids(f"{group}|{group}"): ("absent_ids", "properties block"),
        ids("https://a.blob.core.windows.net/c?sig=hidden"): ("ids", "no user name"),
        block("permission", scope=group): ("permission", "at least one"),
        block("permission", scope=group, actions=["Reader"]): ("actions", "not an action"),
        block("permission", scope="a", actions=["*"]): ("scope", "has the form"),
        block("properties", id=group, contains="[1]"): ("contains", "JSON object"),
        block("properties", id=group, present=["a.b"]): ("present", "JSON pointer"),
        block("properties", id="a.vault.azure.net", present=["/a"]): ("id", "resource's ID"),
    }
    terraform.write(
        "".join(f'resource "propagation_wait" "w{n}" {{\n{it}}}\n' for n, it in enumerate(causes))
    )
    errors = {error["address"]: error for error in terraform.failed_plan().errors}
    for number, (attribute, cause) in enumerate(causes.values()):
        error = errors[f"propagation_wait.w{number}"]
        assert attribute in error["snippet"]["code"] and cause in error["detail"]
        assert "hidden" not in error["detail"]
    assert not sim.log
