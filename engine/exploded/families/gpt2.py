"""GPT-2: learned positions, LayerNorm, full attention and a plain MLP, all with biases."""

from exploded.families.family import Config, Family, Stored
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    # Ignored, since they act only in training or below float32: dropouts, reorder_and_upcast_attn.
    config.require("add_cross_attention", False)
    # transformers takes Llama's spelling of a size too, and prefers it.
    width = config.size("hidden_size", config.size("n_embd", 768))
    heads = config.size("num_attention_heads", config.size("n_head", 12))
    return Spec(
        width=width,
        blocks=config.size("num_hidden_layers", config.size("n_layer", 12)),
        heads=heads,
        kv_heads=heads,
        head_width=config.quotient("n_embd", width, "n_head", heads),
        units=config.size("n_inner", 4 * width),
        vocabulary=config.size("vocab_size", 50257),
        context=config.size("max_position_embeddings", config.size("n_positions", 1024)),
        norm="layer",
        eps=config.number("layer_norm_epsilon", 1e-5),
        positions="learned",
        activation=config.activation("activation_function", "gelu_new"),
        gated=False,
        attention_bias=True,
        output_bias=True,
        mlp_bias=True,
        tied=config.flag("tie_word_embeddings", True),
        scale_scores=config.flag("scale_attn_weights", True),
        scale_by_depth=config.flag("scale_attn_by_inverse_layer_idx", False),
    )


FAMILY = Family(
    spec=spec,
    prefix="transformer.",
    tensors={
        "embed": Stored("wte"),
        "pos_embed": Stored("wpe"),
        "ln1": Stored("h.{n}.ln_1"),
        "attn.q": Stored("h.{n}.attn.c_attn", transposed=True),
        "attn.k": Stored("h.{n}.attn.c_attn", transposed=True),
        "attn.v": Stored("h.{n}.attn.c_attn", transposed=True),
        "attn_out": Stored("h.{n}.attn.c_proj", transposed=True),
        "ln2": Stored("h.{n}.ln_2"),
        "mlp.pre": Stored("h.{n}.mlp.c_fc", transposed=True),
        "mlp_out": Stored("h.{n}.mlp.c_proj", transposed=True),
        "ln_final": Stored("ln_f"),
        "logits": Stored("lm_head"),
    },
    buffers=(".attn.bias", ".attn.masked_bias"),
    biases_optional=True,
)
