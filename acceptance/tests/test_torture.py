"""Each exchange of each check, login and lookup is broken in each way, and is cancelled.

The driver is always built with the address and undefined behaviour sanitizers. The slow tests try
every run, and the quick ones a seeded share.
"""

import base64
import random

import pytest
from test_checks_ids import NETWORK, arm_cases, content_cases, graph_cases

from harness.logins import METHODS, Logins
from harness.principals import add_machine
from harness.torture import WAYS, Scenario, Torture
from harness.waits import apply_waits, block, ids
from simulator import NEVER, FromFirstRequest, Response
from simulator.signing import ClientCertificate, oidc_token
from simulator.world import DAY

pytestmark = pytest.mark.simulator(cloud="public", replicas=1)

UNENFORCED = {"arm": 0, "*": NEVER}


@pytest.fixture(
    params=[pytest.param(0.13, id="sample"), pytest.param(1, id="all", marks=pytest.mark.slow)]
)
def torture(request, sim, sandbox):
    made = Torture(sim, sandbox, request.param, seed=request.node.name)
    yield made
    print(f"{made.runs} runs, {made.unreached} unreached")


def wait(ends, with_login=False, new_process=False, **checks):
    """One sample is enough for it, so one that is wrongly counted ends it."""
    config = {"consecutive_successes": 1, "indirect_margin": "0s", "timeout": "1000h"} | checks
    return Scenario("wait", config, bool if ends else None, with_login, new_process)


@pytest.mark.parametrize("family", [graph_cases, arm_cases, content_cases])
@pytest.mark.parametrize("argument", ["ids", "absent_ids"])
@pytest.mark.parametrize("exists", [True, False], ids=["there", "missing"])
def test_each_form_of_id(sim, torture, family, argument, exists):
    cases = family(sim, 0 if exists else NEVER)
    ends = exists == (argument == "ids")
    torture.run({name: wait(ends, **{argument: [it.id]}) for name, it in cases.items()})


@pytest.mark.parametrize("enforced", [True, False], ids=["enforced", "not enforced"])
def test_each_kind_of_access(sim, torture, enforced):
    caller, data = sim.caller.object_id, sim.data
    reads = [f"Microsoft.{it}/*/read" for it in ("Authorization", "KeyVault", "Storage")]
    sim.roles.add_definition("Records", actions=reads, age=DAY)
    sim.roles.assign(caller, "Records", age=DAY)
    sim.delete(sim.caller_arm_role)

    lag = 0 if enforced else UNENFORCED
    group = sim.resources.add_group("network").id
    planes = {
        "vault": (data.add_vault(), "Key Vault Secrets User"),
        "blob": (data.add_container(data.add_account(), "files"), "Storage Blob Data Reader"),
        "store": (data.add_configuration(), "App Configuration Data Reader"),
        "registry": (data.add_registry(), "AcrPull"),
    }
    targets = {f"{name} URL": it.url for name, (it, _) in planes.items()}
    for name, (it, role) in planes.items():
        targets[f"{name} role"] = sim.roles.assign(caller, role, it.id, lag)
    targets["ARM role"] = sim.roles.assign(caller, "Contributor", group, lag)
    policies = data.add_vault("policies", enableRbacAuthorization=False)
    targets["policy"] = data.add_access_policy(policies, caller, lag, keys=["List"])

    scenarios = {name: wait(enforced, ids=[it]) for name, it in targets.items()}
    permission = {"scope": group, "actions": [f"{NETWORK}/write"]}
    torture.run(scenarios | {"permission": wait(enforced, permission=[permission])})


@pytest.mark.parametrize("holds", [True, False], ids=["holds", "never holds"])
def test_each_other_block(sim, torture, holds):
    directory, lag = sim.directory, 0 if holds else NEVER
    client, reader, certificate = (
        directory.add_client(),
        directory.add_client(),
        ClientCertificate(),
    )
    directory.add_certificate(client.application, lag, _pem=certificate.pem)
    directory.add_federated_credential(client.application, lag)
    directory.add_app_role(reader.principal, "Group.Read.All", lag=lag)
    as_reader = {"client_id": reader.client_id, "client_secret": reader.secret.value}
    sign_ins = {
        "secret": {"client_secret": directory.add_secret(client.application, lag).value},
        "certificate": {
            "client_certificate": base64.b64encode(certificate.pfx("word")).decode(),
            "client_certificate_password": "word",
        },
        "OIDC token": {"oidc_token": oidc_token(sim.now(), lifetime=3600)},
        "roles": as_reader | {"roles": ["Group.Read.All"]},
        "ids": as_reader | {"ids": [directory.add_group().id]},
    }
    scenarios = {
        name: wait(holds, sign_in=[{"client_id": client.client_id} | arguments])
        for name, arguments in sign_ins.items()
    }

    user, network = directory.add_user(), sim.resources.add(sim.resources.id(NETWORK, "a"))
    sim.update(user.id, {"department": "Sales"}, lag)
    sim.update(network.id, {"tags": {"a": "b"}}, lag)
    contains = {"id": user.id, "contains": '{"department": "sales"}'}
    present = {"id": network.id, "present": ["/tags/a"]}
    sim.serve("app.test", lambda _request: Response(200, "ready" if holds else "starting"))
    page = {"url": "https://app.test/health", "body_contains": "ready"}
    vault = "https://name.vault.azure.net" if holds else sim.data.add_vault().url
    scenarios |= {
        "contains": wait(holds, properties=[contains]),
        "present, with discovery": wait(holds, new_process=True, properties=[present]),
        "http": wait(holds, http=[page]),
        "free name": wait(holds, absent_ids=[vault]),
    }
    torture.run(scenarios)


