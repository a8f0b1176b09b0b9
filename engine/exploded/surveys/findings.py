"""What a survey has found so far. Merging is exact, and so does not depend on the order.

Sums are whole numbers, in fixed point, and examples are the greatest under one total order.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error

KEPT = 8  # Examples of each unit and head.
ONE = 2**16  # In a sum of fractions.

# An empty place has the value 0. `other` is the token that a head looks at.
EXAMPLE = np.dtype(
    [("passage", "<u8"), ("value", "<f4"), ("phrase", "<u4"), ("token", "<u2"), ("other", "<u2")]
)
Examples: TypeAlias = NDArray[np.void]  # Units or heads, by places.
Sum: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    model: str
    revision: str
    length: int  # Of a passage, at most.
    own: bool = False  # The model wrote all the text itself.
    portions: frozenset[int] = frozenset()  # By their digests.
    sums: dict[str, Sum] = field(default_factory=dict)
    examples: dict[str, Examples] = field(default_factory=dict)  # By sub-layer.
    passages: dict[int, NDArray[np.uint32]] = field(default_factory=dict)  # Ids, by their digest.

    @property
    def nbytes(self) -> int:
        held: list[Mapping[Any, NDArray[Any]]] = [self.sums, self.examples, self.passages]
        return sum(array.nbytes for arrays in held for array in arrays.values())

    def merged(self, other: "Findings") -> "Findings":
        if (self.revision, self.length) != (other.revision, other.length):
            raise Error(
                f"One survey is of {self.about}, and the other of {other.about}. Only surveys "
                "that are alike in both can be merged."
            )
        if self.portions & other.portions:
            raise Error("These surveys hold the same text, which would count twice. Leave one out.")
        if not (self.portions and other.portions):
            return self if self.portions else other
        return replace(
            self,
            own=self.own and other.own,
            portions=self.portions | other.portions,
            sums={n: self.sums[n] + other.sums[n] for n in self.sums if n in other.sums},
            examples={n: strongest(own, other.examples[n]) for n, own in self.examples.items()},
            passages=self.passages | other.passages,
        ).pruned()

    def pruned(self) -> "Findings":
        """Without the passages that no example is from."""
        used = [each["passage"][each["value"] != 0] for each in self.examples.values()]
        digests = np.unique(np.concatenate(used)).tolist()
        return replace(self, passages={digest: self.passages[digest] for digest in digests})

    @property
    def about(self) -> str:
        return f"{self.model} at revision {self.revision[:12]}, in passages of {self.length} tokens"

    def add(self, name: str, amount: NDArray[np.integer] | int) -> None:
        if name in self.sums:
            self.sums[name] += amount
        else:
            self.sums[name] = np.array(amount, np.int64)

    def offer(self, name: str, examples: Examples) -> None:
        self.examples[name] = strongest(self.examples.get(name, examples[:, :0]), examples)


def fixed(fractions: NDArray[np.floating]) -> Sum:
    return np.rint(fractions * ONE).astype(np.int64)


def strongest(first: Examples, second: Examples) -> Examples:
    """For each row, the greatest in size, in order, and no two of one phrase."""
    both = np.concatenate([first, second], axis=1)
    phrases, rows = np.ascontiguousarray(both["phrase"]), np.arange(len(both))
    # A positive float's bits are in its order. A hash of the place settles a tie.
    sizes = np.abs(both["value"]).view(np.uint32).astype(np.uint64)
    ties = both["passage"].astype(np.uint32) ^ phrases ^ both["token"]
    order = np.where(sizes > 0, sizes << 32 | ties, 0)
    kept = np.zeros((len(both), KEPT), EXAMPLE)
    for place in range(KEPT):
        best = order.argmax(axis=1)
        left = np.flatnonzero(order[rows, best])
        kept[left, place] = both[left, best[left]]
        order[phrases == phrases[rows, best][:, None]] = 0
    return kept
