"""The sign_in block."""

import base64
import json

import pytest

from harness import REPOSITORY
from harness.logins import Logins
from harness.waits import apply_waits, block
from simulator import NEVER, FromFirstRequest
from simulator.signing import ClientCertificate, oidc_token
from simulator.world import DAY

FLAPPING = FromFirstRequest([0, 5])


def sign_in(arguments):
    return block("sign_in", **arguments)


def with_secret(client, secret=None):
    return {"client_id": client.client_id, "client_secret": (secret or client.secret).value}


def with_certificate(client, certificate):
    return {
        "client_id": client.client_id,
        "client_certificate": base64.b64encode(certificate.pfx("word")).decode(),
        "client_certificate_password": "word",
    }


def assert_never_early(sim, terraform, cases):
    """Each case is a block's arguments, and the lagging objects with the observer of each."""
    sim.choice = "round_robin"
    bodies = {name: sign_in(arguments) for name, (arguments, _) in cases.items()}
    for name, outcome in apply_waits(terraform, bodies, timeout="120s").items():
        assert outcome.released >= max(sim.arrival(*each) for each in cases[name][1]), name
        assert outcome.evidence["strength"] == "direct", name
        assert outcome.evidence["misses"] > 0, name


def test_each_credential_is_waited_for_with_no_login_of_the_providers_own(sim, terraform):
    directory, certificate = sim.directory, ClientCertificate()
    new, certified, federated, granted, calling = (directory.add_client() for _ in range(5))
    principal = directory.add_service_principal("late", FLAPPING)
    late = {"client_id": principal.client_id}
    late["client_secret"] = directory.add_secret(principal).value
    secret = directory.add_secret(new.application, FLAPPING)
    key = directory.add_certificate(certified.application, FLAPPING, _pem=certificate.pem)
    trust = directory.add_federated_credential(federated.application, FLAPPING)
    directory.add_app_role(granted.principal, "Group.Read.All")
    role = directory.add_app_role(granted.principal, "User.Read.All", lag=FLAPPING)
    api = directory.add_service_principal("api")
    api_role = directory.add_app_role(calling.principal, "Orders.Read", api, FLAPPING)
    token = {"client_id": federated.client_id, "oidc_token": f"{oidc_token(sim.now())}\n"}
    roles = {"roles": ["group.read.all", "User.Read.All "]}
    scope = {"scope": f"api://{api.client_id}", "roles": ["Orders.Read"], "tenant_id": "sim.test"}
    del terraform.env["ARM_CLIENT_ID"], terraform.env["ARM_CLIENT_SECRET"]

    cases = {
        "principal": (late, [(principal.id, "login")]),
        "secret": (with_secret(new, secret), [(secret.id, "login")]),
        "certificate": (with_certificate(certified, certificate), [(key, "login")]),
        "token": (token, [(trust, "login")]),
        "roles": (with_secret(granted) | roles, [(role, "login")]),
        "scope": (with_secret(calling) | scope, [(api_role, "login")]),
    }
    assert_never_early(sim, terraform, cases)
    assert not sim.requests("graph")


def test_ids_are_read_as_that_principal(sim, terraform):
    directory = sim.directory
    granted, assigned, keeper, both = (directory.add_client() for _ in range(4))
    old_group, new_group = directory.add_group(), directory.add_group(lag=FLAPPING)
    identity = sim.resources.add_identity()
    site = sim.resources.add(sim.resources.id("Microsoft.Web/sites", "site"))
    grant = directory.add_app_role(granted.principal, "Group.Read.All", lag=FromFirstRequest([5]))
    assignment = sim.roles.assign(assigned.object_id, "Reader", site.id, FLAPPING)
    vault = sim.data.add_vault()
    access = sim.roles.assign(keeper.object_id, "Key Vault Secrets User", vault.id, FLAPPING)
    directory.add_app_role(both.principal, "Group.Read.All")
    sim.roles.assign(both.object_id, "Reader")

    several = [old_group.id, new_group.id, identity.id]
    cases = {
        "graph": (with_secret(granted) | {"ids": [old_group.id]}, [(grant, "login")]),
        "arm": (with_secret(assigned) | {"ids": [site.id]}, [(assignment, "authorization")]),
        "vault": (with_secret(keeper) | {"ids": [vault.url]}, [(access, "vault")]),
        "several": (with_secret(both) | {"ids": several}, [(new_group.id, "graph")]),
    }
    assert_never_early(sim, terraform, cases)
    assert {it.caller for it in sim.requests(path=identity.id)} == {both.object_id}
    assert sim.caller.client_id not in {request.caller for request in sim.requests("login")}
    assert not sim.requests(when=lambda request: request.status == 429)


