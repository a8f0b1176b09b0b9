"""The arithmetic, written once for NumPy and CuPy.

An op reads its operands by axis name, so a slice of its output pulls only the slices that it needs.
A function that takes `xp` first is a formula, which a GPU compiles into a single kernel.
"""

from exploded.graph.ops.activation import Activate, Cap, Multiply
from exploded.graph.ops.attention import Mix, Scores, Softmax
from exploded.graph.ops.experts import Choose, ExpertLinear, ExpertWeights, SumExperts
from exploded.graph.ops.linear import HeadWrite, Linear, SumHeads
from exploded.graph.ops.norm import Divisor, Gain, Normalize
from exploded.graph.ops.positions import RelativeBias, Sinusoid, buckets_by_distance, wave_speeds
from exploded.graph.ops.rotary import Rotate, Turn, rotary_speeds
from exploded.graph.ops.stream import Add, Embed, EmbedAfterPadding, EmbedType, Same, Scale

__all__ = [
    "Activate",
    "Add",
    "Cap",
    "Choose",
    "Divisor",
    "Embed",
    "EmbedAfterPadding",
    "EmbedType",
    "ExpertLinear",
    "ExpertWeights",
    "Gain",
    "HeadWrite",
    "Linear",
    "Mix",
    "Multiply",
    "Normalize",
    "RelativeBias",
    "Rotate",
    "Same",
    "Scale",
    "Scores",
    "Sinusoid",
    "Softmax",
    "SumExperts",
    "SumHeads",
    "Turn",
    "buckets_by_distance",
    "rotary_speeds",
    "wave_speeds",
]
