"""One prompt's pass through a model, with every intermediate readable by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.attribution import Attribution
from exploded.analysis.explanation import Explanation, explain
from exploded.analysis.overflow import origin
from exploded.analysis.sampling import Candidate, Sampling, candidates
from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.basics.wording import plural
from exploded.edits import Edit
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import Item, index_in
from exploded.graph.parts import Block, Box, Part
from exploded.models.alive import note_alive
from exploded.models.readable import intermediate
from exploded.output import outline, saving
from exploded.text.prompts import Sequences
from exploded.text.tokens import Token

if TYPE_CHECKING:
    from exploded.models.model import Model

StopReason = Literal["end", "context", "max_tokens"]


class Run(outline.Outlined):
    """Immutable. One that `Model.stream` yields early ends with `last_block`.

    In an encoder-decoder, `ids` and `tokens` are the decoder's, which the logits have rows for.
    """

    def __init__(
        self, model: Model, given: Sequences, reader: Reader, last_block: Block | None = None
    ) -> None:
        self.model, self.given, self.reader, self.last_block = model, given, reader, last_block
        self.ids, self.source_ids = given.ids, given.source
        note_alive(model)

    def _brief(self) -> str:
        return f"<Run of {self.model.name} on {plural(len(self.ids), 'token')}>"

    def _outline(self) -> outline.Outline:
        return outline.of_run(self)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.names)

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

    @cached_property
    def source_tokens(self) -> tuple[Token, ...]:
        return self.model.tokenizer.tokens(self.source_ids)

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = tuple(self.model.graph.parts)
        if self.last_block is None:
            return names
        return names[: names.index(f"{self.last_block.name}.resid_post") + 1]

    def part(self, name: str) -> Part:
        part = self.model.graph.part(name)
        if self.last_block is not None and part.name not in self.names:
            raise Error(f"{name} is not computed yet: this run ends at {self.last_block.name}.")
        return part

    def tokens_of(self, name: str) -> tuple[Token, ...]:
        """Those that this part has a row for: in an encoder-decoder, the source or the target."""
        return self.source_tokens if self.part(name).on_source else self.tokens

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
        return intermediate(self, name)[index]

    def fetch(self, name: str, box: Box) -> NDArray[np.float32]:
        """What indexing comes down to: one box of one part, unchecked."""
        return self.reader.fetch(name, box)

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
        return candidates(self.choices(position), self.model.tokenizer, count, sampling)

    def choices(self, position: int = -1) -> NDArray[np.float32]:
        """The logits that the next token is drawn from, which follow an edit to `probs` too."""
        position = index_in(position, len(self.ids), "the prompt")
        if all(edit.name != "probs" for edit in self.edits):
            logits = self["logits", position]
        else:
            with np.errstate(all="ignore"):
                logits = np.log(self["probs", position])
        if not np.isfinite(logits.max()):
            raise Error(f"The logits are not finite. {origin(self, position)}")
        return logits

    def explain(self, name: str, index: tuple[int, ...], terms: int = 8) -> Explanation:
        """One cell of an intermediate or a weight: its largest terms, and the rest in one."""
        return explain(self, name, index if isinstance(index, tuple) else (index,), terms)

    def attribute(
        self, toward: int | str, against: int | str | None = None, position: int = -1
    ) -> Attribution:
        """One token's logit, less a rival's or else the vocabulary's mean, by what wrote it."""
        return Attribution(self, toward, against, position)

    def save(
        self,
        path: str | PathLike[str],
        only: saving.Globs = None,
        progress: Progress | None = None,
    ) -> list[str]:
        """Write an .npz or .safetensors file, and give the names of the intermediates in it.

        `only` picks them by globs. The model's revision, the ids and the edits go with them.
        """
        return saving.save(self, path, only, progress)

    def edited(self, *edits: Edit | Iterable[Edit]) -> Run:
        """The same tokens, with these edits after this run's own. It reuses this run."""
        lists = (each if isinstance(each, Iterable) else [each] for each in edits)
        return self.again([*self.edits, *chain.from_iterable(lists)])

    def again(self, edits: Iterable[Edit] | None = None, *, then: int | Iterable[int] = ()) -> Run:
        """The same tokens, `then` some more. It reuses this run.

        `edits` take the place of this run's own, so `again([])` undoes them. `edited` adds to them.
        """
        more = then if isinstance(then, Iterable) else [then]
        ids, edits = (*self.ids, *more), self.edits if edits is None else edits
        if self.source_ids:
            return self.model.run(self.source_ids, target=ids, edits=edits, reuse=self)
        return self.model.run(ids, edits=edits, reuse=self)

    def continuations(
        self,
        most: int,
        sampling: Sampling,
        seed: int | None,
        extended: Callable[[Run, int], Run] = lambda run, id: run.again(then=id),
    ) -> Iterator[Run]:
        """What `Model.generate` yields. `extended` runs one more token."""
        model, run = self.model, self
        for _ in range(min(most, model.spec.context - len(run.ids))):
            chosen = sampling.draw(run.choices(), seed, position=len(run.ids))
            run = extended(run, chosen)
            yield run
            if run.ended:
                return

    def stop_reason(self, start: Run) -> StopReason:
        """Why the continuations of `start` went no further than this one."""
        if self is not start and self.ended:
            return "end"
        return "context" if len(self.ids) == self.model.spec.context else "max_tokens"

    def lens(self, position: int = -1) -> NDArray[np.float32]:
        """Blocks by vocabulary: the logits if the model had stopped after each block."""
        return self.lenses([position])[:, 0]

    def lenses(self, positions: Sequence[int]) -> NDArray[np.float32]:
        """Blocks by positions by vocabulary."""
        if not isinstance(positions, Sized) or not len(positions):
            raise Error("`lenses` takes a list of one or more positions.")
        rows = [index_in(at, len(self.ids), "the prompt") for at in positions]
        names = [self.part(name).name for name in self.model.graph.streams]
        self.part("logits")  # Refuses a run that has none.
        device = self.model.device
        with device.computing():
            streams = [
                self.reader(name, {"token": slice(n, n + 1)}) for name in names for n in rows
            ]
            logits = device.to_host(self.model.forward.unembed(device.xp.concatenate(streams)))
        return logits.reshape(len(names), len(rows), -1)
