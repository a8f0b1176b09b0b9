"""From a run that was made in Python to an address at which the page shows it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from exploded import Edit, Error, Model, Run
from exploded.edits import without_positions
from exploded.hosting import spell_index
from exploded_app.runs.store import RunStore
from exploded_app.schemas import MOST_EDITS


def hand_over(store: RunStore, run: Run) -> dict[str, str]:
    """Give the store the run, its model and its edits. Returns the fields of the address."""
    check(run)
    entry = store.catalogue.cache.take(run.model)
    store.adopt(entry, run)
    chat = {"chat": "off"} if run.model.tokenizer.chat else {}
    return {"model": entry.preset.id, **_tokens(run), **chat, **_edits(store, run)}


def check(run: Run) -> None:
    if not isinstance(run, Run):
        raise Error(f"The page shows a run, not {type(run).__name__}. Give it model.run(prompt).")
    if run.last_block is not None:
        raise Error(f"This run ends at {run.last_block.name}. The page needs a whole one.")
    if len(run.edits) > MOST_EDITS:
        raise Error(
            f"This run has {len(run.edits):,} edits, and the page takes {MOST_EDITS}. "
            "Join some: one edit can cover a slice, or scale it by an array."
        )


def _tokens(run: Run) -> dict[str, str]:
    """As text that can be edited in the page, and as ids too where that text gives others."""
    model, listed = run.model, ",".join(map(str, run.ids))
    if not run.source_ids:
        typed = _paired(run) if 1 in run.sentences else _typed(model, run.ids)
        return typed or {"prompt": _readings(model, run.ids)[0], "ids": listed}
    source = _typed(model, run.source_ids) or {"source_ids": ",".join(map(str, run.source_ids))}
    readings = _readings(model, run.ids[1:])
    for text in readings:
        with suppress(Error):
            if model.sequences(run.source_ids, text) == run.given:
                return {**source, "target": text}
    return {**source, "target": readings[0], "ids": listed}


def _paired(run: Run) -> dict[str, str] | None:
    """The two sentences that give these tokens, if any do."""
    model, words = run.model, list(zip(run.ids, run.sentences, strict=True))
    first, second = (
        _readings(model, [id for id, n in words if n == own and id not in model.tokenizer.special])
        for own in (0, 1)
    )
    for prompt, pair in product(first, second):
        with suppress(Error):
            if model.encode(prompt, pair=pair) == run.ids:
                return {"prompt": prompt, "pair": pair}
    return None


def _typed(model: Model, ids: tuple[int, ...]) -> dict[str, str] | None:
    """What a user would type to get these tokens, if anything."""
    tokenizer = model.tokenizer
    bos = ids[0] == tokenizer.bos and len(ids) > 1
    setting = {} if bos == tokenizer.adds_bos else {"bos": "on" if bos else "off"}
    for text in _readings(model, ids[int(bos) : len(ids) - tokenizer.appends]):
        with suppress(Error):
            if model.encode(text, bos) == ids:
                return {"prompt": text, **setting}
    return None


def _readings(model: Model, ids: Sequence[int]) -> list[str]:
    """The likeliest first. SentencePiece puts a space of its own before a text."""
    if model.spec.bare:
        return [str(len(ids))]
    spellings, numbers = [model.tokenizer.spell(id) for id in ids], " ".join(map(str, ids))
    if not any(spellings):
        return [numbers]
    text = b"".join(filter(None, spellings)).decode(errors="replace")
    if model.spec.takes_pair:  # WordPiece's tokens have no spaces of their own.
        return [model.decode(ids), text.removeprefix(" "), text, numbers]
    return [text.removeprefix(" "), text, model.decode(ids), numbers]


def _edits(store: RunStore, run: Run) -> dict[str, str]:
    edits, fields = run.edits, {}
    lost = run.model.fix(without_positions(run.model.graph), *run.given.lengths)
    if lost and [edit.digest for edit in edits[: len(lost)]] == [edit.digest for edit in lost]:
        edits, fields = edits[len(lost) :], {"positions": "off"}
    if edits:
        fields["edits"] = ";".join(_spelled(store, run, edit) for edit in edits)
    return fields


def _spelled(store: RunStore, run: Run, edit: Edit) -> str:
    """As the page would have written it. An array stays in the store, under a handle."""
    settings: Mapping[str, float | str] = {}
    if edit.kind == "patch" or edit.value.ndim or not np.isfinite(edit.value):
        handle = edit.digest[:16]
        store.held[handle], settings = edit, {"held": handle}
    elif edit.kind in ("scale", "set", "add"):
        settings = {"value": float(str(edit.value))}  # The fewest digits that give this float32.
    words = [edit.kind, edit.name, spell_index(edit.short_index(run))]
    words += [f"{name}:{json.dumps(value)}" for name, value in settings.items()]
    return " ".join(filter(None, words))
