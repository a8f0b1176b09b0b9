"""The edges between heads and MLPs: which carry a behaviour, and which the weights allow."""

from exploded.analysis.circuits.found import STEPS, Circuit, Edge, bytes_for, circuit
from exploded.analysis.circuits.weights import Factored
from exploded.analysis.circuits.wiring import INPUTS, Input, Node

__all__ = [
    "INPUTS",
    "STEPS",
    "Circuit",
    "Edge",
    "Factored",
    "Input",
    "Node",
    "bytes_for",
    "circuit",
]
