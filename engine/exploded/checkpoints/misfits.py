"""Why a checkpoint's tensors do not fit its config: the likeliest cause, and the way out."""

import re
from collections.abc import Collection

from exploded.basics.errors import Error

MISMATCH = "Check that config.json belongs to these weights."
ADAPTER = r"\.(lora_\w+|base_layer|ia3_l)\b"
QUANTISED = r"\.(qweight|qzeros|absmax|SCB|weight_packed|weight_scale\w*|scales)$"
SCORE_HEAD = r"(score|classifier|classification_head|qa_outputs|reward_head|value_head)\."


def check_kind(keys: Collection[str], head: str | None) -> None:
    """Refuses what are not plain weights. `head` is the one that the config asks for."""
    for key in sorted(keys):
        if re.search(ADAPTER, key):
            raise Error(
                f"The checkpoint has an adapter's layers in it, such as {key}. Save the adapter "
                "by itself, with peft's save_pretrained, or merge it with merge_and_unload."
            )
        if re.search(QUANTISED, key):
            raise Error(f"The checkpoint is quantised: it has {key}. Use unquantised weights.")
        if re.match(SCORE_HEAD, key) and head and head not in keys:
            raise Error(
                f"This is a classifier or a reward model, since its weights end in {key}. Name "
                "the class that saved it under `architectures` in its config, such as one that "
                "ends in ForSequenceClassification."
            )


def missing(lacked: list[str], wanted: Collection[str], keys: Collection[str], head: str) -> Error:
    if not keys:
        return Error("The checkpoint was saved with no tensors in it. Save the model again.")
    if len(lacked) == len(wanted):
        return Error(
            f"No tensor of the checkpoint is one of this model_type's: it has {min(keys)}, where "
            f"{lacked[0]} is expected. {MISMATCH}"
        )
    if lacked == [head] and not re.match(SCORE_HEAD, head):
        return Error(
            f"The checkpoint has no language-model head, {head}, as when a model is saved from "
            "AutoModel. Save it from the class that predicts tokens. If it shares its embedding "
            "table, set tie_word_embeddings in config.json."
        )
    if all(re.match(SCORE_HEAD, key) for key in lacked):
        return Error(f"The checkpoint has no classifier's head, {lacked[0]}. {MISMATCH}")
    # A setting adds whole blocks, or the same tensor to every block. An accident does neither.
    blocks, kinds = {_block(key) for key in keys}, {_kind(key) for key in keys}
    by_setting = all(
        _block(key) and (_block(key) not in blocks or _kind(key) not in kinds) for key in lacked
    )
    return Error(
        f"The checkpoint lacks the tensor {lacked[0]} ({len(lacked)} missing in all). "
        + (MISMATCH if by_setting else "It was saved in part. Save the whole model again.")
    )


def extra(key: str) -> Error:
    return Error(
        f"The checkpoint has the tensor {key}, for which config.json has no place. {MISMATCH}"
    )


def misshapen(key: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> Error:
    if 0 in shape or len(shape) < len(expected):
        return Error(
            f"The tensor {key} was saved {'empty' if 0 in shape else 'flat'}, as happens when "
            "DeepSpeed's ZeRO-3 or FSDP has not gathered the weights. Save the full state dict."
        )
    if shape == expected[::-1]:
        return Error(
            f"The tensor {key} has shape {shape}, the transpose of what transformers stores for "
            "this model_type. Transpose such matrices, and save them again."
        )
    return Error(
        f"The tensor {key} has shape {shape}, and config.json implies {expected}. {MISMATCH}"
    )


def _block(key: str) -> str:
    """`h.3.` of `h.3.ln_1.weight`."""
    found = re.match(r".*?\.\d+\.", key)
    return found[0] if found else ""


def _kind(key: str) -> str:
    return key.removeprefix(_block(key))
