"""A Terraform or OpenTofu working directory."""

import json
import os
import re
import shutil
import textwrap
import zipfile
from dataclasses import dataclass
from pathlib import Path

from harness.process import Json, Process, Result
from harness.sandbox import Sandbox
from harness.tools import PLUGINS, SOURCE, tool, write_cli_configuration
from simulator import Simulator

GENERATED = "generated.tf"
# What a configuration mentions when it needs each provider, and the provider's source.
PROVIDERS = {
    "propagation": (r'"propagation[_"]|"stable_principal"', SOURCE),
    "azuread": (r'"azuread[_"]', "hashicorp/azuread"),
    "azurerm": (r'"azurerm[_"]', "hashicorp/azurerm"),
    "time": (r'"time_\w+" "|= time_\w+\.', "hashicorp/time"),
}


def hcl(value: object) -> str:
    """A Python value as an HCL literal."""
    return json.dumps(value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")


def dependant(address: str, name: str = "dependant") -> str:
    """A resource that starts when `address` completes, and again whenever it is replaced."""
    return f'\nresource "terraform_data" "{name}" {{\n  triggers_replace = {address}.id\n}}\n'


@dataclass
class Plan:
    json: Json
    result: Result
    file: Path

    @property
    def changes(self) -> dict[str, str]:
        """By address: "create", "update", "delete", "read" or "replace". Empty if nothing to do."""
        planned = self.json.get("resource_changes", [])
        actions = {change["address"]: change["change"]["actions"] for change in planned}
        return {
            address: "replace" if len(steps) > 1 else steps[0]
            for address, steps in actions.items()
            if steps != ["no-op"]
        }

    def change(self, address: str) -> Json:
        """A resource's `before`, `after` and `after_unknown`."""
        changes: list[Json] = self.json["resource_changes"]
        return dict(next(item["change"] for item in changes if item["address"] == address))

    def contents(self) -> bytes:
        """Everything in the saved plan, unpacked."""
        with zipfile.ZipFile(self.file) as archive:
            return b"".join(archive.read(name) for name in archive.namelist())


class Workspace(Sandbox):
    """Commands fail the test unless they exit with `expect`. `init` runs when it is needed."""

    def __init__(self, path: Path, simulator: Simulator | None, cli: str = "terraform") -> None:
        super().__init__(path, simulator)
        self.cli = cli
        self.variables: Json = {}
        self.env["TF_CLI_CONFIG_FILE"] = str(write_cli_configuration(self.private))
        self.env["TF_IN_AUTOMATION"] = "1"
        self._initialised_for: set[str] | None = None

    def write(self, text: str, name: str = "main.tf") -> None:
        """`required_providers` and azurerm's provider block are added unless the text has them."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        self._declare_providers(file.parent)

    def copy(self, folder: Path) -> None:
        shutil.copytree(folder, self.path, dirs_exist_ok=True)
        self._declare_providers(self.path)

    def start(self, *arguments: str) -> Process:
        self._initialise()
        (self.path / "terraform.tfvars.json").write_text(json.dumps(self.variables))
        return self.spawn(tool(self.cli), *arguments)

    def run(self, *arguments: str, expect: int | None = 0) -> Result:
        return self.start(*arguments).wait(expect)

    def start_apply(self, *arguments: str) -> Process:
        return self.start("apply", "-json", "-auto-approve", *arguments)

    def apply(self, *arguments: str, expect: int | None = 0) -> Result:
        return self.start_apply(*arguments).wait(expect)

    def destroy(self, *arguments: str, expect: int | None = 0) -> Result:
        return self.apply("-destroy", *arguments, expect=expect)

    def plan(self, *arguments: str) -> Plan:
        """Saves a plan; `apply(str(plan.file))` applies it."""
        file = self.path / "saved.tfplan"
        result = self.run("plan", "-json", f"-out={file}", *arguments)
        return Plan(json.loads(self.run("show", "-json", str(file)).stdout), result, file)

    def planned(self, *arguments: str) -> dict[str, str]:
        """Like `plan().changes`, at half the cost."""
        events = self.run("plan", "-json", *arguments).events
        changes = (event["change"] for event in events if event["type"] == "planned_change")
        return {change["resource"]["addr"]: change["action"] for change in changes}

    def failed_plan(self, *arguments: str) -> Result:
        return self.run("plan", "-json", *arguments, expect=1)

    def state_text(self) -> str:
        file = self.path / "terraform.tfstate"
        return file.read_text() if file.exists() else ""

    def state(self) -> dict[str, Json]:
        """The attributes of each resource instance, by address."""
        instances = {}
        for resource in json.loads(self.state_text() or "{}").get("resources", []):
            mode = "data" if resource["mode"] == "data" else None
            parts = (resource.get("module"), mode, resource["type"], resource["name"])
            for instance in resource["instances"]:
                index = f"[{hcl(instance['index_key'])}]" if "index_key" in instance else ""
                instances[".".join(filter(None, parts)) + index] = instance["attributes"]
        return instances

    def outputs(self) -> Json:
        return {name: it["value"] for name, it in json.loads(self.state_text())["outputs"].items()}

    def capture_log(self, level: str = "TRACE") -> Path:
        """Later commands append their TF_LOG to the returned file."""
        file = self.private / "terraform.log"
        self.env |= {"TF_LOG": level, "TF_LOG_PATH": str(file)}
        return file

    def _declare_providers(self, folder: Path) -> None:
        text = "".join(it.read_text() for it in folder.glob("*.tf") if it.name != GENERATED)
        used = {name: source for name, (sign, source) in PROVIDERS.items() if re.search(sign, text)}
        generated = ""
        if "required_providers" not in text:
            lines = "".join(f'    {name} = {{ source = "{it}" }}\n' for name, it in used.items())
            generated += f"terraform {{\n  required_providers {{\n{lines}  }}\n}}\n"
        if folder == self.path and "azurerm" in used and 'provider "azurerm"' not in text:
            generated += 'provider "azurerm" {\n  features {}\n}\n'
        (folder / GENERATED).write_text(generated)

    def _initialise(self) -> None:
        text = "".join(file.read_text() for file in self.path.rglob("*.tf"))
        needs = set(re.findall(r'source\s*=\s*"[^"]+"|module "[^"]+"', text))
        if self._initialised_for is None or not needs <= self._initialised_for:
            # Without local packages, init alone must reach the providers' registry.
            reach = {} if PLUGINS.exists() else self._own_network()
            self.spawn(tool(self.cli), "init", "-no-color", "-input=false", env=reach).wait()
            self._initialised_for = needs

    def _own_network(self) -> dict[str, str]:
        names = (it for it in self.env if it.upper().endswith(("_PROXY", "SSL_CERT_FILE")))
        return {name: os.environ.get(name, "") for name in names}
