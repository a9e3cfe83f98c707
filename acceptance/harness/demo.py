"""Applies examples/aks against the simulator twice: without its wait, and with it."""

import re
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

from harness.process import Result
from harness.tools import REPOSITORY
from harness.workspace import Workspace
from simulator import Lag, Simulator

EXAMPLE = REPOSITORY / "examples/aks"
WAIT = "propagation_wait.aks"
CLUSTER = "azurerm_kubernetes_cluster.main"
LOGIN_LAG = 40
AKS_LAG = 55
# Graph has no lag, so azuread's own checks pass at once, as they do in the reported failures.
LAG: dict[str, Lag] = {"login": LOGIN_LAG, "aks": [AKS_LAG]}


def remove_wait(configuration: str) -> str:
    text = re.sub(r'(?ms)^resource "propagation_wait" .*?^}\n', "", configuration)
    return text.replace(f"depends_on = [{WAIT}]", "")


class Attempt:
    """One apply of the example, in a tenant of its own. It starts at once."""

    def __init__(self, stack: ExitStack, cli: str, *, with_wait: bool) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="demo-")))
        self.simulator = stack.enter_context(Simulator())
        self.simulator.lag = LAG
        self.workspace = stack.enter_context(Workspace(folder, self.simulator, cli))
        self.workspace.copy(EXAMPLE)
        if not with_wait:
            self.workspace.write(remove_wait((EXAMPLE / "main.tf").read_text()))
        self._apply = self.workspace.start_apply()

    def follow(self) -> Result:
        """Prints each resource as it completes, then the outcome."""
        shown = 0
        while True:
            result = self._apply.so_far()
            for event in result.events[shown:]:
                waiting = event["type"] == "apply_start" and event["@message"].startswith(WAIT)
                if waiting or event["type"] in ("apply_complete", "apply_errored"):
                    print(f"   {event['@message'].partition(' [id=')[0]}", flush=True)
            shown = len(result.events)
            if result.code is not None:
                break
            time.sleep(0.5)
        outcomes = [f"Error: {_gist(error['summary'])}" for error in result.errors]
        for outcome in outcomes or [result.stderr or "Apply complete."]:
            print(textwrap.fill(outcome, 96, initial_indent="   ", subsequent_indent="     "))
        return result


def _gist(summary: str) -> str:
    """Azure's code and message, without azurerm's wrapping."""
    found = re.search(r"with error: (.*)", summary, re.DOTALL)
    return found[1] if found else summary


def run(stack: ExitStack, cli: str = "terraform") -> tuple[Attempt, Result, Result]:
    """Returns the attempt with the wait, and the results without it and with it."""
    print(
        f"Applying examples/aks with the real {cli}, azuread and azurerm.\n"
        f"In this simulated Azure, a new principal reaches the last sign-in replica after "
        f"{LOGIN_LAG} s\nand AKS after {AKS_LAG} s. The demo takes about two minutes.",
        flush=True,
    )
    without, cured = (Attempt(stack, cli, with_wait=wait) for wait in (False, True))
    print("\n1. Without propagation_wait", flush=True)
    failure = without.follow()
    print("\n2. With propagation_wait", flush=True)
    return cured, failure, cured.follow()


def main() -> int:
    with ExitStack() as stack:
        cured, failure, success = run(stack)
        if "ServicePrincipalNotFound" not in failure.text or success.code != 0:
            print("\nThe demo did not go as it should.", file=sys.stderr)
            return 1
        print("\nThe wait's evidence:")
        for item in cured.workspace.state()[WAIT]["evidence"]:
            print("   {check}: {samples} samples, {misses} missed".format(**item))
    print("\nThe same configuration failed without the wait and passed in one apply with it.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
