"""Answers as CSV files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Query, Response

from exploded.analysis.reduction import Excerpt
from exploded.hosting import CoreModel, CoreRun, readable_part, step
from exploded_app.routes import spreadsheet
from exploded_app.routes.spreadsheet import Record

Answer = TypeVar("Answer")
Format = Annotated[Literal["json", "csv"], Query(description="`csv` is a file for a spreadsheet.")]
Texts = Mapping[str, Callable[[int], str]]  # By axis: the token at each index.

CSV: dict[str, Any] = {"text/csv": {"schema": {"type": "string"}}}
MOST_COLUMNS = 16_000  # Excel has 16,384.
VALUES_A_STEP = 2**15


def table(model: Any) -> dict[str, Any]:
    """For the decorator of a route that answers with `either`."""
    return {"response_model": model, "responses": {200: {"content": CSV}}}


def either(format: str, name: str, answer: Answer, records: Iterable[Record]) -> Answer | Response:
    return _file(name, spreadsheet.of_records(records)) if format == "csv" else answer


class Sheet(Excerpt):
    """A slice of a tensor, which knows the index of each of its rows and columns."""

    def csv(self, texts: Texts) -> Response:
        """The last axis runs across, unless it is the only one or too long for a spreadsheet."""
        across = len(self.axes) > 1 and self.shape[-1] <= MOST_COLUMNS
        labels = [list(self._labels(axis, texts)) for axis in self.axes]
        columns = ["value"]
        if across:
            columns = [f"{self.axes[-1]} {': '.join(map(str, label))}" for label in labels.pop()]
        header = [
            title
            for axis, own in zip(self.axes, labels, strict=False)
            for title in (axis, f"{axis} text")[: len(own[0]) if own else 1]
        ]
        values = self.values()
        lines = values.reshape(-1, len(columns)) if values.size else values.ravel()
        starts = product(*([spreadsheet.cells(label) for label in own] for own in labels))
        pieces = [spreadsheet.as_csv([*header, *columns], [])]
        some = max(1, VALUES_A_STEP // max(1, len(columns)))
        for first in range(0, len(lines), some):
            with step():
                pairs = zip(lines[first : first + some].tolist(), starts, strict=False)
                rows = (",".join([*start, spreadsheet.numbers(line)]) for line, start in pairs)
                pieces.append(spreadsheet.encoded(rows))
        return _file(self.array.name, b"".join(pieces))

    def _labels(self, axis: str, texts: Texts) -> Iterator[Sequence[object]]:
        """A pooled bin goes by its first index, and has no text."""
        picked, size = self._picked[axis], self.shape[self.axes.index(axis)]
        for bin in range(size):
            at = picked[bin * len(picked) // size]
            yield (at, texts[axis](at)) if axis in texts and size == len(picked) else (at,)


def texts_of(model: CoreModel) -> Texts:
    return {"vocabulary": model.tokenizer.text, "label": model.answer_text}


def texts_in(run: CoreRun, name: str) -> Texts:
    """For the axes of this intermediate."""
    on_source = readable_part(run, name.replace("*", "0", 1)).on_source
    own, text = run.source_ids if on_source else run.ids, run.model.tokenizer.text
    return {
        **texts_of(run.model),
        **dict.fromkeys(("token", "key"), lambda at: text(own[at])),
        "source": lambda at: text(run.source_ids[at]),
    }


def _file(name: str, data: bytes) -> Response:
    """`name` is a route's or a part's, and never a client's own text."""
    disposition = f'attachment; filename="{name.replace("*", "all")}.csv"'
    return Response(data, media_type="text/csv", headers={"Content-Disposition": disposition})
