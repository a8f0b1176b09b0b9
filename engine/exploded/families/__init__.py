"""A family reads its `config.json` as a `Spec`, and says where each weight is in a checkpoint."""

from exploded.errors import Error
from exploded.families import gpt2, llama
from exploded.families.family import Config, Family, Stored

FAMILIES = {"gpt2": gpt2.FAMILY, "llama": llama.FAMILY}

__all__ = ["Config", "Family", "Stored", "family_of"]


def family_of(config: Config) -> Family:
    config.refuse("quantization_config", "Use the model's unquantised weights.")
    config.refuse("auto_map", "It asks for code from the model's author, which is never run.")
    config.refuse("pruned_heads", "Use the model before pruning.")
    config.require("is_causal", True)
    kind = config.values.get("model_type")
    if not isinstance(kind, str) or kind not in FAMILIES:
        raise Error(
            f"config.json has model_type {kind!r}, which is not implemented. "
            f"These are: {', '.join(FAMILIES)}."
        )
    return FAMILIES[kind]
