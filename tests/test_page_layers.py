"""The page's imports run one way, and only its table of roles knows how a transformer is built."""

import json
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import exploded

SOURCE = Path(__file__).resolve().parents[1] / "static" / "src"
LAYERS = ["basics", "api", "model", "selection", "widgets", "features", "shell", "main.tsx"]
# The table of roles, and the panels that belong to one role each.
KNOWS_DESIGNS = ("model/roles/", "features/inspector/topics/", "features/inspector/attention/")
FAMILIES = ["gpt2", "gemma-3-270m", "gemma-2-2b", "t5-small", "textbook"]


@pytest.fixture(scope="module")
def imports():
    """Each importer and what it imports, as paths within the source. Types count too."""
    deno = Path(sys.executable).with_name("deno")
    asked = [deno, "info", "--json", "src/main.tsx"]
    graph = json.loads(subprocess.check_output(asked, cwd=SOURCE.parent))
    pairs = [
        [Path(url2pathname(urlsplit(url).path)) for url in (module["specifier"], kind["specifier"])]
        for module in graph["modules"]
        for dependency in module.get("dependencies", [])
        for kind in filter(None, map(dependency.get, ("code", "type")))
        if "specifier" in kind
    ]
    found = {
        tuple(path.relative_to(SOURCE).parts for path in pair)
        for pair in pairs
        if all(path.is_relative_to(SOURCE) and path.suffix != ".css" for path in pair)
    }
    assert {importer[0] for importer, _ in found} == set(LAYERS)
    return sorted(found)


def listed(pairs):
    return "\n".join(f"{'/'.join(a)} imports {'/'.join(b)}" for a, b in pairs)


def test_no_layer_imports_a_higher_one(imports):
    upward = [(a, b) for a, b in imports if LAYERS.index(b[0]) > LAYERS.index(a[0])]
    assert not upward, listed(upward)


def test_no_feature_imports_another(imports):
    across = [(a, b) for a, b in imports if a[0] == b[0] == "features" and a[1] != b[1]]
    assert not across, listed(across)


def test_no_folders_form_a_cycle(imports):
    folders = TopologicalSorter()
    for a, b in imports:
        fork = next(at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y) + 1
        if fork < min(len(a), len(b)):
            folders.add("/".join(a[:fork]), "/".join(b[:fork]))
    assert list(folders.static_order())


def test_only_the_roles_know_a_parts_name_or_a_setting():
    parts = [part for id in FAMILIES for part in exploded.describe(id).graph.parts.values()]
    # A name that is also a role, or a plain word, cannot be told from those.
    names = {part.label.name for part in parts if re.search(r"[._]", part.label.name)}
    names |= {"cross_attn", "attn", "probs", "embed", "blocks."}
    named = "|".join(map(re.escape, names))
    pattern = re.compile(rf"""["`/.]({named})(?![\w,;) ])|\b[sS]pec\b""")
    found = [
        f"{path}:{number}: {line.strip()}"
        for file in sorted(SOURCE.rglob("*.ts*"))
        if not (path := file.relative_to(SOURCE).as_posix()).startswith((*KNOWS_DESIGNS, "api/"))
        and ".test." not in path
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        if pattern.search(line) and not re.match(r"\s*(import|//|/?\*)", line)
    ]
    assert not found, "\n".join(found)
