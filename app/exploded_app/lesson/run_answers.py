"""Everything that the panels can ask of a run, for any token in any block."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from exploded import Error, Run
from exploded.analysis import depth, heads
from exploded.analysis.prediction import prediction
from exploded.analysis.sampling import PLAIN
from exploded_app.lesson import rounding
from exploded_app.lesson.archive import Archive
from exploded_app.lesson.links import Link
from exploded_app.routes.causes import read_attribution

CANDIDATES = 12
RANKED = 5  # The lens offers to follow this many of the likeliest tokens.
TERMS = 8


def record(
    archive: Archive, id: str, run: Run, links: Sequence[Link], edited: Sequence[Run]
) -> Iterator[None]:
    """Yields after each token's answers.

    `links` are the views of it, which may ask for more. It is the baseline of the `edited` runs.
    """
    path, graph = f"runs/{id}", run.model.graph
    tensors(archive, id, run, run.names)
    for name in graph.attentions:
        with run.model.device.computing():
            archive.tensor(
                f"{path}/carried/{name}", {}, _by_key(run, name), heads.carried(run, name)
            )
    for link in links:
        for name, index in link.walk:
            for terms in {TERMS, min(link.whole("terms") or TERMS, 1000)}:
                query = {"index": ",".join(map(str, index)), "terms": terms}
                with suppress(Error):  # The page leaves out the steps that this run lacks.
                    explanation = run.explain(name, tuple(index), terms)
                    archive.answer(f"{path}/explain/{name}", query, explanation)
    for position in range(len(run.source_ids)):
        query = {"position": position, "stack": "encoder"}
        archive.answer(f"{path}/depth", query, depth.depth(run, position, "encoder"))
        yield
    for position in range(len(run.ids)):
        archive.answer(f"{path}/depth", {"position": position}, depth.depth(run, position))
        if not run.model.spec.bare:
            _predictions(archive, path, run, position, links, edited)
        yield


def tensors(archive: Archive, id: str, run: Run, names: Sequence[str]) -> None:
    bits = rounding.bits_of(run.model, run.given)
    for name in names:
        with run.model.device.computing():
            values = rounding.kept(run, name, bits[name])
            archive.tensor(f"runs/{id}/tensors/{name}", {}, run.part(name).axes, values)
        archive.is_rounded |= bits[name] != rounding.EXACT


def _predictions(
    archive: Archive,
    path: str,
    run: Run,
    position: int,
    links: Sequence[Link],
    edited: Sequence[Run],
) -> None:
    at = {"position": position}
    for sampling in dict.fromkeys([PLAIN, *(link.sampling for link in links)]):
        predict = partial(prediction, run, position, sampling, CANDIDATES)
        archive.ask(f"{path}/prediction", at | vars(sampling), predict)
    ids: list[int] = []

    def lens() -> object:
        column = depth.lens_table(run, [position])
        ids.extend(each.id for [each] in column)
        return column

    archive.ask(f"{path}/lens", at, lens)
    with suppress(Error):  # Logits that are not finite have no ranks and no shares.
        likeliest = [each.id for each in run.top(RANKED, position)]
        named = [
            _token(run, link, name) for link in links for name in ("track", "toward", "against")
        ]
        ids = list(dict.fromkeys([*likeliest, *ids, *(id for id in named if id is not None)]))
        for id, ranks in zip(ids, depth.lens_ranks(run, ids, position), strict=True):
            archive.answer(f"{path}/lens/rank", at | {"token": id}, ranks)
        goals: dict[tuple[int, int | None], None] = {
            (each.top(1, position)[0].id, None): None for each in (run, *edited)
        }
        for link in links:
            toward = _token(run, link, "toward")
            goals[likeliest[0] if toward is None else toward, _token(run, link, "against")] = None
        last = len(run.ids) - 1
        followed = {last, *(link.whole("position") for link in links)}
        for toward, against in goals:
            _shares(archive, path, run, position, toward, against, position in followed)


def _shares(
    archive: Archive,
    path: str,
    run: Run,
    position: int,
    toward: int,
    against: int | None,
    by_unit: bool,
) -> None:
    """The split by unit is as large as the MLPs' activations, so few tokens get one."""
    split, graph = run.attribute(toward, against, position), run.model.graph
    query = {"position": position, "toward": toward, "against": against}
    archive.answer(f"{path}/attribution", query, read_attribution(split))
    for block in graph.stack():
        for name in graph.attentions:
            if name.startswith(f"{block.name}."):
                where = f"{path}/attribution/{name}/sources"
                archive.tensor(where, query, _by_key(run, name), split.sources(name))
        if by_unit:
            name = f"{block.name}.mlp"
            archive.tensor(f"{path}/attribution/{name}/units", query, ["unit"], split.units(name))


def _token(run: Run, link: Link, field: str) -> int | None:
    id = link.whole(field)
    return id if id is not None and id < run.model.spec.vocabulary else None


def _by_key(run: Run, attention: str) -> tuple[str, str]:
    return "head", run.part(f"{attention}.pattern").axes[-1]
