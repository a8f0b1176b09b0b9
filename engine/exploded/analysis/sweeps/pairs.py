"""A run to edit, where its new values come from, and what is measured in it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from exploded.analysis.branches import Branches
from exploded.analysis.measure import Divergence, Measure
from exploded.basics.errors import Error
from exploded.basics.wording import plural
from exploded.edits import Edit
from exploded.graph.likeness import check_same_shape
from exploded.models.run import CoreRun

MeasureName = Literal["answer", "loss", "kl"]


@dataclass(frozen=True)
class Pair:
    """Measures `logits[toward] - logits[against]` in `run`, at its answer position.

    With no `against`, it measures the log-probability of `toward`.
    """

    run: CoreRun
    source: CoreRun | None = None  # Where patches come from.
    toward: int | str | None = None  # A token or a label. The loss and the KL divergence need none.
    against: int | str | None = None

    @property
    def measure(self) -> Measure:
        if self.toward is None:
            raise Error("The pair names no token to measure. Give it a `toward`.")
        return Measure.of(self.run.model, self.toward, self.against)

    @property
    def unedited(self) -> float:
        return self.measure.in_run(self.run)

    @property
    def in_source(self) -> float | None:
        return None if self.source is None else self.measure.in_run(self.source)


def listed_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    pairs = list(pairs) if isinstance(pairs, Iterable) else []
    if not pairs or not all(isinstance(pair, Pair) for pair in pairs):
        raise Error("Give a list of one or more Pair(run, source, toward, against).")
    return pairs


def check_source(
    run: CoreRun, source: CoreRun, which: str = "The", any_length: bool = False
) -> None:
    """That its values can stand in for the run's."""
    check_same_shape(run.graph, source.graph, (run.model.name, source.model.name))
    for own, other in zip(run.given.lengths, source.given.lengths, strict=True):
        if own != other and not any_length:
            raise Error(
                f"{which} prompt has {plural(own, 'token')} and the second prompt has {other}. "
                "Patching needs prompts of the same length."
            )


def measure_title(measure: MeasureName, pair: Pair) -> str:
    return {"loss": "loss", "kl": "KL divergence"}.get(measure) or pair.measure.name


def value_in(measure: MeasureName, pair: Pair, run: CoreRun) -> float:
    """Of the pair's run, or of another."""
    if measure == "loss":
        if not len(run.losses):
            raise Error("The loss needs two tokens or more. Lengthen the prompt.")
        return float(run.losses.mean(dtype=float))
    return (Divergence.of(pair.run) if measure == "kl" else pair.measure).in_run(run)


def under_changes(
    measure: MeasureName, pair: Pair, changes: Iterable[Sequence[Edit]]
) -> Iterator[float]:
    """What each gives alone, in the pair's run."""
    if measure == "loss":
        return chain.from_iterable(Branches(pair.run, -2).losses(changes))
    own = Divergence.of(pair.run) if measure == "kl" else pair.measure
    return chain.from_iterable(Branches(pair.run).measured(changes, own))
