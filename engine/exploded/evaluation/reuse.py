"""What a new run can take from an earlier one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from exploded.evaluation.editing import ENDLESS, Editor
from exploded.evaluation.record import Record


@dataclass(frozen=True)
class Taken:
    """Which rows a pass takes from an earlier run. It keeps nothing of that run alive."""

    matched: int = 0  # Tokens that both runs start with.
    shared: int = 0  # Those of them that are the same in every stored part.
    further: Mapping[str, int] = field(default_factory=dict)  # Parts that are the same for longer.

    def first_changed(self, name: str) -> int:
        return self.further.get(name, self.shared)


@dataclass(frozen=True)
class Reuse:
    record: Record
    taken: Taken = Taken()

    @property
    def shared(self) -> int:
        return self.taken.shared

    def first_changed(self, name: str) -> int:
        return self.taken.first_changed(name)


def changed_rows(before: Editor, now: Editor) -> dict[str, int]:
    """The first row of each part that the difference between two runs' edits reaches.

    Under the causal mask, a change at one token reaches that token and the later ones. Attention
    without a mask takes it to every token.
    """
    if all(now.first_row(name, before) == ENDLESS for name in (*now, *before)):
        return {}
    first: dict[str, int] = {}
    for name, part in now.graph.parts.items():
        sources = [*part.op.operands, *(part.without_shortcut or part.op).operands]
        reached = min((first.get(source or "", ENDLESS) for source in sources), default=ENDLESS)
        if reached < ENDLESS and now.graph.spans_keys(part) and part.op.mask is None:
            reached = 0
        first[name] = min(reached, now.first_row(name, before))
    return first


def reusable(record: Record, tokens: int, changed: Mapping[str, int]) -> Reuse:
    """From a run whose first `tokens` are the same, but for the rows that edits have `changed`."""
    if not changed:
        return Reuse(record, Taken(tokens, tokens))
    first = {name: min(tokens, row) for name, row in changed.items()}
    shared = min(first[name] for name in record.layout.places)
    further = {name: row for name, row in first.items() if row > shared}
    return Reuse(record, Taken(tokens, shared, further))
