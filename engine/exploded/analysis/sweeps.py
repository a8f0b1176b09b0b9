"""The same edit at every head, or at every block and position, and what each does to a logit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.attribution import logit_gap, signed
from exploded.analysis.branches import Branches
from exploded.edits import Edit
from exploded.errors import Error
from exploded.run import Run

Kind = Literal["patch_heads", "ablate_heads", "patch_stream"]
Progress = Callable[[int, int], None]  # Blocks done, and in all. It can raise to cancel.

BATCH_ROWS = 384


@dataclass(frozen=True)
class Pair:
    """Measures the last position's `logits[toward] - logits[against]` in `run`."""

    run: Run
    source: Run | None  # Where patches come from.
    toward: int
    against: int | None = None

    @property
    def unedited(self) -> float:
        return logit_gap(self.run, self.toward, self.against)

    @property
    def in_source(self) -> float | None:
        return None if self.source is None else logit_gap(self.source, self.toward, self.against)


@dataclass(frozen=True)
class Sweep:
    results: NDArray[np.float32]  # Pairs by blocks by heads, or by positions.

    @classmethod
    def of(cls, rows: Sequence[NDArray[np.float32]], pairs: int) -> "Sweep":
        return cls(np.array(rows).reshape(pairs, len(rows) // pairs, -1))

    @property
    def mean(self) -> NDArray[np.float32]:
        return np.asarray(self.results.mean(axis=0))


def patch_heads(
    run: Run, source: Run, toward: int, against: int | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn taken from `source`."""
    return sweep("patch_heads", [Pair(run, source, toward, against)]).mean


def ablate_heads(run: Run, toward: int, against: int | None = None) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn set to zero."""
    return sweep("ablate_heads", [Pair(run, None, toward, against)]).mean


def patch_stream(
    run: Run, source: Run, toward: int, against: int | None = None
) -> NDArray[np.float32]:
    """Blocks by positions, with each token's `resid_pre` in turn taken from `source`."""
    return sweep("patch_stream", [Pair(run, source, toward, against)]).mean


def sweep(kind: Kind, pairs: Iterable[Pair], progress: Progress | None = None) -> Sweep:
    pairs, rows = checked(kind, pairs), []
    for _, _, row in sweep_rows(kind, pairs):
        rows.append(row)
        if progress:
            progress(len(rows), len(pairs) * pairs[0].run.model.spec.blocks)
    return Sweep.of(rows, len(pairs))


def sweep_rows(kind: Kind, pairs: Sequence[Pair]) -> Iterator[tuple[int, int, NDArray[np.float32]]]:
    """The number of a checked pair, a block, and that block's results."""
    for number, pair in enumerate(pairs):
        for block, row in enumerate(_sweep_pair(kind, pair)):
            yield number, block, row


def checked(kind: Kind, pairs: Iterable[Pair]) -> list[Pair]:
    pairs = list(pairs) if isinstance(pairs, Iterable) else []
    if not pairs or not all(isinstance(pair, Pair) for pair in pairs):
        raise Error("A sweep takes a list of one or more Pair(run, source, toward, against).")
    if kind not in ("patch_heads", "ablate_heads", "patch_stream"):
        raise Error("A sweep is patch_heads, ablate_heads or patch_stream.")
    for number, pair in enumerate(pairs):
        which = f"In pair {number}, the" if len(pairs) > 1 else "The"
        runs = [pair.run] if kind == "ablate_heads" else [pair.run, pair.source]
        if not all(isinstance(run, Run) and run.model is pairs[0].run.model for run in runs):
            raise Error(f"{which} run and the source must both be given, as runs of one model.")
        if pair.source and kind != "ablate_heads" and len(pair.source.ids) != len(pair.run.ids):
            raise Error(
                f"{which} prompt has {len(pair.run.ids)} tokens and the source has "
                f"{len(pair.source.ids)}. Patching needs prompts of the same length."
            )
        if kind == "patch_stream" and len(pair.run.ids) != len(pairs[0].run.ids):
            raise Error("A mean over positions needs every pair to have the same length.")
        signed(pair.run, pair.toward, pair.against)
    return pairs


def _sweep_pair(kind: Kind, pair: Pair) -> Iterator[NDArray[np.float32]]:
    run, spec, tokens = pair.run, pair.run.model.spec, len(pair.run.ids)
    source = None if kind == "ablate_heads" else pair.source
    # Patching a token that the two runs share changes nothing.
    shared = 0
    if source and not run.edits and not source.edits:
        shared = min(run.model.shared_tokens(run.ids, source), tokens - 1)
    variants = range(shared, tokens) if kind == "patch_stream" else range(spec.heads)

    def edit(block: int, variant: int, rows: range) -> Edit:
        if source and kind == "patch_stream":
            name = f"blocks.{block}.resid_pre"
            return Edit.set(name, rows[variant - shared], source[name, variant])
        name, index = f"blocks.{block}.attn.z", (slice(rows.start, rows.stop), variant)
        return Edit.set(name, index, source[name, shared:, variant] if source else 0)

    # The run's own edits name its own rows, and so fit only a sequence with one branch.
    batch = 1 if run.edits else max(1, BATCH_ROWS // (tokens - shared))
    cells = list(product(range(spec.blocks), variants))
    branches = Branches(run, shared, min(batch, len(cells)))
    results = np.full((spec.blocks, variants.stop), pair.unedited, np.float32)
    ids, signs = zip(*signed(run, pair.toward, pair.against), strict=True)
    for first in range(0, len(cells), batch):
        some = cells[first : first + batch]
        edits = [edit(*cell, branches.rows(n)) for n, cell in enumerate(some)]
        results[*zip(*some, strict=True)] = branches.last_logits(edits, ids) @ signs
        yield from results[first // len(variants) : (first + len(some)) // len(variants)]
