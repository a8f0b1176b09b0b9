"""Results in a pickle, and in another process."""

import gc
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import exploded
from exploded import Edit, Pair
from exploded.public import ALIVE

IDS, OTHER = [3, 1, 4, 1, 0, 2], [3, 1, 2, 1, 4, 2]
HEADS_OFF = Edit.zero("blocks.0.attn.z", np.s_[:, [1, 0]])


def close(actual, expected, name=""):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-4, err_msg=name)


def elsewhere(value):
    """Through a pickle, as in a process that has loaded no model."""
    data = pickle.dumps(value)
    ALIVE.clear()
    return pickle.loads(data)


def test_a_run_rejoins_its_model_and_reads_and_goes_on_as_before(small):
    run = small.run(IDS[:4], edits=[HEADS_OFF]).again(then=IDS[4:])
    back = pickle.loads(pickle.dumps(run))
    assert back.model is small
    for name in run.names:
        close(back[name], run[name], name)
    more = Edit.scale("blocks.1.mlp.post", -1, 3)
    fresh = small.run([*IDS, 5], edits=run.edited(more).edits)
    close(back.edited(more).again(then=5)["logits"], fresh["logits"])


@pytest.mark.parametrize("name", ["tiny", "textbook"])
def test_a_run_and_each_step_of_it_load_their_model_when_they_need_it(load, name):
    model = load(name)
    given = model.sequences(IDS, target=OTHER[:3] if model.spec.encoder_blocks else None)
    for run in model.stream(given):
        back = elsewhere(elsewhere(run))
        assert (back.names, back.tokens, repr(back)) == (run.names, run.tokens, repr(run))
        for part in run.names if run.last_block is None else run.names[-1:]:
            close(back[part], run[part], part)
    assert back.model is not model
    assert str(back) == str(run)


def test_stored_numbers_are_read_with_the_model_gone_and_the_rest_is_refused(copy_of):
    folder = copy_of("llama-full-untied")
    model = exploded.load(folder)
    run, source = model.run(IDS, edits=[HEADS_OFF]), model.run(OTHER)
    sweep, split = exploded.sweep("patch_heads", [Pair(run, source, 2, 5)]), run.attribute(2, 5)
    keys = ["blocks.*.resid_post", "blocks.*.attn.pattern", "blocks.1.mlp.post", ("logits", -1)]
    expected = [run[key] for key in keys]
    shutil.rmtree(folder)
    back, swept, shares = elsewhere((run, sweep, split))
    for key, values in zip(keys, expected, strict=True):
        close(back[key], values)
    close(swept.mean, sweep.mean)
    close(shares.heads, split.heads)
    assert (swept.pairs[0].source.ids, back.model.counts) == (source.ids, model.counts)
    assert elsewhere(back).edits[0].digest == run.edits[0].digest
    with pytest.raises(exploded.Error, match=r"pickled from .* cannot be loaded"):
        back["logits", 0]


def test_a_result_is_never_attached_to_other_weights(copy_of):
    file = copy_of("gpt2-tanh-gelu") / "model.safetensors"
    run = exploded.load(file.parent).run(IDS)
    data, stream = pickle.dumps((run, run.attribute(2))), run["blocks.1.resid_post"].copy()
    del run
    gc.collect()
    save_file({key: 2 * values for key, values in load_file(file).items()}, file)
    newer = exploded.load(file.parent).run(IDS)
    back, split = pickle.loads(data)
    assert back.model.revision != newer.model.revision
    for use in lambda: back["logits"], back.again, lambda: split.units(0), back.model.head_roles:
        with pytest.raises(exploded.Error, match="the model there has changed"):
            use()
    close(back["blocks.1.resid_post"], stream)
    close(newer.model.run(IDS, reuse=back)["logits"], newer["logits"])


def test_a_pickle_holds_no_weights_and_an_analysis_none_of_its_runs_numbers(load):
    model = load("tiny")
    run, source = model.run("abcabcab"), model.run("abcabdab")
    sweep = exploded.sweep("patch_heads", [Pair(run, source, ord("c"), ord("d"))])
    assert len(pickle.dumps(model)) < 2_000 < model.counts.weight_bytes / 50
    assert len(pickle.dumps(run)) < model.run_bytes(run.given) + 8_000
    assert len(pickle.dumps(sweep)) < 5_000 < model.run_bytes(run.given) / 5
    back = elsewhere(sweep)
    close(exploded.sweep(back.kind, back.pairs).results, sweep.results)
    close(elsewhere(run.attribute(1)).sources(1), run.attribute(1).sources(1))


def test_a_model_made_in_memory_takes_its_weights_along():
    dice = np.random.default_rng(0)
    block = exploded.packed_block(dice.standard_normal(7_087_872, np.float32) / 50, device="cpu")
    run = block.run(dice.standard_normal((2, 768), np.float32))
    half = Edit.scale("blocks.0.attn.z", (), 0.5)
    name = "blocks.0.resid_post"
    close(elsewhere(run).edited(half)[name], run.edited(half)[name])


def test_plain_results_come_back_equal(load):
    run, blueprint = load("tiny").run("abca"), exploded.describe("llama-3-8b")
    explanation = run.explain("blocks.1.attn.z", (3, 0, 0))
    for value in run.top(2), run.tokens, explanation, blueprint.counts, blueprint:
        assert elsewhere(value) == value
    assert len(pickle.dumps(blueprint)) < 2_000
    edit = elsewhere(Edit.patch("embed", np.s_[[2, 0], ...], run))
    assert (edit.index, edit.value.flags.writeable) == (((2, 0), ...), False)
    with pytest.raises(exploded.Error) as caught:
        run.model.weights["nothing"]
    error = elsewhere(caught.value)
    assert (type(error), str(error)) == (caught.type, str(caught.value))


def test_models_runs_and_errors_cross_to_a_new_process_and_back(load):
    model = load("tiny")
    run = model.run("abcab")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs = pool.submit(model.run, "abdab").result()
        split = pool.submit(methodcaller("attribute", 99), run).result()
        with pytest.raises(exploded.Error, match="empty"):
            pool.submit(model.run, "").result()
    assert theirs.model is model
    ours = model.run("abdab")
    close(exploded.patch_heads(run, theirs, 100), exploded.patch_heads(run, ours, 100))
    close(split.heads, run.attribute(99).heads)
