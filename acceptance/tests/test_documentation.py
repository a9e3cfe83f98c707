"""Every example, and every HCL block in the README and docs/, is valid and formatted."""

import json
import re
import shutil

from harness import REPOSITORY, tool
from harness.snippets import UNKNOWN, documented_blocks, module_call, with_context

EXAMPLES = REPOSITORY / "examples"
EXAMPLE_FILES = sorted(it for it in EXAMPLES.rglob("*.tf") if ".terraform" not in it.parts)


def blocks_of_their_own():
    """The reference pages repeat the examples."""
    examples = {file.read_text() for file in EXAMPLE_FILES}
    return {name: text for name, text in documented_blocks() if text not in examples}


def problems(workspace, fragments, examples=()):
    """Validates all as modules of one root, because azurerm is slow to start."""
    shutil.copytree(EXAMPLES, workspace.path / "examples", ignore=shutil.ignore_patterns(".terra*"))
    modules = {}
    for folder in examples:
        files = sorted(folder.glob("*.tf"))
        text = "".join(file.read_text() for file in files)
        name = str(folder.relative_to(REPOSITORY))
        if "required_providers" in text:
            modules[name] = text
        else:
            for file in files:
                (workspace.path / name / file.name).unlink()
            fragments = fragments | {name: text}

    root = UNKNOWN
    for name, text in fragments.items():
        # Only a root module may import, so those blocks are checked from there.
        imports = re.compile(r"^import \{$.*?^\}\n", re.MULTILINE | re.DOTALL)
        for block in imports.findall(text):
            target = re.search(r"to +=\s*(\w+)\.([\w-]+)", block)
            if f'"{target[1]}" "{target[2]}"' in text:
                block = re.sub(r"to +=\s*", f"to = module.m{len(modules)}.", block)
            root += with_context(block).removeprefix(UNKNOWN)
        modules[name] = with_context(imports.sub("", text))
        workspace.write(modules[name], f"{name}/main.tf")
    for index, (name, text) in enumerate(modules.items()):
        root += module_call(f"m{index}", f"./{name}", text)
    if any('"azurerm_' in text for text in modules.values()):
        root += 'provider "azurerm" {\n  features {}\n}\n'
    workspace.write(root)

    report = json.loads(workspace.run("validate", "-json", expect=None).stdout)
    return [
        f"{it.get('range', {}).get('filename')}: {it['summary']}: {it['detail']}"
        for it in report["diagnostics"]
        if it["summary"] != "Redundant empty provider block"  # only because it became a module
    ]


def test_all_of_it_validates(terraform):
    blocks = blocks_of_their_own()
    assert any(name.startswith("README.md") for name in blocks)
    found = problems(terraform, blocks, sorted({file.parent for file in EXAMPLE_FILES}))
    assert not found, "\n".join(found)


def test_a_mistake_in_a_fragment_is_found(terraform):
    fragment = (
        'resource "propagation_wait" "w" {\n  ids = [azuread_group.g.id]\n  timeout = "%s"\n}\n'
    )
    [problem] = problems(terraform, {"good": fragment % "5m", "bad": fragment % "5 minutes"})
    assert problem.startswith("bad/main.tf: Invalid timeout")


def test_all_of_it_is_formatted(sandbox):
    for name, text in blocks_of_their_own().items():
        (sandbox.path / f"{name.replace('/', '-')}.tf").write_text(text)
    check = ("fmt", "-check", "-diff", "-recursive", "-no-color", ".", str(EXAMPLES))
    sandbox.spawn(tool("terraform"), *check).wait(expect=0)


def test_links_between_pages_lead_somewhere():
    pages = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]
    broken = [
        f"{page.relative_to(REPOSITORY)}: {target}"
        for page in pages
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert not broken
