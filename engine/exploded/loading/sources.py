"""From a name to where its model comes from: a preset, Hugging Face or a folder."""

import os
from os import PathLike
from pathlib import Path

from exploded.basics.errors import Error, UnknownName, nearest
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.hub_ids import hub_id, joined, split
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
    if isinstance(name, str) and (short := name.partition("@"))[0].lower() in PRESETS:
        return at_revision(PRESETS[short[0].lower()], short[2])
    raise UnknownName(
        f"There is no preset or folder {str(name)!r}.{nearest(str(name), PRESETS)} "
        f"The presets are {', '.join(PRESETS)}. A Hugging Face id looks like owner/name."
    )


def on_hub(text: str) -> Preset | None:
    """The model with this Hugging Face id or address. It is never a folder of that name."""
    if (id := hub_id(text)) is None:
        return None
    return _with_id(id)


def at_revision(source: Source, revision: str | None) -> Source:
    """The same model of the hub, at a branch, a tag or a commit."""
    if revision is None:
        return source
    if isinstance(source, Folder) or source.hub_id is None:
        raise Error(
            f"{source.name} is not from Hugging Face, and has no revisions. Leave that out."
        )
    repository, own = split(source.hub_id)
    if own not in ("main", revision):
        raise Error(f"{source.name} names a revision already. Give one or the other.")
    return _with_id(joined(repository, revision))


def _with_id(id: str) -> Preset:
    same = (preset for preset in PRESETS.values() if preset.has_hub_id(id))
    return next(same, Preset(id, id, hub_id=id))
