"""A graph's weights and products, sorted by its tree and summed as formulas."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from exploded.graph.formulas import Formula, named, number, plus, size_of, sized, symbol_of, times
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
    window: int | None  # It keeps no more tokens than this.
    product: Axes | None
    on_source: bool

    def active(self) -> "Cost":
        """With the weights of only those experts that a token is sent to."""
        if "choice" not in (self.product or ()):
            return self
        chosen = (tuple("choice" if a == "expert" else a for a in axes) for axes in self.weights)
        return replace(self, weights=tuple(chosen))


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
                op.mask.window if op.mask else None,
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

    def cache(self, tokens: int, costs: Costs) -> Formula:
        """The numbers that are kept of a text. A block with a window keeps only its last tokens."""
        window = max((cost.window or 0 for cost in costs), default=0)
        kept = sized("window", window) if 0 < window < tokens else sized("context", tokens)
        return times(kept, self.size([cost.cached for cost in costs]))

    def fullest(self, axis: str) -> Costs:
        """The kind of block that stands for its stack: where only some have experts, those."""
        return max(self.stacks[axis], key=lambda costs: sum(len(cost.weights) for cost in costs))

    def over_blocks(self, each: Callable[[Costs], Formula]) -> Formula:
        """N times a block's, or where a stack's blocks differ, so many of each kind."""
        terms = []
        for axis, kinds in self.stacks.items():
            formulas, alike = {}, Counter[str]()
            for costs, blocks in kinds.items():
                formula = each(costs)
                formulas[formula.text] = formula
                alike[formula.text] += blocks
            for text, blocks in alike.items():
                many = sized(axis, blocks) if len(alike) == 1 else number(blocks)
                terms.append(times(many, formulas[text]))
        return plus(*terms)

    def parameters(self) -> list[tuple[str, str, Formula]]:
        """Keys, titles and sums, from the input to the output, and then the totals."""
        rows = [("input", "Input tables", self.weights(self.before))]
        symbols: dict[object, Formula] = {}  # For the sub-layers and blocks that have a row.

        def sublayers(costs: Costs) -> dict[str | None, Formula]:
            """Last, under `None`, is what is in none of them."""
            roles = [*dict.fromkeys(cost.sublayer for cost in costs if cost.sublayer), None]
            return {role: self.weights([c for c in costs if c.sublayer == role]) for role in roles}

        def block(costs: Costs) -> Formula:
            own = sublayers(costs).items()
            total = plus(*(symbols.get((role, each.text), each) for role, each in own))
            return symbols.get(total.text, total)

        def active(costs: Costs) -> Costs:
            return [cost.active() for cost in costs]

        for role, formula in sublayers(self.fullest("block")).items():
            if role:
                symbol, title = SUBLAYERS.get(role) or symbol_of(role)
                rows.append((f"{role}_parameters", f"{title}, per block", formula))
                symbols[role, formula.text] = named(symbol, formula.value)
        for axis, (symbol, title) in BLOCKS.items():
            if axis in self.stacks:
                formula = block(self.fullest(axis))
                rows.append((f"{axis}_parameters", title, formula))
                symbols.setdefault(formula.text, named(symbol, formula.value))
        output = self.weights(self.after)
        ends = named("input", rows[0][2].value), named("output", output.value)
        total = plus(ends[0], self.over_blocks(block), ends[1])
        rows.append(("output", "Output: all that follows the blocks", output))
        rows.append(("parameters", "All parameters", total))
        if "expert" in self.sizes:
            used = plus(ends[0], self.over_blocks(lambda costs: block(active(costs))), ends[1])
            rows.append(("active_parameters", "Active parameters: those that a token uses", used))
        return rows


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
