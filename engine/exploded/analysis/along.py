"""Path patching (Wang et al., 2022): an edit that reaches only some later parts, its receivers.

The edit passes along the stream and through norms and MLPs, while every head keeps its output. What
the receivers then hold is an ordinary edit to them. With the heads held, no token reads another, so
only the receivers' own tokens are computed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.branches import BATCH_ROWS
from exploded.basics.errors import Error
from exploded.edits import Edit, Index
from exploded.evaluation.branch_editing import BranchEditor, Span, Spans
from exploded.evaluation.editing import Editor
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import Item
from exploded.graph.parts import Graph, Part
from exploded.graph.rows import Rows
from exploded.models.run import CoreRun

Receivers: TypeAlias = str | Mapping[str, Index]  # A whole part, or a slice of each of some.
Listed: TypeAlias = Mapping[str, tuple[Item, ...]]


def receivers(run: CoreRun, to: Receivers) -> dict[str, tuple[Item, ...]]:
    """Checked. The last block's output stands for the logits, which read nothing else."""
    given: Mapping[str, Index] = {to: ()} if isinstance(to, str) else to
    if not (isinstance(given, Mapping) and given):
        raise Error("`to` takes 'logits', or slices by name: {'blocks.9.attn.q': np.s_[:, 6]}.")
    graph, listed = run.graph, {}
    for name, index in given.items():
        part, index = run.part(name), Edit.zero(name, index).index
        if graph.spans_keys(part) or part.axes[0] != "token":
            raise Error(f"{part.name} cannot receive a path. Name the queries, keys or values.")
        if part.name in graph.after_blocks and (index or part.name != "logits"):
            raise Error("After the last block, only the whole of 'logits' can receive a path.")
        listed[graph.streams[-1] if part.name == "logits" else part.name] = index
    return listed


def check_path(run: CoreRun, senders: Sequence[str], to: Listed) -> None:
    if not to.keys() & _reached(run.graph, senders, lambda part: _long_way(run.graph, part)):
        raise Error(
            f"No path leads from {senders[0]} to {next(iter(to))} without passing through a head. "
            "Send from an earlier head's z, an MLP or the stream."
        )


def along(
    run: CoreRun, changes: Iterable[Sequence[Edit]], to: Listed, position: int | None = None
) -> Iterator[list[Edit]]:
    """For each change, the edits that give the receivers what it alone would send them.

    With a `position`, the last block's output is wanted only at that token.
    """
    lengths, wanted = run.given.lengths, {}
    for name, index in to.items():
        if position is not None and name == run.graph.streams[-1] and not index:
            index = (position,)
        wanted[name] = Edit.zero(name, index).fixed(run.graph, *lengths)
    for names, alike in groupby(changes, lambda change: {edit.name for edit in change}):
        sides = {run.part(name).on_source for name in names}
        if len(sides) != 1:
            raise Error("A path starts from one or more edits, all in one tower.")
        own = {name: e.index for name, e in wanted.items() if run.part(name).on_source in sides}
        every = np.arange(lengths[sides.pop()])
        read = [n for index in own.values() for n in np.ravel(every[index[0],]).tolist()]
        tokens = range(min(read, default=0), max(read, default=0) + 1)
        while batch := list(islice(alike, max(1, BATCH_ROWS // len(tokens)))):
            arrived = _arrived(run, batch, tokens, own)
            others = [edit for name, edit in wanted.items() if arrived and name not in arrived]
            held = [Edit.patch(edit.name, edit.index, run) for edit in others]
            for n in range(len(batch)):
                yield held + [_received(run, wanted[x], tokens, v[n]) for x, v in arrived.items()]


def _received(run: CoreRun, place: Edit, tokens: range, values: NDArray[np.float32]) -> Edit:
    whole = np.empty(run.shape(place.name), np.float32)
    whole[tokens.start : tokens.stop] = values
    return Edit.set(place.name, place.index, whole[place.index])


def _long_way(graph: Graph, part: Part) -> list[str]:
    return [*graph.reads(part), *filter(None, (part.without_shortcut or part.op).operands)]


def _reached(graph: Graph, senders: Iterable[str], reads: Callable[[Part], list[str]]) -> set[str]:
    reached = set(senders)
    for part in graph.parts.values():
        if not graph.spans_keys(part) and reached.intersection(reads(part)):
            reached.add(part.name)
    return reached


def _arrived(
    run: CoreRun, changes: Sequence[Sequence[Edit]], tokens: range, to: Listed
) -> dict[str, NDArray[np.float32]]:
    """For each receiver that they reach: changes by tokens by its other axes."""
    model, graph, device = run.model, run.graph, run.model.device
    rows, size = range(len(changes) * len(tokens)), len(tokens)
    spans: list[Spans] = [{"token": [Span(rows[n : n + size], tokens.start)]} for n in rows[::size]]
    with device.computing():
        own = [Editor(graph, device, model.fix(each, *run.given.lengths)) for each in changes]
    sent = BranchEditor(list(zip(own, spans, strict=True)))
    both = BranchEditor([*((run.reader.editor, at) for at in spans), *zip(own, spans, strict=True)])
    given = dict(model.forward.weights)
    read = Reader(given, Rows(rows, rows), model.forward.empty_record, both)

    def reads(part: Part) -> list[str]:
        return [name for name in read.op(part).operands if name and name in graph.parts]

    reached = _reached(graph, sent, reads)
    last_use = {name: "" for name in to if name in reached}
    moving: set[str] = set()
    for name, part in reversed(list(graph.parts.items())):
        if name in last_use and not graph.spans_keys(part) and reached.intersection(reads(part)):
            moving.add(name)
            last_use = dict.fromkeys(reads(part), name) | last_use
    with device.computing():
        for name, part in graph.parts.items():
            if name not in last_use:
                continue
            out = device.empty((len(rows), *graph.shape(name)[1:]))
            if name in moving:
                read.compute(part, {}, out)
                for spent in {each for each in reads(part) if last_use[each] == name}:
                    del given[spent]
            else:
                held = run.reader(name, {"token": slice(tokens.start, tokens.stop)})
                out.reshape(len(changes), *held.shape)[...] = held
                if name in sent:
                    sent.apply(part, read.bounded(part, {}), out)
            given[name] = out
        found = {name: device.to_host(given[name]) for name in to if name in reached}
    return {name: v.reshape(len(changes), size, *v.shape[1:]) for name, v in found.items()}
