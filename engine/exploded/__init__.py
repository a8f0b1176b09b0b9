"""Run a real transformer, and keep every intermediate."""

from importlib import import_module
from typing import TYPE_CHECKING

from exploded import pickling as pickling  # Registers how models and runs are pickled.
from exploded.analysis.circuits import circuit
from exploded.analysis.sampling import Candidate
from exploded.analysis.sweeps import Pair, ablate_heads, patch_heads, patch_stream, sweep
from exploded.basics.errors import Error
from exploded.basics.version import __version__ as __version__
from exploded.edits import Edit
from exploded.graph.counts import Counts
from exploded.graph.spec import Spec
from exploded.loading.load import describe, download, load, load_tokenizer
from exploded.models.model import Blueprint
from exploded.packed.block import packed_block
from exploded.public import Model, Run
from exploded.surveys.survey import Survey
from exploded.text.tokens import Token
from exploded.training.steps import Step, train

if TYPE_CHECKING:
    from exploded import plot as plot
else:

    def __getattr__(name: str) -> object:
        """Plotly is slow to import, so `plot` waits until it is used."""
        if name != "plot":
            raise AttributeError(f"module 'exploded' has no attribute {name!r}")
        return import_module("exploded.plot")

    def __dir__() -> list[str]:
        return [*__all__, "plot"]


__all__ = [
    "Blueprint",
    "Candidate",
    "Counts",
    "Edit",
    "Error",
    "Model",
    "Pair",
    "Run",
    "Spec",
    "Step",
    "Survey",
    "Token",
    "ablate_heads",
    "circuit",
    "describe",
    "download",
    "load",
    "load_tokenizer",
    "packed_block",
    "patch_heads",
    "patch_stream",
    "sweep",
    "train",
]
