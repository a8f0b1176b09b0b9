"""Seeded runs and edits of every kind of model, and what an edit does when it is made alone."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import exploded
from exploded import Edit

CHECKPOINTS = Path(__file__).parent / "engine" / "fixtures" / "checkpoints"
CASES = [
    "gpt2-float16-long",
    "gpt2-float16-long, no mask",
    "gemma2-capped-v4",
    "gemma3-capped-v4",
    "gpt_neox-parallel-v4",
    "llama-grouped-wide-heads-tied-v4",
    "mistral-layer-types",
    "qwen3-early-window-bias-v5",
    "t5-gated-untied-v4",
    "textbook",
]


@cache
def model_of(case, device):
    name, _, unmasked = case.partition(", ")
    model = exploded.load(name if name == "textbook" else CHECKPOINTS / name, device=device)
    return replace(model, spec=replace(model.spec, causal=False)) if unmasked else model


def random_run(model, dice, tokens, source_tokens):
    def ids(count):
        return dice.integers(0, model.spec.vocabulary, count).tolist()

    if model.spec.encoder_blocks:
        return model.run(ids(source_tokens), target=ids(tokens))
    return model.run(ids(tokens))


def random_edit(run, dice):
    """Of any part, on one entry or a stretch of each axis."""
    name = dice.choice([name for name in run.names if name != "probs"]).item()
    starts = [int(dice.integers(size)) for size in run.shape(name)]
    index = tuple(at if dice.random() < 0.3 else slice(at // 2, None) for at in starts)
    return [Edit.scale, Edit.add, Edit.set][dice.integers(3)](name, index, dice.uniform(0.3, 0.8))


def measured_alone(run, edits, toward, against, position):
    edited = run.edited(edits)
    if against is None:
        return np.log(edited["probs", position, toward])
    return edited["logits", position, toward] - edited["logits", position, against]
