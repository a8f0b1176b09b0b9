"""Plotly figures of a run, sized and labelled to go into a paper as they are."""

from exploded.plot.circuits import circuit
from exploded.plot.heads import attention, head_roles
from exploded.plot.predictions import histogram, lens, logits, rank
from exploded.plot.routing import routing
from exploded.plot.sweeps import sweep
from exploded.plot.tower import paths
from exploded.plot.vectors import mlp, stream

__all__ = [
    "attention",
    "circuit",
    "head_roles",
    "histogram",
    "lens",
    "logits",
    "mlp",
    "paths",
    "rank",
    "routing",
    "stream",
    "sweep",
]
