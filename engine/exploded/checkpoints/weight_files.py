"""Which of a model's files hold its weights, in a folder or on the hub."""

from collections.abc import Callable
from pathlib import Path, PurePath

from exploded.basics.errors import Error
from exploded.checkpoints.adapter_config import AdapterConfig
from exploded.checkpoints.files import (
    ADAPTER_CONFIG,
    ADAPTER_WEIGHTS,
    CONFIG,
    INDEX,
    WEIGHTS,
    shard_names,
)
from exploded.checkpoints.lacking import lacking_in
from exploded.families import Config


def weight_files(folder: Path, config: Config) -> list[Path]:
    def has(name: str) -> bool:
        return (folder / name).is_file()

    names = weight_names(config, has, folder.joinpath)
    if not names:
        raise lacking_in(folder, ADAPTER_WEIGHTS if has(ADAPTER_CONFIG) else WEIGHTS)
    # Saving one form over the other leaves both, and transformers reads the single file even if it
    # is the older. What is published cannot be tidied, and its users get what transformers reads.
    unsettled = not (config.has("transformers_weights") or folder.parent.name == "snapshots")
    if unsettled and has(WEIGHTS) and has(INDEX) and all(map(has, shard_names(folder / INDEX))):
        raise Error(
            f"There are two sets of weights: {WEIGHTS}, and the shards that {INDEX} names. Remove "
            "the one that is out of date, or name the other as transformers_weights in config.json."
        )
    return [folder / name for name in names]


def weight_names(
    config: Config, has: Callable[[str], bool], get: Callable[[str], Path]
) -> list[str]:
    """As transformers chooses them, or none if there are none. Other files are not weights."""
    if not has(ADAPTER_CONFIG):
        return _own_names(config, has, get)
    AdapterConfig(get(ADAPTER_CONFIG))  # Refuses the other kinds, before any weights are fetched.
    own = _own_names(config, has, get) if has_own_weights(has) else []
    return [*own, ADAPTER_WEIGHTS] if has(ADAPTER_WEIGHTS) else []


def has_own_weights(has: Callable[[str], bool]) -> bool:
    return has(CONFIG) and (has(WEIGHTS) or has(INDEX))


def _own_names(config: Config, has: Callable[[str], bool], get: Callable[[str], Path]) -> list[str]:
    name = _named(config, has) or next(filter(has, (WEIGHTS, INDEX)), None)
    if name is None or name.endswith(".safetensors"):
        return [name] if name else []
    shards = shard_names(get(name))
    for shard in shards:
        if not has(shard):
            raise Error(f"{name} names {shard}, which is missing. Get the whole model.")
    return shards


def _named(config: Config, has: Callable[[str], bool]) -> str:
    name = config.text("transformers_weights", "")
    readable = name.endswith((".safetensors", ".safetensors.index.json"))
    if name and not (readable and name == PurePath(name).name and len(name) < 256 and has(name)):
        raise Error(
            f"In config.json, transformers_weights is {name[:200]!r}. It must name a safetensors "
            "file, or an index of them, that lies beside config.json."
        )
    return name
