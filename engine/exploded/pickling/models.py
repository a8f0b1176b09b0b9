"""A model is pickled as where it came from, and loaded again when its weights are first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.checkpoints.folder import Folder
from exploded.devices import Device, choose_device
from exploded.graph.spec import Spec
from exploded.loading.built_in import BUILT_IN
from exploded.loading.inventory import preset_named
from exploded.loading.load import load
from exploded.models.model import Blueprint
from exploded.public import ALIVE, Model, note_alive

Reduced = tuple[Any, ...]  # A function, and the arguments from which it makes the object again.


@dataclass(frozen=True)
class Origin:
    """All that is pickled of a model that can be loaded again."""

    name: str
    spec: Spec
    revision: str
    trained: bool
    folder: Path | None
    kind: str  # Of its device.

    def model(self) -> Model:
        """The one in use here, if there is one."""
        identity = (self.name, self.folder, self.revision, self.kind)
        return ALIVE.get(identity) or ALIVE.setdefault(identity, Deferred(self))

    def load(self) -> Model:
        source = Folder.at(self.folder) if self.folder else preset_named(self.name)
        refusal = f"This was pickled from {self.folder or self.name}"
        way_out = (
            "Its stored numbers can be read. For the rest, put that model back or run it anew."
        )
        try:
            model = load(source or self.name, _device(self.kind))
        except Error as error:
            raise Error(f"{refusal}, which cannot be loaded: {error} {way_out}") from None
        if (model.revision, model.spec) != (self.revision, self.spec):
            raise Error(
                f"{refusal} at revision {self.revision[:12]}, and the model there has changed: "
                f"it is {model.revision[:12]}. {way_out}"
            )
        return model


@dataclass(frozen=True)
class ChangedOrigin(Origin):
    """Of a copy from `with_weights`: the model that was loaded, and the weights that differ."""

    original: Origin
    replaced: Mapping[str, NDArray[np.float32]]

    def load(self) -> Model:
        return self.original.model().with_weights(self.replaced)


class Deferred(Model):
    """An unpickled model. Each field that its origin lacks is the loaded model's."""

    origin: Origin

    def __init__(self, origin: Origin) -> None:
        vars(self).update(vars(origin), origin=origin)

    def _brief(self) -> str:
        return f"<Model {self.name}: {self.parameters:,} parameters, from a pickle>"

    def _with(self, **fields: Any) -> Any:
        return self.loaded._with(**fields)

    @cached_property
    def loaded(self) -> Model:
        return self.origin.load()


@dataclass(frozen=True)
class _OnceLoaded:
    name: str

    def __get__(self, model: Deferred, owner: type) -> object:
        return vars(model).setdefault(self.name, getattr(model.loaded, self.name))


for _field in fields(Model):
    setattr(Deferred, _field.name, _OnceLoaded(_field.name))


def reduce_model(model: Model) -> Reduced:
    if isinstance(model, Deferred):
        return Origin.model, (model.origin,)
    was, kind = model.changes or model, model.device.kind
    origin = Origin(was.name, model.spec, was.revision, model.trained, was.folder, kind)
    if not _loads_again(origin):  # Made in memory, as a kernel's packed block is.
        own = {field.name: getattr(model, field.name) for field in fields(model) if field.init}
        arrays = {name: model.weights.read(name, ()) for name in model.arrays}
        return _whole_model, ({**own, "device": model.device.kind, "arrays": arrays},)
    note_alive(model)
    if model.changes:
        replaced = {name: model.weights.read(name, ()) for name in model.changes.digests}
        known = model.name, model.spec, model.revision, model.trained, None, kind
        origin = ChangedOrigin(*known, origin, replaced)
    return Origin.model, (origin,)


def _whole_model(own: dict[str, Any]) -> Model:
    device = _device(own["device"])
    with device.computing():
        arrays = {name: device.put(array) for name, array in own["arrays"].items()}
    return Model(**{**own, "device": device, "arrays": arrays})


def _loads_again(origin: Origin) -> bool:
    if origin.folder:
        return True
    preset = preset_named(origin.name)
    if preset and preset.id in BUILT_IN:
        return origin.revision == _built_in_revision(preset.id)
    return preset is not None and origin.trained


@cache
def _built_in_revision(id: str) -> str:
    return load(id, "cpu").revision


def _device(kind: str) -> Device:
    """A pickle from a GPU opens where there is none."""
    return choose_device("cpu" if kind == "cpu" else "auto")


def reduce_blueprint(blueprint: Blueprint) -> Reduced:
    return Blueprint, (blueprint.name, blueprint.spec)
