"""What can be known of a model's files without loading it."""

from math import ceil

from exploded.checkpoints.cache import cached, folder_of, in_cache, with_weights
from exploded.checkpoints.files import CONFIG
from exploded.checkpoints.folder import Folder
from exploded.loading.built_in import BUILT_IN
from exploded.loading.load import describe
from exploded.loading.presets import PRESETS, Preset
from exploded.loading.sources import Name, Source, on_hub, resolve
from exploded.models.model import Blueprint, CoreModel


def is_built_in(source: Source) -> bool:
    return isinstance(source, Preset) and source.id in BUILT_IN


def is_downloaded(name: Name) -> bool:
    """Whether its weights are on this machine."""
    source = resolve(name)
    if isinstance(source, Folder) or source.id in BUILT_IN:
        return True
    return source.hub_id is not None and with_weights(source.hub_id) is not None


def on_disk(source: Source) -> Folder | None:
    """Its folder, if all of its files are here."""
    if isinstance(source, Folder):
        return source
    return cached(source.hub_id) if source.hub_id else None


def describe_cached(preset: Preset) -> Blueprint | None:
    """Without the network, or the hub's client, which is slow to import."""
    config = in_cache(preset.id, CONFIG)
    return Blueprint(preset.name, describe(folder_of(config)).spec) if config else None


def download_megabytes(hub_id: str, blueprint: Blueprint) -> int | None:
    """The size of the one file, or for shards what the config's number type comes to."""
    from exploded.checkpoints import hub

    config = hub.fetch_config(hub_id).config.values
    number_type = str(config.get("dtype") or config.get("torch_dtype"))
    each = {"float32": 4, "float16": 2, "bfloat16": 2}.get(number_type, 0)
    return ceil((hub.weights_size(hub_id) or each * blueprint.parameters) / 10**6) or None


def preset_named(name: str) -> Preset | None:
    """The preset, or the model on the hub, from which a model would have this name."""
    return next((each for each in PRESETS.values() if each.name == name), None) or on_hub(name)


def preset_of(model: CoreModel) -> Preset | None:
    """The one that it was loaded from. A folder can have a preset's name, and other weights."""
    preset = preset_named(model.name)
    if preset and is_built_in(preset):
        return None if model.trained else preset
    folder = with_weights(preset.hub_id) if preset and preset.hub_id else None
    return preset if folder and folder.commit == model.revision else None
