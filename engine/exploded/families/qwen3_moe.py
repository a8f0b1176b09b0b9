"""Qwen3-MoE: Qwen3, with many small experts. Some blocks may keep a plain MLP."""

from dataclasses import replace

from exploded.families import experts, llama, qwen3
from exploded.families.family import Config
from exploded.families.windows import one_window
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    config = config.with_defaults(
        vocab_size=151936,
        hidden_size=2048,
        intermediate_size=6144,
        num_hidden_layers=24,
        num_key_value_heads=4,
        max_position_embeddings=32768,
        sliding_window=4096,
    )
    base = replace(llama.spec(config.with_values(mlp_bias=False)), head_norms=True)
    if config.flag("use_sliding_window", False):
        base = replace(base, windows=one_window(config, base.blocks))
    step, listed = config.size("decoder_sparse_step", 1), config.wholes("mlp_only_layers")
    dense = tuple(n for n in range(base.blocks) if n in listed or (n + 1) % step)
    if len(dense) == base.blocks:
        return base
    mixture = experts.experts(config, 128, 8, among_chosen=config.flag("norm_topk_prob", False))
    return replace(
        base,
        units=config.size("moe_intermediate_size", 768),
        experts=replace(mixture, dense_blocks=dense, dense_units=base.units if dense else 0),
    )


FAMILY = replace(
    qwen3.FAMILY,
    spec=spec,
    tensors={**qwen3.FAMILY.tensors, **experts.ONE_BY_ONE},
    synonyms=experts.SYNONYMS,
)
