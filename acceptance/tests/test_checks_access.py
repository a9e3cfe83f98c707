"""Role assignments, access policies, permissions and data planes: is the grant enforced?"""

import time
from urllib.parse import urlsplit

import pytest

from harness.waits import apply_waits, assert_most_met_a_stale_replica, block, ids
from simulator import NEVER, FromFirstRequest, faults
from simulator.data import CONTENT, FIREWALL, PRIVATE
from simulator.roles import VAULT
from simulator.world import DAY

pytestmark = pytest.mark.simulator(cloud="public", replicas=2)

# ARM has the record at once; whoever enforces it is late on one replica.
ENFORCED_LATE = FromFirstRequest({"arm": 0, "*": [0, 20]})
JOIN = "Microsoft.Network/virtualNetworks/subnets/join/action"


@pytest.fixture(autouse=True)
def caller_only_reads_records(sim):
    """Owner and Reader would both allow a pull from a registry."""
    reads = [
        "Microsoft.Authorization/*/read",
        "Microsoft.KeyVault/*/read",
        "Microsoft.Storage/*/read",
    ]
    sim.roles.add_definition("Records", actions=reads, age=DAY)
    sim.roles.assign(sim.caller.object_id, "Records", age=DAY)
    sim.delete(sim.caller_arm_role)
    sim.choice = "round_robin"


def grant(sim, role, scope, lag=0, **more):
    return sim.roles.assign(sim.caller.object_id, role, scope, lag, **more)


def planes(sim, prefix="", **properties):
    """For each data plane: a resource, the role that allows its read, and its observer."""
    data = sim.data
    account = data.add_account(f"{prefix}account", **properties)
    found = {
        "vault": (
            data.add_vault(f"{prefix}vault", **properties),
            "Key Vault Secrets User",
            "vault",
        ),
        "store": (
            data.add_configuration(f"{prefix}store", **properties),
            "App Configuration Data Reader",
            "configuration",
        ),
        "registry": (data.add_registry(f"{prefix}registry", **properties), "AcrPull", "registry"),
    }
    for plane, role in {"blob": "Blob", "dfs": "Blob", "queue": "Queue", "table": "Table"}.items():
        container = data.add_container(account, plane, plane)
        found[plane] = (container, f"Storage {role} Data Reader", "storage")
    return found


def assert_direct_and_not_early(waits, arrivals):
    for name, wait in waits.items():
        assert wait.released >= arrivals[name], name
        assert wait.evidence["strength"] == "direct", name
    assert_most_met_a_stale_replica(waits)


@pytest.mark.parametrize("given", ["assignment", "url"])
def test_each_data_plane_is_read_until_every_replica_allows_it(sim, terraform, given):
    cases = planes(sim)
    cases["account"] = (sim.data.add_account("whole"), "Storage Blob Data Reader", "storage")
    sim.data.add_container(cases["account"][0], "only")
    sim.data.add_vault_item(cases["vault"][0].url, "secrets/password")
    keys = {name: grant(sim, role, it.id, ENFORCED_LATE) for name, (it, role, _) in cases.items()}
    targets = keys if given == "assignment" else {name: it[0].url for name, it in cases.items()}
    log = terraform.capture_log()
    waits = apply_waits(terraform, {name: ids(it) for name, it in targets.items()})

    arrivals = {name: sim.arrival(keys[name], case[2]) for name, case in cases.items()}
    assert_direct_and_not_early(waits, arrivals)
    written = {it.path for it in sim.log if it.method != "GET" and it.service != "login"}
    assert written == {"/oauth2/exchange", "/oauth2/token"}
    assert not sim.requests("vault", path="/secrets/password")
    shown = log.read_text() + terraform.state_text()
    assert CONTENT not in shown
    assert not [token for token in sim.tokens.issued if token[-40:] in shown]


