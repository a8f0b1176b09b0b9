"""A changed copy of a model."""

import gc
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import exploded

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
TIED, DOWN, IDS = "llama-grouped-wide-heads-tied-v4", "blocks.1.mlp_out.weight", [3, 1, 4, 1, 5]


def logits(model):
    return model.run(IDS)["logits"]


@pytest.fixture
def model():
    return exploded.load(CHECKPOINTS / TIED, "cpu")


def test_a_copy_is_the_model_whose_file_has_those_weights(copy_of, device):
    folder = copy_of(TIED)
    tensors = load_file(folder / "model.safetensors")
    new = {"model.embed_tokens.weight": None, "model.layers.1.mlp.down_proj.weight": None}
    new = {key: tensors[key][::-1].copy() for key in new}
    save_file(tensors | new, folder / "model.safetensors")

    model = exploded.load(CHECKPOINTS / TIED, device)
    before = logits(model)
    copy = model.with_weights(dict(zip(["embed.weight", DOWN], new.values(), strict=True)))
    new["model.embed_tokens.weight"][:] = 0
    assert np.allclose(logits(copy), logits(exploded.load(folder, "cpu")), atol=1e-5)
    assert np.allclose(logits(model), before, atol=1e-5)
    own = [name for name in model.arrays if copy.arrays[name] is not model.arrays[name]]
    assert own == ["embed.weight", DOWN]
    assert np.allclose(copy.run(IDS, reuse=model.run(IDS))["logits"], logits(copy), atol=1e-5)


def test_the_revision_follows_the_values_and_no_earlier_copy_is_kept_alive(model):
    one, two = (model.weights[DOWN] * by for by in (2, 3))
    first = model.with_weights({DOWN: one})
    second, gone = first.with_weights({DOWN: two}), weakref.ref(first)
    assert len({model.revision, first.revision, second.revision}) == 3
    assert second.revision == model.with_weights({DOWN: np.asfortranarray(two, float)}).revision
    assert second.name == f"{TIED} (changed)"
    del first
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("name", [CHECKPOINTS / TIED, "tiny"])
def test_a_pickle_holds_the_changed_weights_and_no_others(name):
    model = exploded.load(name, "cpu")
    copy = model.with_weights({"embed.weight": -model.weights["embed.weight"]})
    expected, pickled, revision = logits(copy), pickle.dumps(copy), copy.revision
    assert pickle.loads(pickled) is copy
    assert len(pickled) < model.weights["embed.weight"].nbytes + 2500
    before, table = logits(model), model.weights["embed.weight"]
    del model, copy
    gc.collect()
    again = pickle.loads(pickled)
    assert again.revision == revision
    assert np.array_equal(logits(pickle.loads(pickle.dumps(again))), expected)
    undone = pickle.dumps(again.with_weights({"embed.weight": table}))
    gc.collect()
    assert np.array_equal(logits(pickle.loads(undone)), before)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ({"blocks.1.mlp.W_out": 0}, f"Did you mean '{DOWN}'"),
        ({"logits.weight": 0}, "tied: change embed.weight"),
        ({7: 0}, "no weight 7"),
        ({DOWN: 0}, r"has shape \(18, 24\).*has \(\)"),
        ({DOWN: np.zeros((24, 18))}, "Transpose it"),
        ({DOWN: np.zeros((18, 24), complex)}, "real numbers, not complex128"),
        ({DOWN: "zeros"}, "real numbers, not str"),
        ({DOWN: None}, "real numbers, not NoneType"),
        ({DOWN: np.full((18, 24), 1e60)}, "too large for float32"),
        ([DOWN], "takes a dict"),
    ],
)
def test_what_is_not_a_weight_is_refused(model, weights, cause):
    with pytest.raises(exploded.Error, match=cause):
        model.with_weights(weights)
