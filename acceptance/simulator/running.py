"""The simulator as tests see it: a tenant behind listeners, with faults and a request log."""

import math
import random
import tempfile
import time
import traceback
import uuid
from collections.abc import Callable
from email.utils import formatdate
from pathlib import Path
from typing import Self

from simulator import services
from simulator.azure import Azure
from simulator.certificates import Authority
from simulator.clouds import CLOUDS, Cloud
from simulator.faults import Fault, Match, Rule
from simulator.messages import RefusalError, Request, Response
from simulator.routing import Handler, resolve
from simulator.server import Server

Condition = Callable[[Request], bool]

services.load()


class Simulator(Azure):
    """Listens from construction until `close`.

    With `cloud` (a key of CLOUDS) it answers to that cloud's real names, through its proxy.
    Without, login, Graph and ARM each have a port on localhost, found through `metadata_host`.
    """

    def __init__(self, cloud: str | None = None, seed: int = 1, replicas: int = 4) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="simulator-")
        self.authority = Authority(Path(self._folder.name))
        self._server = Server(self.authority, self.answer)
        self.unreachable = self._server.unreachable
        self._cloud_name = cloud
        self.latency = 0.0
        self.log: list[Request] = []
        self.crashes: list[str] = []
        self._rules: list[Rule] = []
        self._sites: dict[str, Callable[[Request], Response]] = {}
        super().__init__(
            CLOUDS[cloud] if cloud else Cloud("Simulated", *(self._listen() for _ in range(3))),
            self._listen(),
            seed,
            replicas,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()
        self._folder.cleanup()

    def network_environment(self) -> dict[str, str]:
        """Sends everything but loopback to the simulator, and trusts its certificates."""
        proxy = f"http://{self.local_host}"
        variables = {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": "localhost,127.0.0.1"}
        lower_case = {name.lower(): value for name, value in variables.items()}
        return variables | lower_case | {"SSL_CERT_FILE": str(self.authority.file)}

    def login_environment(self) -> dict[str, str]:
        """Names the cloud and signs in as `caller`."""
        return {
            "ARM_ENVIRONMENT" if self._cloud_name else "ARM_METADATA_HOSTNAME": self._cloud_name
            or self.cloud.arm,
            "ARM_TENANT_ID": self.tenant_id,
            "ARM_SUBSCRIPTION_ID": self.subscription_id,
            "ARM_CLIENT_ID": self.caller.client_id,
            "ARM_CLIENT_SECRET": self.caller.secret.value,
            "ARM_RESOURCE_PROVIDER_REGISTRATIONS": "none",
            "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
        }

    def serve(self, host: str, handler: Callable[[Request], Response]) -> None:
        """Answers every request for this host name with the handler."""
        self._sites[host] = handler

    def fail(
        self,
        fault: Fault,
        service: str | None = None,
        method: str | None = None,
        path: str = "",
        *,
        when: Condition | None = None,
        nth: int | None = None,
        after: int = 0,
        times: float = math.inf,
        share: float = 1,
    ) -> Rule:
        """Breaks the matching requests: all, the `nth` (from 1), or some `after` a number."""
        draw = random.Random(f"faults/{self.seed}/{len(self._rules)}")
        match = Match(service, method, path, when)
        rule = Rule(fault, match, nth or after + 1, 1 if nth else times, share, draw)
        self._rules.append(rule)
        return rule

    def requests(
        self,
        service: str | None = None,
        method: str | None = None,
        path: str = "",
        when: Condition | None = None,
    ) -> list[Request]:
        return list(filter(Match(service, method, path, when), self.log))

    def clear_log(self) -> None:
        """First lets in the requests that a finished client had already sent."""
        self._server.drain()
        self.log.clear()

    def answer(self, request: Request) -> Response:
        self.store.notice_request(request.time)
        time.sleep(self.latency / 2)
        with self.store.lock:
            handler = self._handler(request)
            faults = [rule.fault for rule in self._rules if rule.fires(request)]
        request.faulted = bool(faults)
        if faults:
            response = faults[0](request, lambda: self._run(handler, request))
        else:
            response = self._run(handler, request)
        request.status = response.status
        self.log.append(request)
        time.sleep(self.latency / 2)
        id_header = "request-id" if request.service == "graph" else "x-ms-request-id"
        stamps = {"Date": formatdate(self.now(), usegmt=True), id_header: str(uuid.uuid4())}
        return Response(
            response.status, response.body, stamps | response.headers, response.delivery
        )

    def _listen(self) -> str:
        return f"localhost:{self._server.listen()}"

    def _handler(self, request: Request) -> Handler:
        if site := self._sites.get(request.host):
            request.service = "site"
            return lambda _azure, request: site(request)
        return resolve(self, request)

    def _run(self, handler: Handler, request: Request) -> Response:
        try:
            with self.store.lock:
                return handler(self, request)
        except RefusalError as refusal:
            return refusal.response
        except Exception:  # A bug in a handler must fail the test, not look like an outage.
            self.crashes.append(traceback.format_exc())
            return Response(501, {"error": {"code": "SimulatorBug", "message": self.crashes[-1]}})
