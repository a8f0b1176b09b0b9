"""Granite MoE: Granite, with experts that are stored together."""

from dataclasses import replace

from exploded.families import experts, granite
from exploded.families.family import Config
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    base = granite.spec(config.with_values(mlp_bias=False))
    return replace(base, experts=experts.experts(config, count=8, chosen=2))


HOME = "block_sparse_moe"
BOTH = f"{HOME}.input_linear"
EXPERTS = experts.tensors(f"{HOME}.router.layer", BOTH, BOTH, f"{HOME}.output_linear", HOME)

FAMILY = replace(
    granite.FAMILY,
    spec=spec,
    tensors={**granite.FAMILY.tensors, **EXPERTS},
    synonyms=experts.SYNONYMS,
)
