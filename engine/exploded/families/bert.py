"""BERT: an encoder, with a norm after each addition, that fills in masked words."""

from exploded.families.family import Config, Family, Head, Stored
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    # Ignored, since they act only in training: the dropouts.
    config.require("is_decoder", False)
    config.require("add_cross_attention", False)
    config.require("position_embedding_type", "absolute")
    width, heads = config.size("hidden_size", 768), config.size("num_attention_heads", 12)
    activation = config.activation("hidden_act", "gelu")
    return Spec(
        width=width,
        blocks=config.size("num_hidden_layers", 12),
        heads=heads,
        kv_heads=heads,
        head_width=config.quotient("hidden_size", width, "num_attention_heads", heads),
        units=config.size("intermediate_size", 3072),
        vocabulary=config.size("vocab_size", 30522),
        context=config.size("max_position_embeddings", 512),
        arrangement="post_norm",
        norm="layer",
        eps=config.number("layer_norm_eps", 1e-12),
        positions="learned",
        token_types=config.size("type_vocab_size", 2),
        embedding_norm=True,
        causal=False,
        attention_bias=True,
        output_bias=True,
        activation=activation,
        gated=False,
        mlp_bias=True,
        task="masked_token",
        head_activation=activation,
        logit_bias=True,
        tied=config.flag("tie_word_embeddings", True),
    )


CLASSIFIER = {"logits": Stored("classifier")}

FAMILY = Family(
    spec=spec,
    prefix="bert.",
    tensors={
        "embed": Stored("embeddings.word_embeddings"),
        "type_embed": Stored("embeddings.token_type_embeddings"),
        "pos_embed": Stored("embeddings.position_embeddings"),
        "ln_embed": Stored("embeddings.LayerNorm"),
        "attn.q": Stored("encoder.layer.{n}.attention.self.query"),
        "attn.k": Stored("encoder.layer.{n}.attention.self.key"),
        "attn.v": Stored("encoder.layer.{n}.attention.self.value"),
        "attn_out": Stored("encoder.layer.{n}.attention.output.dense"),
        "ln1": Stored("encoder.layer.{n}.attention.output.LayerNorm"),
        "mlp.pre": Stored("encoder.layer.{n}.intermediate.dense"),
        "mlp_out": Stored("encoder.layer.{n}.output.dense"),
        "ln2": Stored("encoder.layer.{n}.output.LayerNorm"),
        "head.pre": Stored("cls.predictions.transform.dense"),
        "head.ln": Stored("cls.predictions.transform.LayerNorm"),
        "logits": Stored("cls.predictions.decoder", otherwise=Stored("cls.predictions")),
    },
    buffers=(),
    synonyms={"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"},
    classifiers={
        "text_label": Head({"head.pre": Stored("pooler.dense"), **CLASSIFIER}, "tanh", bias=True),
        "token_label": Head(CLASSIFIER, bias=True),
    },
)
