"""The simulator's token endpoint refuses an assertion that is wrong in any one way."""

from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives import hashes

from simulator import Request
from simulator.assertions import ASSERTION_TYPE
from simulator.signing import ClientCertificate, Jwt, key_named, oidc_token, sign
from simulator.tokens import base64url


def token_path(sim):
    return f"/{sim.tenant_id}/oauth2/v2.0/token"


def refusals(sim, assertion):
    form = {
        "grant_type": "client_credentials",
        "client_id": sim.caller.client_id,
        "scope": f"https://{sim.cloud.graph}/.default",
        "client_assertion_type": ASSERTION_TYPE,
        "client_assertion": assertion,
    }
    body = urlencode(form).encode()
    reply = sim.answer(Request("POST", "https", sim.cloud.login, token_path(sim), {}, body))
    return reply.body.get("error_codes", [])


def test_a_certificates_assertion(sim):
    certificate = ClientCertificate()
    sim.directory.add_certificate(sim.caller.application, _pem=certificate.pem)
    thumbprint = base64url(certificate.x509.fingerprint(hashes.SHA1()))
    client, now = sim.caller.client_id, sim.now()
    claims = {"iss": client, "sub": client, "jti": "1", "nbf": now, "exp": now + 600}
    claims["aud"] = f"https://{sim.cloud.login}{token_path(sim)}"

    def signed(key=certificate.key, x5t=thumbprint, **changes):
        return sign(key, claims | changes, x5t=x5t)

    assert refusals(sim, signed()) == []
    assert refusals(sim, signed(key=key_named("stranger"))) == [700027]
    assert refusals(sim, signed(x5t="other")) == [700027]
    assert refusals(sim, signed(aud="https://elsewhere.test/")) == [700023]
    assert refusals(sim, signed(sub="other")) == [700021]
    assert refusals(sim, signed(exp=now - 1)) == [700024]
    assert refusals(sim, signed(jti="")) == [50027]


@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        ({}, []),
        ({"iss": "https://elsewhere.test"}, [700211]),
        ({"aud": "other"}, [700212]),
        ({"subject": "other"}, [700213]),
        ({"subject": "Workload"}, [7002138]),
        ({"lifetime": -1}, [700024]),
    ],
)
def test_an_oidc_tokens_claims(sim, changes, codes):
    sim.directory.add_federated_credential(sim.caller.application)
    assert refusals(sim, oidc_token(sim.now(), **changes)) == codes


def test_an_oidc_tokens_signature(sim):
    sim.directory.add_federated_credential(sim.caller.application)
    claims = Jwt.parse(oidc_token(sim.now())).claims
    assert refusals(sim, sign(key_named("stranger"), claims)) == [700027]