def test_the_read_follows_the_role_and_the_scope(sim, terraform):
    data, caller = sim.data, sim.caller.object_id
    data.add_vault("alone", "one")
    one_secret, listed = data.add_vault("narrow"), data.add_vault("listed")
    data.add_vault_item(one_secret.url, "secrets/a")
    grant(sim, "Key Vault Reader", listed.id, age=DAY)
    group = sim.resources.add_group("network").id
    policies = data.add_vault("policies", enableRbacAuthorization=False)
    user = "Key Vault Secrets User"
    cases = {
        "keys": ("Key Vault Crypto User", data.add_vault("keys").id, "vault"),
        "only_vault": (user, f"{sim.subscription}/resourceGroups/one", "vault"),
        "one_secret": (user, f"{one_secret.id}/secrets/a", "vault"),
        "could_list": (user, listed.id, "vault"),
        "control": ("Contributor", group, "authorization"),
    }
    keys = {name: grant(sim, *case[:2], ENFORCED_LATE) for name, case in cases.items()}
    bodies = {name: ids(key) for name, key in keys.items()}
    bodies["policy"] = ids(data.add_access_policy(policies, caller, ENFORCED_LATE, keys=["List"]))
    bodies["permission"] = block("permission", scope=group, actions=[JOIN, "Microsoft.Compute/*"])
    waits = apply_waits(terraform, bodies)

    arrivals = {name: sim.arrival(keys[name], case[2]) for name, case in cases.items()}
    arrivals |= {"policy": sim.arrival(policies.id, "vault"), "permission": arrivals["control"]}
    assert_direct_and_not_early(waits, arrivals)


@pytest.mark.parametrize("other_way", [False, True])
def test_a_firewall_is_told_from_a_missing_role(sim, terraform, other_way):
    sim.switch(
        storage_error_code_header=not other_way,
        registry_issues_tokens_without_rights=not other_way,
        no_permissions_is_forbidden=other_way,
    )
    closed, open_ = planes(sim, "closed", **(PRIVATE if other_way else FIREWALL)), planes(sim)
    bodies = {f"closed_{name}": ids(it[0].url) for name, it in closed.items()}
    bodies |= {name: ids(it[0].url) for name, it in open_.items()}
    group, vault = sim.resources.add_group().id, sim.data.add_vault("late")
    grant(sim, "Contributor", sim.resources.add_group("limited").id)
    bodies |= {
        "assignment": ids(grant(sim, "Key Vault Secrets User", vault.id, {"vault": NEVER})),
        "policies": ids(sim.data.add_vault("policies", enableRbacAuthorization=False).url),
        "permission": block("permission", scope=group, actions=[JOIN]),
        "nothing": block(
            "permission", scope="/providers/Microsoft.Management/managementGroups/a", actions=[JOIN]
        ),
        "excluded": block(
            "permission",
            scope=f"{sim.subscription}/resourceGroups/limited",
            actions=["Microsoft.Authorization/roleAssignments/write"],
        ),
    }
    waits = apply_waits(terraform, bodies, 1, timeout="15s")

    assert not any(wait.passed for wait in waits.values())
    for name in open_:
        assert "firewall" in waits[f"closed_{name}"].error, name
        assert "no role that allows" in waits[name].error and "firewall" not in waits[name].error
    assert "ForbiddenByRbac" in waits["assignment"].error
    assert "no access policy" in waits["policies"].error
    assert f"do not cover {JOIN}" in waits["permission"].error
    assert ("AuthorizationFailed" if other_way else "do not cover") in waits["nothing"].error
    assert "do not cover Microsoft.Authorization/roleAssignments/write" in waits["excluded"].error


def test_a_grant_to_another_is_held_for_the_margin_of_its_service(sim, terraform):
    """The assignments are backdated so that 20 s of each default margin remain."""
    margins = {
        "vault": ("Key Vault Secrets User", 60),
        "bus": ("Azure Service Bus Data Sender", 330),
        "store": ("App Configuration Data Reader", 600),
        "blob": ("Storage Blob Data Reader", 120),
        "control": ("Network Contributor", 120),
    }
    other, start = sim.directory.add_service_principal().object_id, time.time()
    bodies = {
        name: ids(sim.roles.assign(other, role, age=margin - 20))
        for name, (role, margin) in margins.items()
    }
    bodies["old"] = ids(sim.roles.assign(other, "App Configuration Data Reader", age=DAY))
    bodies["secret"] = ids(sim.directory.add_secret(sim.caller.application, age=10).id)
    waits = apply_waits(terraform, bodies, consecutive_successes=1)

    assert waits["old"].seconds < 10
    for name in (*margins, "secret"):
        # Azure's Date header has whole seconds only.
        assert waits[name].released >= start + 19, name
        assert waits[name].seconds < 40, name
        assert waits[name].evidence["strength"] == "indirect"
    assert not sim.requests("vault")


