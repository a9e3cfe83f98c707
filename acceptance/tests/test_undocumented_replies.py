"""Replies that Azure may send in either of two forms. The provider must take both."""

import pytest


@pytest.mark.parametrize("on", [False, True])
@pytest.mark.parametrize("switch", ["metadata_byte_order_mark", "wrapped_federated_credential"])
def test_either_form_is_understood(sim, sandbox, switch, on):
    sim.switch(**{switch: on})
    credential = sim.directory.add_federated_credential(sim.directory.add_application())
    options = ("--consecutive-successes", "1", "--indirect-margin", "0s", "--timeout", "30s")
    assert sandbox.provider("wait", *options, credential, expect=None).code == 0
