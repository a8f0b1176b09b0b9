"""How far a device is from NumPy, on seeded random weights. Needs no GPU library."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import exploded
from exploded.devices import Device, choose_device
from exploded.graph.spec import Buckets, Spec
from exploded.models.model import Blueprint
from exploded.text.tokens import NoTokenizer

# One preset of each family, and both of T5's MLPs.
FAMILIES = ("gpt2", "llama-3.2-1b", "mistral-7b", "qwen2.5-0.5b", "qwen3-0.6b", "gemma-2-2b")
FAMILIES += ("gemma-3-270m", "pythia-70m", "t5-small", "flan-t5-small", "transformer-2017")
FAMILIES += ("olmo-2-1b", "smollm3-3b", "phi-3-mini", "granite-3.3-8b", "granite-moe")
FAMILIES += ("olmoe-1b-7b", "qwen3-30b-a3b", "mixtral-8x7b", "bert", "roberta", "distilbert-sst2")


def shrunk(spec: Spec) -> Spec:
    """The same settings at a small size, where a short prompt meets the windows and the caps."""
    return replace(
        spec,
        width=48,
        blocks=3,
        encoder_blocks=min(spec.encoder_blocks, 2),
        heads=4,
        kv_heads=4 if spec.kv_heads == spec.heads else 2,
        head_width=16,
        units=80,
        vocabulary=101,
        context=64,
        rotary_width=spec.rotary_width and 4,
        buckets=spec.buckets and Buckets(8, 16),
        windows=tuple(window and 6 for window in spec.windows[-3:]),
        score_cap=spec.score_cap and 0.5,
        logit_cap=spec.logit_cap and 2.0,
        unturned_blocks=spec.unturned_blocks and (1,),
        experts=spec.experts and replace(spec.experts, count=6, chosen=2),
        separator=spec.separator and 7,
    )


def random_model(name: str, spec: Spec, device: Device, dice: Any, spread: float) -> exploded.Model:
    """`dice` is NumPy's generator or CuPy's, which fills a large model far sooner."""
    graph, weights = Blueprint(name, spec).graph, {}
    for weight in graph.weights:
        values = dice.standard_normal(graph.shape(weight), np.float32) * spread
        if len(values.shape) == 1 and weight.endswith("weight"):  # A norm's gain.
            values += 1 - spec.gain_offset
        weights[weight] = device.put(values) if isinstance(values, np.ndarray) else values
    return exploded.Model(name, spec, "", NoTokenizer(), device, weights)


def small_model(name: str, device: Device) -> exploded.Model:
    spec = shrunk(exploded.describe(name).spec)
    return random_model(name, spec, device, np.random.default_rng(0), spread=0.1)


def prompt(model: exploded.Model, tokens: int) -> list[int]:
    return list(np.random.default_rng(tokens).integers(model.spec.vocabulary, size=tokens).tolist())


def relative_error(ours: Any, theirs: Any) -> float:
    ours, theirs = np.nan_to_num(ours, nan=np.inf, neginf=0), np.nan_to_num(theirs, neginf=0)
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def on_host(model: exploded.Model) -> exploded.Model:
    weights = dict(model.weights)
    return exploded.Model("", model.spec, "", NoTokenizer(), choose_device("cpu"), weights)


def worst_error(model: exploded.Model, tokens: int = 21) -> float:
    """Over every intermediate of a plain pass, a replayed one, reuse, generation and edits."""
    host, source, ids = on_host(model), prompt(model, 25), prompt(model, tokens)
    decoder = "decoder." if model.spec.encoder_blocks else ""

    def on(method: Any, ids: Any, **options: Any) -> Any:
        return method(source, target=ids, **options) if decoder else method(ids, **options)

    run = partial(on, model.run)
    plain, replayed = run(ids), run(ids)
    reused, generated = [run(ids, reuse=run(ids[: tokens // 2])) for _ in range(2)], plain
    if model.spec.task == "next_token":
        *_, generated = on(model.generate, ids, max_tokens=10, seed=0)
    edits = [
        exploded.Edit.zero(f"{decoder}blocks.1.attn.result", np.s_[:, 1]),
        exploded.Edit.add(f"{decoder}blocks.1.attn.scores", np.s_[0, -1], np.arange(len(ids))),
    ]
    if decoder:
        edits.append(exploded.Edit.scale("encoder.blocks.1.mlp_out", np.s_[20], 3))
        edits.append(exploded.Edit.zero("decoder.blocks.0.cross_attn.pattern", np.s_[1, :, 4]))
    groups = {
        on(host.run, generated.ids): (plain, replayed, *reused, generated),
        on(host.run, ids, edits=edits): (run(ids, edits=edits, reuse=plain),),
    }
    errors = []
    for expected, name in product(groups, plain.names):
        whole = expected[name]
        for ours in (each[name] for each in groups[expected]):
            errors.append(relative_error(ours, whole[tuple(map(slice, ours.shape))]))
    return float(np.max(errors))


def analyses(model: exploded.Model) -> Iterator[tuple[str, Any]]:
    """Some numbers from each that the design has."""
    ids, spec = prompt(model, 9), model.spec
    sides = {"target": ids[::-1]} if spec.encoder_blocks else {}
    run, other = model.run(ids, **sides), model.run([*ids[:4], 3, *ids[5:]], **sides)
    grad, stream = run.grad(1, 0), model.graph.streams[-1]
    for name in (*model.graph.streams, *model.weights):
        if not name.endswith("bias"):  # A key's has a gradient of 0, less rounding.
            yield "gradients", grad[name]
    yield "attribution", run.attribute(1, 0).heads
    yield "the lens", run.lens()
    yield "a sweep", exploded.patch_heads(run, other, 1, 0)
    yield "paths", sorted(each.effect for each in run.paths(1, 0).mlps)
    if not sides:
        prompts = [prompt(model, tokens) for tokens in (5, 5, 12, 3)]
        yield "batches", model.collect(prompts, stream, -1, lambda *_: None)[stream]
    if not sides and spec.arrangement != "post_norm":
        found = exploded.circuit([exploded.Pair(run, other, 1, 0)], progress=lambda *_: None)
        yield "circuits", [abs(edge.score) for edge in found.edges[:20]]


def analysis_errors(model: exploded.Model) -> dict[str, float]:
    errors: dict[str, float] = {}
    for (name, ours), (_, expected) in zip(analyses(model), analyses(on_host(model)), strict=True):
        errors[name] = max(errors.get(name, 0), relative_error(ours, expected))
    return errors


def training_error(device: Device) -> float:
    """Steps are taken on the CPU. It is each step's model that runs on the device."""
    *_, last = exploded.train(steps=3, device=device)
    return worst_error(last.model, 9)
