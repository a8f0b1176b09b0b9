"""What a host tells its clients of a design: its tree, its counts and its choices."""

from exploded.graph.counts import Counting, NumberType, Size, WorkedCount, sizes_in
from exploded.graph.description import (
    PartDescription,
    StackDescription,
    describe_parts,
    describe_stacks,
)
from exploded.graph.ops.activation import curve
from exploded.graph.parts import Axes, Block, Part, Stack
from exploded.graph.spec import Activation
from exploded.models.design import Design, left_out

__all__ = [
    "Activation",
    "Axes",
    "Block",
    "Counting",
    "Design",
    "NumberType",
    "Part",
    "PartDescription",
    "Size",
    "Stack",
    "StackDescription",
    "WorkedCount",
    "curve",
    "describe_parts",
    "describe_stacks",
    "left_out",
    "sizes_in",
]
