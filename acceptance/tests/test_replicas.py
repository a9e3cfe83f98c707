"""A dependant starts after the last replica has the object, and soon after."""

import pytest

from harness import dependant
from harness.waits import apply_waits, block
from simulator import FromFirstRequest

SLACK = 20


@pytest.mark.parametrize("seconds", [1, 5, 10])
def test_replicas_that_answer_yes_and_no_in_turn(sim, terraform, seconds):
    sim.choice = "round_robin"
    lag = FromFirstRequest([0, seconds])
    principal = sim.directory.add_service_principal(lag=lag)
    group = sim.directory.add_group(lag=lag)
    client = sim.directory.add_client()
    secret = sim.directory.add_secret(client.application, lag)
    sign_in = f"""
        sign_in {{
          client_id     = "{client.client_id}"
          client_secret = "{secret.value}"
        }}"""
    cases = {
        "path": (f'ids = ["{principal.id}"]', principal.id, "graph"),
        "guid": (f'ids = ["{group.object_id}"]', group.id, "graph"),
        "secret": (sign_in, secret.id, "login"),
    }
    terraform.write(
        "".join(
            f'resource "propagation_wait" "{name}" {{\n{body}\n}}'
            + dependant(f"propagation_wait.{name}", name)
            for name, (body, _, _) in cases.items()
        )
    )

    result = terraform.apply()

    for name, (_, object_id, observer) in cases.items():
        late = result.started(f"terraform_data.{name}") - sim.arrival(object_id, observer)
        assert 0 <= late <= SLACK, name
    if seconds > 1:
        statuses = [request.status for request in sim.requests("graph", path=principal.id)]
        assert statuses.index(200) < statuses.index(404), "a yes should have come before a no"


def test_waits_on_one_object_share_requests_and_none_ends_early(sim, terraform):
    sim.choice = "round_robin"
    client = sim.directory.add_client()
    secret = sim.directory.add_secret(client.application, FromFirstRequest([0, 5]))
    sign_in = block("sign_in", client_id=client.client_id, client_secret=secret.value)

    waits = apply_waits(terraform, {f"w{n}": sign_in for n in range(20)}).values()

    requests = len(sim.requests("login"))
    samples = [wait.evidence["samples"] for wait in waits]
    assert max(samples) <= requests < sum(samples) / 4
    assert min(wait.released for wait in waits) >= sim.arrival(secret.id, "login")
