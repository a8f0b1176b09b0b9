"""Qwen3: Llama, with a norm on each head's query and key."""

from dataclasses import replace

from exploded.families import llama
from exploded.families.family import Config, Stored
from exploded.families.qwen2 import qwen
from exploded.graph.spec import Spec

HEAD_NORMS = {
    "attn.q_norm": Stored("layers.{n}.self_attn.q_norm"),
    "attn.k_norm": Stored("layers.{n}.self_attn.k_norm"),
}


def spec(config: Config) -> Spec:
    return replace(qwen(config.with_defaults(head_dim=128)), head_norms=True)


FAMILY = replace(llama.FAMILY, spec=spec, tensors={**llama.FAMILY.tensors, **HEAD_NORMS})
