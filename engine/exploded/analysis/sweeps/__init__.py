"""One edit at a time, in each block and at each place on an axis, and what it does to a measure."""

from exploded.analysis.sweeps.pairs import MeasureName, Pair
from exploded.analysis.sweeps.plan import KINDS, Plan, Values
from exploded.analysis.sweeps.running import (
    Sweep,
    Sweeping,
    ablate_heads,
    patch_heads,
    patch_stream,
    sweep,
)

__all__ = [
    "KINDS",
    "MeasureName",
    "Pair",
    "Plan",
    "Sweep",
    "Sweeping",
    "Values",
    "ablate_heads",
    "patch_heads",
    "patch_stream",
    "sweep",
]
