"""Why a folder or a repository is not a model that can be read, from what it holds instead."""

import re
from collections.abc import Collection
from fnmatch import filter as matching
from pathlib import Path, PurePosixPath

from exploded.basics.errors import Error
from exploded.checkpoints.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CONFIG, INDEX, WEIGHTS

MERGE = "Merge it into its base with peft's merge_and_unload, and save that with save_pretrained."


def lacking(place: str, wanted: str, files: Collection[str], on_hub: bool = False) -> Error:
    """`wanted` is the config or the weights. `files` are paths within `place`, with slashes."""
    beside = sorted(file for file in files if "/" not in file)
    configs = [*matching(files, f"*/{CONFIG}"), *matching(files, f"*/{ADAPTER_CONFIG}")]
    inner = [str(PurePosixPath(file).parent) for file in configs]
    tensors = matching(beside, "*.safetensors")
    pickles = [file for file in beside if re.search(r"(model|consolidated).*\.(bin|pth?)$", file)]
    if wanted == ADAPTER_WEIGHTS:
        cause = (
            "Its adapter_model.bin is not read, since such a file can run code. If you trust it, "
            "load it in peft and save it with save_pretrained."
            if "adapter_model.bin" in beside
            else "Get that file. If the adapter is merged into weights that are there, use a copy "
            f"without {ADAPTER_CONFIG}."
        )
    elif ADAPTER_WEIGHTS in beside and wanted == CONFIG:
        cause = f"It holds an adapter's weights. Put its {ADAPTER_CONFIG} beside them."
    elif matching(files, "*.gguf") and not tensors:
        cause = (
            "It holds GGUF, llama.cpp's format, which is not read. Use the safetensors model that "
            "it was converted from."
        )
    elif inner and not (tensors or pickles):
        latest = max(inner, key=lambda name: ([*map(int, re.findall("[0-9]+", name))], name))
        cause = (
            f"It holds a training run's checkpoints. Give one, such as the latest, {latest}"
            if "checkpoint-" in latest
            else f"Give the folder within it that holds a model, such as {latest}"
        ) + (", once `hf download` has fetched it." if on_hub else ".")
    elif wanted == CONFIG:
        cause = (
            "Weights alone do not say what the model is. Put the model's config.json beside them."
            if tensors or pickles
            else "Give a model as transformers saves it, with save_pretrained."
        )
    elif matching(tensors, "model-*-of-*"):
        cause = f"Its shards have no {INDEX}, which lists them. Get that file."
    elif pickles:
        cause = (
            f"It has {pickles[0]}. Only safetensors are read, since a .bin or .pt file can run "
            "code. If you trust it, load it in transformers and save it with save_pretrained."
        )
    elif tensors:
        cause = f"If {tensors[0]} holds the whole model, rename it {WEIGHTS} in a folder of yours."
    else:
        cause = "Get the model's weights as safetensors, the one format that is read."
    return Error(f"{place} has no {wanted}. {cause}")


def lacking_in(folder: Path, wanted: str) -> Error:
    patterns = ("*", f"*/{CONFIG}", f"*/{ADAPTER_CONFIG}", f"snapshots/*/{CONFIG}")
    if (folder / wanted).is_symlink():
        return Error(
            f"In {folder}, {wanted} is a link to a file that is gone. Copy a model out "
            "of Hugging Face's cache with `cp -rL`, which follows its links."
        )
    found = [file.relative_to(folder) for each in patterns for file in folder.glob(each)]
    return lacking(str(folder), wanted, [file.as_posix() for file in found])
