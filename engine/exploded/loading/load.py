"""From a name (a preset, a Hugging Face id or a folder) to a blueprint or a model."""

from contextlib import ExitStack
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.checkpoints.cache import cached
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.limits import spec_of
from exploded.checkpoints.model_files import ModelFiles
from exploded.checkpoints.saves import one_save
from exploded.checkpoints.weights import read_weights
from exploded.devices import Device, choose_device
from exploded.families import Config
from exploded.loading.bases import files_of
from exploded.loading.built_in import BUILT_IN
from exploded.loading.presets import Preset
from exploded.loading.rehearsal import rehearsing
from exploded.loading.sources import Name, Source, at_revision, resolve
from exploded.models.fit import fitted, has_room
from exploded.models.model import Blueprint
from exploded.public import Model
from exploded.text.tokens import Tokenizer


def describe(name: Name, *, revision: str | None = None) -> Blueprint:
    """Needs no weights. Needs the network only for the config of a model that is not a preset."""
    source = at_revision(resolve(name), revision)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        return Blueprint(source.name, BUILT_IN[source.id].SPEC)
    if isinstance(source, Preset) and source.config:
        return Blueprint(source.name, spec_of(Config(source.config)))
    return Blueprint(source.name, spec_of(files_of(source, with_config).config))


def with_config(source: Source) -> Folder:
    if isinstance(source, Folder):
        return source
    from exploded.checkpoints import hub

    return hub.fetch_config(source.hub_id or source.id)


def download(
    name: Name,
    progress: Progress | None = None,
    device: Device | None = None,
    *,
    revision: str | None = None,
) -> Path | None:
    """Fetch a model's files unless they are here, and give their folder. A built-in has none.

    `progress` is called with the bytes so far and in all, and can raise to cancel.
    A model too large for the disk, or for `device`, is refused before its weights are fetched.
    """
    source = at_revision(resolve(name), revision)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        return None
    describe(source)  # Refuses an architecture that could not be run.
    files = files_of(
        source, lambda each: each if isinstance(each, Folder) else _fetched(each, progress, device)
    )
    return files.own.path


def load(name: Name, device: str | Device = "auto", *, revision: str | None = None) -> Model:
    """Load a model, or a LoRA adapter on its base, downloading them if need be.

    `device` is `auto`, `cpu` or `cuda`. `revision` is a branch, a tag or a commit on Hugging Face.
    """
    source, device = at_revision(resolve(name), revision), choose_device(device)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        module = BUILT_IN[source.id]
        arrays = module.weights()
        revision = sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()[:40]
        weights = {key: device.put(array) for key, array in arrays.items()}
        return Model(source.name, module.SPEC, revision, module.tokenizer(), device, weights, False)

    with ExitStack() as saves:

        def whole(each: Source) -> Folder:
            if isinstance(each, Preset):  # A file in the hub's cache is never written again.
                return _fetched(each, None, device)
            folder = replace(each)  # A copy, which has not read an earlier config.
            saves.enter_context(one_save(folder))
            return folder

        return _read(source, files_of(source, whole), device)


def load_tokenizer(name: Name, *, revision: str | None = None) -> Tokenizer:
    """A model's tokenizer alone. Its files are downloaded if need be, and the weights are not."""
    source = at_revision(resolve(name), revision)
    if isinstance(source, Preset) and source.id in BUILT_IN:
        built_in: Tokenizer = BUILT_IN[source.id].tokenizer()
        return built_in
    return files_of(source, _with_tokenizer).tokenizer()


def _with_tokenizer(source: Source) -> Folder:
    if isinstance(source, Folder):
        return replace(source)  # A copy, which has not read an earlier config.
    if source.hub_id is None:
        raise Error(f"{source.name} has no published files, so no tokenizer. Choose another model.")
    from exploded.checkpoints import hub

    return hub.fetch_tokenizer(source.hub_id)


def _read(source: Source, files: ModelFiles, device: Device) -> Model:
    checkpoint, tokenizer = files.checkpoint(), files.tokenizer()
    spec = checkpoint.settled(files.config)
    if spec.token_types > 1 and tokenizer.types_pair:
        spec = replace(spec, separator=tokenizer.separator)
    blueprint = Blueprint(source.name, spec)
    room, device = has_room(blueprint, device), fitted(blueprint, device, files.stored_bytes)
    with rehearsing(blueprint.graph, device, checkpoint.kinds), device.computing():
        weights = read_weights(checkpoint, blueprint.graph, device, room)
    path, revision = source.path if isinstance(source, Folder) else None, files.revision()
    return Model(source.name, blueprint.spec, revision, tokenizer, device, weights, folder=path)


def _fetched(source: Preset, progress: Progress | None, device: Device | None) -> Folder:
    blueprint = describe(source)  # Refuses an architecture that could not be run.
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
