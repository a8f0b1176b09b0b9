"""Gemma 2: Llama, with norms on both sides of a sub-layer, soft caps and alternating windows."""

from dataclasses import replace
from math import sqrt

from exploded.families import llama
from exploded.families.family import Config, Stored
from exploded.families.windows import windows
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        vocab_size=256000,
        max_position_embeddings=8192,
        attn_logit_softcapping=50.0,
        final_logit_softcapping=30.0,
    )
    return replace(gemma(config, period=2), score_cap=_cap(config, "attn_logit_softcapping"))


def gemma(config: Config, period: int) -> Spec:
    """What Gemma 3 has too. Of every `period` blocks, the last has no window."""
    config.require("use_bidirectional_attention", False)
    config = config.with_defaults(
        hidden_size=2304,
        intermediate_size=9216,
        num_hidden_layers=26,
        num_attention_heads=8,
        num_key_value_heads=4,
        head_dim=256,
        tie_word_embeddings=True,
        sliding_window=4096,
    )
    base = llama.spec(config.with_values(hidden_act=None, mlp_bias=False))
    return replace(
        base,
        arrangement="sandwich",
        gain_offset=1.0,
        windows=windows(config, base.blocks, lambda n: (n + 1) % period != 0),
        score_width=config.number("query_pre_attn_scalar", 256),
        activation=config.activation("hidden_activation", "gelu_pytorch_tanh"),
        embedding_scale=sqrt(base.width),
        logit_cap=_cap(config, "final_logit_softcapping"),
    )


def _cap(config: Config, key: str) -> float | None:
    return config.number(key) if config.has(key) else None


FAMILY = replace(
    llama.FAMILY,
    spec=spec,
    tensors={
        **llama.FAMILY.tensors,
        "ln1_post": Stored("layers.{n}.post_attention_layernorm"),
        "ln2": Stored("layers.{n}.pre_feedforward_layernorm"),
        "ln2_post": Stored("layers.{n}.post_feedforward_layernorm"),
    },
)
