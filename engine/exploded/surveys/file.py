"""A survey's file: an .npz of plain arrays, whose `notes` say what it is of."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.basics.files import DAMAGE, reading
from exploded.models.model import CoreModel
from exploded.output.writing import check_room, whole_file
from exploded.surveys import gathering, lens
from exploded.surveys.findings import EXAMPLE, KEPT, Findings

FORMAT = 1
MARK = "exploded-survey"  # The first member's name. Its value is the notes.
NOTES = {"model": str, "revision": str, "length": int, "own": bool}


def write(found: Findings, path: Path) -> None:
    """The same findings give the same bytes. It replaces only another survey."""
    check_replaceable(path, found.nbytes)
    notes = {"format": FORMAT, **{name: getattr(found, name) for name in NOTES}}
    digests = sorted(found.passages)
    passages = [found.passages[digest] for digest in digests]
    arrays: dict[str, Any] = {
        MARK: np.array(json.dumps(notes)),
        "portions": np.array(sorted(found.portions), "<u8"),
        "passages": np.array(digests, "<u8"),
        "lengths": np.array([len(ids) for ids in passages], "<u4"),
        "ids": np.concatenate([np.zeros(0, "<u4"), *passages]),
        **{f"sums/{name}": found.sums[name] for name in sorted(found.sums)},
        **{f"examples/{name}": found.examples[name] for name in sorted(found.examples)},
    }
    with whole_file(path) as file:
        np.savez(file, **arrays)


def check_replaceable(path: Path, needed: int = 0) -> None:
    check_room(path, needed, "a smaller model")
    if path.exists() and path.stat().st_size and not _is_marked(path):
        raise Error(f"{path} is not a survey, and would be replaced. Choose another name.")


def _is_marked(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        start = file.read(30 + len(MARK))  # A zip's first name follows a header of 30 bytes.
    return start.startswith(b"PK") and start.endswith(MARK.encode())


def read(path: Path) -> Findings:
    if not _is_marked(path):
        raise Error(f"{path} is not a survey. Make one with `exploded survey`.")
    try:
        with reading(path), ZipFile(path) as archive:
            notes = json.loads(_array(archive, MARK).item())
            if notes["format"] != FORMAT:
                raise Error(
                    f"{path} is a survey of format {notes['format']!r:.20}, and this version of "
                    f"exploded reads format {FORMAT}. Upgrade exploded, or survey the text again."
                )
            return _findings(archive, notes)
    except (*DAMAGE, KeyError, TypeError, MemoryError):
        raise damaged(path) from None


def damaged(path: Path) -> Error:
    return Error(f"{path} is cut short or damaged. Copy it again, or delete it and survey again.")


def _array(archive: ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        member.read()  # The checksum is compared at the end.
    return array


def _findings(archive: ZipFile, notes: dict[str, Any]) -> Findings:
    def folder(name: str) -> dict[str, NDArray[Any]]:
        inside = (each.removesuffix(".npy") for each in archive.namelist() if each.startswith(name))
        return {each.removeprefix(name): _array(archive, each) for each in inside}

    if not all(isinstance(notes[name], kind) for name, kind in NOTES.items()):
        raise ValueError
    ids = np.split(_array(archive, "ids"), np.cumsum(_array(archive, "lengths")))[:-1]
    return Findings(
        **{name: notes[name] for name in NOTES},
        portions=frozenset(_array(archive, "portions").tolist()),
        sums=folder("sums/"),
        examples=folder("examples/"),
        passages=dict(zip(_array(archive, "passages").tolist(), ids, strict=True)),
    ).pruned()


def check_fit(found: Findings, model: CoreModel, path: Path) -> None:
    if found.revision != model.revision:
        raise Error(
            f"{path} is a survey of {found.model} at revision {found.revision[:12]}, and this is "
            f"{model.name} at {model.revision[:12]}. Use that model, or survey this one in "
            "another file."
        )
    sums, rows = gathering.shapes(model.graph, found.length)
    sums |= lens.shapes(model) if "lens.0" in found.sums else {}
    expected: dict[str, object] = {
        name: (shape, np.dtype(np.int64)) for name, shape in sums.items()
    }
    expected |= {name: ((count, KEPT), EXAMPLE) for name, count in rows.items()}
    held = [*found.sums.items(), *found.examples.items()]
    if {name: (array.shape, array.dtype) for name, array in held} != expected:
        raise damaged(path)