def test_what_never_holds_names_its_cause(sim, terraform):
    directory = sim.directory
    clients = iter([directory.add_client() for _ in range(12)])
    first, expired, disabled = next(clients), next(clients), next(clients)
    old = directory.add_secret(expired.application, age=800 * DAY)
    sim.update(disabled.principal.id, {"accountEnabled": False})
    group, unseen = directory.add_group(), directory.add_group(lag=NEVER)
    reader, federated = next(clients), next(clients)
    directory.add_app_role(reader.principal, "Group.Read.All")
    directory.add_federated_credential(federated.application)
    foreign = {"client_id": federated.client_id, "oidc_token": oidc_token(sim.now(), "other")}
    lagging = {
        "key_id": (with_secret(first) | {"client_secret": first.secret.key_id}, "secret's ID"),
        "object_id": (with_secret(first) | {"client_id": first.object_id}, "not an object ID"),
        "expired": (with_secret(expired, old), "it has expired"),
        "certificate": (with_certificate(next(clients), ClientCertificate()), "AADSTS700027"),
        "subject": (foreign, "issuer, subject and audience"),
        "role": (with_secret(next(clients)) | {"roles": ["Mail.Send"]}, "lacks the role Mail.Send"),
        "scope": (with_secret(next(clients)) | {"scope": "api://none/.default"}, "AADSTS500011"),
        "denied": (with_secret(next(clients)) | {"ids": [group.id]}, "Graph app role"),
        "unseen": (with_secret(reader) | {"ids": [group.id, unseen.id]}, unseen.object_id),
    }
    hopeless = {
        "tenant": (with_secret(next(clients)) | {"tenant_id": sim.guid()}, "know the tenant"),
        "disabled": (with_secret(disabled), "application is disabled"),
    }
    bodies = {name: sign_in(case[0]) + 'timeout = "10s"\n' for name, case in lagging.items()}
    bodies |= {name: sign_in(case[0]) + 'timeout = "60s"\n' for name, case in hopeless.items()}
    log = terraform.capture_log()

    outcomes = apply_waits(terraform, bodies, expect=1)

    printed = log.read_text() + outcomes["tenant"].result.text
    for name, (arguments, cause) in (lagging | hopeless).items():
        assert cause in outcomes[name].error
        assert ("cannot pass" in outcomes[name].error) == (name in hopeless)
        assert not outcomes[name].passed
        for credential in arguments.keys() & {"client_secret", "client_certificate", "oidc_token"}:
            assert arguments[credential] not in printed
    assert not any(token in printed for token in sim.tokens.issued)


def test_mistakes_in_the_block_fail_the_plan(sim, terraform):
    good = with_secret(sim.caller)
    bare = {"client_id": sim.caller.client_id}
    locked = with_certificate(sim.caller, ClientCertificate())
    cases = {
        "none": (bare, "exactly one of"),
        "two": (good | {"oidc_token": "x"}, "exactly one of"),
        "version": (bare | {"client_secret_wo": "x"}, "client_secret_wo_version"),
        "password": (locked | {"client_certificate_password": "wrong"}, "does not open"),
        "stray": (good | {"client_certificate_password": "x"}, "needs client_certificate"),
        "pem": (bare | {"client_certificate": ClientCertificate().pem}, "PKCS#12"),
        "client": (good | {"client_id": sim.caller.application.id}, "GUID"),
        "tenant": (good | {"tenant_id": "a/b"}, "domain name"),
        "scope": (good | {"scope": "openid profile"}, "one resource"),
        "ids": (good | {"ids": ["nonsense"]}, "forms accepted"),
    }
    outcomes = apply_waits(terraform, {name: sign_in(it[0]) for name, it in cases.items()}, 1)
    for name, (_, cause) in cases.items():
        assert cause in outcomes[name].error
    assert not outcomes["none"].result.ran("propagation_wait.none")
    assert not sim.log