@pytest.mark.parametrize("other_way", [False, True])
def test_a_read_that_proves_nothing_is_held_for_the_margin(sim, terraform, other_way):
    sim.switch(
        existence_checked_before_access=other_way, permissions_only_within_resource_groups=other_way
    )
    data, caller, unenforced = sim.data, sim.caller.object_id, {"arm": 0, "*": NEVER}
    readable, through_group = data.add_vault("readable"), data.add_vault("team")
    team = sim.directory.add_group()
    sim.directory.add_member(team, sim.caller.principal)
    sim.roles.assign(team.object_id, "Key Vault Administrator", through_group.id, age=DAY)
    grant(sim, "Key Vault Secrets User", readable.id, age=DAY)
    policies = data.add_vault("policies", enableRbacAuthorization=False)
    data.add_access_policy(policies, team.object_id, secrets=["List"])
    getter = sim.roles.add_definition("Get", dataActions=[f"{VAULT}/secrets/getSecret/action"])
    keys, account = data.add_vault("keys"), data.add_account()
    grant(sim, "Key Vault Crypto User", keys.id)
    grant(sim, "Storage Blob Data Reader", account.id, unenforced if other_way else 0)
    officer = "Key Vault Secrets Officer"
    silent = {
        "could_read": ids(grant(sim, officer, readable.id, unenforced)),
        "group_could_read": ids(grant(sim, officer, through_group.id, unenforced)),
        "policy": ids(data.add_access_policy(policies, caller, {"vault": NEVER}, secrets=["List"])),
        "get": ids(grant(sim, getter, data.add_vault("get").id, unenforced if other_way else 0)),
        "account": ids(account.url),
        "data_action": block("permission", scope=keys.id, data_actions=[f"{VAULT}/keys/read"]),
        "bus": ids(grant(sim, "Azure Service Bus Data Sender", sim.subscription)),
    }
    walled = data.add_vault("silent")
    sim.unreachable.add(urlsplit(walled.url).hostname)
    warned = {
        "firewall": ids(grant(sim, officer, data.add_vault("closed", **FIREWALL).id)),
        "condition": ids(grant(sim, officer, data.add_vault("if").id, unenforced, condition="x")),
        "single": ids(grant(sim, "Storage Queue Data Reader", account.id)),
        "AccessDenied": ids(
            grant(sim, officer, data.add_vault("p", enableRbacAuthorization=False).id)
        ),
        "silent": ids(grant(sim, officer, walled.id)),
        "keys": ids(keys.url),
    }
    start = time.time()
    waits = apply_waits(terraform, silent | warned, consecutive_successes=2, indirect_margin="20s")

    for name, wait in waits.items():
        assert wait.evidence["strength"] == "indirect", name
        assert wait.released >= start + 18, name
    for name in warned:
        assert name in waits[name].warning


def test_a_cut_connection_is_not_taken_for_a_firewall(sim, sandbox):
    assignment = grant(sim, "Key Vault Secrets User", sim.data.add_vault().id, age=DAY)
    sim.fail(faults.reset, "vault")
    options = ["--consecutive-successes", "1", "--timeout", "15s"]
    result = sandbox.provider("wait", *options, assignment, expect=1)
    assert "Key Vault gave no answer" in result.text
    assert len(sim.requests("vault")) > 4


def test_a_built_in_role_is_read_once_and_a_later_sample_costs_one_request(sim, sandbox):
    assignments = [sim.roles.assign(sim.guid(), "Reader", age=DAY) for _ in range(10)]
    sandbox.provider("wait", "--consecutive-successes", "3", *assignments)
    assert len(sim.requests("arm", path="roleDefinitions")) == 1
    assert len(sim.requests("arm")) == 1 + 10 * (1 + 3)


@pytest.mark.simulator(replicas=2)
def test_a_new_right_that_works_at_once_needs_no_margin_under_a_metadata_host(sim, terraform):
    vault = sim.data.add_vault()
    bodies = {"role": ids(grant(sim, "Key Vault Secrets User", vault.id)), "url": ids(vault.url)}
    for wait in apply_waits(terraform, bodies, consecutive_successes=2).values():
        assert wait.evidence["strength"] == "direct"
        assert wait.seconds < 30
    assert {request.host for request in sim.requests("vault")} == {"vault.vault.sim.test"}
