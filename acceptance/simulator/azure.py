"""The simulated tenant as handlers see it: its objects, replicas, limits and switches."""

import random
import re
from collections import Counter
from typing import Literal

from simulator.clouds import Cloud
from simulator.data import Data
from simulator.directory import Directory
from simulator.limits import Limits
from simulator.messages import Request
from simulator.resources import Resources
from simulator.roles import DEFINITIONS, Roles
from simulator.store import Document, Lag, View
from simulator.switches import DECLARED, Switch
from simulator.tokens import Tokens
from simulator.world import DAY, World

# "sticky" keeps a caller on one replica for `sticky_seconds`; "round_robin" turns for each URL.
Choice = Literal["random", "round_robin", "sticky"]


class Azure(World):
    def __init__(self, cloud: Cloud, local_host: str, seed: int, replicas: int) -> None:
        super().__init__(seed, replicas)
        self.cloud = cloud
        self.local_host = local_host  # the listener for plain HTTP, which is also the proxy
        self.lag: Lag = 0  # of the writes that arrive as requests
        self.choice: Choice = "random"
        self.sticky_seconds = 1.0
        self.page_size = 100
        self.limits = Limits()
        self.tokens = Tokens(self.tenant_id, self.now)
        self.directory = Directory(self)
        self.resources = Resources(self, self.directory)
        self.roles = Roles(self)
        self.data = Data(self, cloud, self.resources)
        self._switches: dict[Switch, bool] = {}
        self._turns: Counter[tuple[str, ...]] = Counter()
        self._draw = random.Random(f"replicas/{seed}")

        self.resources.add_subscription(self.subscription_id)
        self.caller = self.directory.add_client("terraform", age=30 * DAY)
        self.caller_graph_role = self.directory.add_app_role(
            self.caller.principal, "Directory.ReadWrite.All"
        )
        self.caller_arm_role = self.roles.assign(self.caller.object_id, "Owner", age=30 * DAY)

    def switch(self, **settings: bool) -> None:
        self._switches |= {DECLARED[name]: value for name, value in settings.items()}

    def is_on(self, switch: Switch) -> bool:
        return self._switches.get(switch, switch.default)

    def view(self, request: Request, observer: str) -> View:
        """The replica of this observer that serves the request, the same one throughout."""
        if observer not in request.views:
            replica = self._pick(request, observer) % self.store.replicas[observer]
            request.views[observer] = View(self.store, observer, replica)
        return request.views[observer]

    def get(self, object_id: str) -> Document | None:
        """The latest version of an object, by its ID as Terraform prints it."""
        return self.store.primary.get(_key(object_id))

    def update(self, object_id: str, changes: Document, lag: Lag = 0) -> None:
        self.store.update(_key(object_id), changes, lag)

    def delete(self, object_id: str, lag: Lag = 0) -> None:
        if _key(object_id).lower() in self.store.tables["arm"]:
            self.resources.delete(object_id, lag)
        else:
            self.store.delete(_key(object_id), lag)

    def arrival(self, object_id: str, observer: str) -> float:
        """When the observer's last replica gets the object's latest write, as time.time()."""
        return self.store.arrival(_key(object_id), observer)

    def _pick(self, request: Request, observer: str) -> int:
        if observer == "graph" and "scp" in request.claims:
            return 0  # Graph binds a signed-in user to the replica that has their writes.
        if self.choice == "round_robin":
            turn = (observer, request.caller, request.target)
            self._turns[turn] += 1
            return self._turns[turn] - 1
        if self.choice == "sticky":
            period = int(request.time / self.sticky_seconds)
            draw = random.Random(f"{self.seed}/{observer}/{request.caller}/{period}")
            return draw.getrandbits(32)
        return self._draw.getrandbits(32)


def _key(object_id: str) -> str:
    """A role definition is stored once, whatever scope its ID is spelled under."""
    role = re.search(f"{DEFINITIONS}/[^|/]+", object_id, re.IGNORECASE)
    return role[0] if role else object_id
