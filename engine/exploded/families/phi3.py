"""Phi-3 and Phi-4: Llama, with its projections stored as one, and LongRoPE."""

from dataclasses import replace

from exploded.families import llama
from exploded.families.family import Config, Stored
from exploded.families.rotary import rotary_settings
from exploded.families.windows import one_window
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        vocab_size=32064,
        hidden_size=3072,
        intermediate_size=8192,
        max_position_embeddings=4096,
        original_max_position_embeddings=4096,
        rms_norm_eps=1e-5,
    ).with_values(attention_bias=False, mlp_bias=False)
    rope = rotary_settings(config)
    if rope.text("rope_type", "default") in ("su", "yarn"):  # Its first names for LongRoPE.
        own = config.section("rope_scaling") or config.section("rope_parameters")
        config = config.with_values(rope_scaling={**own, "rope_type": "longrope"})
    base = llama.spec(config, turns_part=True)
    return replace(base, windows=one_window(config, base.blocks))


QKV, GATE_UP = Stored("layers.{n}.self_attn.qkv_proj"), Stored("layers.{n}.mlp.gate_up_proj")
FUSED = {"attn.q": QKV, "attn.k": QKV, "attn.v": QKV, "mlp.pre": GATE_UP, "mlp.pre_linear": GATE_UP}

FAMILY = replace(llama.FAMILY, spec=spec, tensors={**llama.FAMILY.tensors, **FUSED})
