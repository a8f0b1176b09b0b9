"""Mistral: Llama, with each token seeing only a window of those before it."""

from dataclasses import replace

from exploded.families import llama
from exploded.families.family import Config
from exploded.families.windows import windows
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        intermediate_size=14336,
        num_key_value_heads=8,
        max_position_embeddings=131072,
        sliding_window=4096,
    )
    base = llama.spec(config.with_values(attention_bias=False, mlp_bias=False))
    slides = config.has("sliding_window")
    return replace(base, windows=windows(config, base.blocks, lambda _: slides))


FAMILY = replace(llama.FAMILY, spec=spec)
