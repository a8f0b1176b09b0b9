"""GPT-NeoX and Pythia: attention and the MLP side by side, and only part of each head rotated."""

from exploded.families.family import Config, Family, Stored
from exploded.families.rotary import rotary, rotary_width
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    # Ignored, since they act only in training: the dropouts.
    width = config.size("hidden_size", 6144)
    heads = config.size("num_attention_heads", 64)
    head_width = config.quotient("hidden_size", width, "num_attention_heads", heads)
    config.require("head_dim", head_width)
    context = config.size("max_position_embeddings", 2048)
    rope = config.with_values(  # These are transformers 4's names. rope_parameters overrides them.
        rope_theta=config.number("rotary_emb_base", 10000.0),
        partial_rotary_factor=config.number("rotary_pct", 0.25),
    )
    turned = rotary_width(rope, head_width)
    return Spec(
        width=width,
        blocks=config.size("num_hidden_layers", 44),
        heads=heads,
        kv_heads=heads,
        head_width=head_width,
        units=config.size("intermediate_size", 24576),
        vocabulary=config.size("vocab_size", 50432),
        context=context,
        arrangement="parallel" if config.flag("use_parallel_residual", True) else "pre_norm",
        norm="layer",
        eps=config.number("layer_norm_eps", 1e-5),
        positions="rotary",
        rotary=rotary(rope, context, turned or head_width),
        rotary_width=turned,
        activation=config.activation("hidden_act", "gelu"),
        gated=False,
        attention_bias=config.flag("attention_bias", True),
        output_bias=config.flag("attention_bias", True),
        mlp_bias=True,
        tied=config.flag("tie_word_embeddings", False),
    )


FAMILY = Family(
    spec=spec,
    prefix="gpt_neox.",
    tensors={
        "embed": Stored("embed_in"),
        "ln1": Stored("layers.{n}.input_layernorm"),
        "attn.q": Stored("layers.{n}.attention.query_key_value", by_head=True),
        "attn.k": Stored("layers.{n}.attention.query_key_value", by_head=True),
        "attn.v": Stored("layers.{n}.attention.query_key_value", by_head=True),
        "attn_out": Stored("layers.{n}.attention.dense"),
        "ln2": Stored("layers.{n}.post_attention_layernorm"),
        "mlp.pre": Stored("layers.{n}.mlp.dense_h_to_4h"),
        "mlp_out": Stored("layers.{n}.mlp.dense_4h_to_h"),
        "ln_final": Stored("final_layer_norm"),
        "logits": Stored("embed_out"),
    },
    buffers=(".attention.bias", ".attention.masked_bias", "rotary_emb.inv_freq"),
    synonyms={"lm_head.weight": "embed_out.weight"},
)
