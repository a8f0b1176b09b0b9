"""From a name (a preset, a Hugging Face id or a folder) to a blueprint or a model."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.checkpoints.cache import cached
from exploded.checkpoints.checkpoint import Checkpoint
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.limits import spec_of
from exploded.checkpoints.saves import one_save, revision_of
from exploded.checkpoints.tensors import tensors_in
from exploded.checkpoints.weights import read_weights
from exploded.devices import Device, choose_device
from exploded.families import Config, family_of
from exploded.loading.built_in import BUILT_IN
from exploded.loading.presets import Preset
from exploded.loading.sources import Name, Source, resolve
from exploded.models.fit import fitted
from exploded.models.model import Blueprint
from exploded.public import Model


def describe(name: Name) -> Blueprint:
    """Needs no weights. Needs the network only for the config of a model that is not a preset."""
    source = resolve(name)
    if isinstance(source, Folder):
        config = source.config
    elif source.id in BUILT_IN:
        return Blueprint(source.name, BUILT_IN[source.id].SPEC)
    elif source.config:
        config = Config(source.config)
    else:
        from exploded.checkpoints import hub

        config = hub.fetch_config(source.id).config
    return Blueprint(source.name, spec_of(config))


def download(
    name: Name, progress: Progress | None = None, device: Device | None = None
) -> Path | None:
    """Fetch a model's files unless they are here, and give their folder. A built-in has none.

    `progress` is called with the bytes so far and in all, and can raise to cancel.
    A model too large for the disk, or for `device`, is refused before its weights are fetched.
    """
    source = resolve(name)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        return None
    return _folder(source, progress, device).path


def load(name: Name, device: str | Device = "auto") -> Model:
    """Load a model, downloading it if need be. `device` is `auto`, `cpu` or `cuda`."""
    source, device = resolve(name), choose_device(device)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        module = BUILT_IN[source.id]
        arrays = module.weights()
        revision = sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()[:40]
        weights = {key: device.put(array) for key, array in arrays.items()}
        return Model(source.name, module.SPEC, revision, module.tokenizer(), device, weights, False)

    if isinstance(source, Preset):  # A file in the hub's cache is never written again.
        return _read(source, device)
    with one_save(folder := replace(source)):  # A copy, which has not read an earlier config.
        return _read(folder, device)


def _read(source: Source, device: Device) -> Model:
    folder = _folder(source, None, device)
    files, tokenizer = folder.weight_files(), folder.tokenizer()
    tensors = [each for file in files for each in tensors_in(file)]
    opened = list(dict.fromkeys(tensor.file for tensor in tensors))
    checkpoint = Checkpoint(tensors, family_of(folder.config), spec_of(folder.config))
    spec = checkpoint.settled(folder.config)
    if spec.token_types > 1 and tokenizer.types_pair:
        spec = replace(spec, separator=tokenizer.separator)
    blueprint = Blueprint(source.name, spec)
    device = fitted(blueprint, device, sum(file.size for file in opened))
    with device.computing():
        weights = read_weights(checkpoint, blueprint.graph, device)
    path, revision = folder.path if folder is source else None, revision_of(folder, opened)
    return Model(source.name, blueprint.spec, revision, tokenizer, device, weights, folder=path)


def _folder(source: Source, progress: Progress | None, device: Device | None) -> Folder:
    blueprint = describe(source)  # Refuses an architecture that could not be run.
    if isinstance(source, Folder):
        return source
    if source.hub_id is None:
        raise Error(f"{source.name} has no published weights. It can be described, but not run.")

    def advance(done: int, total: int) -> None:
        if device and not done:
            fitted(blueprint, device, total)
        if progress:
            progress(done, total)

    if device:  # What no file could be small enough for is refused without asking the hub.
        fitted(blueprint, device)
    if folder := cached(source.hub_id):
        return folder
    from exploded.checkpoints import hub  # Slow to import.

    return hub.fetch(source.hub_id, advance)
