"""The models in use in this process, so that a result which is unpickled here rejoins its own."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from exploded.models.model import Model

Identity = tuple[str, Path | None, str, str]  # Its name, folder, revision and kind of device.

ALIVE: WeakValueDictionary[Identity, Model] = WeakValueDictionary()


def note_alive(model: Model) -> None:
    ALIVE[model.name, model.folder, model.revision, model.device.kind] = model
