"""DistilBERT: BERT under other names, with no token types."""

from dataclasses import replace

from exploded.families import bert
from exploded.families.family import Config, Family, Head, Stored
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    # Ignored: sinusoidal_pos_embds, which only says how the stored rows were first filled.
    as_bert = {  # transformers takes BERT's spelling of the first three too, and prefers it.
        "hidden_size": config.size("hidden_size", config.size("dim", 768)),
        "num_attention_heads": config.size("num_attention_heads", config.size("n_heads", 12)),
        "num_hidden_layers": config.size("num_hidden_layers", config.size("n_layers", 6)),
        "intermediate_size": config.size("hidden_dim", 3072),
    }
    shared = ("vocab_size", "max_position_embeddings", "tie_word_embeddings")
    base = bert.spec(Config({key: config.values.get(key) for key in shared} | as_bert))
    activation = config.activation("activation", "gelu")
    return replace(base, token_types=0, activation=activation, head_activation=activation)


FAMILY = Family(
    spec=spec,
    prefix="distilbert.",
    tensors={
        "embed": Stored("embeddings.word_embeddings"),
        "pos_embed": Stored("embeddings.position_embeddings"),
        "ln_embed": Stored("embeddings.LayerNorm"),
        "attn.q": Stored("transformer.layer.{n}.attention.q_lin"),
        "attn.k": Stored("transformer.layer.{n}.attention.k_lin"),
        "attn.v": Stored("transformer.layer.{n}.attention.v_lin"),
        "attn_out": Stored("transformer.layer.{n}.attention.out_lin"),
        "ln1": Stored("transformer.layer.{n}.sa_layer_norm"),
        "mlp.pre": Stored("transformer.layer.{n}.ffn.lin1"),
        "mlp_out": Stored("transformer.layer.{n}.ffn.lin2"),
        "ln2": Stored("transformer.layer.{n}.output_layer_norm"),
        "head.pre": Stored("vocab_transform"),
        "head.ln": Stored("vocab_layer_norm"),
        "logits": Stored("vocab_projector"),
    },
    buffers=(),
    synonyms=bert.FAMILY.synonyms,
    classifiers={
        **bert.FAMILY.classifiers,
        "text_label": Head({"head.pre": Stored("pre_classifier"), **bert.CLASSIFIER}, "relu", True),
    },
)
