"""What every part of the model shares: the store, the clock, chance and the tenant."""

import random
import time
import uuid
from datetime import UTC, datetime

from simulator.store import Store

DAY = 86400.0


class World:
    def __init__(self, seed: int, replicas: int) -> None:
        self.seed = seed
        self.store = Store(seed, replicas)
        self.skew = 0.0  # how far Azure's clock is ahead of this machine's, in seconds
        self._guids = random.Random(f"guids/{seed}")
        self.tenant_id = self.guid()
        self.subscription_id = self.guid()
        self.subscription = f"/subscriptions/{self.subscription_id}"

    def guid(self) -> str:
        return str(uuid.UUID(int=self._guids.getrandbits(128), version=4))

    def now(self) -> float:
        return time.time() + self.skew

    def timestamp(self, age: float = 0, *, precise: bool = False) -> str:
        """Graph writes whole seconds; ARM writes seven decimals."""
        moment = datetime.fromtimestamp(self.now() - age, UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%S.%f0Z" if precise else "%Y-%m-%dT%H:%M:%SZ")
