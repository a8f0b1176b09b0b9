"""Encoder-decoders: the textbook's table, targets, and an encoder that runs once."""

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.evaluation.reader import Reader

TABLE = [
    [0.0565683, 0.0630902, 0.667757, 0.0911744, 0.121411],
    [0.554341, 0.0482132, 0.0564849, 0.207866, 0.133096],
    [0.112971, 0.0572973, 0.0554605, 0.650646, 0.123625],
    [0.0814983, 0.0669383, 0.0577188, 0.673183, 0.120661],
]


@pytest.mark.parametrize("prompt", [[2, 0, 3, 1], "2 0 3 1", "2031"])
def test_the_textbook_model_gives_the_published_table(device, prompt):
    run = exploded.load("textbook", device).run(prompt, target=prompt)
    np.testing.assert_allclose(run["probs"], TABLE, atol=2e-6)


def test_a_target_of_text_follows_the_start_token_and_one_of_ids_is_exact(load):
    model = load("textbook")
    targets = {None: (2,), "": (2,), "0 1": (2, 0, 1), (0, 1): (0, 1)}
    for target, ids in targets.items():
        run = model.run("3 4 4", target=target)
        assert (run.source_ids, run.ids) == ((3, 4, 4), ids)
        assert run.shape("decoder.blocks.1.cross_attn.pattern") == (2, len(ids), 3)
        assert run.shape("decoder.blocks.1.cross_attn.k") == (3, 2, 2)


def test_the_encoder_runs_once_however_many_tokens_are_written(load, monkeypatch):
    computed, compute = [], Reader.compute
    monkeypatch.setattr(Reader, "compute", lambda r, p, *a: computed.append(p) or compute(r, p, *a))
    edits = [Edit.zero("encoder.blocks.0.attn.z", np.s_[:, 0])]
    assert len(list(load("textbook").generate("0 1 2", max_tokens=5, edits=edits))) == 5
    on_source = [part.name for part in computed if part.on_source]
    assert "decoder.blocks.1.cross_attn.k" in on_source
    assert len(on_source) == len(set(on_source))


def test_a_stream_gives_the_encoders_blocks_first(load):
    *early, whole = load("textbook").stream("0 1 2")
    assert [run.names[-1] for run in early] == [
        f"{stack}.blocks.{n}.resid_post" for stack in ("encoder", "decoder") for n in (0, 1)
    ]
    assert np.array_equal(early[0][early[0].names[-1]], whole[early[0].names[-1]])


@pytest.mark.parametrize(
    ("name", "mistake", "cause"),
    [
        ("tiny", lambda m: m.run("a", target="b"), "has no encoder"),
        ("textbook", lambda m: m.run("0", target=[]), "target is empty"),
        ("textbook", lambda m: m.run("0", target=[5]), "from 0 to 4"),
        ("textbook", lambda m: m.run("0", target="1" * 64), "target has 65 tokens"),
        ("textbook", lambda m: m.run("0", target="\ud83d"), "target is half of a surrogate"),
        ("textbook", lambda m: m.run("hello"), "digits from 0 to 4"),
        ("textbook", lambda m: m.run((run := m.run("0 1")).ids, reuse=run), "decoder's"),
        ("textbook", lambda m: m.run("0")["blocks.0.attn.q"], "Did you mean '..coder.blocks"),
    ],
)
def test_a_mistake_is_explained(load, name, mistake, cause):
    with pytest.raises(exploded.Error, match=cause):
        mistake(load(name))
