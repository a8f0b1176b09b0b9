"""A trained model, as the files that transformers writes for a Llama."""

import json
from operator import methodcaller
from os import PathLike
from pathlib import Path

from safetensors import numpy as safetensors

from exploded.basics.errors import Error
from exploded.basics.files import path_of
from exploded.checkpoints import files
from exploded.families.llama import FAMILY
from exploded.output.writing import whole_files
from exploded.training.adamw import Vector
from exploded.training.learner import Learner

WEIGHTS = "model.safetensors"
MARK = "trained_by"  # A key of config.json. Only a folder that has it is ever written over.
# The class is named, or transformers would build a Llama's usual tokenizer from the vocabulary.
TOKENIZER = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}


def destination(path: str | PathLike[str]) -> Path:
    """A folder that is new or empty, or that an earlier step was saved in."""
    folder = path_of(path)
    try:
        if folder.exists() and any(folder.iterdir()) and not _is_ours(folder):
            raise Error(f"{folder} holds other files. Name a new folder, or an empty one.")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"Cannot save in {folder}: {error.strerror}. Name another folder.") from None
    return folder


def save(learner: Learner, weights: Vector, path: str | PathLike[str]) -> Path:
    folder = destination(path)
    tensors = {}
    for name, array in learner.named(weights).items():
        key, is_by_head = _key(name), ".attn." in name  # Heads lie side by side in a file.
        rows = array.reshape(-1, *array.shape[2:]) if is_by_head else array
        tensors[key] = rows.reshape(len(rows), -1) if rows.ndim > 2 else rows
    context = {"model_max_length": learner.blueprint.spec.context}
    contents = {
        files.CONFIG: json.dumps(learner.config | {MARK: "exploded"}, indent=2).encode(),
        files.TOKENIZER: learner.tokenizer.pipeline().encode(),
        files.TOKENIZER_CONFIG: json.dumps(TOKENIZER | context, indent=2).encode(),
        WEIGHTS: safetensors.save(tensors, {"format": "pt"}),
    }
    whole_files({folder / name: methodcaller("write", own) for name, own in contents.items()})
    return folder


def _key(name: str) -> str:
    part, _, kind = name.rpartition(".")
    _, block, own = part.split(".", 2) if part.startswith("blocks.") else ("", "", part)
    prefix = "" if own == "logits" else FAMILY.prefix
    return f"{prefix}{FAMILY.tensors[own].module.format(n=block)}.{kind}"


def _is_ours(folder: Path) -> bool:
    return MARK in files.read_optional(folder / files.CONFIG)