@pytest.mark.parametrize("opaque", [False, True])
def test_roles_need_a_token_that_can_be_read(sim, terraform, opaque):
    sim.switch(opaque_graph_tokens=opaque)
    plain = with_secret(sim.caller)
    roles = plain | {"roles": ["Directory.ReadWrite.All"]}
    bodies = {"plain": sign_in(plain), "roles": sign_in(roles)}
    outcomes = apply_waits(terraform, bodies, int(opaque), consecutive_successes=1)
    assert outcomes["plain"].passed
    assert ("opaque" in outcomes["roles"].error) == opaque


def sign_in_command(sandbox, client, secret, *more, expect=0):
    secret_variable = {"PROPAGATION_CLIENT_SECRET": secret.value}
    arguments = ("wait", "--json", "--sign-in", client.client_id, *more)
    return json.loads(sandbox.provider(*arguments, expect=expect, env=secret_variable).stdout)


@pytest.mark.parametrize("hidden", [False, True])
def test_the_successor_of_an_expired_secret_is_waited_for(sim, sandbox, hidden):
    sim.switch(expiry_hides_unknown_secret=hidden)
    client = sim.directory.add_client(age=800 * DAY)
    secret = sim.directory.add_secret(client.application, FromFirstRequest([4]))
    (evidence,) = sign_in_command(sandbox, client, secret)["evidence"]
    assert evidence["misses"] > 0
    assert len(sim.tokens.issued) >= evidence["samples"] - evidence["misses"] > 1


def test_the_tenant_is_taken_from_the_providers_login_when_nothing_names_it(sim, sandbox):
    logins, client = Logins(sim, sandbox), sim.directory.add_client()
    del sandbox.env["ARM_TENANT_ID"]
    (error,) = sign_in_command(sandbox, client, client.secret, expect=1)["diagnostics"]
    assert "Set tenant_id" in error["detail"]

    logins.use("CLI")
    (evidence,) = sign_in_command(sandbox, client, client.secret)["evidence"]
    assert evidence["strength"] == "direct"
    assert {request.params["tenant"] for request in sim.requests("login")} == {sim.tenant_id}


def test_the_least_permissions_in_the_guide_are_enough(sim, terraform):
    directory, owner = sim.directory, sim.caller
    group, user = directory.add_group(), directory.add_user()
    role = directory.add("directoryRoles", "role")
    readable = {
        "Application.Read.All": [
            owner.application.id,
            owner.principal.id,
            owner.secret.id,
            directory.add_federated_credential(owner.application),
            sim.caller_graph_role,
        ],
        "GroupMember.Read.All": [group.id, group.object_id, directory.add_member(group, user)],
        "User.Read.All": [user.id],
        "AdministrativeUnit.Read.All": [directory.add("directory/administrativeUnits", "unit").id],
        "RoleManagement.Read.Directory": [directory.add_member(role, user)],
        "DelegatedPermissionGrant.Read.All": [directory.add_permission_grant(owner.principal)],
    }
    guide, bodies = (REPOSITORY / "docs/guides/login.md").read_text(), {}
    for permission, ids in readable.items():
        assert f"`{permission}`" in guide
        client = directory.add_client()
        directory.add_app_role(client.principal, permission)
        bodies[permission.replace(".", "_")] = sign_in(with_secret(client) | {"ids": ids})
    outcomes = apply_waits(terraform, bodies, consecutive_successes=1, timeout="30s")
    assert all(outcome.evidence["misses"] == 0 for outcome in outcomes.values())


def test_one_login_replica_that_lacks_a_grant_holds_the_ids(sim, terraform):
    """Only a token from that replica shows the lag, so many tokens must be tried."""
    group = sim.directory.add_group()
    sim.store.replicas["login"], sim.choice = 16, "round_robin"
    client = sim.directory.add_client()
    lag = FromFirstRequest([0] * 15 + [20])
    grant = sim.directory.add_app_role(client.principal, "Group.Read.All", lag=lag)
    case = (with_secret(client) | {"ids": [group.id]}, [(grant, "login")])
    assert_never_early(sim, terraform, {"w": case})
