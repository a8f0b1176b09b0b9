"""Gemma 3: Gemma 2, with norms on queries and keys, and a rotary base of their own for windows."""

from dataclasses import replace

from exploded.basics.errors import Error
from exploded.families import gemma2
from exploded.families.family import Config
from exploded.families.qwen3 import HEAD_NORMS
from exploded.families.rotary import rotary
from exploded.families.windows import FULL, SLIDING
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    # Ignored, as in transformers: attn_logit_softcapping.
    config = config.with_defaults(vocab_size=262208, max_position_embeddings=131072)
    by_kind = Config(config.section("rope_parameters"))
    if by_kind.values.keys() - {FULL, SLIDING}:
        raise Error(f"In config.json, rope_parameters must hold only {FULL} and {SLIDING}.")
    # transformers 4 has no rope_parameters, and its rope_scaling is for the full blocks alone.
    full = config.with_values(
        rope_theta=config.number("rope_theta", 1e6),
        rope_parameters={**by_kind.section(FULL), **config.section("rope_scaling")},
        rope_scaling=None,
        original_max_position_embeddings=None,  # Read only within a kind's own settings.
    )
    sliding = full.with_values(
        rope_theta=config.number("rope_local_base_freq", 1e4),
        rope_parameters=by_kind.section(SLIDING),
    )
    base = gemma2.gemma(full, period=config.size("sliding_window_pattern", 6))
    local = rotary(sliding, base.context, base.head_width)
    return replace(base, head_norms=True, local_rotary=None if local == base.rotary else local)


def text_spec(config: Config) -> Spec:
    """The text model of a checkpoint that also reads images. transformers caps no logits there."""
    text = Config(config.section("text_config"))
    tied = config.flag("tie_word_embeddings", True)
    return replace(spec(text), tied=tied, logit_cap=None)


FAMILY = replace(gemma2.FAMILY, spec=spec, tensors={**gemma2.FAMILY.tensors, **HEAD_NORMS})

WITH_IMAGES = replace(FAMILY, spec=text_spec, prefix="language_model.model.")
