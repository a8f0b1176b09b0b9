"""Answering with a slice of an array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import Body, Depends, Query, Response
from numpy.typing import NDArray
from pydantic_core import to_json

import exploded
from exploded.analysis import reduction
from exploded.hosting import CoreRun, Readable, parse_index, step
from exploded_app.routes.tables import CSV, Sheet, Texts, texts_in
from exploded_app.schemas import NamedSlice, Tensor
from exploded_app.sharing.budget import claim_for_request

MOST_VALUES = {"json": 2**22, "csv": 2**22, "npy": 2**26}
BYTES_PER_VALUE = {"json": 80, "csv": 80, "npy": 12}  # While the answer is being made.
BYTES_PER_LABEL = 300  # For each index of each axis of a CSV file.
MOST_POOLED = 2**30
INTEGERS = r"^-?[0-9]{1,9}(,-?[0-9]{1,9})*$"
TENSOR: dict[str, Any] = {
    "response_model": Tensor,
    "responses": {200: {"content": {"application/octet-stream": {}, **CSV}}},
}
BATCH: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}},
}


@dataclass
class Wanted:
    index: Annotated[str, Query(description="As in NumPy: `6,-1,:`.")] = ""
    format: Annotated[Literal["json", "npy", "csv"], Query(description="`npy` is binary.")] = "json"
    positions: Annotated[
        str | None,
        Query(pattern=INTEGERS, description="Keep these on each whole token or key axis: `0,5,9`."),
    ] = None
    sources: Annotated[
        str | None,
        Query(pattern=INTEGERS, description="The same, on cross-attention's source axis."),
    ] = None
    fit: Annotated[
        str | None,
        Query(pattern=INTEGERS, description="Pool to this shape, by greatest magnitude: `12,8,8`."),
    ] = None


Slice = Annotated[Wanted, Depends()]
Batch = Annotated[list[NamedSlice], Body(max_length=256)]


@dataclass(frozen=True)
class Labelled:
    array: Readable
    texts: Texts
    prepare: Callable[[], object] = lambda: None  # Work of many turns, before any of it is read.


def by_key(run: CoreRun, block: int | str, name: str, values: NDArray[np.floating]) -> Labelled:
    """Heads by the keys of this block's attention."""
    pattern = run.graph.within(run.graph.sublayer(block, "attn"), "pattern")
    array = Readable.of(name, ("head", pattern.axes[-1]), values)
    return Labelled(array, texts_in(run, pattern.name))


def answer(whole: Labelled, wanted: Wanted) -> Response:
    index, format = parse_index(wanted.index), wanted.format
    options = map(integers, (wanted.positions, wanted.fit, wanted.sources))
    excerpt = Sheet(whole.array, index, *options)
    refuse_too_many([excerpt], format)
    whole.prepare()
    if format == "csv":
        return excerpt.csv(whole.texts)
    values = excerpt.values()
    return npy(values) if format == "npy" else json(whole.array.name, excerpt.axes, values)


def answer_all(named: Callable[[str], Labelled], wanted: Batch) -> Response:
    wholes = [named(each.name) for each in wanted]
    excerpts = [
        reduction.Excerpt(whole.array, parse_index(s.index), s.positions, s.fit, s.sources)
        for whole, s in zip(wholes, wanted, strict=True)
    ]
    refuse_too_many(excerpts, "npy")
    for whole in wholes:
        whole.prepare()
    return npy(*(excerpt.values() for excerpt in excerpts))


def refuse_too_many(excerpts: Sequence[reduction.Excerpt], format: str) -> None:
    sent, read = sum(prod(each.shape) for each in excerpts), sum(each.cells for each in excerpts)
    for size, most in (sent, MOST_VALUES[format]), (read, MOST_POOLED):
        if size > most:
            raise exploded.Error(
                f"That is {size:,} values, and the limit is {most:,}. Take a smaller slice"
                + (", or ask for it as .npy." if format != "npy" else ".")
            )
    labels = sum(sum(each.shape) for each in excerpts) if format == "csv" else 0
    claim_for_request(sent * BYTES_PER_VALUE[format] + labels * BYTES_PER_LABEL, "This answer")


def npy(*arrays: NDArray[np.float32]) -> Response:
    file = BytesIO()
    for values in arrays:
        np.save(file, np.require(values, requirements="C"))
    return Response(file.getvalue(), media_type="application/octet-stream")


@step()
def json(name: str, axes: Sequence[str], values: NDArray[np.float32]) -> Response:
    tensor = {"name": name, "shape": values.shape, "axes": axes, "values": values.tolist()}
    return Response(to_json(tensor, inf_nan_mode="null"), media_type="application/json")


def integers(text: str | None) -> list[int] | None:
    return None if text is None else [int(word) for word in text.split(",")]
