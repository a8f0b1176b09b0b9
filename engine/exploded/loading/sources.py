"""From a name to where its model comes from: a preset, Hugging Face or a folder."""

import os
from os import PathLike
from pathlib import Path

from exploded.basics.errors import Error, UnknownName, nearest
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.hub_ids import hub_id
from exploded.loading.presets import PRESETS, Preset

Source = Preset | Folder
Name = str | PathLike[str] | Source


def resolve(name: Name) -> Source:
    """A preset's id or hub id wins over a folder of that name, which `./` can name."""
    if isinstance(name, Source):
        return name
    if not isinstance(name, str | PathLike) or name == "":
        raise Error(f"A model is named by a preset, a Hugging Face id or a folder, not {name!r}.")
    for preset in PRESETS.values():
        if name in (preset.id, preset.hub_id):
            return preset
    path = os.path.expanduser(name)  # noqa: PTH111  # These two never raise.
    if os.path.exists(path):  # noqa: PTH110
        return Folder.at(Path(path))
    if isinstance(name, str) and (found := PRESETS.get(name.lower()) or on_hub(name)):
        return found
    raise UnknownName(
        f"There is no preset or folder {str(name)!r}.{nearest(str(name), PRESETS)} "
        f"The presets are {', '.join(PRESETS)}. A Hugging Face id looks like owner/name."
    )


def on_hub(text: str) -> Preset | None:
    """The model with this Hugging Face id or address. It is never a folder of that name."""
    if (id := hub_id(text)) is None:
        return None
    same = (preset for preset in PRESETS.values() if preset.has_hub_id(id))
    return next(same, Preset(id, id, hub_id=id))
