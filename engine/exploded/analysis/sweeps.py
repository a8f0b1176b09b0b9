"""The same edit at every head, or at every block and position, and what each does to a word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, product, starmap
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.branches import Branches
from exploded.analysis.measure import Measure
from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.edits import Edit
from exploded.graph.likeness import check_same_shape
from exploded.models.run import CoreRun

Kind = Literal["patch_heads", "ablate_heads", "patch_stream"]

ALL = slice(None)


@dataclass(frozen=True)
class Pair:
    """Measures `logits[toward] - logits[against]` in `run`, at its answer position.

    With no `against`, it measures the log-probability of `toward`.
    """

    run: CoreRun
    source: CoreRun | None  # Where patches come from.
    toward: int | str  # A token or a label.
    against: int | str | None = None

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
    run: CoreRun, source: CoreRun, toward: int | str, against: int | str | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn taken from `source`."""
    return sweep("patch_heads", [Pair(run, source, toward, against)]).mean


def ablate_heads(
    run: CoreRun, toward: int | str, against: int | str | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn set to zero."""
    return sweep("ablate_heads", [Pair(run, None, toward, against)]).mean


def patch_stream(
    run: CoreRun, source: CoreRun, toward: int | str, against: int | str | None = None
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
        runs: list[Any] = [pair.run] if kind == "ablate_heads" else [pair.run, pair.source]
        if not all(isinstance(run, CoreRun) for run in runs):
            raise Error(f"{which} run and the source must both be given. Make them with model.run.")
        if pair.run.model is not pairs[0].run.model:
            raise Error("A sweep's runs must be of one model. Only their sources may be another's.")
        check_same_shape(pair.run.graph, runs[-1].graph, (pair.run.model.name, runs[-1].model.name))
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
    names = swept(kind, pair)
    # Patching a token that the two runs share changes nothing.
    shared = 0
    if source and source.model is run.model and not run.edits and not source.edits:
        shared = min(source.shared_tokens(run.given), len(run.ids) - 1)
    variants = range(run.model.spec.heads)
    if kind == "patch_stream":
        variants = range(shared, run.shape(names[0])[0])

    def change(name: str, variant: int) -> list[Edit]:
        tokens = ALL if run.part(name).on_source else slice(shared, None)
        at = (variant, ALL) if kind == "patch_stream" else (tokens, variant)
        return [Edit.set(name, at, source[name, at[0], at[1]] if source else 0)]

    changes = starmap(change, product(names, variants))
    results = chain.from_iterable(Branches(run).measured(changes, pair.measure))
    unchanged = [pair.unedited] * variants.start
    for _ in names:
        yield np.array([*unchanged, *islice(results, len(variants))], np.float32)
