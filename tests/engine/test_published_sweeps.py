"""The example notebook finds what Wang et al. (2022) and Meng et al. (2022) found."""

import re
from pathlib import Path

import nbformat
import pytest

import exploded

BOOK = Path(__file__).parents[2] / "examples" / "path_patching.ipynb"
# Percentages of the gap, from path patching with plain edits on 20 other prompts.
DIRECT = {"9.9": -75, "9.6": -21, "10.0": -17, "10.7": 45, "11.10": 14}


@pytest.mark.real_models
def test_the_notebook_finds_the_published_heads_and_sites(load, monkeypatch, capsys):
    monkeypatch.setattr(exploded, "load", load)
    names = {}
    for cell in nbformat.read(BOOK, 4).cells:
        assert not cell.get("outputs")
        if cell.cell_type == "code":
            exec(cell.source, names)
    *heads, ends, early, late, mlps = capsys.readouterr().out.splitlines()
    direct, steering = (
        {head: int(share) for head, share in re.findall(r"(\S+) (\S+)%", line)} for line in heads
    )
    assert direct == pytest.approx(DIRECT, abs=5)
    assert {head for head, share in steering.items() if share < 0} == {"7.3", "7.9", "8.6", "8.10"}
    clean, noisy, *sites = map(float, re.findall(r"([\d.]+)%", ends + early + late))
    assert noisy < clean / 50
    assert [chance > clean / 2 for chance in sites] == [True, False, False, True]
    assert re.fullmatch("The MLPs around block [0-3], at “Jobs”", mlps)