def test_each_login(sim, sandbox, torture):
    group, logins = sim.directory.add_group(), Logins(sim, sandbox)
    without_login = dict(sandbox.env)
    for method in METHODS:
        sandbox.env = dict(without_login)
        logins.use(method)
        torture.run({method: wait(True, with_login=True, ids=[group.id])})


@pytest.mark.simulator(replicas=1)
def test_the_metadata_host(sim, torture):
    group = sim.directory.add_group()
    torture.run({"metadata": wait(True, with_login=True, ids=[group.id])})
    assert sim.requests(path="/metadata/endpoints")


def principal_keys(sim, lag):
    """For each key: its arguments, and the principal that it leads to."""
    app, user = sim.directory.add_service_principal("app", lag), sim.directory.add_user("ada", lag)
    team, identity = sim.directory.add_group("team", lag), sim.resources.add_identity(lag=lag)
    machine = add_machine(sim, "vm", lag)
    return {
        "client_id": ({"client_id": app.client_id}, app.object_id),
        "principal_id": ({"principal_id": team.object_id}, team.object_id),
        "user_principal_name": ({"user_principal_name": "ada@sim.test"}, user.object_id),
        "display_name": ({"display_name": "team"}, team.object_id),
        "identity": ({"resource_id": identity.id}, identity.principal_id),
        "machine": ({"resource_id": machine.id}, machine.principal_id),
    } | ({} if lag == NEVER else {"caller": ({"caller": True}, sim.caller.object_id)})


@pytest.mark.parametrize("step", ["plan", "refresh"])
@pytest.mark.parametrize("exists", [True, False], ids=["there", "missing"])
def test_each_lookup(sim, torture, step, exists):
    scenarios = {}
    for name, (key, found) in principal_keys(sim, 0 if exists else NEVER).items():
        (argument,) = key
        stored = {"id": found, "principal_id": found, "found_by": argument}
        stored["tenant_id"] = sim.tenant_id
        scenarios[name] = Scenario(
            step,
            key | stored if step == "refresh" else key,
            lambda state, found=found: (state or {}).get("id") == (found if exists else None),
            with_login=name == "caller",  # its refresh reads only the token
        )
    torture.run(scenarios)


@pytest.mark.parametrize("exists", [True, False], ids=["there", "missing"])
def test_each_create_of_a_principal(sim, torture, exists):
    torture.run(
        {
            name: Scenario(
                "create",
                key | {"timeout": "1000h"},
                (lambda state, found=found: (state or {}).get("id") == found) if exists else None,
            )
            for name, (key, found) in principal_keys(sim, 0 if exists else NEVER).items()
        }
    )


@pytest.mark.simulator(cloud="public", replicas=2)
def test_waits_end_and_not_early_while_15_percent_of_replies_are_broken(sim, terraform):
    lag, draw = FromFirstRequest([0, 10]), random.Random(1)
    directory = sim.directory
    client, group = directory.add_client(), directory.add_group(lag=lag)
    secret = directory.add_secret(client.application, lag)
    folder = sim.resources.add_group("new", lag)
    awaited = {
        "graph": (ids(group.id), group.id),
        "arm": (ids(folder.id), folder.id),
        "login": (
            block("sign_in", client_id=client.client_id, client_secret=secret.value),
            secret.id,
        ),
    }
    sim.choice = "round_robin"
    ways = list(WAYS.values())
    broken = sim.fail(lambda *exchange: draw.choice(ways)(*exchange), share=0.15)

    waits = apply_waits(terraform, {name: body for name, (body, _) in awaited.items()})
    for observer, (_, key) in awaited.items():
        assert waits[observer].released >= sim.arrival(key, observer)
    assert broken.fired > 10
