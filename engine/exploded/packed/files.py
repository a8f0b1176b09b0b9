"""The packed block's data on disk: .npy, .npz, or raw float32 as `fwrite` leaves it."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.basics.files import DAMAGE, reading
from exploded.basics.progress import Progress
from exploded.output.saving import FEWER, Banded, Globs, chosen, counted
from exploded.output.writing import check_room, whole_files
from exploded.packed.steps import PREFIX, STEPS, step_named, unknown_step
from exploded.public import Run

RAW = (".bin", ".raw", ".f32", ".dat")
INPUTS = ("weights", "x")
INPUT_FILES = [name + suffix for name in INPUTS for suffix in (".npy", ".bin")]
MANIFEST = "reference.json"
MOST_BYTES = 2**26  # A larger step is written only when it is asked for.

Arrays = dict[str, NDArray[Any]]


def read_array(path: Path) -> NDArray[Any]:
    with reading(path):
        arrays = _read(path)
    if len(arrays) != 1:
        raise Error(f"{path} holds {len(arrays)} arrays. Save the one that you mean as .npy.")
    return np.array(*arrays.values())


def read_steps(paths: Iterable[Path]) -> tuple[Arrays, list[str]]:
    """The steps and inputs in some files and folders, and the names of what else was there."""
    found: Arrays = {}
    others = []
    for path in paths:
        files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
        for file in files:
            # A folder also holds sources and programs, which are not opened.
            if file != path and not (file.is_file() and _is_known(_name(file))):
                others += [file.name] if file.suffix in (*RAW, ".npy", ".npz") else []
                continue
            with reading(file):
                arrays = _read(file)
            for name, array in arrays.items():
                if not _is_known(name) and file.suffix != ".npz":
                    raise unknown_step(name)
                if not _is_known(name):
                    others.append(name)
                elif found.setdefault(name, array) is not array:
                    raise Error(f"{name} is given twice, the second time in {file}. Keep one.")
    return found, others


def write_reference(
    folder: Path,
    run: Run,
    inputs: Mapping[str, NDArray[Any]],
    only: Globs = None,
    raw: bool = False,
    progress: Progress | None = None,
) -> dict[str, Banded]:
    """A file for each input and step, in place of an earlier reference's. Gives them by name."""
    steps = {name: Banded.intermediate(run, name) for name in chosen(run, only, PREFIX)}
    arrays = {name: Banded.of(values, np.float32) for name, values in inputs.items()}
    for name, step in steps.items():
        if only or step.bytes <= MOST_BYTES or name.endswith("resid_post"):
            arrays[name] = step
    files = {name + (".bin" if raw else ".npy"): array for name, array in arrays.items()}
    earlier = _prepared(folder, files)
    check_room(folder / MANIFEST, sum(array.bytes for array in files.values()), FEWER)
    shapes = {name: array.shape for name, array in files.items()}
    notes = {"tokens": len(run.ids), "causal": run.model.spec.causal, "files": shapes}
    # The list takes its place first, so that what a crash leaves can be written over.
    writers: dict[Path, Callable[[IO[bytes]], object]] = {
        folder / MANIFEST: lambda file: file.write(json.dumps(notes).encode() + b"\n")
    }
    for name, array in counted(files, progress).items():
        writers[folder / name] = partial(array.write, npy=not raw)
    whole_files(writers, removed=[folder / name for name in sorted(earlier - set(files))])
    return files


def is_input_of(folder: Path, file: Path) -> bool:
    return file.resolve() in [(folder / name).resolve() for name in INPUT_FILES]


def _prepared(folder: Path, names: Iterable[str]) -> set[str]:
    """The files of an earlier reference. Any other file is the user's, and is never replaced."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None
    ours = {*INPUT_FILES, *(PREFIX + step + end for step in STEPS for end in (".npy", ".bin"))}
    earlier: set[str] = set()
    with suppress(OSError, ValueError, KeyError, TypeError):
        earlier = ours.intersection(json.loads((folder / MANIFEST).read_bytes())["files"])
    for name in names if earlier else [MANIFEST, *names]:
        if name not in earlier and (folder / name).exists():
            raise Error(
                f"{folder / name} is not from an earlier reference, and would be replaced. "
                "Write the reference to a folder of its own."
            )
    return earlier


def _name(file: Path) -> str:
    return file.stem if file.suffix.lower() in (*RAW, ".npy") else file.name


def _is_known(name: str) -> bool:
    return name in INPUTS or step_named(name) is not None


def _read(file: Path) -> Arrays:
    try:
        with file.open("rb") as opened:
            is_npy = opened.read(6) == np.lib.format.MAGIC_PREFIX
        if file.suffix == ".npz":
            with file.open("rb") as opened, np.lib.npyio.NpzFile(opened) as archive:
                return dict(archive)
        if is_npy or file.suffix == ".npy":
            return {_name(file): np.lib.format.open_memmap(file, "r")}
        size = file.stat().st_size
        if size % 4 or not size or file.suffix in (".pt", ".pth", ".safetensors", ".txt", ".csv"):
            raise Error(f"{file} ({size:,} bytes) is not raw float32. Save it as that, or as .npy.")
        return {_name(file): np.memmap(file, "<f4", "r")}
    except DAMAGE:
        raise Error(
            f"{file} is cut short, or is not NumPy's file of numbers. Save it again with "
            "numpy.save, or name it .bin if it is raw float32."
        ) from None
