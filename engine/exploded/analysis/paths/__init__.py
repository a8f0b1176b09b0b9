"""How an answer travels through the whole model: chosen by gradient, and then measured."""

from exploded.analysis.paths.attentions import heaviest
from exploded.analysis.paths.found import Check, Effect, Mlp, Paths, Thread, Word
from exploded.analysis.paths.measuring import bytes_for, settling

__all__ = [
    "Check",
    "Effect",
    "Mlp",
    "Paths",
    "Thread",
    "Word",
    "bytes_for",
    "heaviest",
    "settling",
]
