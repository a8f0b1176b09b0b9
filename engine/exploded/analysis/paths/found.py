"""What is found: threads, MLPs and words, each with its effect on a measure."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.sampling import Candidate
from exploded.edits import Edit
from exploded.graph.parts import Stack
from exploded.models.run import CoreRun

OWN_SHARE = 0.5  # With less of its effect due to the word, a cut on the first token is parked.


@dataclass(frozen=True, kw_only=True)
class Effect:
    effect: float  # The measure, less the measure with this cut or patched. Above 0, it helps.
    measured: bool = False  # If not, the gradient has estimated it.
    # For a cut on the first token: the effect of putting what other first words give in its place.
    own_effect: float | None = None

    @property
    def parked(self) -> bool:
        """Whether most of its effect would be there whatever word came first."""
        own = self.own_effect
        return own is not None and own * np.sign(self.effect).item() < OWN_SHARE * abs(self.effect)


@dataclass(frozen=True)
class Thread(Effect):
    """One cell of an attention pattern, by which `token` looks at `source`."""

    name: str  # The pattern's.
    stack: Stack | None
    block: int
    head: int
    token: int
    source: int
    from_encoder: bool  # Whether `source` counts in an encoder's tokens.
    weight: float
    edits: tuple[Edit, ...] = field(default=(), repr=False, compare=False)  # They cut or patch it.


@dataclass(frozen=True)
class Mlp(Effect):
    """What one MLP writes to the stream at one token."""

    name: str
    stack: Stack | None
    block: int
    token: int
    edits: tuple[Edit, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Word(Effect):
    """All of the threads by which other tokens look at one."""

    token: int
    from_encoder: bool


@dataclass(frozen=True)
class Check:
    """The most helpful threads, cut or patched together."""

    threads: tuple[Thread, ...]
    value: float  # The measure then.
    top: Candidate | None  # The likeliest token then, if the logits are finite.


@dataclass(frozen=True, repr=False)
class Paths:
    """How a word is reached. Threads and MLPs come strongest first."""

    run: CoreRun
    source: CoreRun | None  # Where patches come from.
    position: int
    toward: Candidate
    against: Candidate | None
    value: float
    in_source: float | None
    threads: tuple[Thread, ...]
    mlps: tuple[Mlp, ...]
    words: tuple[Word, ...]
    source_words: tuple[Word, ...]  # An encoder's.
    check: Check | None = None
    settled: bool = False  # Whether all that will be measured has been.

    @property
    def tokens(self) -> NDArray[np.float64]:
        """Each token's effect."""
        return np.array([word.effect for word in self.words])

    @property
    def source_tokens(self) -> NDArray[np.float64]:
        return np.array([word.effect for word in self.source_words])

    def __repr__(self) -> str:
        rival = f" against {self.against.text!r}" if self.against else ""
        lines = [f"<Paths to {self.toward.text!r}{rival}, {self.value:.3g}"]
        for thread in [each for each in self.threads if not each.parked][:8]:
            own = self.run.tokens_of(thread.name)
            seen = self.run.source_tokens if thread.from_encoder else own
            lines.append(
                f"  {thread.effect:+6.2f}{' ' if thread.measured else '?'} "
                f"{thread.name.removesuffix('.pattern')}, head {thread.head}: "
                f"{own[thread.token].text!r} ({thread.token}) "
                f"on {seen[thread.source].text!r} ({thread.source})"
            )
        return "\n".join(lines) + ">"
