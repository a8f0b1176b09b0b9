"""Where a mixture's routers sent each token."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import Response

from exploded import Run
from exploded.analysis import experts
from exploded_app.routes import StoredRun, Sublayer
from exploded_app.routes.declaration import Question, Spellings, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import Format, either


@dataclass(frozen=True)
class Load:
    block: int
    load: list[int]  # For each expert, the tokens that went to it.


@dataclass(frozen=True)
class Routing(Load):
    experts: list[list[int | None]]  # Null, for a place that no expert was left on to fill.
    weights: list[list[float | None]]


def _if_it_has_experts(shown: Shown) -> list[Question]:
    return [ask()] if experts.mixtures(shown.run.graph) else []


@analysis("/runs/{id}/routing", Stored(_if_it_has_experts), csv=list[Load])
def read_loads(run: StoredRun, format: Format = "json") -> list[Load] | Response:
    """For each block that has experts, how many tokens went to each of them."""
    loads = [Load(each.block, each.load.tolist()) for each in run.routings()]
    records = (
        {"block": each.block, "expert": expert, "load": load}
        for each in loads
        for expert, load in enumerate(each.load)
    )
    return either(format, "loads", loads, records)


def _every_mixture(shown: Shown) -> Iterator[Question]:
    graph = shown.run.graph
    for name in experts.mixtures(graph):
        yield ask(block=Spellings([name, graph.output(name).block]))


@analysis("/runs/{id}/routing/{block}", Stored(_every_mixture), csv=Routing)
def read_routing(run: StoredRun, block: Sublayer, format: Format = "json") -> Routing | Response:
    """Each token's experts in one block, the highest score first, their weights, and the loads."""
    found = run.routing(block)
    rows = zip(found.experts.tolist(), found.works.tolist(), strict=True)
    chosen = [[id if works else None for id, works in zip(*row, strict=True)] for row in rows]
    answer = Routing(found.block, found.load.tolist(), chosen, found.weights.tolist())
    return either(format, "routing", answer, _choices(run, answer))


def _choices(run: Run, routing: Routing) -> Iterator[Record]:
    for token, row in enumerate(zip(routing.experts, routing.weights, strict=True)):
        place = {"block": routing.block, "token": token, "token text": run.tokens[token].text}
        for choice, (expert, weight) in enumerate(zip(*row, strict=True)):
            if expert is not None:
                yield {**place, "choice": choice, "expert": expert, "weight": weight}
