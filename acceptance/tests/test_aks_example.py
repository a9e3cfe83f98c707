"""The main job, as `make demo` shows it: real azuread and azurerm, and a lagging AKS."""

from contextlib import ExitStack

import pytest

from harness import demo


@pytest.mark.parametrize("cli", ["terraform", pytest.param("tofu", marks=pytest.mark.slow)])
def test_the_apply_fails_without_the_wait_and_passes_with_it(cli):
    with ExitStack() as stack:
        cured, failure, success = demo.run(stack, cli)

        assert failure.code == 1
        assert [error["address"] for error in failure.errors] == [demo.CLUSTER]
        assert "ServicePrincipalNotFound" in failure.text

        assert success.code == 0, success.text
        state = cured.workspace.state()
        secret = state["azuread_service_principal_password.aks"]["id"]
        assert success.started(demo.CLUSTER) >= cured.simulator.arrival(secret, "login") + 30
        assert cured.simulator.get(state[demo.CLUSTER]["id"])
        assert cured.workspace.planned() == {}
