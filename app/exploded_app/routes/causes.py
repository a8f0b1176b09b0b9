"""Where a number came from."""

from collections.abc import Iterator
from math import isfinite
from typing import Annotated

from fastapi import Depends, Query, Response

from exploded.analysis import experts, readings
from exploded.analysis.attribution import Attribution
from exploded.analysis.explanation import Explanation, explain
from exploded.analysis.measure import Measure
from exploded.hosting import Readable, parse_index
from exploded.hosting.description import Block
from exploded_app.routes import Position, StoredRun, Sublayer
from exploded_app.routes.declaration import Question, Spellings, Stored, analysis, ask, tensor
from exploded_app.routes.shown import Shown
from exploded_app.routes.slices import Labelled, by_key
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import Format, either
from exploded_app.schemas import LogitSplit

TERMS, MOST_TERMS = 8, 1000


def _patterns(shown: Shown) -> Iterator[Question]:
    return (ask(name=f"{name}.pattern") for name in shown.run.model.graph.attentions)


@analysis("/runs/{id}/steps/{name}", Stored(_patterns))
def read_steps(run: StoredRun, name: str) -> list[readings.Step]:
    """The steps from q·k to this attention pattern. `tensors/{name}/steps` has their numbers."""
    return readings.step_list(run, name)


def _attribution(
    run: StoredRun,
    toward: Annotated[int, Query(description="A token's or a label's id.")],
    against: Annotated[
        int | None,
        Query(description="Less this token's logit. By default, less the vocabulary's mean logit."),
    ] = None,
    position: Position = None,
) -> Attribution:
    return run.attribute(toward, against, position)


Attributed = Annotated[Attribution, Depends(_attribution)]


def _walks(shown: Shown) -> Iterator[Question]:
    for view in shown.views:
        for name, index in view.walk:
            for terms in TERMS, min(view.terms or TERMS, MOST_TERMS):
                yield ask(name=name, index=",".join(map(str, index)), terms=terms)


@analysis("/runs/{id}/explain/{name}", Stored(_walks), csv=Explanation)
def read_explanation(
    run: StoredRun,
    name: str,
    index: Annotated[str, Query(description="An integer for each axis: `4,1234`.")],
    terms: Annotated[
        int, Query(ge=1, le=MOST_TERMS, description="The rest are summed in one.")
    ] = TERMS,
    format: Format = "json",
) -> Explanation | Response:
    """The arithmetic of one cell of an intermediate, or a weight."""
    explanation = explain(run, name, parse_index(index), terms)
    return either(format, f"{explanation.name}-terms", explanation, term_records(explanation))


def _goals(shown: Shown, position: int, **more: object) -> Iterator[Question]:
    return (ask(toward=id, against=rival, **more) for id, rival in shown.goals(position))


def _spelled(block: Block, sublayer: str) -> Spellings:
    name = f"{block.name}.{sublayer}"
    return Spellings([name] if block.stack else [name, block.number])


@analysis("/runs/{id}/attribution", Stored(of_token=_goals), csv=LogitSplit)
def read_attribution(split: Attributed, format: Format = "json") -> LogitSplit | Response:
    """A logit's lead over a rival's, or over the vocabulary's mean logit, split by what wrote it.

    This is the direct effect, with the final divisor held fixed.
    """
    pieces = {name: getattr(split, name) for name in LogitSplit.model_fields}
    pieces |= {name: pieces[name].tolist() for name in ("heads", "cross_heads", "mlps")}
    return either(format, "attribution", LogitSplit(**pieces), share_records(split))


def _by_source(shown: Shown, position: int) -> Iterator[Question]:
    graph = shown.run.model.graph
    for block in graph.stack():
        for name in graph.attentions:
            if (sublayer := name.removeprefix(f"{block.name}.")) != name:
                yield from _goals(shown, position, block=_spelled(block, sublayer))


@tensor("/runs/{id}/attribution/{block}/sources", Stored(of_token=_by_source))
def read_sources(split: Attributed, block: Sublayer) -> Labelled:
    """Heads by keys: each head's share of that lead, split by the token that it came from."""
    return by_key(split.run, block, "sources", split.sources(block))


def _by_unit(shown: Shown, position: int) -> Iterator[Question]:
    """This is as large as the MLPs' activations, so few tokens get it."""
    for block in shown.run.model.graph.stack() if position in shown.followed else []:
        yield from _goals(shown, position, block=_spelled(block, "mlp"))


@tensor("/runs/{id}/attribution/{block}/units", Stored(of_token=_by_unit))
def read_units(split: Attributed, block: Sublayer) -> Labelled:
    """An MLP's share of that lead, split by unit. In a mixture, experts by units."""
    shares = split.units(block)
    return Labelled(Readable.of("units", ("expert", "unit")[-shares.ndim :], shares), {})


def _by_expert(shown: Shown, position: int) -> Iterator[Question]:
    graph = shown.run.model.graph
    for block in graph.stack():
        if experts.is_mixture(graph, f"{block.name}.mlp"):
            yield from _goals(shown, position, block=_spelled(block, "mlp"))


@tensor("/runs/{id}/attribution/{block}/experts", Stored(of_token=_by_expert))
def read_expert_shares(split: Attributed, block: Sublayer) -> Labelled:
    """A mixture's share of that lead, split by expert."""
    return Labelled(Readable.of("experts", ("expert",), split.experts(block)), {})


def _swept(shown: Shown) -> Iterator[Question]:
    """Under a map, the page gives the edited run's own measure."""
    if shown.run.edits:
        yield from (ask(toward=id, against=rival) for id, rival in shown.measures)


@analysis("/runs/{id}/measure", Stored(_swept))
def read_measure(
    run: StoredRun,
    toward: Annotated[int, Query(description="A token's or a label's id.")],
    against: Annotated[int | None, Query(description="Its rival's.")] = None,
) -> float | None:
    """What a sweep measures, in this run. It is null if it is not finite."""
    value = Measure.of(run.model, toward, against).in_run(run)
    return value if isfinite(value) else None


def term_records(explanation: Explanation) -> Iterator[Record]:
    for term in explanation.terms:
        record: dict[str, object] = {"value": term.value, "terms": term.count}
        for n, factor in enumerate(term.factors, 1):
            name = factor.name + (str(list(factor.index)) if factor.index else "")
            record[f"factor {n}"] = f"divided by {name}" if factor.divides else name
            record[f"value {n}"] = factor.value
        yield record


def share_records(split: Attribution) -> Iterator[Record]:
    """With no row for the total, so that the column adds up to it."""
    shares: list[tuple[str, int | None, float]]
    shares = [("embed", None, split.embed), ("pos_embed", None, split.pos_embed)]
    shares += [("type_embed", None, split.type_embed)] * bool(split.run.model.spec.token_types)
    for n, block in enumerate(split.run.model.graph.stack()):
        for kind, heads in ("attn", split.heads), ("cross_attn", split.cross_heads):
            for row in heads[n : n + 1].tolist():
                shares += [(f"{block.name}.{kind}", head, share) for head, share in enumerate(row)]
        shares.append((f"{block.name}.mlp", None, float(split.mlps[n])))
    shares += [("biases", None, split.biases), ("edits", None, split.edits)]
    shares += [("remainder", None, split.remainder)] * bool(split.caveat)
    for part, head, share in shares:
        yield {"part": part, "head": head, "share": share}
