"""The HCL in the documentation and the examples, made ready for `terraform validate`."""

import re
import textwrap
from collections.abc import Iterator

from harness.tools import REPOSITORY

_FENCE = re.compile(r"^( *)```(?:hcl|terraform|tf)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
_DECLARATION = re.compile(r'^(resource|data|variable|module) "([\w-]+)"(?: "([\w-]+)")?', re.M)
_LOCALS = re.compile(r"^locals \{$(.*?)^\}", re.MULTILINE | re.DOTALL)
_TYPES = r"(?:azuread|azurerm|time|terraform|propagation|stable|helm|kubernetes)_\w+"
_REFERENCE = re.compile(
    r"(?P<address>^ *(?:from|to) +=.*$)|"
    rf"(?<![\w./\"-])(?:var|local|module|(?:data\.)?{_TYPES})\.[\w-]+",
    re.MULTILINE,
)
_PREFIXES = {"resource": "", "data": "data.", "variable": "var.", "module": "module."}

UNKNOWN = 'variable "unknown" {\n  type = any\n}\n'


def documented_blocks() -> Iterator[tuple[str, str]]:
    """Each fenced block, with a name that says where it is."""
    for page in [*REPOSITORY.glob("*.md"), *sorted(REPOSITORY.glob("docs/**/*.md"))]:
        text = page.read_text()
        for fence in _FENCE.finditer(text):
            line = text.count("\n", 0, fence.start()) + 1
            yield f"{page.relative_to(REPOSITORY)}-line-{line}", textwrap.dedent(fence[2])


def with_context(fragment: str) -> str:
    """Replaces whatever the fragment refers to without declaring it by an unknown value."""
    declared = {
        _PREFIXES[kind] + ".".join(filter(None, labels))
        for kind, *labels in _DECLARATION.findall(fragment)
    }
    for body in _LOCALS.findall(fragment):
        declared |= {f"local.{name}" for name in re.findall(r"^  (\w+) +=", body, re.MULTILINE)}
    return UNKNOWN + _REFERENCE.sub(
        lambda found: found[0] if found["address"] or found[0] in declared else "var.unknown",
        fragment,
    )


def module_call(name: str, source: str, text: str) -> str:
    """Calls the module whose files hold `text`, with an unknown value for each variable."""
    variables = re.findall(r'^variable "([\w-]+)"', text, re.MULTILINE)
    arguments = "".join(f"  {variable} = var.unknown\n" for variable in variables)
    return f'module "{name}" {{\n  source = "{source}"\n{arguments}}}\n'
