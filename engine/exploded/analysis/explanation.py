"""One cell's arithmetic, with its real operands."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from exploded.analysis import experts
from exploded.basics.errors import Error
from exploded.edits import ROUTING, Kind
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import Item, locate
from exploded.graph.parts import Part
from exploded.graph.terms import Cell, Operand, Product, Working, number
from exploded.models.run import CoreRun

Place = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Factor:
    """A cell of a part or a weight. With no index, it is a number that `name` describes."""

    name: str
    index: tuple[int, ...] | None
    value: float
    divides: bool
    expert: int | None = None  # Whose it is, where its index has a place among a token's choices.


@dataclass(frozen=True)
class Term:
    """The product of its factors. One with none is the sum of the `count` smaller terms."""

    value: float
    factors: tuple[Factor, ...]
    sources: tuple[Place, ...]  # The factors that are cells, as (name, index).
    count: int


@dataclass(frozen=True)
class Edited:
    """What one edit does to a cell. `amount` is what it multiplies by, adds, or puts there."""

    kind: Kind
    amount: float
    before: float
    after: float


@dataclass(frozen=True)
class Explanation:
    """The terms add up to `total`, and `formula` makes that the value. A weight has one term."""

    name: str
    index: tuple[int, ...]
    axes: tuple[str, ...]
    value: float
    formula: str  # `total`, or such as `sqrt(total)`, or with an edit `(sqrt(total)) * 0.5`.
    total: float
    terms: tuple[Term, ...]
    edited: bool
    unedited_formula: str  # It makes the value that the first of `edits` starts from.
    edits: tuple[Edited, ...]
    expert: int | None = None  # As a factor's.


def explain(run: CoreRun, name: str, index: tuple[Item, ...], most: int) -> Explanation:
    graph = run.model.graph
    is_weight = isinstance(name, str) and name in run.model.arrays
    name = name if is_weight else run.part(name).name
    axes = graph.axes[name]
    box, finish = locate(name, axes, graph.shape(name, *run.given.lengths), index)
    if any(isinstance(last, slice) for last in finish):
        raise Error(f"A cell of {name} needs an integer for each of: {', '.join(axes)}.")
    if most < 1:
        raise Error(f"Ask for 1 or more terms, not {most}.")
    cell = {axis: int(box[axis].start) for axis in axes}
    value = float(_Look(run.reader)(name, cell).values)
    with np.errstate(all="ignore"):
        if is_weight:
            origin = "learned in training" if run.model.trained else "given"
            working, edits = Working([(number(origin, value),)]), []
        else:
            working, edits = _working(run, run.part(name), cell), _edits(run, run.part(name), cell)
        terms = [term for product in working.products for term in _terms(run, product, most)]
    formula = working.formula
    for edit in edits:
        sign = {"scale": "*", "add": "+"}.get(edit.kind)
        formula = f"({formula}) {sign} {edit.amount}" if sign else f"{edit.amount}"
    return Explanation(
        name=name,
        index=tuple(cell.values()),
        axes=axes,
        value=value,
        formula=formula,
        total=sum(term.value for term in terms),
        terms=tuple(terms),
        edited=bool(edits),
        unedited_formula=working.formula,
        edits=tuple(edits),
        expert=experts.owner(run, name, tuple(cell.values())),
    )


def _working(run: CoreRun, part: Part, cell: dict[str, int]) -> Working:
    """An activation is shown together with the sum that feeds it, unless an edit comes between."""
    read = run.reader.of(part.name)
    working = read.op(part).terms(_Look(read), cell)
    if part.op.kind != "activation":
        return working
    inner = run.part(str(part.op.operands[0]))
    if _edits(run, inner, cell):
        return working
    return Working(_working(run, inner, cell).products, working.formula)


def _edits(run: CoreRun, part: Part, cell: dict[str, int]) -> list[Edited]:
    read = run.reader.of(part.name)
    masked = "key" in cell and part.op.mask and part.op.mask.hides(cell["token"], cell["key"])
    if masked or not (changes := read.editor.at(part.name, tuple(cell.values()))):
        return []
    with read.device.computing():
        box = {axis: slice(at, at + 1, 1) for axis, at in cell.items()}
        value = np.float32(read.device.to_host(read.op(part)(read, box, None)).item())
    edits: list[Edited] = []
    for kind, amount in changes:
        before = float(value)
        if kind in ROUTING:
            amount = _rerouted(read, part, cell, len(edits))
        value = np.float32({"scale": value * amount, "add": value + amount}.get(kind, amount))
        edits.append(Edited(kind, amount, before, float(value)))
    return edits


def _rerouted(read: Reader, part: Part, cell: dict[str, int], count: int) -> float:
    """The score that a cell's edit leaves, after `count` others. It can depend on the whole row."""
    row = read.bounded(part, {"token": slice(cell["token"], cell["token"] + 1)})
    spans = [range(at, at + 1) for at in cell.values()]
    with read.device.computing():
        stages = read.editor.stages(part, row, read.op(part)(read, row, None))
        own = [scores for change, scores in stages if change.meeting(spans)]
        return float(read.device.to_host(own[count])[0, cell["expert"]])


class _Look:
    def __init__(self, read: Reader) -> None:
        self.read = read
        self.sizes: Mapping[str, int] = read.sizes

    def __call__(self, name: str, cell: Cell) -> Operand:
        graph = self.read.graph
        index = {axis: cell.get(axis, slice(None)) for axis in graph.axes[name]}
        box = {a: at if isinstance(at, slice) else slice(at, at + 1) for a, at in index.items()}
        dropped = tuple(slice(None) if isinstance(at, slice) else 0 for at in index.values())
        values = np.asarray(self.read.fetch(name, box)[dropped], np.float64)
        return Operand(name, values, tuple(index.values()))


def _terms(run: CoreRun, product: Product, most: int) -> list[Term]:
    """The largest terms of a product, and the rest in one."""
    if product is None:
        return []
    values = np.ones(())
    for operand in product:
        values = values / operand.values if operand.divides else values * operand.values
    order = np.argsort(-np.abs(values), axis=None, kind="stable")
    shown = order if len(order) <= most + 1 else order[:most]
    terms = []
    for flat in shown:
        at = tuple(int(n) for n in np.unravel_index(flat, values.shape))
        factors = tuple(_factor(run, operand, at) for operand in product)
        cells = dict.fromkeys((each.name, each.index) for each in factors if each.index)
        terms.append(Term(float(values[at]), factors, tuple(cells), 1))
    if rest := len(order) - len(shown):
        terms.append(Term(float(values.ravel()[order[most:]].sum()), (), (), rest))
    return terms


def _factor(run: CoreRun, operand: Operand, at: tuple[int, ...]) -> Factor:
    """Summed axes start at 0, so a term's place in the sum is its index on them."""
    summed = iter(at)
    index = [next(summed) if isinstance(item, slice) else item for item in operand.index or ()]
    value = float(operand.values[at if operand.values.ndim else ()])
    expert = experts.owner(run, operand.name, tuple(index))
    return Factor(operand.name, tuple(index) or None, value, operand.divides, expert)
