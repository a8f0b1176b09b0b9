"""A run that was made in Python is the very run that its address asks the server for."""

import gc
import shutil
import weakref
from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.edits import without_positions
from exploded.packed.layout import LAYOUT
from exploded_app.runs.edit_links import parse
from exploded_app.runs.handover import hand_over

CHECKPOINTS = Path(__file__).parents[1] / "engine" / "fixtures" / "checkpoints"
ALL = slice(None)


def recipe_of(fields):
    """What the page posts for this address."""

    def numbers(name):
        return [int(id) for id in fields[name].split(",")] if name in fields else None

    recipe = {"model": fields["model"], "positions": fields.get("positions") != "off"}
    recipe["edits"] = [edit.model_dump() for edit in parse([fields.get("edits", "")], None, False)]
    exact = numbers("source_ids" if "target" in fields else "ids")
    recipe |= {"ids": exact} if exact else {"prompt": fields["prompt"]}
    if "bos" in fields:
        recipe["bos"] = fields["bos"] == "on"
    if "target" in fields:
        recipe["target"] = numbers("ids") or fields["target"]
    return recipe


def served(client, run):
    store = client.app.state.store
    fields = hand_over(store, run)
    answer = client.post("/api/runs", json=recipe_of(fields))
    assert answer.status_code == 200, answer.text
    assert store.run(answer.json()["id"]) is run
    return fields


def test_text_stays_text_and_a_preset_keeps_its_id(client):
    model = exploded.load("tiny")
    fields = served(client, model.run(" a <b>\n中 "))
    assert fields == {"model": "tiny", "prompt": " a <b>\n中 "}
    assert client.app.state.store.catalogue.loaded["tiny"] is model


def test_tokens_that_no_text_gives_go_as_ids(client, load):
    assert served(client, load("tiny").run([97, 228]))["ids"] == "97,228"


def test_edits_are_spelled_as_the_page_spells_them(client, load):
    edits = [
        Edit.zero("blocks.1.attn.z", (ALL, 0)),
        Edit.scale("blocks.0.mlp_out", -1, 0.1),
        Edit.zero("blocks.0.attn_out"),
        Edit.set("blocks.1.attn.pattern", (0, slice(1, 3)), 0.5),
    ]
    run = load("tiny").run("abcab", edits=[*without_positions(load("tiny").graph), *edits])
    fields = served(client, run)
    assert fields["positions"] == "off"
    assert fields["edits"].split(";") == [
        "zero blocks.1.attn.z :,0",
        "scale blocks.0.mlp_out 4 value:0.1",
        "zero blocks.0.attn_out",
        "set blocks.1.attn.pattern 0,1:3 value:0.5",
    ]


@pytest.mark.parametrize("name", ["tiny", "textbook", CHECKPOINTS / "t5-relu-tied-v4"])
def test_any_edit_of_any_slice_comes_back_as_it_was(client, load, name):
    model, dice = load(name), np.random.default_rng(0)
    target = [3, 1, 2] if model.spec.encoder_blocks else None
    plain = model.run([1, 2, 3, 1], target=target)
    items = [ALL, 0, -1, slice(1, None), slice(None, 2), slice(None, None, -1), slice(0, None, 2)]
    for part in dice.choice([n for n in plain.names if "resid" in n or "attn" in n], 25):
        part = str(part)
        index = tuple(items[n] for n in dice.integers(len(items), size=len(plain.shape(part))))
        array = dice.normal(size=plain[part, *index].shape)
        edits = [
            Edit.add(part, index, array),
            Edit.scale(part, index, dice.normal()),
            Edit.patch(part, index, plain),
            Edit.scale(part, index, dice.normal(size=array.shape[-1:])),
        ]
        served(client, plain.again(edits))


def test_a_held_edit_that_is_unknown_or_changed_is_refused(client, load):
    run = load("tiny").run("ab", edits=[Edit.add("embed", ALL, load("tiny").run("cd")["embed"])])
    recipe = recipe_of(served(client, run))
    for change, cause in [({"held": "0"}, "made in Python"), ({"value": 1}, "its own values")]:
        changed = recipe | {"edits": [recipe["edits"][0] | change]}
        assert cause in client.post("/api/runs", json=changed).json()["detail"]


def test_a_model_that_is_loaded_again_replaces_its_copy(client):
    first = exploded.load("tiny")
    served(client, first.run("ab"))
    first = weakref.ref(first)
    served(client, exploded.load("tiny").run("ab"))
    gc.collect()
    assert first() is None


def test_a_folder_with_a_presets_name_is_not_taken_for_it(client, load, tmp_path):
    folder = shutil.copytree(CHECKPOINTS / "gpt2-tanh-gelu", tmp_path / load("tiny").name)
    fields = served(client, exploded.load(folder).run([3, 1, 2]))
    assert fields["model"].startswith("local/")
    assert fields["prompt"] == "3 1 2"


def test_two_inputs_of_a_packed_block_stay_apart(client):
    block = exploded.packed_block(np.zeros(LAYOUT[-1].offset + 768, np.float32))
    runs = [block.run(np.full((2, 768), value)) for value in (1, 2)]
    assert len({served(client, run)["model"] for run in runs}) == 2
    assert served(client, runs[0])["prompt"] == "2"


def test_what_the_page_cannot_show_is_refused(client, load):
    model, store = load("tiny"), client.app.state.store
    many = model.run("a", edits=[Edit.zero("embed")] * 257)
    for given, cause in [(model, "model.run"), (next(model.stream("a")), "whole"), (many, "256")]:
        with pytest.raises(exploded.Error, match=cause):
            hand_over(store, given)
