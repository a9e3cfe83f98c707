"""What each key of stable_principal finds, and what is refused."""

import pytest

from harness.principals import add_machine, adopt, granted, planned, principal, principals

ATTRIBUTES = ("principal_id", "client_id", "display_name", "principal_type")


def found(attributes):
    return tuple(attributes[name] for name in ATTRIBUTES)


def errors_by_name(result):
    return {it["address"].removeprefix("stable_principal."): it["detail"] for it in result.errors}


def test_every_key_is_known_in_the_first_plan_and_refreshed_with_one_request(sim, workspace):
    app = sim.directory.add_service_principal("app")
    user, group = sim.directory.add_user("ada"), sim.directory.add_group("admins")
    machine = add_machine(sim, "vm")
    as_app = (app.object_id, app.client_id, "app", "ServicePrincipal")
    shouted = f" {{{group.object_id.upper()}}} "
    cases = {
        "client": ({"client_id": app.client_id}, as_app),
        "app_name": ({"display_name": "app"}, as_app),
        "object": ({"principal_id": shouted}, (shouted, None, "admins", "Group")),
        "upn": ({"user_principal_name": "Ada@sim.test"}, (user.object_id, None, "ada", "User")),
        "name": ({"display_name": "Admins"}, (group.object_id, None, "Admins", "Group")),
        "machine": (
            {"resource_id": f"{machine.id.lower()}/"},
            (machine.principal_id, machine.client_id, "vm", "ServicePrincipal"),
        ),
        "caller": (
            {"caller": True},
            (sim.caller.object_id, sim.caller.client_id, "terraform", "ServicePrincipal"),
        ),
    }
    workspace.write(principals({name: key for name, (key, _) in cases.items()}))
    plan = workspace.plan()
    assert plan.result.warnings == []
    workspace.apply(str(plan.file))
    state = workspace.state()
    for name, (_, expected) in cases.items():
        assert found(planned(plan, name)) == expected
        assert state[f"stable_principal.{name}"] == planned(plan, name)
        assert planned(plan, name)["tenant_id"] == sim.tenant_id
        assert "" not in planned(plan, name).values()
    assert granted(workspace)["object"] == group.object_id

    sim.clear_log()
    assert workspace.planned("-parallelism=1") == {}  # or two keys may share a request
    assert len(sim.requests("graph")) == 5
    assert len(sim.requests("arm", path="/virtualMachines/")) == 1
    assert len(sim.requests("login", "POST")) == 2


def test_the_identities_of_a_resource(sim, workspace):
    one, two = (sim.resources.add_identity(name) for name in ("one", "two"))
    addons = {"azurekeyvaultsecretsprovider": {"enabled": True}, "omsagent": {"enabled": False}}
    cluster = sim.resources.add_cluster(properties={"addonProfiles": addons})
    profile = sim.get(cluster.id)["properties"]
    kubelet = profile["identityProfile"]["kubeletidentity"]
    addon = profile["addonProfiles"]["azurekeyvaultsecretsprovider"]["identity"]
    single = add_machine(sim, "single", type="UserAssigned", userAssignedIdentities={one.id: {}})
    both = add_machine(
        sim,
        "both",
        type="SystemAssigned, UserAssigned",
        userAssignedIdentities={one.id: {}, two.id: {}},
    )
    cases = {
        "identity": (one.id, None, one.principal_id, one.client_id),
        "cluster": (cluster.id, None, cluster.principal_id, cluster.client_id),
        "system": (cluster.id, "System", cluster.principal_id, cluster.client_id),
        "kubelet": (cluster.id, " kubelet", kubelet["objectId"], kubelet["clientId"]),
        "addon": (cluster.id, "azureKeyvaultSecretsProvider", addon["objectId"], addon["clientId"]),
        "only": (single.id, None, one.principal_id, one.client_id),
        "preferred": (both.id, None, both.principal_id, both.client_id),
        "picked": (both.id, two.id.upper(), two.principal_id, two.client_id),
    }
    workspace.write(
        "".join(principal(name, resource_id=it[0], identity=it[1]) for name, it in cases.items())
        + principal("disabled", resource_id=cluster.id, identity="omsagent")
    )
    plan = workspace.plan()
    for name, (_, _, *expected) in cases.items():
        assert list(found(planned(plan, name))[:2]) == expected, name
    assert "id" not in planned(plan, "disabled")
    (warning,) = plan.result.warnings
    assert "kubelet" in warning["detail"]


@pytest.mark.parametrize("awkward", [False, True], ids=["plain", "paged and case-sensitive"])
def test_names_stay_text(sim, workspace, awkward):
    sim.switch(empty_first_page=awkward, case_sensitive_filters=awkward)
    names = ['O\'Neil "ops"', "C# & F#", "a+b c%20", "運用チーム Ωμέγα", "x' or displayName eq 'y"]
    expected = {f"g{n}": sim.directory.add_group(name).object_id for n, name in enumerate(names)}
    sim.directory.add_group("y")
    keys = {f"g{n}": {"display_name": name} for n, name in enumerate(names)}
    for n, upn in enumerate(["ada_example.org#EXT#@sim.test", "$o'neil@sim.test"]):
        expected[f"u{n}"] = sim.directory.add_user(f"u{n}", userPrincipalName=upn).object_id
        keys[f"u{n}"] = {"user_principal_name": upn}
    sim.directory.add_user("shared")
    expected["narrowed"] = sim.directory.add_group("shared").object_id
    keys["narrowed"] = {"display_name": "shared", "principal_type": "Group"}
    workspace.write(principals(keys) + principal("nobody", display_name="nobody"))

    plan = workspace.plan()
    assert {name: planned(plan, name)["principal_id"] for name in keys} == expected
    assert not {"id", "principal_id", "tenant_id"} & planned(plan, "nobody").keys()
    assert [it["address"] for it in plan.result.warnings] == ["stable_principal.nobody"]


