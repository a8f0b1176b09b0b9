"""What can be known of a model's files without loading it."""

from collections.abc import Callable
from contextlib import suppress
from math import ceil

from exploded.basics.errors import Error
from exploded.checkpoints import cache
from exploded.checkpoints.cache import cached, with_weights
from exploded.checkpoints.files import ADAPTER_WEIGHTS
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.limits import spec_of
from exploded.checkpoints.model_files import ModelFiles
from exploded.checkpoints.saves import Stamps, stamps
from exploded.loading.bases import files_of
from exploded.loading.built_in import BUILT_IN
from exploded.loading.load import with_config
from exploded.loading.presets import PRESETS, Preset
from exploded.loading.sources import Name, Source, on_hub, resolve
from exploded.models.model import Blueprint, CoreModel


def is_built_in(source: Source) -> bool:
    return isinstance(source, Preset) and source.id in BUILT_IN


def is_downloaded(name: Name) -> bool:
    """Whether its weights are on this machine, with those of any base."""
    source = resolve(name)
    if isinstance(source, Folder) or source.id in BUILT_IN:
        return True
    return _here(source, with_weights) is not None


def files_on_disk(source: Source) -> ModelFiles | None:
    """If all of them are here, and any adapter's base can be found."""
    return _here(source, cached)


def stamps_of(source: Source) -> Stamps:
    """Of its files as they are now, and of any base's."""
    files, own = files_on_disk(source), on_disk(source)
    folders = files.folders if files else [own] if own else []
    return {file: stamp for folder in folders for file, stamp in stamps(folder).items()}


def _here(source: Source, in_cache: Callable[[str], Folder | None]) -> ModelFiles | None:
    """Makes no network call. A load says what is wrong with an adapter."""

    def folder_of(each: Source) -> Folder:
        found = each if isinstance(each, Folder) else each.hub_id and in_cache(each.hub_id)
        if not found:
            raise Error(f"{each.name} is not on this machine.")
        return found

    with suppress(Error):
        return files_of(source, folder_of)
    return None


def on_disk(source: Source) -> Folder | None:
    """Its folder, if all of its files are here."""
    if isinstance(source, Folder):
        return source
    return cached(source.hub_id) if source.hub_id else None


def describe_cached(preset: Preset) -> Blueprint | None:
    """Without the network, or the hub's client, which is slow to import."""
    files = _here(preset, cache.with_config)
    return Blueprint(preset.name, spec_of(files.config)) if files else None


def download_megabytes(preset: Preset, blueprint: Blueprint) -> int | None:
    """The size of the one file, or for shards what the config's number type comes to."""
    from exploded.checkpoints import hub

    files = files_of(preset, with_config)
    config = files.config.values
    number_type = str(config.get("dtype") or config.get("torch_dtype"))
    each = {"float32": 4, "float16": 2, "bfloat16": 2}.get(number_type, 0)
    size = hub.weights_size(preset.id) or each * blueprint.parameters
    if files.adapter:  # With its base, unless that is here.
        own = hub.weights_size(preset.id, ADAPTER_WEIGHTS) or 0
        size = own + (0 if files.base.has_own_weights else size)
    return ceil(size / 10**6) or None


def preset_named(name: str) -> Preset | None:
    """The preset, or the model on the hub, from which a model would have this name."""
    return next((each for each in PRESETS.values() if each.name == name), None) or on_hub(name)


def preset_of(model: CoreModel) -> Preset | None:
    """The one that it was loaded from. A folder can have a preset's name, and other weights."""
    preset = preset_named(model.name)
    if preset and is_built_in(preset):
        return None if model.trained else preset
    files = _here(preset, with_weights) if preset else None
    return preset if files and files.revision() == model.revision else None
