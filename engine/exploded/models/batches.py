"""Sharing many prompts out among passes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from exploded.basics.errors import Error
from exploded.evaluation.batch import Batch, Passing
from exploded.models.model import CoreModel
from exploded.text.prompts import Prompt, Sequences

BATCH_ROWS = 2560  # Several tiles for each core, so that none waits long for another.


def encoded(model: CoreModel, prompts: Iterable[Prompt | Sequences]) -> list[Sequences]:
    if isinstance(prompts, str | bytes | Mapping) or not isinstance(prompts, Iterable):
        raise Error('Give the prompts as a list, as in ["One prompt", "Another"].')
    given: list[Sequences] = []
    for prompt in prompts:
        try:
            given.append(prompt if isinstance(prompt, Sequences) else model.sequences(prompt))
        except Error as error:
            raise Error(f"prompts[{len(given)}]: {error}") from None
    if not given:
        raise Error("There are no prompts. Give at least one.")
    return given


def batches(
    model: CoreModel, given: Sequence[Sequences], rows: int | None = None
) -> Iterator[tuple[list[int], Batch]]:
    """Each pass, with the numbers of its prompts. It writes over the one before."""
    groups = list(_groups(model, given, rows or BATCH_ROWS))

    def most(side: int) -> int:
        return max(sum(given[n].lengths[side] for n in group) for group in groups)

    room = Passing(model.forward, most(0))
    source_room = Passing(model.encoder, most(1)) if most(1) else None
    for group in groups:
        source = None
        if source_room is not None:
            source = Batch(model.encoder, [given[n].source for n in group], source_room)
        yield group, Batch(model.forward, [given[n].ids for n in group], room, source)


def _groups(model: CoreModel, given: Sequence[Sequences], most: int) -> Iterator[list[int]]:
    """Prompts of one length come together, since they attend at once."""
    group: list[int] = []
    rows = 0
    for n in sorted(range(len(given)), key=lambda n: given[n].lengths[::-1]):
        own = max(given[n].lengths)
        alike = not group or model.spec.turns_alike(len(given[group[0]].ids), len(given[n].ids))
        if group and (rows + own > most or not alike):
            yield group
            group, rows = [], 0
        group.append(n)
        rows += own
    yield group
