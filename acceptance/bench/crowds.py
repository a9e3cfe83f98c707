"""100 waits at once on ready objects of each kind, and on one object that they all want."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.page import machine, publish, table
from bench.usage import apply_seconds, measure_apply
from harness import Workspace
from harness.waits import block, ids
from simulator import Simulator

COUNT = 100
LATENCY = 0.12
OLD = 3600  # seconds, so that no margin is owed
AT_ONCE = 4  # kinds, which mostly queue for their budgets

Body = Callable[[Simulator, str], str]


def bare_guid(sim: Simulator, name: str) -> str:
    return ids(sim.directory.add_group(name).object_id)


def identity(sim: Simulator, name: str) -> str:
    return ids(sim.resources.add_identity(name, age=OLD).id)


def custom_role(sim: Simulator, name: str) -> str:
    return ids(sim.roles.add_definition(name, actions=["*/read"]))


def role_of_another(sim: Simulator, name: str) -> str:
    return ids(sim.roles.assign(sim.directory.add_group(name).object_id, "Reader", age=OLD))


def own_role(sim: Simulator, name: str) -> str:
    scope = sim.resources.add_group(name).id
    return ids(sim.roles.assign(sim.caller.object_id, "Contributor", scope, age=OLD))


def own_vault_role(sim: Simulator, name: str) -> str:
    scope = sim.data.add_vault(name).id
    return ids(sim.roles.assign(sim.caller.object_id, "Key Vault Secrets User", scope, age=OLD))


def sign_in(sim: Simulator, name: str) -> str:
    client = sim.directory.add_client(name)
    return block("sign_in", client_id=client.client_id, client_secret=client.secret.value)


# Each kind, and whether all the waits are for the same object.
KINDS: dict[str, tuple[Body, bool]] = {
    "bare GUIDs": (bare_guid, False),
    "user-assigned identities": (identity, False),
    "custom roles": (custom_role, False),
    "other principals' role assignments": (role_of_another, False),
    "the caller's roles on resource groups": (own_role, False),
    "the caller's roles on vaults": (own_vault_role, False),
    "sign-ins": (sign_in, False),
    "the same user-assigned identity": (identity, True),
    "the same role on a vault": (own_vault_role, True),
    "the same sign-in": (sign_in, True),
}


def measure(kind: str) -> list[object]:
    body, same = KINDS[kind]
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulator() as sim,
        Workspace(Path(folder), sim) as workspace,
    ):
        sim.latency = LATENCY
        bodies = [body(sim, "one")] * COUNT if same else [body(sim, f"n{n}") for n in range(COUNT)]
        waits = (f'resource "propagation_wait" "w{n}" {{\n{it}}}\n' for n, it in enumerate(bodies))
        result, usage = measure_apply(workspace, "".join(waits))
        throttled = sum(it.status == 429 for it in sim.log)
        seconds, cpu = f"{apply_seconds(result):.0f} s", f"{usage.cpu_seconds:.1f} s"
        return [kind, seconds, cpu, len(sim.log), throttled]


def main() -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        rows = list(pool.map(measure, KINDS))
    header = [f"{COUNT} waits on", "Time", "CPU", "Requests", "429s"]
    publish("crowds", table(header, rows), machine())


if __name__ == "__main__":
    main()
