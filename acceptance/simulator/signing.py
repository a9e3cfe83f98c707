"""Client certificates and an OIDC issuer: what signs the JWTs that stand in for a secret."""

import json
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import pkcs12

from simulator.store import Document
from simulator.tokens import base64url, from_base64url

ISSUER = "https://issuer.sim.test"
AUDIENCE = "api://AzureADTokenExchange"
PADDINGS = {
    "RS256": padding.PKCS1v15(),
    "PS256": padding.PSS(padding.MGF1(hashes.SHA256()), padding.PSS.DIGEST_LENGTH),
}


@cache
def key_named(name: str) -> rsa.RSAPrivateKey:
    """RSA keys are slow to make, so each name's is made once."""
    return rsa.generate_private_key(65537, 2048)


@dataclass(frozen=True)
class Jwt:
    header: Document
    claims: Document
    signed: bytes
    signature: bytes

    @classmethod
    def parse(cls, text: str) -> "Jwt":
        """Raises ValueError."""
        header, claims, signature = map(from_base64url, text.split("."))
        signed = text.rpartition(".")[0].encode()
        return cls(json.loads(header), json.loads(claims), signed, signature)

    def is_signed_by(self, key: rsa.RSAPublicKey) -> bool:
        try:
            key.verify(self.signature, self.signed, PADDINGS[self.header["alg"]], hashes.SHA256())
        except (InvalidSignature, KeyError):
            return False
        return True


def sign(key: rsa.RSAPrivateKey, claims: Document, **header: str) -> str:
    parts = ({"typ": "JWT", "alg": "RS256"} | header, claims)
    signed = ".".join(base64url(json.dumps(part).encode()) for part in parts)
    signature = key.sign(signed.encode(), PADDINGS["RS256"], hashes.SHA256())
    return f"{signed}.{base64url(signature)}"


def oidc_token(now: float, subject: str = "workload", lifetime: float = 600, **more: str) -> str:
    """With the defaults, it matches `add_federated_credential`'s."""
    claims = {"iss": ISSUER, "sub": subject, "aud": AUDIENCE, "jti": secrets.token_hex(8)}
    times = {"nbf": int(now), "exp": now + lifetime}
    return sign(key_named(ISSUER), claims | times | more)


class ClientCertificate:
    """Register it with `add_certificate(application, _pem=certificate.pem)`."""

    def __init__(self, name: str = "client") -> None:
        self.key = key_named(name)
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        now, validity = datetime.now(UTC), timedelta(days=365)
        self.x509 = x509.CertificateBuilder(
            subject,
            subject,
            self.key.public_key(),
            x509.random_serial_number(),
            now - validity,
            now + validity,
        ).sign(self.key, hashes.SHA256())
        self.pem = self.x509.public_bytes(serialization.Encoding.PEM).decode()

    def pfx(self, password: str = "", *, triple_des: bool = False, chain: str = "") -> bytes:
        """`chain` is the PEM of further certificates."""
        encryption: serialization.KeySerializationEncryption = serialization.NoEncryption()
        if password:
            builder = serialization.PrivateFormat.PKCS12.encryption_builder().kdf_rounds(2048)
            if triple_des:
                builder = builder.key_cert_algorithm(pkcs12.PBES.PBESv1SHA1And3KeyTripleDESCBC)
                builder = builder.hmac_hash(hashes.SHA1())
            encryption = builder.build(password.encode())
        others = x509.load_pem_x509_certificates(chain.encode()) if chain else None
        return pkcs12.serialize_key_and_certificates(None, self.key, self.x509, others, encryption)
