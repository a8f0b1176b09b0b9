"""A small model that can stand in for a large one, because only their sizes differ."""

from functools import cache

import exploded
from exploded import Blueprint, Spec
from exploded.hosting import PRESETS, Preset, is_built_in

MOST_MEGABYTES = 1600


def relative(id: str, blueprint: Blueprint) -> Preset | None:
    design = _design(blueprint.spec)
    for preset, small in _small():
        if _design(small.spec) == design and small.parameters <= blueprint.parameters:
            return None if preset.id == id else preset
    return None


@cache
def _small() -> list[tuple[Preset, Blueprint]]:
    """The presets that anyone can run at once or soon, smallest first."""
    found = [
        (preset, exploded.describe(preset))
        for preset in PRESETS.values()
        if is_built_in(preset)
        or (not preset.gated and 0 < (preset.download_megabytes or 0) <= MOST_MEGABYTES)
    ]
    return sorted(found, key=lambda pair: pair[1].parameters)


def _design(spec: Spec) -> tuple[object, ...]:
    """What decides the steps of a block."""
    # The 2017 design is known both with attention's biases, as in code, and without, as on paper.
    biases = None if spec.arrangement == "post_norm" else (spec.attention_bias, spec.output_bias)
    return (
        (spec.encoder_blocks > 0, spec.bare, spec.causal, spec.arrangement, spec.norm),
        (spec.positions, (spec.rotary_width or spec.head_width) < spec.head_width),
        (biases, spec.head_norms, any(spec.windows)),
        (spec.score_cap is None, spec.gated, spec.mlp_bias, spec.activation.partition("_")[0]),
    )
