"""What a new run can take from an earlier one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from exploded.evaluation.editing import Editor
from exploded.evaluation.record import Record


@dataclass(frozen=True)
class Reuse:
    record: Record
    shared: int = 0  # Tokens that are the same in every stored part.
    further: Mapping[str, int] = field(default_factory=dict)  # Parts that are the same for longer.

    def first_changed(self, name: str) -> int:
        return self.further.get(name, self.shared)


def reusable(record: Record, tokens: int, before: Editor, now: Editor) -> Reuse:
    """From a run whose first `tokens` are the same, with the edits `before`.

    Under the causal mask, a change at one token reaches that token and the later ones.
    """
    if all(now.first_row(name, before) >= tokens for name in (*now, *before)):
        return Reuse(record, tokens)
    first: dict[str, int] = {}
    for name, part in now.graph.parts.items():
        sources = [*part.op.operands, *(part.longhand.operands if part.longhand else ())]
        reached = [first[source] for source in sources if source and source in first]
        first[name] = min(tokens, now.first_row(name, before), *reached)
    shared = min(first[name] for name in record.layout.places)
    return Reuse(record, shared, {name: row for name, row in first.items() if row > shared})
