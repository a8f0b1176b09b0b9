"""RoBERTa and XLM-R: BERT, with positions that count on from the padding token's id."""

from dataclasses import replace

from exploded.basics.errors import Error
from exploded.families import bert
from exploded.families.family import Config, Head, Stored
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    base = bert.spec(config.with_defaults(vocab_size=50265))
    first = config.size("pad_token_id", 1, least=0) + 1
    if first >= base.context:
        raise Error("In config.json, max_position_embeddings must be over pad_token_id + 1.")
    return replace(base, first_position=first, context=base.context - first, head_activation="gelu")


LABELS = {"head.pre": Stored("classifier.dense"), "logits": Stored("classifier.out_proj")}

FAMILY = replace(
    bert.FAMILY,
    spec=spec,
    prefix="roberta.",
    tensors={
        **bert.FAMILY.tensors,
        "head.pre": Stored("lm_head.dense"),
        "head.ln": Stored("lm_head.layer_norm"),
        "logits": Stored("lm_head.decoder", otherwise=Stored("lm_head")),
    },
    classifiers={**bert.FAMILY.classifiers, "text_label": Head(LABELS, "tanh", bias=True)},
)

XLM = replace(FAMILY, spec=lambda config: spec(config.with_defaults(vocab_size=30522)))
