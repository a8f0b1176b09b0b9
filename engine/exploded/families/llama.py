"""Llama: rotary positions, RMSNorm, grouped-query attention and a gated MLP."""

from exploded.families.family import Config, Family, Stored
from exploded.families.rotary import rotary, rotary_settings, rotary_width
from exploded.graph.spec import Spec


def spec(config: Config, turns_part: bool = False) -> Spec:
    # Ignored, since they leave the result as it is: attention_dropout, pretraining_tp.
    config.require("rope_interleaved", False)
    width = config.size("hidden_size", 4096)
    heads = config.size("num_attention_heads", 32)
    kv_heads = config.size("num_key_value_heads", heads)
    config.quotient("num_attention_heads", heads, "num_key_value_heads", kv_heads)
    head_width = config.size("head_dim", width // heads)
    config.quotient("head_dim", head_width, "a rotary pair", 2)
    context = config.size("max_position_embeddings", 2048)
    if not turns_part:
        rotary_settings(config).require("partial_rotary_factor", 1.0)
    turned = rotary_width(config, head_width)
    return Spec(
        width=width,
        blocks=config.size("num_hidden_layers", 32),
        heads=heads,
        kv_heads=kv_heads,
        head_width=head_width,
        units=config.size("intermediate_size", 11008),
        vocabulary=config.size("vocab_size", 32000),
        context=context,
        norm="rms",
        eps=config.number("rms_norm_eps", 1e-6),
        positions="rotary",
        rotary=rotary(config, context, turned or head_width),
        rotary_width=turned,
        activation=config.activation("hidden_act", "silu"),
        gated=True,
        attention_bias=config.flag("attention_bias", False),
        output_bias=config.flag("attention_bias", False),
        mlp_bias=config.flag("mlp_bias", False),
        tied=config.flag("tie_word_embeddings", False),
    )


FAMILY = Family(
    spec=spec,
    prefix="model.",
    tensors={
        "embed": Stored("embed_tokens"),
        "ln1": Stored("layers.{n}.input_layernorm"),
        "attn.q": Stored("layers.{n}.self_attn.q_proj"),
        "attn.k": Stored("layers.{n}.self_attn.k_proj"),
        "attn.v": Stored("layers.{n}.self_attn.v_proj"),
        "attn_out": Stored("layers.{n}.self_attn.o_proj"),
        "ln2": Stored("layers.{n}.post_attention_layernorm"),
        "mlp.pre": Stored("layers.{n}.mlp.gate_proj"),
        "mlp.pre_linear": Stored("layers.{n}.mlp.up_proj"),
        "mlp_out": Stored("layers.{n}.mlp.down_proj"),
        "ln_final": Stored("norm"),
        "logits": Stored("lm_head"),
    },
    buffers=("rotary_emb.inv_freq",),
)
