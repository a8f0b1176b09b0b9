"""How an op shows its working for one cell: a sum of products, and what is done to the sum."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Point: TypeAlias = Mapping[str, int]
Cell: TypeAlias = Mapping[str, int | slice]  # An axis that is left out, or a slice, is summed over.


@dataclass(frozen=True)
class Operand:
    """Cells of a part or a weight, or a number that is neither, which `name` then describes."""

    name: str
    values: NDArray[np.float64]
    index: tuple[int | slice, ...] | None = None
    divides: bool = False

    def divisor(self) -> "Operand":
        return replace(self, divides=True)


def number(meaning: str, value: float) -> Operand:
    return Operand(meaning, np.array(value, np.float64))


class Look(Protocol):
    sizes: Mapping[str, int]

    def __call__(self, name: str, cell: Cell) -> Operand:
        """Axes of the cell that `name` does not have are ignored."""


# A product gives a term for each of its operands' cells. `None` is a bias that the model lacks.
Product: TypeAlias = tuple[Operand, ...] | None


@dataclass(frozen=True)
class Working:
    products: list[Product]
    formula: str = "total"  # The cell's value, in terms of the products' total.


def alone(look: Look, bias: str | None, cell: Cell) -> Product:
    return None if bias is None else (look(bias, cell),)
