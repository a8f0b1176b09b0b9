"""The same edit at every head, or at every block and position, and what each does to a word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.branches import Branches
from exploded.analysis.measure import Measure
from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.edits import Edit
from exploded.models.run import CoreRun

Kind = Literal["patch_heads", "ablate_heads", "patch_stream"]

BATCH_ROWS = 384
ALL = slice(None)


@dataclass(frozen=True)
class Pair:
    """Measures the last position's `logits[toward] - logits[against]` in `run`.

    With no `against`, it measures the log-probability of `toward`.
    """

    run: CoreRun
    source: CoreRun | None  # Where patches come from.
    toward: int
    against: int | None = None

    @property
    def measure(self) -> Measure:
        return Measure.of(self.run.model, self.toward, self.against)

    @property
    def unedited(self) -> float:
        return self.measure.in_run(self.run)

    @property
    def in_source(self) -> float | None:
        return None if self.source is None else self.measure.in_run(self.source)


@dataclass(frozen=True)
class Sweep:
    results: NDArray[np.float32]  # Pairs by rows by heads, or by positions.
    rows: tuple[str, ...]  # The part that each edits. A decoder-only model has a row for a block.
    kind: Kind
    pairs: tuple[Pair, ...] = field(repr=False)

    @classmethod
    def of(cls, kind: Kind, pairs: Sequence[Pair], rows: Sequence[NDArray[np.float32]]) -> "Sweep":
        names = swept(kind, pairs[0])
        return cls(np.array(rows).reshape(len(pairs), len(names), -1), names, kind, tuple(pairs))

    @property
    def mean(self) -> NDArray[np.float32]:
        return np.asarray(self.results.mean(axis=0))

    @property
    def changes(self) -> NDArray[np.float64]:
        """Each result, less its pair's unedited measure."""
        unedited = np.array([pair.unedited for pair in self.pairs])
        return np.asarray(self.results - unedited[:, None, None])


