"""A graph's weights and products, sorted by its tree and summed as formulas."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exploded.graph.formulas import Formula, named, number, plus, size_of, symbol_of, times
from exploded.graph.parts import KEY_AXES, Axes, Graph, Stack

STREAM_NORMS = ("norm", "sum_norm", "output_norm")  # Steps that count for no sub-layer.
# A symbol and a title. Any other sub-layer goes by its role.
SUBLAYERS = {"cross_attention": ("cross", "Cross-attention"), "mlp": ("MLP", "MLP")}
BLOCKS = {
    "block": ("block", "One block, with its norms"),
    "encoder_block": ("encoder", "One encoder block"),
}


def axis_of(stack: Stack | None) -> str:
    """What counts its blocks."""
    return "encoder_block" if stack == "encoder" else "block"


@dataclass(frozen=True)
class Cost:
    """What a part holds and does, as the axes of tensors. Blocks that are alike have the same."""

    sublayer: str | None  # The role of the one that it counts for.
    weights: tuple[Axes, ...]
    cached: Axes | None
    product: Axes | None
    on_source: bool


Costs = Sequence[Cost]


class Tally:
    """A graph's costs: before the blocks, in each kind of block, and after them."""

    def __init__(self, graph: Graph) -> None:
        self.sizes, owned = graph.sizes, owned_weights(graph)
        self.before: list[Cost] = []
        self.after: list[Cost] = []
        stacks: dict[str, dict[int, list[Cost]]] = {}
        for part in graph.parts.values():
            op, axis = part.op, axis_of(part.stack)
            cost = Cost(
                part.sublayer.role
                if part.sublayer and part.step.role not in STREAM_NORMS
                else None,
                tuple(graph.axes[name] for name in owned[part.name]),
                graph.axes[op.looks_back_at] if op.looks_back_at else None,
                (*part.axes, *op.sums_over) if op.sums_over else None,
                part.on_source,
            )
            if part.block is not None:
                stacks.setdefault(axis, {}).setdefault(part.block, []).append(cost)
            else:
                (self.after if axis in stacks else self.before).append(cost)
        self.stacks = {axis: Counter(map(tuple, own.values())) for axis, own in stacks.items()}

    def size(self, tensors: Sequence[Axes | None]) -> Formula:
        return size_of(filter(None, tensors), self.sizes)

    def weights(self, costs: Costs) -> Formula:
        return self.size([axes for cost in costs for axes in cost.weights])

    def products(self, on_source: bool, along: str | None, costs: Costs) -> Formula:
        """Their multiply-adds, for one token and one key."""
        here = [cost.product for cost in costs if cost.product and cost.on_source == on_source]
        return self.size([a for a in here if along == next((k for k in KEY_AXES if k in a), None)])

    def over_blocks(self, each: Callable[[Costs], Formula]) -> Formula:
        """N times a block's, or where a stack's blocks differ, so many of each kind."""
        terms = []
        for axis, kinds in self.stacks.items():
            for costs, blocks in kinds.items():
                many = named(symbol_of(axis)[0], blocks) if len(kinds) == 1 else number(blocks)
                terms.append(times(many, each(costs)))
        return plus(*terms)

    def parameters(self) -> list[tuple[str, str, Formula]]:
        """Keys, titles and sums, from the input to the output. The last is the total."""
        rows = [("input", "Input tables", self.weights(self.before))]
        symbols: dict[object, Formula] = {}  # For the sub-layers and blocks that have a row.

        def sublayers(costs: Costs) -> dict[str | None, Formula]:
            """Last, under `None`, is what is in none of them."""
            roles = [*dict.fromkeys(cost.sublayer for cost in costs if cost.sublayer), None]
            return {role: self.weights([c for c in costs if c.sublayer == role]) for role in roles}

        def block(costs: Costs) -> Formula:
            own = sublayers(costs).items()
            return symbols.get(costs) or plus(*(symbols.get((r, f.text), f) for r, f in own))

        for role, formula in sublayers(next(iter(self.stacks["block"]))).items():
            if role:
                symbol, title = SUBLAYERS.get(role) or symbol_of(role)
                rows.append((f"{role}_parameters", f"{title}, per block", formula))
                symbols[role, formula.text] = named(symbol, formula.value)
        for axis, (symbol, title) in BLOCKS.items():
            for first in list(self.stacks.get(axis, ()))[:1]:
                rows.append((f"{axis}_parameters", title, block(first)))
                symbols[first] = named(symbol, block(first).value)
        output = self.weights(self.after)
        ends = named("input", rows[0][2].value), named("output", output.value)
        return [
            *rows,
            ("output", "Output: final norm, and any own table", output),
            ("parameters", "All parameters", plus(ends[0], self.over_blocks(block), ends[1])),
        ]


def owned_weights(graph: Graph) -> dict[str, list[str]]:
    """Each weight counts once: for its first user, but the heads' writes only borrow theirs."""
    owners: dict[str, str] = {}
    for part in graph.parts.values():
        for weight in graph.weights_of(part):
            if part.op.kind != "head_write":
                owners.setdefault(weight, part.name)
    owned: dict[str, list[str]] = {name: [] for name in graph.parts}
    for weight, owner in owners.items():
        owned[owner].append(weight)
    return owned
