"""A real dnsmasq, as the only resolver of a network namespace that has nothing but loopback."""

import signal
from collections.abc import Mapping, Sequence

from harness.process import Process, wait_until
from harness.tools import tool
from harness.workspace import Workspace

ZONE = "example.test"
# Look-ups under this name are forwarded to a port that nothing answers on. Outside ZONE and this,
# they are refused.
SILENT_ZONE = "silent.test"

_ENTER = """
"$1" link set lo up
mount --bind resolv.conf /etc/resolv.conf
mount --bind hosts /etc/hosts
shift && exec "$@"
"""


class Dnsmasq:
    """It ends with the workspace. Records have a TTL of an hour, to tempt any cache."""

    def __init__(self, workspace: Workspace, hosts_file: str = "") -> None:
        self._workspace = workspace
        self._records = workspace.path / "records"
        self._log = workspace.path / "dnsmasq.log"
        self._records.touch()
        self._log.touch()
        (workspace.path / "resolv.conf").write_text(f"nameserver 127.0.0.1\nsearch {ZONE}\n")
        (workspace.path / "hosts").write_text(f"127.0.0.1 localhost\n{hosts_file}")
        self._process = workspace.spawn(
            *("unshare", "--map-root-user", "--net", "--mount", "sh", "-ec", _ENTER, "sh"),
            *(tool("ip"), tool("dnsmasq"), "--no-daemon", "--conf-file=/dev/null", "--no-resolv"),
            *("--no-hosts", "--listen-address=127.0.0.1", "--bind-interfaces", "--local-ttl=3600"),
            *(f"--local=/{ZONE}/", f"--server=/{SILENT_ZONE}/127.0.0.1#5300", "--log-queries"),
            *(f"--cname=alias.{ZONE},target.{ZONE}", f"--addn-hosts={self._records}"),
            f"--log-facility={self._log}",
        )
        self._await_loads(1)

    def publish(self, records: Mapping[str, Sequence[str]]) -> None:
        """Replaces all records. They are being served when this returns."""
        loads = self._loads()
        lines = (f"{address} {name}\n" for name, it in records.items() for address in it)
        self._records.write_text("".join(lines))
        self._process.send_signal(signal.SIGHUP)
        self._await_loads(loads + 1)

    def queries(self, name: str, kind: str = "A") -> int:
        return self._log.read_text().count(f"query[{kind}] {name} from")

    @property
    def enter(self) -> tuple[str, ...]:
        """Put before a command, it runs that inside the namespace."""
        spaces = ("--user", "--net", "--mount")
        return (
            "nsenter",
            f"--target={self._process.pid}",
            *spaces,
            "--preserve-credentials",
            "--wd",
        )

    def start_apply(self) -> Process:
        self._workspace.run("version")  # initialises, which may need the real network
        return self._workspace.spawn(
            *self.enter,
            tool(self._workspace.cli),
            *("apply", "-json", "-auto-approve", "-parallelism=20"),
        )

    def _loads(self) -> int:
        return self._log.read_text().count(f"read {self._records}")

    def _await_loads(self, count: int) -> None:
        wait_until(lambda: self._loads() >= count or self._process.so_far().code is not None)
        if self._loads() < count:
            raise AssertionError(self._process.so_far().text)
