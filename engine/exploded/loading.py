"""From a name (a preset, a Hugging Face id or a folder) to a blueprint or a model."""

import os
from collections.abc import Callable
from hashlib import sha256
from os import PathLike
from pathlib import Path

from exploded.built_in import BUILT_IN
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.weights import Checkpoint
from exploded.devices import Device, choose_device
from exploded.errors import Error, UnknownName, nearest
from exploded.families import Config, family_of
from exploded.model import Blueprint, Model
from exploded.presets import PRESETS, Preset

Name = str | PathLike[str]


def resolve(name: Name) -> Preset | Path:
    """A preset's id or hub id wins over a folder of that name, which `./` can name."""
    if not isinstance(name, str | PathLike) or name == "":
        raise Error(f"A model is named by a preset, a Hugging Face id or a folder, not {name!r}.")
    for preset in PRESETS.values():
        if name in (preset.id, preset.hub_id):
            return preset
    path = Path(os.path.expanduser(name))  # noqa: PTH111  # These two never raise.
    if os.path.isdir(path):  # noqa: PTH112
        return path.resolve()
    if (
        isinstance(name, str)
        and name.count("/") == 1
        and name[0].isalnum()
        and not os.path.lexists(path)
    ):
        return Preset(name, name, hub_id=name)
    raise UnknownName(
        f"There is no preset or folder {str(name)!r}.{nearest(str(name), PRESETS)} "
        f"The presets are {', '.join(PRESETS)}. A Hugging Face id looks like owner/name."
    )


def describe(name: Name) -> Blueprint:
    """Needs no weights. Needs the network only for the config of a model that is not a preset."""
    source = resolve(name)
    if isinstance(source, Path):
        config = Folder(source).config
    elif source.id in BUILT_IN:
        return Blueprint(source.name, BUILT_IN[source.id].SPEC)
    elif source.config:
        config = Config(source.config)
    else:
        from exploded.checkpoints import hub

        config = hub.fetch_config(source.id).config
    return Blueprint(source.name, family_of(config).spec(config))


def is_downloaded(name: Name) -> bool:
    """Whether `load` would need no network."""
    source = resolve(name)
    if isinstance(source, Path) or source.id in BUILT_IN:
        return True
    from exploded.checkpoints import hub

    return source.hub_id is not None and hub.cached(source.hub_id) is not None


def download(name: Name, progress: Callable[[int, int], None] | None = None) -> Path | None:
    """Fetch a model's files unless they are here, and give their folder. A built-in has none.

    `progress` is called with the bytes so far and in all, and can raise to cancel.
    """
    source = resolve(name)
    describe(name)  # Refuses an architecture that could not be run.
    if isinstance(source, Preset) and source.id in BUILT_IN:
        return None
    return _folder(source, progress).path


def load(name: Name, device: str | Device = "auto") -> Model:
    """Load a model, downloading it if need be. `device` is `auto`, `cpu` or `cuda`."""
    source, device = resolve(name), choose_device(device)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        module = BUILT_IN[source.id]
        arrays = module.weights()
        revision = sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()[:40]
        weights = {key: device.put(array) for key, array in arrays.items()}
        return Model(source.name, module.SPEC, revision, module.tokenizer(), device, weights)

    if isinstance(source, Path) or source.hub_id:
        check_fit(describe(name), device)
    folder = _folder(source, None)
    family = family_of(folder.config)
    checkpoint = Checkpoint(folder.weight_files(), family)
    blueprint = Blueprint(source.name, checkpoint.settled(family.spec(folder.config)))
    with device.computing():
        weights = checkpoint.weights(blueprint.graph, device)
    return Model(
        source.name, blueprint.spec, folder.revision(), folder.tokenizer(), device, weights
    )


def check_fit(blueprint: Blueprint, device: Device) -> None:
    if blueprint.counts.weight_bytes > device.memory:
        raise Error(
            f"{blueprint.name} needs {blueprint.counts.weight_bytes / 1e9:,.1f} GB in float32, and "
            f"{device.name} has {device.memory / 1e9:,.1f} GB here. Choose a smaller model."
        )


def _folder(source: Preset | Path, progress: Callable[[int, int], None] | None) -> Folder:
    if isinstance(source, Path):
        return Folder(source)
    if source.hub_id is None:
        raise Error(f"{source.name} has no published weights. It can be described, but not run.")
    from exploded.checkpoints import hub  # Slow to import, and not needed for a folder.

    return hub.cached(source.hub_id) or hub.fetch(source.hub_id, progress)