def patch_heads(
    run: CoreRun, source: CoreRun, toward: int, against: int | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn taken from `source`."""
    return sweep("patch_heads", [Pair(run, source, toward, against)]).mean


def ablate_heads(run: CoreRun, toward: int, against: int | None = None) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn set to zero."""
    return sweep("ablate_heads", [Pair(run, None, toward, against)]).mean


def patch_stream(
    run: CoreRun, source: CoreRun, toward: int, against: int | None = None
) -> NDArray[np.float32]:
    """Blocks by positions, with each token's `resid_pre` in turn taken from `source`."""
    return sweep("patch_stream", [Pair(run, source, toward, against)]).mean


def sweep(kind: Kind, pairs: Iterable[Pair], progress: Progress | None = None) -> Sweep:
    pairs, rows = checked(kind, pairs), []
    for _, _, row in sweep_rows(kind, pairs):
        rows.append(row)
        if progress:
            progress(len(rows), len(pairs) * len(swept(kind, pairs[0])))
    return Sweep.of(kind, pairs, rows)


def sweep_rows(kind: Kind, pairs: Sequence[Pair]) -> Iterator[tuple[int, int, NDArray[np.float32]]]:
    """The number of a checked pair, of a row, and that row's results."""
    for number, pair in enumerate(pairs):
        for row, results in enumerate(_sweep_pair(kind, pair)):
            yield number, row, results


def swept(kind: Kind, pair: Pair) -> tuple[str, ...]:
    """The part that each row edits. The stream is the encoder's, if the two differ there."""
    graph = pair.run.model.graph
    if kind != "patch_stream":
        return tuple(graph.within(name, "mix").name for name in graph.attentions)
    in_source = pair.source and pair.source.source_ids != pair.run.source_ids
    return tuple(graph.parts_of(b)[0].name for b in graph.stack("encoder" if in_source else None))


def checked(kind: Kind, pairs: Iterable[Pair]) -> list[Pair]:
    pairs = list(pairs) if isinstance(pairs, Iterable) else []
    if not pairs or not all(isinstance(pair, Pair) for pair in pairs):
        raise Error("A sweep takes a list of one or more Pair(run, source, toward, against).")
    if kind not in get_args(Kind):
        raise Error("A sweep is patch_heads, ablate_heads or patch_stream.")
    for number, pair in enumerate(pairs):
        which = f"In pair {number}, the" if len(pairs) > 1 else "The"
        runs = [pair.run] if kind == "ablate_heads" else [pair.run, pair.source]
        if not all(isinstance(run, CoreRun) and run.model is pairs[0].run.model for run in runs):
            raise Error(f"{which} run and the source must both be given, as runs of one model.")
        lengths = pair.run.given.lengths
        others = pair.source.given.lengths if pair.source and kind != "ablate_heads" else lengths
        for own, other in zip(lengths, others, strict=True):
            if own != other:
                raise Error(
                    f"{which} prompt has {own} tokens and the second prompt has {other}. "
                    "Patching needs prompts of the same length."
                )
        if kind == "patch_stream" and (
            lengths != pairs[0].run.given.lengths or swept(kind, pair) != swept(kind, pairs[0])
        ):
            raise Error("A mean over positions needs every pair to have the same length.")
        pair.run.part("logits")  # These two refuse a run with no logits, and an unknown token.
        Measure.of(pair.run.model, pair.toward, pair.against)
    return pairs


def _sweep_pair(kind: Kind, pair: Pair) -> Iterator[NDArray[np.float32]]:
    run, source = pair.run, None if kind == "ablate_heads" else pair.source
    names, measure = swept(kind, pair), pair.measure
    # All branches attend to one source, so an edit of the encoder takes a pass of its own.
    in_encoder = [name for name in names if run.part(name).on_source]
    for name in in_encoder:
        count = run.shape(name)[0] if kind == "patch_stream" else run.model.spec.heads
        indices = [(n, ALL) if kind == "patch_stream" else (ALL, n) for n in range(count)]
        edits = [Edit.set(name, at, source[name, at[0], at[1]] if source else 0) for at in indices]
        runs = (CoreRun.of(run.model, run.given, [*run.edits, edit], run) for edit in edits)
        yield np.array([measure.in_run(each) for each in runs], np.float32)
    if rest := names[len(in_encoder) :]:
        yield from _branched(kind, pair, source, rest)


def _branched(
    kind: Kind, pair: Pair, source: CoreRun | None, names: Sequence[str]
) -> Iterator[NDArray[np.float32]]:
    run, tokens, measure = pair.run, len(pair.run.ids), pair.measure
    # Patching a token that the two runs share changes nothing.
    shared = 0
    if source and not run.edits and not source.edits:
        shared = min(source.shared_tokens(run.given), tokens - 1)
    variants = range(shared, tokens) if kind == "patch_stream" else range(run.model.spec.heads)

    def edit(row: int, variant: int, rows: range) -> Edit:
        name = names[row]
        if source and kind == "patch_stream":
            return Edit.set(name, rows[variant - shared], source[name, variant])
        index = (slice(rows.start, rows.stop), variant)
        return Edit.set(name, index, source[name, shared:, variant] if source else 0)

    # The run's own edits name its own rows, and so fit only a sequence with one branch.
    batch = 1 if run.edits else max(1, BATCH_ROWS // (tokens - shared))
    cells = list(product(range(len(names)), variants))
    branches = Branches(run, shared, min(batch, len(cells)))
    results = np.full((len(names), variants.stop), pair.unedited, np.float32)
    for first in range(0, len(cells), batch):
        some = cells[first : first + batch]
        edits = [edit(*cell, branches.rows(n)) for n, cell in enumerate(some)]
        results[*zip(*some, strict=True)] = branches.measured(edits, measure)
        yield from results[first // len(variants) : (first + len(some)) // len(variants)]
