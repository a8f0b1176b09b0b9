"""Mixtral: Mistral, with two of eight experts for each token."""

from dataclasses import replace

from exploded.families import experts, llama
from exploded.families.family import Config
from exploded.families.windows import one_window
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        intermediate_size=14336,
        num_key_value_heads=8,
        max_position_embeddings=131072,
        rms_norm_eps=1e-5,
        rope_theta=1e6,
    )
    base = llama.spec(config.with_values(attention_bias=False, mlp_bias=False))
    mixture = experts.experts(config, count=8, chosen=2)
    return replace(base, experts=mixture, windows=one_window(config, base.blocks))


EXPERTS = experts.tensors(
    "block_sparse_moe.gate", *(f"block_sparse_moe.experts.{{e}}.w{n}" for n in (1, 3, 2))
)

FAMILY = replace(
    llama.FAMILY, spec=spec, tensors={**llama.FAMILY.tensors, **EXPERTS}, synonyms=experts.SYNONYMS
)
