"""Access tokens, signed with a key that only this simulator has."""

import base64
import hmac
import json
import secrets
from collections.abc import Callable, Collection

from simulator.store import Document


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


class TokenError(Exception):
    """The token is "missing", "invalid", "expired" or for another "audience"."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Tokens:
    def __init__(self, tenant_id: str, now: Callable[[], float]) -> None:
        self.lifetime = 3599
        self.issued: list[str] = []
        self._tenant_id = tenant_id
        self._now = now
        self._key = secrets.token_bytes(32)
        self._opaque: dict[str, str] = {}

    def issue(self, audience: str, object_id: str, *, opaque: bool = False, **more: object) -> str:
        """A token with `scp` among its claims stands for a signed-in user."""
        now = int(self._now())
        claims = {"aud": audience, "oid": object_id, "sub": object_id, "tid": self._tenant_id}
        times = {"iat": now, "nbf": now, "exp": now + self.lifetime, "uti": secrets.token_hex(8)}
        parts = ({"typ": "JWT", "alg": "HS256"}, claims | times | more)
        signed = ".".join(base64url(json.dumps(part).encode()) for part in parts)
        token = f"{signed}.{self._signature(signed)}"
        if opaque:
            handle = secrets.token_urlsafe(96)
            self._opaque[handle], token = token, handle
        self.issued.append(token)
        return token

    def verify(self, token: str, audiences: Collection[str]) -> Document:
        if not token:
            raise TokenError("missing")
        signed, _, signature = self._opaque.get(token, token).rpartition(".")
        if signature != self._signature(signed):
            raise TokenError("invalid")
        claims: Document = json.loads(from_base64url(signed.partition(".")[2]))
        if claims["exp"] < self._now():
            raise TokenError("expired")
        if claims["aud"].rstrip("/") not in audiences:
            raise TokenError("audience")
        return claims

    def _signature(self, signed: str) -> str:
        return base64url(hmac.digest(self._key, signed.encode(), "sha256"))
