"""Collects the parts and weights that `transformer.py` describes, and keeps their tree."""

from dataclasses import dataclass, field, replace

from exploded.devices import Array
from exploded.graph import ops
from exploded.graph.parts import Axes, Graph, Keep, Label, Op, Part, Stack, full_name
from exploded.graph.spec import Spec

CHANNELS = ("channel",)
STREAM = ("token", *CHANNELS)


@dataclass(frozen=True)
class Builder:
    """A copy made with `replace` adds to the same graph, in another place of the tree."""

    spec: Spec
    stack: Stack | None = None
    block: int | None = None
    sublayer: Label | None = None
    in_step: Label | None = None
    on_source: bool = False
    parts: dict[str, Part] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)  # Of the axes that a design adds.
    weights: dict[str, Axes] = field(default_factory=dict)
    constants: dict[str, tuple[Axes, Array]] = field(default_factory=dict)

    def named(self, name: str) -> str:
        return full_name(self.stack, self.block, name)

    def step(self, name: str, role: str, title: str = "") -> "Builder":
        """For parts that are one idea. Any other part is a step by itself."""
        return replace(self, in_step=label(name, role, title))

    def part(
        self, name: str, role: str, op: Op, axes: Axes, keep: Keep = "derived", title: str = ""
    ) -> str:
        own, name = label(name, role, title), self.named(name)
        place = self.stack, self.block, self.sublayer, self.in_step or own
        self.parts[name] = Part(name, own, op, axes, keep, *place, self.on_source)
        return name

    def axis(self, name: str, size: int) -> str:
        self.sizes[name] = size
        return name

    def weight(self, name: str, axes: Axes) -> str:
        self.weights[self.named(name)] = axes
        return self.named(name)

    def constant(self, name: str, axes: Axes, values: Array) -> str:
        self.constants[self.named(name)] = (axes, values)
        return self.named(name)

    def linear(
        self,
        name: str,
        role: str,
        x: str,
        outputs: Axes,
        biased: bool,
        part: str = "",
        inputs: Axes = (),
    ) -> str:
        """The part has the name of its weights, unless `part` gives another.

        `inputs` renames x's axes in the weight, where the outputs have the same name.
        """
        inputs = inputs or self.parts[x].axes[1:]
        weight = self.weight(f"{name}.weight", (*outputs, *inputs))
        bias = self.weight(f"{name}.bias", outputs) if biased else None
        product = ops.Linear(x, weight, bias, inputs)
        return self.part(part or name, role, product, ("token", *outputs), "stored")

    def graph(self) -> Graph:
        spec = self.spec
        sizes = {
            "channel": spec.width,
            "head": spec.heads,
            "kv_head": spec.kv_heads,
            "head_channel": spec.head_width,
            "rotary_channel": spec.rotary_width or spec.head_width,
            "unit": spec.units,
            "row" if spec.bare else "vocabulary": spec.vocabulary,
            "position": spec.first_position + spec.context,
            "one": 1,
        }
        if spec.buckets:
            sizes |= {"bucket": spec.buckets.count, "distance": 2 * spec.buckets.reach + 1}
        return Graph(sizes | self.sizes, self.parts, self.weights, self.constants)


def label(name: str, role: str, title: str = "") -> Label:
    """Its title is its role, unless it has a better one."""
    return Label(name, role, title or role.replace("_", " ").capitalize())
