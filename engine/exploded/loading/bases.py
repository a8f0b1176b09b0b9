"""Which model an adapter stands on. Its config names that, and may be a stranger's."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from exploded.basics.errors import Error
from exploded.checkpoints.adapter import Adapter
from exploded.checkpoints.files import ADAPTER_CONFIG, CONFIG
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.model_files import ModelFiles
from exploded.loading.sources import Source, at_revision, on_hub

# Where the machine that trained it kept a model of the hub.
IN_A_CACHE = re.compile(r"/models--([\w.-]+?)--([\w.-]+)/snapshots/([0-9a-f]{40})/?$")
NAME_IT = f"Set base_model_name_or_path in a copy of {ADAPTER_CONFIG}, or put its files beside it."


def limited(source: Source, bases: list[Source]) -> Source:
    """The same, refused from now on if it is an adapter on any model but these."""
    return replace(source, bases=frozenset(map(_identity, bases)))


def files_of(source: Source, folder_of: Callable[[Source], Folder]) -> ModelFiles:
    """`folder_of` gets as much of a model as is wanted, and is asked for an adapter's base too."""
    folder = folder_of(source)
    if not folder.is_adapter:
        return ModelFiles(folder)
    adapter = Adapter(folder)
    if (base := _base_of(adapter, source)) is None:
        return ModelFiles(folder, adapter)
    if (under := folder_of(base)).is_adapter:
        raise Error(f"{source.name} is an adapter on another, {base.name}. Merge that one first.")
    return ModelFiles(under, adapter)


def _base_of(adapter: Adapter, source: Source) -> Source | None:
    """Or None, if the base is in the adapter's own folder. Nothing of the base is read."""
    if adapter.folder.has_own_weights:
        return None
    named = adapter.settings.base
    # What is fetched from the hub never points into this machine.
    is_fetched = not isinstance(source, Folder) or source.path.parent.name == "snapshots"
    base = (None if is_fetched else _nearby(named, adapter.folder.path)) or _published(named)
    if base is None:
        where = "no Hugging Face id" if is_fetched else "no folder here, nor a Hugging Face id"
        said = f"its base as {named!r:.200}, which is {where}" if named else "no base"
        raise Error(f"The adapter {source.name} names {said}. {NAME_IT}")
    if not isinstance(base, Folder) and "@" not in base.id:
        base = at_revision(base, adapter.settings.revision)
    if source.bases is not None and _identity(base) not in source.bases:
        raise Error(
            f"{source.name} is an adapter on {base.name}, and a shared server reads only the "
            "models that its owner names. Start it with a --model for that one too."
        )
    return base


def _nearby(named: str, adapter: Path) -> Folder | None:
    """From the working folder, as peft reads a path, and else from the adapter's, or beside it."""
    path, last = os.path.expanduser(named), re.split(r"[/\\]", named.rstrip("/\\"))[-1]  # noqa: PTH111
    places = [Path(path), adapter / path, *([] if _published(named) else [adapter.parent / last])]
    found = (place for place in places if named and os.path.isfile(place / CONFIG))  # noqa: PTH113
    return next((Folder(place.resolve()) for place in found if place.resolve() != adapter), None)


def _published(named: str) -> Source | None:
    cached = IN_A_CACHE.search(named[-400:].replace("\\", "/"))
    return on_hub(f"{cached[1]}/{cached[2]}@{cached[3]}" if cached else named)


def _identity(source: Source) -> str:
    return str(source.path) if isinstance(source, Folder) else source.id.lower()
