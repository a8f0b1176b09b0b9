"""The manual's Python runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["README.md", "python.md", "causes.md"])
def test_the_examples_run(name):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGES[name].read_text("utf-8"), re.S):
        exec(example, names)
    assert names["run"].ids


@pytest.mark.parametrize("name", sorted(PAGES))
def test_every_link_leads_to_a_file(name):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[name].read_text("utf-8"))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []
