"""Edges, against edits of plain runs. Heads' matrices, against what a run's heads do."""

import numpy as np
import pytest

import exploded
from exploded import Edit, Pair
from exploded.analysis.circuits import groups, scores, weights
from exploded.analysis.circuits.patching import Patched
from exploded.analysis.circuits.wiring import Wiring
from exploded.devices.compiled.device import Compiled
from random_runs import CHECKPOINTS, model_of

DESIGNS = [
    "gpt2-float16-long",
    "gpt2-float16-long, no mask",
    "gpt2-text-label",
    "llama-grouped-wide-heads-tied-v4",
    "gpt_neox-parallel-v4",
    "gemma2-null-caps-bias-v5",
    "gemma3-capped-v4",
    "olmo2-bias",
    "granite-bias",
    "qwen3_moe-dense-blocks",
]
LETTERS = {"query": "q", "key": "k", "value": "v"}


def pair_of(model, length=6, shared=2, seed=0, against=1):
    ids = np.random.default_rng(seed).integers(3, model.spec.vocabulary, (2, length))
    ids[1, :shared] = ids[0, :shared]
    return Pair(model.run(ids[0].tolist()), model.run(ids[1].tolist()), 0, against)


def with_edge_moved(pair, edge, share):
    """The measure, when one receiver sees that share less of the change in one sender's write."""
    run, sender, receiver = pair.run, edge.sender, edge.receiver
    written = {"embedding": "blocks.0.resid_pre", "mlp": f"blocks.{sender.block}.mlp_out"}
    at = (f"blocks.{sender.block}.attn.result", slice(None), *sender.heads)
    change = run[written.get(sender.kind, at)] - pair.source[written.get(sender.kind, at)]
    if sender.kind == "head":
        change = change * run.model.spec.write_scale
    block, index = f"blocks.{receiver.block}", ()
    if receiver.kind == "logits":
        stream = read = run.graph.streams[-1]
    elif receiver.kind == "mlp":
        stream = f"{block}.resid_mid" if f"{block}.resid_mid" in run else f"{block}.resid_pre"
        read = f"{block}.mlp_out"
    else:
        stream, read = f"{block}.resid_pre", f"{block}.attn.{LETTERS[receiver.kind]}"
        index = slice(None), receiver.heads[0] // len(receiver.heads)
    moved = run.edited(Edit.add(stream, (), -share * change))
    return pair.measure.in_run(run.edited(Edit.set(read, index, moved[read, *index])))


def samples(found):
    """The strongest edge of each kind. A head has no write of its own under an output norm."""
    joined = found.model.spec.arrangement in ("sandwich", "output_norm")
    kinds = {(edge.sender.kind, edge.receiver.kind): edge for edge in found.edges[::-1]}
    return [edge for edge in kinds.values() if not (joined and edge.sender.kind == "head")]


@pytest.mark.parametrize("case", DESIGNS)
def test_all_edges_give_the_clean_run_and_none_the_spoilt(case, device):
    model = model_of(case, device)
    pairs = [pair_of(model), pair_of(model, 4, 0, 1, None), pair_of(model, 6, 4, 2)]
    found = exploded.circuit(pairs, steps=2)
    assert found.faithfulness(0) == pytest.approx(0, abs=1e-3)
    assert found.faithfulness(len(found.edges)) == pytest.approx(1, abs=1e-3)
    sizes = [abs(edge.score) for edge in found.edges]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("case", DESIGNS)
def test_an_edge_is_what_edits_of_a_plain_run_make_of_it(case):
    pair = pair_of(model_of(case, "cpu"), against=None if "gemma" in case else 1)
    found, wiring = exploded.circuit([pair], steps=1), Wiring(pair.run.model)
    assert len(samples(found)) >= 10
    for edge in samples(found):
        slope = (with_edge_moved(pair, edge, -0.004) - with_edge_moved(pair, edge, 0.004)) / 0.008
        assert edge.score == pytest.approx(slope, rel=0.02, abs=2e-3), edge
        kept = found.edges.strongest(len(found.edges))
        kept[wiring.receivers.index(edge.receiver), wiring.senders.index(edge.sender)] = False
        [without] = Patched(wiring, groups.Group([pair]), kept).measures()
        assert without == pytest.approx(with_edge_moved(pair, edge, 1), abs=1e-3), edge


@pytest.mark.parametrize("case", ["llama-full-untied", "gemma2-null-caps-bias-v5", "olmo2-bias"])
def test_many_steps_add_up_to_the_whole_difference(case, monkeypatch):
    """The embedding's edges are a line integral, and several passes share the steps."""
    monkeypatch.setattr(scores, "PASS_ROWS", 200)
    found = exploded.circuit([pair_of(model_of(case, "cpu"), shared=5)], steps=400)
    total = sum(edge.score for edge in found.edges if edge.sender.kind == "embedding")
    assert total == pytest.approx(found.clean - found.spoilt, rel=0.03)


def test_scores_are_the_mean_of_each_pairs_own():
    model = model_of("llama-grouped-wide-heads-tied-v4", "cpu")
    pairs = [pair_of(model), pair_of(model, 6, 4, 1, None), pair_of(model, 3, 1, 2, 2)]
    together, *alone = (
        {(edge.sender, edge.receiver): edge.score for edge in exploded.circuit(own).edges}
        for own in (pairs, *([pair] for pair in pairs))
    )
    for ends, score in together.items():
        assert score == pytest.approx(np.mean([own[ends] for own in alone]), abs=1e-4)


@pytest.mark.parametrize("case", ["llama-full-untied", "gemma3-with-images-v5-long"])
def test_scores_into_the_logits_are_the_changes_in_attributes_shares(case):
    """`attribute` holds the last divisor fixed, so the gradient has the divisor's part besides."""
    pair = pair_of(model_of(case, "cpu"))
    run, source, found = pair.run, pair.source, exploded.circuit([pair], steps=1)
    scale = run["ln_final.scale"]
    clean = run.attribute(0, 1)
    spoilt = source.edited(Edit.set("ln_final.scale", (), scale)).attribute(0, 1)
    pull = clean.total * run["ln_final.normalized", -1] / scale[-1] / run.model.spec.width
    into = {edge.sender.name: edge.score for edge in found.edges if edge.receiver.kind == "logits"}

    def pulled(*at):
        return (run[at] - source[at]) @ pull

    direct = clean.mlps[1] - spoilt.mlps[1]
    assert into["MLP 1"] == pytest.approx(direct - pulled("blocks.1.mlp_out", -1), abs=1e-3)
    heads = np.array([into[f"1.{head}"] for head in range(run.model.spec.heads)])
    writes = run["blocks.1.attn.result", -1], source["blocks.1.attn.result", -1]
    if run.model.spec.arrangement == "sandwich":
        gain = run.model.weights["blocks.1.ln1_post.weight"] + 1
        divisors = (own["blocks.1.ln1_post.scale", -1] for own in (run, source))
        writes = [own * gain / divisor for own, divisor in zip(writes, divisors, strict=True)]
    direct = clean.heads[1] - spoilt.heads[1]
    np.testing.assert_allclose(heads, direct - (writes[0] - writes[1]) @ pull, atol=1e-3)


def test_the_figure_has_each_edge_and_the_measured_curve():
    found = exploded.circuit([pair_of(model_of("llama-grouped-wide-heads-tied-v4", "cpu"))])
    figure = exploded.plot.circuit(found, 7)
    *lines, curve, here = figure.data
    assert [line.line.dash != "solid" for line in lines] == [
        e.score < 0 for e in found.edges[6::-1]
    ]
    assert list(curve.y) == [found.faithfulness(count) for count in curve.x]
    assert (here.x, here.y) == ((7,), (found.faithfulness(7),))
    names = {end.name for edge in found.edges[:7] for end in (edge.sender, edge.receiver)}
    assert {each.text for each in figure.layout.annotations} - set("QKV") == names
    with pytest.raises(exploded.Error, match="from 1 to"):
        exploded.plot.circuit(found, 0)


def test_a_model_left_in_16_bits_has_the_same_circuit():
    case = "llama-mlp-bias-bfloat16-sharded"
    models = model_of(case, "cpu"), exploded.load(CHECKPOINTS / case, device=Compiled())
    held, narrow = (exploded.circuit([pair_of(model)]) for model in models)
    assert narrow.edges[3].score == pytest.approx(held.edges[3].score, rel=1e-3)
    assert narrow.faithfulness(20) == pytest.approx(held.faithfulness(20), abs=1e-3)
    np.testing.assert_allclose(*(model.composition("value") for model in models), atol=1e-5)


def test_what_it_cannot_do_is_refused_with_the_cause():
    model, other = model_of(DESIGNS[0], "cpu"), model_of("gpt2-tanh-gelu", "cpu")
    pair = pair_of(model)
    run, edited = pair.run, pair.run.edited(Edit.zero("pos_embed"))
    refused = {
        "not a plain sum": [pair_of(model_of("bert-text-label", "cpu"))],
        "two streams": [pair_of(model_of("t5-gated-untied-v4", "cpu"))],
        "has no head": [pair_of(model_of("llama-no-head", "cpu"))],
        "list of one or more": pair,
        "must be runs": [Pair(run, None, 0)],
        "different models": [pair, pair_of(other)],
        "have edits": [Pair(edited, pair.source, 0)],
        "In pair 1, the prompt has 6 tokens .* has 1": [pair, Pair(run, model.run([3]), 0)],
        "no difference": [Pair(run, run, 0, 1)],
    }
    for words, pairs in refused.items():
        with pytest.raises(exploded.Error, match=words):
            exploded.circuit(pairs)
    for count in -1, 0.5, 10**9:
        with pytest.raises(exploded.Error, match="edges"):
            exploded.circuit([pair]).faithfulness(count)
    with pytest.raises(exploded.Error, match="not a plain sum"):
        model_of("bert-text-label", "cpu").composition("key")
    with pytest.raises(exploded.Error, match='"key"'):
        model.composition("K")


