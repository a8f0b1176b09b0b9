"""Questions about the residual stream, block by block.

A route that works on the whole vocabulary is one step, so that it holds nothing while it waits.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response

from exploded import Candidate, Error
from exploded.analysis import depth
from exploded.analysis.prediction import Ranked
from exploded.analysis.sampling import candidates
from exploded.hosting import step
from exploded.hosting.description import Stack
from exploded_app.routes import Position, StoredRun
from exploded_app.routes.declaration import Question, Spellings, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import Format, either

RANKED = 5  # The lens offers to follow this many of the likeliest tokens.


def _guesses(shown: Shown, position: int) -> Iterator[Question]:
    if shown.run.model.spec.predicts:
        yield Question(answer=lambda: [[each] for each in shown.lens(position)])


@analysis("/runs/{id}/lens", Stored(of_token=_guesses), csv=list[list[Candidate]])
@step()
def read_lens(
    run: StoredRun,
    position: Position = None,
    count: Annotated[int, Query(ge=1, le=100)] = 1,
    format: Format = "json",
) -> list[list[Candidate]] | Response:
    """For each block, the likeliest next tokens if the model had stopped there."""
    lens = [list(candidates(logits, run.model, count)) for logits in run.lens(position)]
    records = ({"block": n, **vars(each)} for n, top in enumerate(lens) for each in top)
    return either(format, "lens", lens, records)


def _whole_table(shown: Shown) -> Iterator[Question]:
    count = len(shown.run.ids)
    if shown.run.model.spec.predicts:
        yield Question(
            {"count": count}, lambda: [*zip(*map(shown.lens, range(count)), strict=True)]
        )


@analysis("/runs/{id}/lens/table", Stored(_whole_table, cut=1), csv=list[list[Candidate]])
def read_lens_table(
    run: StoredRun,
    start: Annotated[int, Query(ge=0)] = 0,
    count: Annotated[int, Query(ge=1, le=64, description="Positions, at most.")] = 16,
    format: Format = "json",
) -> list[list[Candidate]] | Response:
    """Blocks by positions: the likeliest next token if the model had stopped there."""
    lens = depth.lens_table(run, range(start, max(start + 1, min(start + count, len(run.ids)))))
    records = (
        {"block": n, "position": at, "after": run.tokens[at].text, **vars(each)}
        for n, row in enumerate(lens)
        for at, each in enumerate(row, start)
    )
    return either(format, "lens-table", lens, records)


def _ranked_words(shown: Shown, position: int) -> Iterator[Question]:
    """The likeliest, the lens's own, and the views'."""
    run, views = shown.run, shown.views
    words = [id for view in views for id in (view.track, view.toward, view.against)]
    if position in (
        len(run.ids) - 1,
        run.answer_position,
    ):  # The page learns a word's text from its rank there.
        words += [at[-1] for view in views for name, at in view.walk if name in ("logits", "probs")]
        words += [id for at in range(len(run.ids)) for goal in shown.goals(at) for id in goal]
    with suppress(Error):  # It has no logits, or they are not finite.
        words += [each.id for each in (*run.top(RANKED, position), *shown.lens(position))]
        ids = sorted({id for id in words if id is not None and id < run.model.answers})
        for id, ranks in zip(ids, depth.lens_ranks(run, ids, position), strict=True):
            yield Question({"token": id}, ranks.copy)


@analysis("/runs/{id}/lens/rank", Stored(of_token=_ranked_words), csv=list[Ranked])
@step()
def read_lens_rank(
    run: StoredRun, token: int, position: Position = None, format: Format = "json"
) -> list[Ranked] | Response:
    """For each block, where the token with this id would stand if the model had stopped there."""
    ranks = depth.lens_rank(run, token, position)
    records = ({"block": n, **vars(each)} for n, each in enumerate(ranks))
    return either(format, "lens-rank", ranks, records)


def _every_stream(shown: Shown) -> Iterator[Question]:
    run = shown.run
    own = Spellings([None, run.model.graph.blocks[-1].stack])
    yield from (ask(position=position, stack=own) for position in range(len(run.ids)))
    yield from (ask(position=position, stack="encoder") for position in range(len(run.source_ids)))


@analysis("/runs/{id}/depth", Stored(_every_stream), csv=depth.Depth)
def read_depth(
    run: StoredRun, position: Position = None, stack: Stack | None = None, format: Format = "json"
) -> depth.Depth | Response:
    """For each block, the length of a token's stream and of what each sub-layer adds."""
    lengths = depth.depth(run, position, stack)
    records = (
        {"block": n, **{name: own[n] for name, own in vars(lengths).items() if own}}
        for n in range(len(lengths.resid_pre))
    )
    return either(format, "depth", lengths, records)
