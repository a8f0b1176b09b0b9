"""One prompt's pass through a model, with every intermediate readable by name."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.edits import Edit
from exploded.evaluation.likelihood import log_probabilities, log_probability
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import Item, index_in
from exploded.graph.parts import LOGPROBS, Block, Box, Graph, Part
from exploded.models.model import CoreModel
from exploded.models.readable import indexed, intermediate, readable_part
from exploded.text.answers import answer_position
from exploded.text.prompts import Sequences
from exploded.text.tokens import Token


class CoreRun:
    """What an analysis needs of a run. `exploded.Run` adds what users ask of it."""

    def __init__(
        self, model: CoreModel, given: Sequences, reader: Reader, last_block: Block | None = None
    ) -> None:
        self.model, self.given, self.reader, self.last_block = model, given, reader, last_block
        self.ids, self.source_ids = given.ids, given.source

    @classmethod
    def of(
        cls,
        model: CoreModel,
        given: Sequences,
        edits: Iterable[Edit] = (),
        reuse: "CoreRun | None" = None,
    ) -> Self:
        """What `reuse` shares with it is not computed again."""
        return deque(cls.by_block(model, given, edits, reuse), maxlen=1)[0]

    @classmethod
    def by_block(
        cls, model: CoreModel, given: Sequences, edits: Iterable[Edit], reuse: "CoreRun | None"
    ) -> Iterator[Self]:
        """The run so far after each block, and then the whole of it."""
        if not isinstance(reuse, CoreRun | None):
            raise Error(f"`reuse` takes an earlier run, not {type(reuse).__name__}.")
        before, shared = None, 0
        if reuse and reuse.model is model and reuse._is_whole_on(given.source):
            shared = reuse.shared_tokens(given)
            before = reuse.reader if shared or given.source else None
        for reader, block in model.passes(given, edits, before, shared):
            yield cls(model, given, reader, block)

    def shared_tokens(self, given: Sequences) -> int:
        """How many of the first tokens of `given` it has already computed."""
        turns_alike = self.model.spec.turns_alike(len(self.ids), len(given.ids))
        if not (self._is_whole_on(given.source) and turns_alike):
            return 0
        if not self.model.spec.causal:  # Every token depends on every other.
            return len(self.ids) if given.ids == self.ids else 0
        pairs = enumerate(zip(given.ids, self.ids, strict=False))
        most = min(len(given.ids), len(self.ids))
        return next((at for at, (new, old) in pairs if new != old), most)

    def _is_whole_on(self, source: tuple[int, ...]) -> bool:
        return self.last_block is None and self.source_ids == source

    @property
    def graph(self) -> Graph:
        return self.model.graph

    @property
    def edits(self) -> tuple[Edit, ...]:
        """With their positions fixed, so that they mean the same on a longer prompt."""
        return self.reader.editor.edits

    @property
    def ended(self) -> bool:
        """Whether its last token is one after which generation stops."""
        return self.ids[-1] in self.model.tokenizer.ends

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return self.model.tokenizer.tokens(self.ids)

    @property
    def sentences(self) -> tuple[int, ...]:
        """For each token, 0, or 1 in the second sentence of a pair."""
        if not self.model.spec.takes_pair:
            return (0,) * len(self.ids)
        return self.model.tokenizer.sentences(self.ids)

    @cached_property
    def answer_position(self) -> int:
        """The token at which the model's answer is read: the last, a mask, or a text's first."""
        return answer_position(self.model, self.ids)

    def row(self, position: int | None) -> int:
        """A position, checked and counted from the start. By default, the answer's."""
        if position is None:
            return self.answer_position
        return index_in(position, len(self.ids), "the prompt")

    @cached_property
    def source_tokens(self) -> tuple[Token, ...]:
        return self.model.tokenizer.tokens(self.source_ids)

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = tuple(self.graph.parts)
        if self.last_block is None:
            return names
        return names[: names.index(self.graph.parts_of(self.last_block)[-1].name) + 1]

    def part(self, name: str) -> Part:
        part = self.graph.part(name)
        if self.last_block is not None and part.name not in self.names:
            raise Error(f"{name} is not computed yet: this run ends at {self.last_block.name}.")
        return part

    def tokens_of(self, name: str) -> tuple[Token, ...]:
        """Those that this part has a row for: in an encoder-decoder, the source or the target."""
        return self.source_tokens if readable_part(self, name).on_source else self.tokens

    def shape(self, name: str) -> tuple[int, ...]:
        return intermediate(self, name).shape

    def __contains__(self, name: object) -> bool:
        try:
            intermediate(self, name)  # type: ignore[arg-type]
        except Error:
            return False
        return True

    def __getitem__(self, key: str | tuple[str, *tuple[Item, ...]]) -> NDArray[np.float32]:
        """`run[name]`, or `run[name, 6, -1]` or `run[name, :, [6, 9]]` to compute only that much.

        `blocks.*.` in a name stacks that part of every block, on a new first axis.
        """
        name, *index = key if isinstance(key, tuple) and key else (key,)
        return indexed(self, name, index)

    def fetch(self, name: str, box: Box) -> NDArray[np.float32]:
        """What indexing comes down to: one box of one part, unchecked."""
        if name == LOGPROBS:
            return log_probabilities(self.reader, box)
        return self.reader.fetch(name, box)

    @cached_property
    def losses(self) -> NDArray[np.float32]:
        """The surprise of each token but the first, in nats: minus its log-probability."""
        self.part("logits")  # Refuses a run that has none.
        self.model.check_writes("has no loss")
        losses = np.empty(len(self.ids) - 1, np.float32)
        if len(losses):
            losses[:] = -log_probability(self.reader, slice(0, -1), self.ids[1:])
        losses.flags.writeable = False
        return losses

    def lens(self, position: int | None = None) -> NDArray[np.float32]:
        """Blocks by words or labels: the logits if the model had stopped after each block."""
        return self.lenses([self.row(position)])[:, 0]

    def lenses(self, positions: Sequence[int]) -> NDArray[np.float32]:
        """Blocks by positions by vocabulary."""
        if not isinstance(positions, Sized) or not len(positions):
            raise Error("`lenses` takes a list of one or more positions.")
        rows = [index_in(at, len(self.ids), "the prompt") for at in positions]
        names = [self.part(name).name for name in self.graph.streams]
        self.part("logits")  # Refuses a run that has none.
        device = self.model.device
        with device.computing():
            streams = [
                self.reader(name, {"token": slice(n, n + 1)}) for name in names for n in rows
            ]
            logits = device.to_host(self.model.forward.unembed(device.xp.concatenate(streams)))
        return logits.reshape(len(names), len(rows), -1)