@pytest.mark.parametrize(
    "case", [*DESIGNS[3:], "gpt2-tanh-gelu", "qwen3-early-window-bias-v5", "bert-text-label"]
)
def test_a_heads_matrices_give_its_scores_and_its_write(case, device):
    biased = model_of(case, device)
    biases = [name for name in biased.weights if name.endswith(".bias")]
    model = biased.with_weights({name: 0 * biased.weights[name] for name in biases})
    run, spec, head = model.run([5, 9, 7]), model.spec, model.spec.heads - 1
    x = run["blocks.1.resid_pre"]
    if spec.arrangement not in ("post_norm", "output_norm"):
        x = x / run["blocks.1.ln1.scale"]
    write = run["blocks.1.attn.pattern", head] @ x @ model.ov(1, head).full
    expected = run["blocks.1.attn.result", :, head] * spec.write_scale
    if "blocks.1.ln1_post.weight" in model.weights:
        expected = expected * (model.weights["blocks.1.ln1_post.weight"] + spec.gain_offset)
    if spec.norm == "layer":
        expected = expected - expected.mean(axis=-1, keepdims=True)
    np.testing.assert_allclose(write, expected, rtol=1e-3, atol=1e-4)

    # A token's query and its own key turn alike, so rotary positions drop out.
    product = x[-1] @ model.qk(1, head).full @ x[-1]
    turned = "rot_{}" if spec.rotary else "{}"
    q, k = (run[f"blocks.1.attn.{turned.format(own)}", -1, -1] for own in "qk")
    for own in "qk" if spec.head_norms else "":
        product /= run[f"blocks.1.attn.{own}_norm.scale", -1].ravel()[-1]
    assert product == pytest.approx(q @ k, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("case", ["gpt2-tanh-gelu", "gemma3-capped-v4"])
def test_composition_is_that_of_the_whole_matrices(case):
    model, norm = model_of(case, "cpu"), np.linalg.norm
    last, head = model.spec.blocks - 1, model.spec.heads - 1
    ov, qk = model.ov(0, 1).full, model.qk(last, head).full
    reads_from = weights.partners(model, last, head, 1000)[0]
    feeds = weights.partners(model, 0, 1, 1000)[1]
    for input, later in ("query", qk), ("key", qk.T), ("value", model.ov(last, head).full):
        expected = pytest.approx(norm(ov @ later) / norm(ov) / norm(later), rel=1e-3)
        found = model.composition(input)
        assert found[0, 1, last, head] == expected
        assert not found[last].any() and not found[0, :, 0].any()
        assert weights.Partner(0, 1, input, expected) in reads_from
        assert weights.Partner(last, head, input, expected) in feeds


@pytest.mark.real_models
def test_gpt2s_name_circuit_and_its_induction_heads_keys(load):
    model, text = load("gpt2"), "When {} and {} went to the store, {} gave a drink to"
    names = ["Mary", "John", "Tom", "James", "Dan", "Sid"]
    names += ["Martin", "Amy", "Anna", "Paul", "Kate", "Mark"]
    pairs = [
        Pair(model.run(text.format(a, b, b)), model.run(text.format(a, b, a)), f" {a}", f" {b}")
        for a, b in zip(names, np.roll(names, -1), strict=True)
    ]
    found = exploded.circuit(pairs)
    assert len(found.edges) == 32_491
    # A prototype in torch, on twelve other pairs of names, had 0.59, 0.82 and 1.00.
    kept = [found.faithfulness(count) for count in (162, 325, 650)]
    assert kept == pytest.approx([0.59, 0.82, 1.00], abs=0.15)
    assert kept[-1] >= 0.9
    # Wang et al.'s name movers and negative name movers.
    direct = {e.sender.name: e.score for e in found.edges[:20] if e.receiver.kind == "logits"}
    assert min(direct["9.9"], direct["9.6"], -direct["10.7"], -direct["11.10"]) > 0.5
    [first, *_], _ = weights.partners(model, 5, 5, 3)
    assert (first.block, first.head, first.input) == (4, 11, "key")
