"""A run's intermediates in a file. They pass through memory a band at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import prod
from os import PathLike
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exploded.basics.errors import Error, UnknownName, nearest
from exploded.basics.files import path_of
from exploded.basics.progress import Progress
from exploded.basics.version import __version__
from exploded.graph.indexing import spell_index
from exploded.graph.parts import LOGPROBS, own_name
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.output.writing import check_room, start_of, whole_file
from exploded.text.prompts import Sequences

BAND_CELLS = 2**24
FEWER = "fewer intermediates with `only`"
OUR_HEADER = b'{"__metadata__": {"exploded": '
Globs = str | Iterable[str] | None


@dataclass(frozen=True)
class Banded:
    """An array whose values come in consecutive pieces, once."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    bands: Iterable[NDArray[Any]]

    @classmethod
    def of(cls, values: object, dtype: DTypeLike | None = None) -> Banded:
        array = np.asarray(values, dtype)
        return cls(array.shape, array.dtype, [array])

    @classmethod
    def intermediate(cls, run: CoreRun, name: str) -> Banded:
        shape = run.shape(name)
        step = max(1, BAND_CELLS // prod(shape[1:]))
        bands = (run[name, at : at + step] for at in range(0, shape[0], step))
        return cls(shape, np.dtype(np.float32), bands)

    @property
    def bytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    def write(self, file: IO[Any], npy: bool) -> None:
        if npy:
            header = {"descr": self.dtype.str, "fortran_order": False, "shape": self.shape}
            np.lib.format.write_array_header_1_0(file, header)
        for band in self.bands:
            file.write(np.ascontiguousarray(band).reshape(-1).view(np.uint8).data)


def save(
    run: CoreRun, path: str | PathLike[str], only: Globs, progress: Progress | None
) -> list[str]:
    path, names = destination(path), chosen(run, only)
    # The 8-byte ids come first, so that every array of a safetensors file is aligned.
    arrays = {"ids": Banded.of(run.ids, np.int64)}
    if run.source_ids:
        arrays["source_ids"] = Banded.of(run.source_ids, np.int64)
    arrays |= {f"edits.{n}": Banded.of(edit.value) for n, edit in enumerate(run.edits)}
    arrays |= {name: Banded.intermediate(run, name) for name in names}
    _write(path, counted(arrays, progress), _notes(run), FEWER)
    return names


def save_collected(
    path: Path,
    model: CoreModel,
    given: Sequence[Sequences],
    lines: Sequence[int],
    collected: Mapping[str, NDArray[np.float32]],
) -> None:
    """What `model.collect` gave, with each prompt's ids and its line in its file."""
    arrays = {"lines": Banded.of(lines, np.int64), "ids": _padded([each.ids for each in given])}
    if given[0].source:
        arrays["source_ids"] = _padded([each.source for each in given])
    arrays |= {name: Banded.of(values) for name, values in collected.items()}
    _write(destination(path), arrays, _model_notes(model), "fewer names or prompts")


def _padded(rows: Sequence[Sequence[int]]) -> Banded:
    longest = max(map(len, rows))
    return Banded.of([[*row, *[-1] * (longest - len(row))] for row in rows], np.int64)


def _write(path: Path, arrays: Mapping[str, Banded], notes: Mapping[str, str], less: str) -> None:
    check_room(path, sum(array.bytes + 512 for array in arrays.values()), less)
    with whole_file(path) as file:
        WRITERS[path.suffix.lower()](file, arrays, notes)


def destination(path: str | PathLike[str]) -> Path:
    path = path_of(path)
    if path.suffix.lower() not in WRITERS:
        raise Error(f"{path} does not say which format to save in. End it in .npz or .safetensors.")
    check_room(path)
    _check_not_weights(path)
    return path


def _check_not_weights(path: Path) -> None:
    """Told by content, which holds for any model, in a folder or behind a link in a cache."""
    start = start_of(path, 8 + len(OUR_HEADER))
    if start[8:] == OUR_HEADER:
        return
    if start[4:9] == b"\0\0\0\0{":  # A header's length in 8 bytes, and then its JSON.
        raise Error(
            f"{path} is not a saved run, and may hold a model's weights. Choose another name."
        )
    if path.name.lower() == "model.safetensors" and path.with_name("config.json").exists():
        raise Error(f"{path} would be read as that folder's weights. Choose another name.")


def chosen(run: CoreRun, only: Globs, prefix: str = "") -> list[str]:
    """The names that any glob matches, with or without `prefix`, in the order of the pass."""
    if only is None:
        return list(run.names)
    wanted: set[str] = set()
    derived = [LOGPROBS] if LOGPROBS in run else []  # Only by its name: it follows from `logits`.
    for glob in [only] if isinstance(only, str) else only:
        plain = own_name(glob)
        found = [n for n in run.names if fnmatchcase(n, plain) or fnmatchcase(n, prefix + plain)]
        found += [name for name in derived if name == plain]
        if not found:
            raise UnknownName(
                f"No intermediate matches {glob[:200]!r}.{nearest(prefix + plain, run.names)} "
                "A glob matches whole names, as '*.attn.pattern' does."
            )
        wanted.update(found)
    return [name for name in (*run.names, *derived) if name in wanted]


def counted(arrays: Mapping[str, Banded], progress: Progress | None) -> Mapping[str, Banded]:
    """The same arrays, which tell `progress` as they are written."""
    if progress is None:
        return arrays
    done, total = 0, sum(array.bytes for array in arrays.values())

    def bands(array: Banded) -> Iterator[NDArray[Any]]:
        nonlocal done
        for band in array.bands:
            yield band
            done += band.nbytes
            progress(done, total)

    return {name: Banded(array.shape, array.dtype, bands(array)) for name, array in arrays.items()}


def _model_notes(model: CoreModel) -> dict[str, str]:
    notes = {"exploded": __version__, "model": model.name, "revision": model.revision}
    return notes | ({"labels": json.dumps(model.spec.labels)} if model.spec.labels else {})


def _notes(run: CoreRun) -> dict[str, str]:
    edits = [
        {"kind": edit.kind, "name": edit.name, "index": spell_index(edit.index)}
        for edit in run.edits
    ]
    notes = _model_notes(run.model) | {
        "tokens": json.dumps([token.text for token in run.tokens]),
        "edits": json.dumps(edits),
    }
    if run.model.spec.task != "next_token":
        notes["answer_position"] = str(run.answer_position)
    if run.source_ids:
        notes["source_tokens"] = json.dumps([token.text for token in run.source_tokens])
    return notes


def _npz(file: IO[bytes], arrays: Mapping[str, Banded], notes: Mapping[str, str]) -> None:
    texts = {key: Banded.of(note) for key, note in notes.items()}
    with ZipFile(file, "w") as archive:
        for name, array in {**texts, **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                array.write(member, npy=True)


def _safetensors(file: IO[bytes], arrays: Mapping[str, Banded], notes: Mapping[str, str]) -> None:
    """The library's own writer needs every array in memory at once."""
    header: dict[str, object] = {"__metadata__": notes}
    start = 0
    for name, array in arrays.items():
        dtype, stop = "I64" if array.dtype == np.int64 else "F32", start + array.bytes
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, stop]}
        start = stop
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for array in arrays.values():
        array.write(file, npy=False)


WRITERS = {".npz": _npz, ".safetensors": _safetensors}
