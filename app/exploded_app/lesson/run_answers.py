"""Everything that the panels can ask of a run, for any token in any block."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from exploded import Error, Run
from exploded.analysis import depth, heads, readings
from exploded.analysis.prediction import chance, prediction
from exploded.analysis.sampling import PLAIN
from exploded_app.lesson import rounding
from exploded_app.lesson.archive import Archive
from exploded_app.lesson.links import Link
from exploded_app.routes.causes import read_attribution

CANDIDATES = 12
RANKED = 5  # The lens offers to follow this many of the likeliest tokens.
TERMS = 8

Goal = tuple[int, int | None]


def record(
    archive: Archive, id: str, run: Run, links: Sequence[Link], edited: Sequence[Run]
) -> Iterator[int]:
    """Yields whenever the archive has grown: 1 after each token's answers, and otherwise 0.

    `links` are the views of it, which may ask for more. It is the baseline of the `edited` runs.
    """
    path, graph = f"runs/{id}", run.model.graph
    for name in run.names:
        tensors(archive, id, run, [name])
        yield 0
    for name in graph.attentions:
        with run.model.device.computing():
            lengths = heads.carried(run, name)
            archive.tensor(f"{path}/carried/{name}", {}, _by_key(run, name), lengths)
        pattern = f"{name}.pattern"
        archive.answer(f"{path}/steps/{pattern}", {}, readings.step_list(run, pattern))
        for reading in ("steps", "mean", "carried"):
            _reading(archive, path, run, pattern, reading)
            yield 0
    for name in dict.fromkeys(edit.name for edit in run.edits):
        _reading(archive, path, run, name, "edited")
    for link in links:
        for name, index in link.walk:
            for terms in {TERMS, min(link.whole("terms") or TERMS, 1000)}:
                query = {"index": ",".join(map(str, index)), "terms": terms}
                with suppress(Error):  # The page leaves out the steps that this run lacks.
                    explanation = run.explain(name, tuple(index), terms)
                    archive.answer(f"{path}/explain/{name}", query, explanation)
            if name == "probs" and len(index) == 2:
                position, token = index
                query = {"position": position, **vars(link.sampling)}
                with suppress(Error):
                    stages = chance(run, token, position, link.sampling)
                    archive.answer(f"{path}/chance/{token}", query, stages)
            yield 0
    for position in range(len(run.source_ids)):
        query = {"position": position, "stack": "encoder"}
        archive.answer(f"{path}/depth", query, depth.depth(run, position, "encoder"))
        yield 1
    named = [_token(run, link, name) for link in links for name in ("track", "toward", "against")]
    words, last = [id for id in named if id is not None], len(run.ids) - 1
    followed = {last, *(link.whole("position") for link in links)}
    explained = [
        index[-1] for link in links for name, index in link.walk if name in ("logits", "probs")
    ]
    for position in range(len(run.ids)):
        archive.answer(f"{path}/depth", {"position": position}, depth.depth(run, position))
        if not run.model.spec.bare:
            for toward, against in _goals([run, *edited], position, links):
                _shares(archive, path, run, position, toward, against, position in followed)
                explained += [id for id in (toward, against) if id is not None]
            # The page learns a word's text from its rank after the last token.
            more = [id for id in explained if position == last and id < run.model.spec.vocabulary]
            _predictions(archive, path, run, position, links, words + more)
        yield 1


def tensors(archive: Archive, id: str, run: Run, names: Sequence[str]) -> None:
    bits = rounding.bits_of(run.model, run.given)
    for name in names:
        with run.model.device.computing():
            values = rounding.kept(run, name, bits[name])
            archive.tensor(f"runs/{id}/tensors/{name}", {}, run.part(name).axes, values)
        archive.is_rounded |= bits[name] != rounding.EXACT


def _reading(archive: Archive, path: str, run: Run, name: str, reading: readings.Reading) -> None:
    array = readings.READINGS[reading](run, name)
    bits = rounding.EXACT if rounding.is_small(run.model, run.given) else rounding.FINE
    with run.model.device.computing():
        values = rounding.rounded(array[()], bits)
        archive.tensor(f"{path}/tensors/{name}/{reading}", {}, array.axes, values)


def _predictions(
    archive: Archive, path: str, run: Run, position: int, links: Sequence[Link], words: list[int]
) -> None:
    """`words` are ranked too, after the likeliest and the lens's own."""
    at, guessed = {"position": position}, []
    for sampling in dict.fromkeys([PLAIN, *(link.sampling for link in links)]):
        where = f"{path}/prediction", at | vars(sampling)
        with archive.refusing(*where):
            archive.answer(*where, prediction(run, position, sampling, CANDIDATES))
    with archive.refusing(f"{path}/lens", at):
        column = depth.lens_table(run, [position])
        archive.answer(f"{path}/lens", at, column)
        guessed = [each.id for [each] in column]
    with suppress(Error):
        ids = list(dict.fromkeys([*(c.id for c in run.top(RANKED, position)), *guessed, *words]))
        for id, ranks in zip(ids, depth.lens_ranks(run, ids, position), strict=True):
            archive.answer(f"{path}/lens/rank", at | {"token": id}, ranks)


def _goals(runs: Sequence[Run], position: int, links: Sequence[Link]) -> list[Goal]:
    """Whose logit "Why this word" splits, and less whose. Logits that are not finite have none."""
    goals: list[Goal] = []
    for run in runs:
        with suppress(Error):
            best, second = (each.id for each in run.top(2, position))
            goals += [(best, second), *(_goal(run, link, best, second) for link in links)]
    return list(dict.fromkeys(goals))


def _goal(run: Run, link: Link, best: int, second: int) -> Goal:
    """As the page fills in what a link leaves out."""
    toward, against = _token(run, link, "toward"), _token(run, link, "against")
    toward = best if toward is None else toward
    if against is None and link.fields.get("against") != "none":
        against = second if toward == best else best
    return toward, against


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
