"""Azure's rate limits, as token buckets."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    per_second: float
    burst: float


# Graph's (in resource units) and ARM's are documented. For identities only the rates are, so the
# bursts assume a window of 20 seconds. Login's threshold is unpublished.
RATES = {
    "graph": Rate(350, 3500),
    "graph key credentials": Rate(2.5, 150),
    "arm": Rate(25, 250),
    "identity": Rate(0.5, 10),
    "identities of a subscription": Rate(10, 200),
    "identities of a tenant": Rate(30, 600),
    "login": Rate(10, 100),
}


class Limits:
    """Change `rates` to throttle harder; remove an entry to lift that limit."""

    def __init__(self) -> None:
        self.rates = dict(RATES)
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}

    def charge(self, name: str, account: str, cost: float = 1) -> float:
        """Returns 0 if the request may pass, else the seconds until it could."""
        rate = self.rates.get(name)
        if rate is None:
            return 0
        now = time.monotonic()
        level, then = self._buckets.get((name, account.lower()), (rate.burst, now))
        level = min(rate.burst, level + (now - then) * rate.per_second)
        if level < cost:
            return (cost - level) / rate.per_second
        self._buckets[name, account.lower()] = (level - cost, now)
        return 0
