"""Mistakes fail early, errors say what to do, and secrets stay out of everything."""

import re

from harness import hcl
from harness.waits import apply_waits, ids
from simulator import NEVER, FromFirstRequest, faults

GUID = "0f0e0d0c-0b0a-0908-0706-050403020100"
WAIT = "propagation_wait.w"

MISTAKES = [
    ("timeout", "5"),
    ("timeout", "five minutes"),
    ("defer_start", "-1s"),
    ("defer_completion", "1d"),
    ("defer_destroy", ""),
    ("on_timeout", "ignore"),
    ("consecutive_successes", 0),
    ("ids", [""]),
    ("ids", ["my-service-principal"]),
    ("ids", [f"/servicePrincipals/{GUID[:-1]}"]),
    ("ids", [f"/applications/{GUID}/appRoles/{GUID}"]),
]


def test_a_bad_value_fails_the_plan_on_its_attribute(sim, workspace):
    workspace.write(
        "".join(
            f'resource "propagation_wait" "w{number}" {{\n  {name} = {hcl(value)}\n}}\n'
            for number, (name, value) in enumerate(MISTAKES)
        )
    )

    errors = workspace.failed_plan().errors

    blamed = {error["snippet"]["code"].strip() for error in errors}
    assert blamed == {f"{name} = {hcl(value)}" for name, value in MISTAKES}
    assert sim.log == []


def test_a_wrong_tenant_fails_in_seconds(sim, terraform):
    terraform.env["ARM_TENANT_ID"] = GUID
    terraform.write(f"""
        resource "propagation_wait" "w" {{ ids = ["{sim.caller.principal.id}"] }}
        resource "propagation_wait" "sign_in" {{
          sign_in {{
            client_id     = "{sim.caller.client_id}"
            client_secret = "{sim.caller.secret.value}"
          }}
        }}
    """)

    result = terraform.apply(expect=1)

    assert len(result.errors) == 2
    for error in result.errors:
        address = error["address"]
        assert result.times("apply_errored", address)[0] - result.started(address) < 10
        assert "90002" in error["detail"]
        assert "tenant" in error["detail"]
    assert terraform.state() == {}


def test_a_data_plane_in_another_tenant_fails_but_a_stray_401_does_not(sim, terraform):
    account = sim.data.add_account(tenantId=GUID)
    own = sim.data.add_vault("own")
    sim.roles.assign(sim.caller.object_id, "Key Vault Reader")
    challenge = f'Bearer authorization="https://{sim.cloud.login}/{sim.tenant_id}", resource="a"'
    stray = faults.error(401, "Unauthorized", {"WWW-Authenticate": challenge})
    sim.fail(stray, "vault", when=lambda request: request.host in own.url, times=6)
    bodies = {
        "vault": ids(sim.data.add_vault("foreign", tenantId=GUID).url),
        "storage": ids(sim.data.add_container(account, "files").url),
        "own": ids(own.url),
    }

    waits = apply_waits(terraform, bodies, expect=1, consecutive_successes=1, timeout="2m")

    assert waits.pop("own").passed
    for wait in waits.values():
        assert "A check cannot pass" in wait.error
        assert f"wants a token from the tenant {GUID}" in wait.error


def test_a_timeout_names_the_check_the_last_answer_and_a_remedy(sim, terraform):
    principal = sim.directory.add_service_principal(lag=NEVER)
    client = sim.directory.add_client()
    terraform.write(f"""
        resource "propagation_wait" "w" {{
          ids     = ["{principal.id}"]
          timeout = "5s"
        }}
        resource "propagation_wait" "key_id_for_secret" {{
          timeout = "5s"
          sign_in {{
            client_id     = "{client.client_id}"
            client_secret = "{client.secret.key_id}"
          }}
        }}
    """)

    result = terraform.apply(expect=1)

    said = {error["address"]: f"{error['summary']} {error['detail']}" for error in result.errors}
    assert principal.id in said[WAIT]
    assert "Request_ResourceNotFound" in said[WAIT]
    assert re.search(r"\b\d+(\.\d+)? ?s\b", said[WAIT])
    assert re.search(r"\d+ samples", said[WAIT])
    assert re.search(r"request ID \w{8}-", said[WAIT])
    assert "tenant" in said[WAIT]
    assert client.client_id in said["propagation_wait.key_id_for_secret"]
    assert "7000215" in said["propagation_wait.key_id_for_secret"]
    assert "value" in said["propagation_wait.key_id_for_secret"]
    assert terraform.state() == {}


def test_secrets_and_tokens_reach_no_log_error_plan_or_state(sim, workspace):
    client = sim.directory.add_client()
    write_only = sim.directory.add_secret(client.application, FromFirstRequest([0, 1]))
    refused = sim.directory.add_secret(client.application, NEVER)
    log = workspace.capture_log()
    workspace.env |= {"TF_VAR_write_only": write_only.value, "TF_VAR_refused": refused.value}
    workspace.write(f"""
        variable "write_only" {{ ephemeral = true }}
        variable "refused" {{ ephemeral = true }}
        resource "propagation_wait" "w" {{
          ids                   = ["{client.principal.id}"]
          consecutive_successes = 3
          sign_in {{
            client_id                = "{client.client_id}"
            client_secret_wo         = var.write_only
            client_secret_wo_version = "{write_only.key_id}"
          }}
        }}
        resource "propagation_wait" "refused" {{
          timeout = "3s"
          sign_in {{
            client_id                = "{client.client_id}"
            client_secret_wo         = var.refused
            client_secret_wo_version = "1"
          }}
        }}
    """)

    plan = workspace.plan()
    result = workspace.apply(str(plan.file), expect=1)

    assert list(workspace.state()) == [WAIT]
    secrets = {sim.caller.secret.value, write_only.value, refused.value}
    assert {request.form["client_secret"] for request in sim.requests("login")} == secrets
    assert client.principal.id in log.read_text(), "the provider's own lines should be in the log"
    places = {
        "log": log.read_text(),
        "output": plan.result.stdout + result.stdout + result.stderr,
        "plan": plan.contents().decode(errors="replace"),
        "state": workspace.state_text(),
    }
    for name, text in places.items():
        assert not any(secret in text for secret in [*secrets, *sim.tokens.issued]), name


def test_a_write_only_secret_waits_again_when_its_version_changes(sim, terraform):
    client = sim.directory.add_client()
    terraform.variables = {"secret": client.secret.value, "key_id": client.secret.key_id}
    terraform.write(f"""
        variable "secret" {{ ephemeral = true }}
        variable "key_id" {{}}
        resource "propagation_wait" "w" {{
          consecutive_successes = 1
          sign_in {{
            client_id                = "{client.client_id}"
            client_secret_wo         = var.secret
            client_secret_wo_version = var.key_id
          }}
        }}
    """)
    terraform.apply()
    assert terraform.planned() == {}

    rotated = sim.directory.add_secret(client.application)
    terraform.variables = {"secret": rotated.value, "key_id": rotated.key_id}
    terraform.apply()
    assert sim.requests("login")[-1].form["client_secret"] == rotated.value
