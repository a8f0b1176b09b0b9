"""The model and the run that users hold: the core of each, with the analyses as methods."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import experts, heads
from exploded.analysis.along import Receivers, along, check_path, receivers
from exploded.analysis.attribution import Attribution
from exploded.analysis.circuits import Factored, Input, weights
from exploded.analysis.collection import Position, collect
from exploded.analysis.explanation import Explanation, explain
from exploded.analysis.gradient import Gradient
from exploded.analysis.parting import Parting, parting
from exploded.analysis.paths import Paths, settling
from exploded.analysis.sampling import Candidate, Sampling, candidates, choices
from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.basics.wording import plural
from exploded.edits import Edit
from exploded.graph.indexing import check_whole
from exploded.graph.likeness import check_same_shape
from exploded.graph.parts import Block, Stack
from exploded.models.model import CoreModel
from exploded.models.outline import Outline, Outlined
from exploded.models.run import CoreRun
from exploded.output import saving
from exploded.output.outline import outline_of
from exploded.surveys.making import survey
from exploded.surveys.passages import Text
from exploded.surveys.survey import Survey
from exploded.text.prompts import Prompt, Sequences

StopReason = Literal["end", "context", "max_tokens"]

# The models in use, by name, folder, revision and kind of device. A pickle rejoins its own.
ALIVE: WeakValueDictionary[tuple[str, Path | None, str, str], Model] = WeakValueDictionary()


def note_alive(model: Model) -> None:
    ALIVE[model.name, model.folder, model.revision, model.device.kind] = model


@dataclass(frozen=True, eq=False, repr=False)
class Model(CoreModel):
    """A design with weights, which runs prompts."""

    def run(
        self,
        prompt: Prompt,
        *,
        target: Prompt | None = None,
        pair: str | None = None,
        edits: Iterable[Edit] = (),
        reuse: Run | None = None,
        bos: bool | None = None,
        chat: bool = False,
    ) -> Run:
        """Run text, token ids or a chat's messages. What `reuse` shares is not computed again.

        In an encoder-decoder the prompt is the encoder's, and `target` is the decoder's. An encoder
        takes a second sentence as `pair`.
        """
        given = self.sequences(prompt, target, bos, chat, pair)
        if given.source and target is None and isinstance(reuse, Run) and prompt is reuse.ids:
            raise Error(
                "An encoder-decoder's run.ids are its decoder's. Run them as "
                "model.run(run.source_ids, target=run.ids), or call run.again()."
            )
        return deque(self.stream(given, edits, reuse), maxlen=1)[0]

    def stream(
        self, prompt: Prompt | Sequences, edits: Iterable[Edit] = (), reuse: Run | None = None
    ) -> Iterator[Run]:
        """As `run`, but yield the run so far after each block, and then the whole of it."""
        given = prompt if isinstance(prompt, Sequences) else self.sequences(prompt)
        note_alive(self)
        yield from Run.by_block(self, given, edits, reuse)

    def generate(
        self,
        prompt: Prompt,
        *,
        target: Prompt | None = None,
        max_tokens: int = 20,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int | None = None,
        edits: Iterable[Edit] = (),
        reuse: Run | None = None,
        bos: bool | None = None,
        chat: bool = False,
    ) -> Iterator[Run]:
        """Yield a run that ends in each new token. Stops at an end token, or the context limit."""
        self.check_writes()
        sampling = Sampling(temperature, top_k, top_p)
        check_whole("max_tokens", max_tokens, 0)
        check_whole("The seed", 0 if seed is None else seed, 0)
        run = self.run(prompt, target=target, edits=edits, reuse=reuse, bos=bos, chat=chat)
        return run.continuations(max_tokens, sampling, seed)

    def collect(
        self,
        prompts: Iterable[Prompt | Sequences],
        names: str | Iterable[str],
        position: Position = None,
        progress: Progress | None = None,
    ) -> dict[str, NDArray[np.float32]]:
        """For each name, an array with a row for each prompt. They run in shared passes.

        `position` is one for all, a list with one for each, or "all". By default, the answer's.
        """
        return collect(self, prompts, names, position, progress)

    def survey(
        self,
        texts: Iterable[Text] | None = None,
        *,
        path: str | PathLike[str] | None = None,
        length: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Survey:
        """What each unit and head responds to in these texts, or else in what the model writes.

        They are cut into passages of `length` tokens. A survey is saved at `path` as it goes, and
        resumes from there. `scheduler` is the address of a Dask cluster.
        """
        return survey(self, texts, path, length, scheduler, progress)

    def ov(self, block: int | str, head: int) -> Factored:
        """What a head writes of a token that it looks at: `x @ ov.full`. The norm is folded in."""
        return weights.ov(self, block, head)

    def qk(self, block: int | str, head: int) -> Factored:
        """How a head scores one token against another, before its scale: `x @ qk.full @ y`."""
        return weights.qk(self, block, head)

    def composition(self, input: Input) -> NDArray[np.float32]:
        """How far each head writes where a later one's "query", "key" or "value" reads.

        The sender's block and head, by the receiver's.
        """
        return weights.composition(self, input)

    def head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        """For `previous`, `first`, `self`, `duplicate` and `induction`: blocks by heads.

        An encoder-decoder has a row for each of `graph.attentions`.
        """
        return dict(self._head_roles)

    @cached_property
    def _head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        return heads.head_roles(self)


class Run(CoreRun, Outlined):
    """Immutable. One that `Model.stream` yields early ends with `last_block`.

    In an encoder-decoder, `ids` and `tokens` are the decoder's, which the logits have rows for.
    """

    model: Model

    def _brief(self) -> str:
        return f"<Run of {self.model.name} on {plural(len(self.ids), 'token')}>"

    def _outline(self) -> Outline:
        return outline_of(self)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.names)

    def up_to(self, block: Block) -> Run:
        """As `Model.stream` yields it after that block."""
        return Run(self.model, self.given, self.reader, block)

    def top(
        self,
        count: int = 5,
        position: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
    ) -> tuple[Candidate, ...]:
        """The likeliest tokens or labels at `position`. By default, that is `answer_position`."""
        sampling = Sampling(temperature, top_k, top_p)
        return candidates(self.choices(position), self.model, count, sampling)

    def choices(self, position: int | None = None) -> NDArray[np.float32]:
        """The logits that the next token is drawn from, which follow an edit to `probs` too."""
        return choices(self, position)

    def explain(self, name: str, index: tuple[int, ...], terms: int = 8) -> Explanation:
        """One cell of an intermediate or a weight: its largest terms, and the rest in one."""
        return explain(self, name, index if isinstance(index, tuple) else (index,), terms)

    def attribute(
        self, toward: int | str, against: int | str | None = None, position: int | None = None
    ) -> Attribution:
        """One token's logit, less a rival's or else the vocabulary's mean, by what wrote it."""
        return Attribution(self, toward, against, position)

    def routing(self, block: int | str) -> experts.Routing:
        """In a mixture: each token's experts in this block, their weights, and each one's load."""
        return experts.routing(self, block)

    def routings(self) -> list[experts.Routing]:
        """The same, for every block that has experts."""
        return experts.routings(self)

    def grad(
        self,
        toward: int | str | None = None,
        against: int | str | None = None,
        position: int | None = None,
    ) -> Gradient:
        """Of one token's lead over a rival, or its log-probability. With neither, of the loss."""
        return Gradient(self, toward, against, position)

    def paths(
        self,
        toward: int | str | None = None,
        against: int | str | None = None,
        position: int | None = None,
        source: Run | None = None,
    ) -> Paths:
        """The threads, MLPs and words that matter most to a token, each measured by cutting it.

        By default it is the likeliest, against its rival. With a `source`, each is patched from it.
        """
        return deque(settling(self, toward, against, position, source), maxlen=1)[0]

    def on(self, model: Model, edits: Iterable[Edit] = ()) -> Run:
        """The same token ids, in another model of the same shape, without this run's edits."""
        if not isinstance(model, Model):
            raise Error(f"`on` takes a model from exploded.load, not {type(model).__name__}.")
        check_same_shape(self.graph, model.graph, (self.model.name, model.name))
        if self.source_ids:
            return model.run(self.source_ids, target=self.ids, edits=edits)
        return model.run(self.ids, edits=edits)

    def parting(
        self, baseline: Run, position: int | None = None, stack: Stack | None = None
    ) -> Parting:
        """Block by block, how far one token is from itself in another run of the same tokens."""
        return parting(self, baseline, position, stack)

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

    def along(self, edits: Iterable[Edit], to: Receivers) -> list[Edit]:
        """Path patching: the edits that pass these on to some later parts, and to no others."""
        fixed, listed = self.model.fix(edits, *self.given.lengths), receivers(self, to)
        if fixed:
            check_path(self, [edit.name for edit in fixed], listed)
        return next(along(self, [fixed], listed))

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
        model.check_writes()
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
