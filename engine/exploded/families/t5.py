"""T5: an encoder and a decoder, with a learned bias for each distance, and unscaled scores."""

from exploded.families.family import Config, Family, Stored
from exploded.graph.spec import Activation, Buckets, Spec

# Relative positions set no limit, and n_positions is only the length that it was trained on.
CONTEXT = 4096


def spec(config: Config) -> Spec:
    # Ignored, since they act only in training: the dropouts.
    config.require("is_encoder_decoder", True)
    # transformers takes Llama's spelling of a size too, and prefers it.
    width = config.size("hidden_size", config.size("d_model", 512))
    heads = config.size("num_attention_heads", config.size("num_heads", 8))
    layers = config.size("num_layers", 6)
    # The encoder has half of the buckets for each direction, and half of those are exact.
    buckets = config.size("relative_attention_num_buckets", 32, least=4)
    reach = config.size("relative_attention_max_distance", 128, least=buckets // 2 + 1)
    tied = config.flag("tie_word_embeddings", True)
    # transformers 4 scales the output if the tables are tied, and 5 says whether it does.
    scaled = config.flag("scale_decoder_outputs", tied)
    activation, gated = _mlp(config)
    return Spec(
        width=width,
        blocks=config.size("num_decoder_layers", layers),
        encoder_blocks=config.size("num_hidden_layers", layers),
        heads=heads,
        kv_heads=heads,
        head_width=config.size("head_dim", config.size("d_kv", 64)),
        units=config.size("d_ff", 2048),
        vocabulary=config.size("vocab_size", 32128),
        context=max(CONTEXT, config.size("n_positions", CONTEXT)),
        norm="rms",
        eps=config.number("layer_norm_epsilon", 1e-6),
        positions="relative",
        buckets=Buckets(buckets, reach),
        attention_bias=False,
        output_bias=False,
        scale_scores=False,
        activation=activation,
        gated=gated,
        mlp_bias=False,
        tied=tied,
        output_scale=width**-0.5 if scaled else 1.0,
    )


def _mlp(config: Config) -> tuple[Activation, bool]:
    """`feed_forward_proj` says both, unless the two keys that are derived from it are there."""
    kind = config.text("feed_forward_proj", "relu")
    name = "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")
    key = "dense_act_fn" if config.has("dense_act_fn") else "feed_forward_proj"
    activation = config.with_values(feed_forward_proj=name).activation(key, "relu")
    return activation, config.flag("is_gated_act", kind.startswith("gated-"))


def _attention(name: str, norm: str, layer: str, module: str) -> dict[str, Stored]:
    projections = {f"{name}.q": "q", f"{name}.k": "k", f"{name}.v": "v", f"{name}_out": "o"}
    stored = {part: Stored(f"{layer}.{module}.{key}") for part, key in projections.items()}
    return stored | {norm: Stored(f"{layer}.layer_norm")}


def _stack(stack: str, mlp_layer: int) -> dict[str, Stored]:
    layer = f"{stack}.block.{{n}}.layer"
    mlp = f"{layer}.{mlp_layer}"
    return {
        f"{stack}.pos_bias": Stored(
            f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"
        ),
        **_attention(f"{stack}.attn", f"{stack}.ln1", f"{layer}.0", "SelfAttention"),
        f"{stack}.ln2": Stored(f"{mlp}.layer_norm"),
        f"{stack}.mlp.pre": Stored(f"{mlp}.DenseReluDense.wi"),
        f"{stack}.mlp.pre_linear": Stored(f"{mlp}.DenseReluDense.wi_1"),
        f"{stack}.mlp_out": Stored(f"{mlp}.DenseReluDense.wo"),
        f"{stack}.ln_final": Stored(f"{stack}.final_layer_norm"),
    }


FAMILY = Family(
    spec=spec,
    prefix="transformer.",
    tensors={
        "embed": Stored("shared"),
        **_stack("encoder", mlp_layer=1),
        **_stack("decoder", mlp_layer=2),
        **_attention(
            "decoder.cross_attn", "decoder.ln_cross", "decoder.block.{n}.layer.1", "EncDecAttention"
        ),
        "logits": Stored("lm_head"),
    },
    # Early files have a bias for cross-attention, which was never used.
    buffers=("EncDecAttention.relative_attention_bias.weight",),
    classifiers={},
    synonyms={
        ".wi_0.weight": ".wi.weight",  # A gated MLP's first matrix.
        "encoder.embed_tokens.weight": "shared.weight",
        "decoder.embed_tokens.weight": "shared.weight",
    },
)
