"""One prompt's pass through a model, with every intermediate readable by name."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exploded import indexing
from exploded.analysis.sampling import Candidate, Sampling, candidates
from exploded.errors import Error, UnknownName, nearest
from exploded.evaluation.reader import Reader
from exploded.graph import Part
from exploded.tokens import Token

if TYPE_CHECKING:
    from exploded.model import Model


class Run:
    """Immutable. One that `Model.stream` yields early ends with block `last_block`."""

    def __init__(
        self, model: Model, ids: tuple[int, ...], reader: Reader, last_block: int | None = None
    ) -> None:
        self.model, self.ids, self.reader, self.last_block = model, ids, reader, last_block

    def __repr__(self) -> str:
        return f"<Run of {self.model.name} on {len(self.ids)} tokens>"

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return self.model.tokenizer.tokens(self.ids)

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = tuple(self.model.graph.parts)
        if self.last_block is None:
            return names
        return names[: names.index(self.model.graph.streams[self.last_block]) + 1]

    def part(self, name: str) -> Part:
        """By its name here, or by TransformerLens's."""
        if not isinstance(name, str):
            raise Error(f"An intermediate is read by name, as in run['embed'], not by {name!r}.")
        plain = name.replace("hook_", "").replace("attn.attn_scores", "attn.scores")
        part = self.model.graph.parts.get(plain)
        if part is None:
            raise UnknownName(
                f"{self.model.name} has no intermediate {name[:200]!r}.{nearest(plain, self.names)}"
                f" Its blocks run from 0 to {self.model.spec.blocks - 1}."
            )
        if self.last_block is not None and plain not in self.names:
            raise Error(f"{plain} is not computed yet: this run ends at block {self.last_block}.")
        return part

    def shape(self, name: str) -> tuple[int, ...]:
        return self.model.graph.shape(self.part(name).name, len(self.ids))

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, key: str | tuple[str, *tuple[indexing.Item, ...]]) -> NDArray[np.float32]:
        """`run[name]`, or `run[name, 6, -1]` to compute that slice alone."""
        name, *index = key if isinstance(key, tuple) and key else (key,)
        part = self.part(name)
        box, finish = indexing.locate(part.name, part.axes, self.shape(part.name), index)
        values = self.reader.fetch(part.name, box).view()
        values.flags.writeable = False
        return values[finish]

    def top(
        self,
        count: int = 5,
        position: int = -1,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
    ) -> tuple[Candidate, ...]:
        """The likeliest tokens to follow `position`."""
        sampling = Sampling(temperature, top_k, top_p)
        return candidates(self["logits", position], self.model.tokenizer, count, sampling)

    def lens(self, position: int = -1) -> NDArray[np.float32]:
        """Blocks by vocabulary: the logits if the model had stopped after each block."""
        row = indexing.position(position, len(self.ids), "the prompt")
        names = [self.part(name).name for name in self.model.graph.streams]
        device = self.model.device
        with device.computing():
            streams = [self.reader(name, {"token": slice(row, row + 1)}) for name in names]
            return device.to_host(self.model.forward.unembed(device.xp.concatenate(streams)))
