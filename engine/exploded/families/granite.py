"""Granite: Llama, with multipliers on the embeddings, the scores, the writes and the logits."""

from dataclasses import replace

from exploded.families import llama
from exploded.families.family import Config
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    return replace(
        llama.spec(config),
        embedding_scale=config.number("embedding_multiplier", 1.0),
        score_width=config.number("attention_multiplier", 1.0) ** -2,
        write_scale=config.number("residual_multiplier", 1.0),
        output_scale=1 / config.number("logits_scaling", 1.0),
    )


FAMILY = replace(llama.FAMILY, spec=spec)
