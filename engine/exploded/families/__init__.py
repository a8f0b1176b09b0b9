"""A family reads its `config.json` as a `Spec`, and says where each weight is in a checkpoint."""

import re

from exploded.basics.errors import Error
from exploded.families import (
    bert,
    distilbert,
    gemma2,
    gemma3,
    gpt2,
    gpt_neox,
    granite,
    granitemoe,
    llama,
    mistral,
    mixtral,
    olmo2,
    olmoe,
    phi3,
    qwen2,
    qwen3,
    qwen3_moe,
    roberta,
    smollm3,
    t5,
    transformer2017,
)
from exploded.families.family import Config, Family, Stored
from exploded.families.nearest import nearest_family
from exploded.families.tasks import classes, for_task, is_base_model, without_head

FAMILIES = {
    "gpt2": gpt2.FAMILY,
    "llama": llama.FAMILY,
    "mistral": mistral.FAMILY,
    "ministral": mistral.FAMILY,  # What transformers 5 calls a Mistral that has layer_types.
    "qwen2": qwen2.FAMILY,
    "qwen3": qwen3.FAMILY,
    "gemma2": gemma2.FAMILY,
    "gemma3_text": gemma3.FAMILY,
    "gemma3": gemma3.WITH_IMAGES,
    "gpt_neox": gpt_neox.FAMILY,
    "phi3": phi3.FAMILY,
    "olmo2": olmo2.FAMILY,
    "granite": granite.FAMILY,
    "smollm3": smollm3.FAMILY,
    "mixtral": mixtral.FAMILY,
    "qwen3_moe": qwen3_moe.FAMILY,
    "olmoe": olmoe.FAMILY,
    "granitemoe": granitemoe.FAMILY,
    "bert": bert.FAMILY,
    "roberta": roberta.FAMILY,
    "xlm-roberta": roberta.XLM,
    "distilbert": distilbert.FAMILY,
    "t5": t5.FAMILY,
    "transformer2017": transformer2017.FAMILY,
}

__all__ = ["Config", "Family", "Stored", "family_of", "for_task", "is_base_model", "without_head"]


def family_of(config: Config) -> Family:
    kind = config.values.get("model_type")
    if not isinstance(kind, str) or kind not in FAMILIES:
        known = ", ".join(kind for kind, family in FAMILIES.items() if family.tensors)
        raise Error(
            f"config.json has model_type {kind!r:.80}, which is not implemented. "
            f"{nearest_family(config.values)} The types that run are: {known}."
        )
    config.refuse("quantization_config", "Use the model's unquantised weights.")
    _check_code(config)
    config.refuse("pruned_heads", "Use the model before pruning.")
    config.refuse("per_layer_config", "Use a model whose blocks all have the same sizes.")
    return FAMILIES[kind]


def _check_code(config: Config) -> None:
    names = classes(config)
    # Fine-tunes inherit an auto_map from the days before transformers had their class.
    stem = re.sub("_text$|[_-]", "", str(config.values.get("model_type")))
    built_in = f"(?i:{re.escape(stem)})(Text)?(Model|LMHeadModel|For[A-Z]\\w+)"
    if not (names and all(re.fullmatch(built_in, name) for name in names)):
        config.refuse("auto_map", "It asks for code from the model's author, which is never run.")
