"""The loss, and gradients: of it, or of a measure."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Annotated

from fastapi import Depends, Query, Response

from exploded.analysis import readings
from exploded.analysis.surprise import Surprise, surprise
from exploded_app.routes import Position, Store, StoredRun, rounding, slices
from exploded_app.routes.declaration import Question, Stored, analysis, ask, router, tensor
from exploded_app.routes.shown import Shown
from exploded_app.routes.slices import Labelled
from exploded_app.routes.tables import Format, either, texts_in, texts_of


def _losses(shown: Shown) -> list[Question]:
    spec = shown.run.model.spec
    return [ask()] if spec.predicts and spec.task == "next_token" else []


@analysis("/runs/{id}/losses", Stored(_losses), csv=Surprise)
def read_losses(run: StoredRun, format: Format = "json") -> Surprise | Response:
    """Each token's surprise, their mean, and the perplexity. What is not finite is null."""
    found = surprise(run)
    rows = enumerate(zip(run.tokens, found.losses, strict=True))
    records = ({"position": at, "text": token.text, "loss": loss} for at, (token, loss) in rows)
    return either(format, "losses", found, records)


def _gradients(
    store: Store,
    run: StoredRun,
    toward: Annotated[
        int | None, Query(description="A token's id. Left out, the gradient is the mean loss's.")
    ] = None,
    against: Annotated[
        int | None, Query(description="Its rival's. Left out, the measure is a log-probability.")
    ] = None,
    position: Position = None,
    times_value: Annotated[bool, Query(description="Multiply each by its value.")] = False,
) -> Callable[[str], Labelled]:
    """The backward pass waits until the name and the slice have been accepted."""
    gradient = cache(lambda: store.gradients.of(run, toward, against, position))

    def named(name: str) -> Labelled:
        values = readings.values_of(run, name)
        read = cache(lambda: gradient().readable(name))
        slopes = replace(values, read=lambda at: read().read(at), name=f"{values.name}-gradient")
        texts = texts_of(run.model) if name in run.graph.weights else texts_in(run, name)
        return Labelled(readings.times(slopes, values) if times_value else slopes, texts, read)

    return named


ByName = Annotated[Callable[[str], Labelled], Depends(_gradients)]


def _coloured(shown: Shown, position: int) -> Iterator[Question]:
    """Each is as large as the run, so only the views that are coloured by one get theirs."""
    run = shown.run
    bits = rounding.bits_of(run.model, run.given)
    for toward, against in shown.sloped(position):
        for name, part in run.graph.parts.items():
            if part.op.kind != "head_write":  # The largest, and no plate shows it.
                yield Question(
                    {"name": name, "toward": toward, "against": against}, bits=bits[name]
                )


@tensor("/runs/{id}/gradients/{name}", Stored(of_token=_coloured))
def read_gradient(named: ByName, name: str) -> Labelled:
    """The gradient at an intermediate or a weight, or a slice of it."""
    return named(name)


@router.post("/runs/{id}/gradients", **slices.BATCH)
def read_gradients(named: ByName, wanted: slices.Batch) -> Response:
    """Many slices of one gradient, as `.npy` files one after another."""
    return slices.answer_all(named, wanted)
