"""What a lesson shows of a run. Each analysis chooses from this what to store."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from exploded import Candidate, Error, Run, Survey
from exploded.analysis import depth
from exploded.analysis.sampling import Sampling

Key = TypeVar("Key")
Goal = tuple[int, int | None]  # A token, and its rival.


def leaders(run: Run, position: int) -> Goal:
    """The likeliest answer and its rival. Labels that are scored one by one have none."""
    best, *others = (each.id for each in run.top(2, position))
    return best, others[0] if others and run.graph.is_contest else None


@dataclass(frozen=True)
class Examples:
    """Those of a survey that a view is open on."""

    kind: str  # `mlp` or `attn`.
    block: int
    number: int  # Of the unit or the head.
    expert: int | None


@dataclass(frozen=True)
class Focus:
    """What one view singles out. `None` leaves the choice to the page."""

    position: int | None
    unit: int | None
    track: int | None
    toward: int | None
    against: int | None
    alone: bool  # `toward` has no rival.
    sampling: Sampling
    walk: list[tuple[str, list[int]]]
    terms: int | None
    sloped: bool  # Its plates are coloured by a gradient.
    in_encoder: bool
    whole: str | None  # In the whole model's view, what makes a thread strong.
    source: str | None  # The id of the run that it patches from.
    baseline: str | None  # The id of its tokens' run in the model that it is set against.
    examples: Examples | None = None
    composes: bool = False  # It lists the heads that a head reads from and feeds.
    fields: Mapping[str, str] = field(default_factory=dict)  # Its link's, with a `prompt`.

    def goal(self, best: int, second: int | None) -> Goal:
        toward = best if self.toward is None else self.toward
        if self.against is not None or self.alone or second is None:
            return toward, self.against
        return toward, second if toward == best else best


@dataclass
class Shown:
    run: Run
    positions: bool  # Whether it has them.
    views: Sequence[Focus]
    followed: set[int]  # The tokens that its views open on.
    edited: Sequence[Run]  # It is their baseline.
    measures: set[Goal]  # Of the sweeps of its model.
    roomy: bool  # The lesson has room for what is large, for every token.
    seen: set[object]  # Shared by the runs of one model.
    survey: Survey | None = None
    _goals: dict[int, list[Goal]] = field(default_factory=dict)
    _lens: dict[int, list[Candidate]] = field(default_factory=dict)

    def new(self, keys: Iterable[Key]) -> list[Key]:
        """Those that no run of this model has brought up before."""
        fresh = [key for key in dict.fromkeys(keys) if key not in self.seen]
        self.seen.update(fresh)
        return fresh

    def goals(self, position: int) -> list[Goal]:
        """Whose logit "Why this word" splits. A run with no finite logits has none."""
        if position not in self._goals:
            goals = self._goals[position] = []
            for run in self.run, *self.edited:
                with suppress(Error):
                    best, second = leaders(run, position)
                    goals += [(best, second), *(view.goal(best, second) for view in self.views)]
        return list(dict.fromkeys(self._goals[position]))

    def predicting(self, position: int) -> list[Focus]:
        """The views of this token's prediction. With an encoder open, that is the last token's."""
        last = len(self.run.ids) - 1

        def followed(view: Focus) -> int:
            in_encoder = view.in_encoder and self.run.source_ids
            if in_encoder or view.position is None:
                return self.run.answer_position
            return min(view.position, last)

        return [view for view in self.views if followed(view) == position]

    def sloped(self, position: int) -> list[Goal]:
        """Whose gradient a view shows."""
        if views := [view for view in self.predicting(position) if view.sloped]:
            with suppress(Error):
                best, second = leaders(self.run, position)
                return list(dict.fromkeys(view.goal(best, second) for view in views))
        return []

    def lens(self, position: int) -> list[Candidate]:
        """Each block's likeliest token, which three analyses need."""
        if position not in self._lens:
            self._lens[position] = [each for [each] in depth.lens_table(self.run, [position])]
        return self._lens[position]
