"""Where the CLIs and the providers are, and a filesystem mirror that links to them."""

import os
import platform
import re
import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = REPOSITORY / "build/tools"
PLUGINS = TOOLS / "plugins"
CLIS = ("terraform", "tofu")
BINARY_NAME = "terraform-provider-propagation"
_MAKEFILE = dict(
    re.findall(r"^(\w+) := (.*)$", (REPOSITORY / "Makefile").read_text(), re.MULTILINE)
)
SOURCE = _MAKEFILE["SOURCE"]
VERSION = _MAKEFILE["VERSION"]
MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"

_MACHINE = platform.machine().lower()
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(_MACHINE, _MACHINE)
PLATFORM = f"{platform.system().lower()}_{_ARCHITECTURE}"


def tool(name: str) -> str:
    found = shutil.which(name, path=f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if found is None:
        raise FileNotFoundError(f"{name} is neither in {TOOLS / 'bin'} nor on the PATH")
    return found


def provider_binary() -> Path:
    return REPOSITORY / os.environ.get("PROPAGATION_BINARY", f"build/dev/{BINARY_NAME}")


def write_cli_configuration(folder: Path) -> Path:
    """Makes a mirror of links in the folder; other providers come from their registry."""
    mirror = folder / "mirror"
    ours = mirror / SOURCE / VERSION / PLATFORM
    ours.mkdir(parents=True)
    (ours / f"{BINARY_NAME}_v{VERSION}").symlink_to(provider_binary())
    mirrored = {SOURCE}
    for package in PLUGINS.glob(f"registry.terraform.io/*/*/*/{PLATFORM}"):
        for registry in ("registry.terraform.io", "registry.opentofu.org"):
            link = mirror.joinpath(registry, *package.parts[-4:])
            link.parent.mkdir(parents=True)
            link.symlink_to(package)
            mirrored.add("/".join(link.parts[-5:-2]))
    sources = ", ".join(f'"{source}"' for source in sorted(mirrored))
    configuration = folder / "cli.tfrc"
    configuration.write_text(
        "provider_installation {\n"
        f'  filesystem_mirror {{\n    path = "{mirror}"\n  }}\n'
        f"  direct {{\n    exclude = [{sources}]\n  }}\n"
        "}\n"
    )
    return configuration