def test_an_ambiguous_key_lists_its_candidates(sim, workspace):
    sim.page_size = 1
    twins = [sim.directory.add_group("twin") for _ in range(3)] + [sim.directory.add_user("twin")]
    attached = {sim.resources.add_identity(name).id: {} for name in ("one", "two")}
    machine = add_machine(sim, "vm", type="UserAssigned", userAssignedIdentities=attached)
    application = sim.directory.add_application()
    workspace.write(
        principal("name", display_name="twin")
        + principal("machine", resource_id=machine.id)
        + principal("application", principal_id=application.object_id)
    )
    errors = errors_by_name(workspace.failed_plan())
    assert all(twin.object_id in errors["name"] for twin in twins)
    assert all(identity in errors["machine"] for identity in attached)
    assert "client_id" in errors["application"]


def test_bad_arguments_fail_before_any_request(sim, terraform):
    guid, identity = sim.guid(), sim.resources.add_identity().id
    cases = {
        "none": ({"caller": False}, "exactly one"),
        "two": ({"client_id": guid, "caller": True}, "client_id and caller"),
        "guid": ({"principal_id": "ada"}, "GUID"),
        "empty": ({"client_id": ""}, "GUID"),
        "blank": ({"display_name": " "}, "empty"),
        "upn": ({"user_principal_name": ".."}, "@"),
        "arm": ({"resource_id": guid}, "ARM"),
        "stray": ({"client_id": guid, "identity": "system"}, "together with resource_id"),
        "nested": ({"resource_id": identity, "identity": "kubelet"}, "itself"),
        "type": ({"display_name": "a", "principal_type": "group"}, "spelling"),
        "narrow": ({"client_id": guid, "principal_type": "User"}, "together with display_name"),
    }
    terraform.write(principals({name: key for name, (key, _) in cases.items()}))
    errors = errors_by_name(terraform.failed_plan())
    for name, (_, words) in cases.items():
        assert words in errors[name], name
    assert sim.log == []


def test_an_import_is_followed_by_an_empty_plan(sim, workspace):
    identity, cluster = sim.resources.add_identity(), sim.resources.add_cluster()
    app = sim.directory.add_service_principal()
    group, user = sim.directory.add_group("admins"), sim.directory.add_user("ada")
    cases = {
        "identity": (identity.id, {"resource_id": identity.id}),
        "kubelet": (f"{cluster.id}|kubelet", {"resource_id": cluster.id, "identity": "kubelet"}),
        "object": (app.id, {"principal_id": app.object_id}),
        "client": (app.id, {"client_id": app.client_id}),
        "name": (group.id, {"display_name": "admins", "principal_type": "Group"}),
        "upn": ("/users/ada@sim.test", {"user_principal_name": "ada@sim.test"}),
    }
    configuration = principals({name: key for name, (_, key) in cases.items()})
    adopt(workspace, configuration, {name: it for name, (it, _) in cases.items()})
    assert workspace.planned() == {}
    assert granted(workspace)["upn"] == user.object_id


def test_a_bad_import_stores_nothing(sim, terraform):
    terraform.write(principal("p", caller=True))
    for bad, words in [("ada", "Invalid import ID"), (f"/groups/{sim.guid()}", "Cannot look up")]:
        result = terraform.run("import", "-no-color", "stable_principal.p", bad, expect=1)
        assert words in result.text, bad
    assert terraform.state() == {}


def test_a_caller_who_may_read_groups_alone(sim, terraform):
    sim.delete(sim.caller_graph_role)
    sim.directory.add_app_role(sim.caller.principal, "Group.Read.All")
    group = sim.directory.add_group("admins")
    terraform.write(
        principal("object", principal_id=group.object_id)
        + principal("name", display_name="admins", principal_type="Group")
        + principal("absent", principal_id=sim.guid())
    )
    plan = terraform.plan()
    assert planned(plan, "object")["id"] == planned(plan, "name")["id"] == group.object_id
    assert "id" not in planned(plan, "absent")

    terraform.write(principal("any", display_name="admins"))
    assert "Set principal_type" in terraform.failed_plan().text


def test_a_signed_in_user_as_the_caller(sim, terraform):
    user = sim.directory.add_user("ada")

    def sign_in_as_user(request, answer):
        reply, audience = answer(), request.form["scope"].removesuffix("/.default")
        claims = {"scp": "User.Read", "appid": sim.guid()}
        reply.body["access_token"] = sim.tokens.issue(audience, user.object_id, **claims)
        return reply

    sim.fail(sign_in_as_user, "login", "POST")
    terraform.write(principal("me", caller=True))
    assert found(planned(terraform.plan(), "me")) == (user.object_id, None, "ada", "User")


def test_an_identity_in_a_delegated_subscription_is_not_sought_in_graph(sim, terraform):
    customer, identity = sim.guid(), sim.resources.add_identity()
    sim.delete(identity.principal.id)
    sim.update(identity.id, {"properties": {"tenantId": customer}})
    adopt(terraform, principal("p", resource_id=identity.id), {"p": identity.id})
    stored = terraform.state()["stable_principal.p"]
    assert (stored["tenant_id"], stored["login_tenant_id"]) == (customer, sim.tenant_id)
    assert sim.requests("graph") == []


def test_a_name_that_differs_only_in_the_case_of_another_alphabet_stays(sim, terraform):
    sim.directory.add_group("Équipe")
    terraform.write(principal("p", display_name="équipe", principal_type="Group"))
    terraform.apply()
    assert terraform.planned() == {}
    assert terraform.state()["stable_principal.p"]["display_name"] == "équipe"
