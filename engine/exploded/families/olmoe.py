"""OLMoE: Llama, with OLMo's norms on the queries and keys, and eight of 64 experts."""

from dataclasses import replace

from exploded.families import experts, qwen3_moe
from exploded.families.family import Config
from exploded.families.olmo2 import olmo
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config.refuse("clip_qkv", "Use a model that does not clip its queries, keys and values.")
    config = config.with_defaults(
        hidden_size=2048,
        intermediate_size=2048,
        num_hidden_layers=16,
        num_attention_heads=16,
        max_position_embeddings=4096,
    )
    among_chosen = config.flag("norm_topk_prob", False)
    return replace(olmo(config), experts=experts.experts(config, 64, 8, among_chosen))


FAMILY = replace(qwen3_moe.FAMILY, spec=spec)
