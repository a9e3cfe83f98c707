"""How the token endpoint verifies a client assertion: a certificate's, or an OIDC issuer's."""

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa

from simulator.aadsts import aadsts
from simulator.azure import Azure
from simulator.directory import credentials
from simulator.messages import Request
from simulator.signing import ISSUER, Jwt, key_named
from simulator.store import View
from simulator.tokens import base64url

ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
ALLOWED_SKEW = 300


def verify_assertion(azure: Azure, request: Request, view: View) -> None:
    if request.form.get("client_assertion_type") != ASSERTION_TYPE:
        raise aadsts(900144)
    try:
        assertion = Jwt.parse(request.form["client_assertion"])
    except ValueError as error:
        raise aadsts(50027) from error
    claims, now = assertion.claims, azure.now()
    if not claims.get("nbf", now) - ALLOWED_SKEW <= now < claims.get("exp", 0):
        raise aadsts(700024)
    if str(claims.get("iss")).startswith("https://"):
        _verify_federated(request, view, assertion)
    else:
        _verify_self_signed(request, view, assertion)


def _names(assertion: Jwt, certificate: x509.Certificate) -> bool:
    sha1, sha256 = (
        base64url(certificate.fingerprint(algorithm))
        for algorithm in (hashes.SHA1(), hashes.SHA256())
    )
    thumbprints = {"x5t": sha1, "kid": sha1, "x5t#S256": sha256}
    return any(assertion.header.get(name, "").rstrip("=") == it for name, it in thumbprints.items())


def _verify_self_signed(request: Request, view: View, assertion: Jwt) -> None:
    claims, client_id = assertion.claims, request.form["client_id"]
    if not claims.get("iss") == claims.get("sub") == client_id:
        raise aadsts(700021)
    if claims.get("aud") != f"https://{request.host}{request.path}":
        raise aadsts(700023)
    if not claims.get("jti") or "nbf" not in claims:
        raise aadsts(50027)
    for registered in credentials(view, client_id, "certificate"):
        if "_pem" in registered:
            certificate = x509.load_pem_x509_certificate(registered["_pem"].encode())
            key = certificate.public_key()
            usable = isinstance(key, rsa.RSAPublicKey) and assertion.is_signed_by(key)
            if usable and _names(assertion, certificate):
                return
    raise aadsts(700027)


def _verify_federated(request: Request, view: View, assertion: Jwt) -> None:
    claims = assertion.claims
    trusted = credentials(view, request.form["client_id"], "federatedIdentityCredential")
    if not trusted:
        raise aadsts(70025)
    if not (trusted := [it for it in trusted if it["issuer"] == claims["iss"]]):
        raise aadsts(700211)
    if not (trusted := [it for it in trusted if it["subject"].lower() == claims["sub"].lower()]):
        raise aadsts(700213)
    if not (trusted := [it for it in trusted if it["subject"] == claims["sub"]]):
        raise aadsts(7002138)
    if not any(claims["aud"] in it["audiences"] for it in trusted):
        raise aadsts(700212)
    if not assertion.is_signed_by(key_named(ISSUER).public_key()):
        raise aadsts(700027)
