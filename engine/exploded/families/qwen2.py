"""Qwen2 and 2.5: Llama, with biases on the queries, keys and values."""

from dataclasses import replace

from exploded.basics.errors import Error
from exploded.families import llama
from exploded.families.family import Config
from exploded.families.windows import windows
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    return replace(qwen(config), attention_bias=True, output_bias=False)


def qwen(config: Config) -> Spec:
    """What Qwen3 has too. A window is off unless asked for, and is then on the later blocks."""
    config = config.with_defaults(
        vocab_size=151936,
        intermediate_size=22016,
        num_key_value_heads=32,
        max_position_embeddings=32768,
        sliding_window=4096,
    )
    base = llama.spec(config.with_values(mlp_bias=False))
    slides = config.flag("use_sliding_window", False) and config.has("sliding_window")
    first = config.size("max_window_layers", 28, least=0)
    sizes = windows(config, base.blocks, lambda n: slides and n >= first)
    if sizes and not slides:
        raise Error(
            "config.json has sliding blocks in layer_types, but use_sliding_window is not true. "
            "Make the two agree."
        )
    return replace(base, windows=sizes)


FAMILY = replace(llama.FAMILY, spec=spec)
