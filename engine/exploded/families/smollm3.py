"""SmolLM3: Llama, with no positions at all in every fourth block."""

from dataclasses import replace

from exploded.basics.errors import Error
from exploded.families import llama
from exploded.families.family import Config
from exploded.families.windows import windows
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        vocab_size=128256,
        hidden_size=2048,
        num_hidden_layers=36,
        num_attention_heads=16,
        num_key_value_heads=4,
        max_position_embeddings=32768,
        rope_theta=2e6,
        tie_word_embeddings=True,
    )
    base, every = llama.spec(config), config.size("no_rope_layer_interval", 4)
    # Despite its name, the list has a 1 for each block that does turn.
    turns = config.wholes("no_rope_layers") or [(n + 1) % every for n in range(base.blocks)]
    if len(turns) < base.blocks:
        raise Error(f"In config.json, no_rope_layers must list each of {base.blocks} blocks.")
    unturned = tuple(n for n in range(base.blocks) if not turns[n])
    slides = config.flag("use_sliding_window", False) and config.has("sliding_window")
    sizes = windows(config, base.blocks, lambda n: slides and n in unturned)
    return replace(base, unturned_blocks=unturned, windows=sizes)


FAMILY = replace(llama.FAMILY, spec=spec)
