"""A small model that can stand in for a large one, because it is built the same way."""

from functools import cache
from operator import eq

import exploded
from exploded import Blueprint, Spec
from exploded.hosting import PRESETS, Preset, is_built_in

MOST_MEGABYTES = 2700


def relative(id: str, blueprint: Blueprint) -> Preset | None:
    """The smallest model of the same design. It may be the model itself, which has no relative."""
    design = _design(blueprint.spec)
    for preset, small in _small():
        if _design(small.spec) == design and small.parameters <= blueprint.parameters:
            return None if preset.id == id else preset
    return None


def nearest(id: str, blueprint: Blueprint) -> Preset | None:
    """The smaller trained model of its kind that shares the most choices with it.

    The first preset of each family is the one to try, and so has none.
    """
    own = PRESETS.get(id)
    if own and own is next(each for each in PRESETS.values() if each.family == own.family):
        return None
    design, kind = _design(blueprint.spec), _kind(blueprint.spec)
    alike = {
        preset.id: sum(map(eq, _design(small.spec), design))
        for preset, small in _small()
        if preset.hub_id and _kind(small.spec) == kind and small.parameters < blueprint.parameters
    }
    return PRESETS[max(alike, key=alike.__getitem__)] if alike else None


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


def _kind(spec: Spec) -> tuple[object, ...]:
    return spec.encoder_blocks > 0, spec.bare, spec.causal, spec.task, spec.experts is None


def _design(spec: Spec) -> tuple[object, ...]:
    """What decides the steps of a block."""
    # The 2017 design is known both with attention's biases, as in code, and without, as on paper.
    biases = None if spec.arrangement == "post_norm" else (spec.attention_bias, spec.output_bias)
    return (
        *(_kind(spec), spec.arrangement, spec.norm, spec.token_types > 0),
        *(spec.positions, (spec.rotary_width or spec.head_width) < spec.head_width),
        *(bool(spec.unturned_blocks), spec.write_scale == 1, spec.heads_normed_together),
        *(biases, spec.head_norms, any(spec.windows)),
        *(spec.score_cap is None, spec.gated, spec.mlp_bias, spec.activation.partition("_")[0]),
    )
