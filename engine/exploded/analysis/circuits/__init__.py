"""The edges between heads and MLPs: which carry a behaviour, and which the weights allow."""

from exploded.analysis.circuits.found import STEPS, Circuit, Edge, bytes_for, circuit
from exploded.analysis.circuits.weights import (
    Factored,
    Partner,
    every_heads_partners,
    partners,
    partners_bytes,
)
from exploded.analysis.circuits.wiring import Input, Node

__all__ = [
    "STEPS",
    "Circuit",
    "Edge",
    "Factored",
    "Input",
    "Node",
    "Partner",
    "bytes_for",
    "circuit",
    "every_heads_partners",
    "partners",
    "partners_bytes",
]
