"""How far a device's runs are from NumPy's, on seeded random weights. Needs no GPU library."""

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


def worst_error(model: exploded.Model) -> float:
    """Over every intermediate of a plain pass, a replayed one, reuse, generation and edits."""
    weights = dict(model.weights)
    host = exploded.Model("", model.spec, "", NoTokenizer(), choose_device("cpu"), weights)
    source, ids = prompt(model, 25), prompt(model, 21)
    decoder = "decoder." if model.spec.encoder_blocks else ""

    def on(method: Any, ids: Any, **options: Any) -> Any:
        return method(source, target=ids, **options) if decoder else method(ids, **options)

    run = partial(on, model.run)
    plain, replayed = run(ids), run(ids)
    reused = [run(ids, reuse=run(ids[:10])) for _ in range(2)]
    *_, generated = on(model.generate, ids, max_tokens=10, seed=0)
    edits = [
        exploded.Edit.zero(f"{decoder}blocks.1.attn.result", np.s_[:, 2]),
        exploded.Edit.add(f"{decoder}blocks.2.attn.scores", np.s_[0, -1], np.arange(len(ids))),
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
