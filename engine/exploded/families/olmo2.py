"""OLMo 2: Llama, with the norms on what each sub-layer writes, and on the queries and keys."""

from dataclasses import replace

from exploded.families import llama
from exploded.families.family import Config, Stored
from exploded.families.qwen3 import HEAD_NORMS
from exploded.graph.spec import Spec


def olmo(config: Config) -> Spec:
    """What OLMoE has too."""
    config = config.with_defaults(vocab_size=50304, rms_norm_eps=1e-5)
    base = llama.spec(config.with_values(mlp_bias=False))
    return replace(base, head_norms=True, heads_normed_together=True)


def spec(config: Config) -> Spec:
    return replace(olmo(config), arrangement="output_norm")


OUTPUT_NORMS = {
    "ln1_post": Stored("layers.{n}.post_attention_layernorm"),
    "ln2_post": Stored("layers.{n}.post_feedforward_layernorm"),
}

FAMILY = replace(
    llama.FAMILY, spec=spec, tensors={**llama.FAMILY.tensors, **HEAD_NORMS, **OUTPUT_NORMS}
)
