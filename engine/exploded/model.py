"""A design with weights, which runs prompts."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import heads
from exploded.analysis.sampling import Sampling
from exploded.counts import Counts, count
from exploded.devices import Device
from exploded.edits import Edit
from exploded.errors import Error
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import Forward
from exploded.evaluation.replay import Recorder, Replay
from exploded.evaluation.reuse import Reuse, reusable
from exploded.graph import Array, Graph
from exploded.indexing import position, whole
from exploded.run import Run
from exploded.spec import Spec
from exploded.tokens import Tokenizer
from exploded.transformer import transformer
from exploded.weights import Weights

Prompt = str | Iterable[int]


@dataclass(frozen=True)
class Blueprint:
    """A model's parts, shapes and counts, which need no weights."""

    name: str
    spec: Spec

    @cached_property
    def graph(self) -> Graph:
        return transformer(self.spec)

    @cached_property
    def counts(self) -> Counts:
        return count(self.graph)

    @property
    def parameters(self) -> int:
        return self.counts.parameters


@dataclass(frozen=True, eq=False, repr=False)
class Model(Blueprint):
    revision: str  # Changes when the weights do.
    tokenizer: Tokenizer
    device: Device
    arrays: Mapping[str, Array]  # The weights on the device, with the axes in `graph.weights`.

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.parameters:,} parameters, {self.device.name}>"

    @cached_property
    def forward(self) -> Forward:
        schedule = Replay if isinstance(self.device, Recorder) else Forward
        return schedule(self.graph, self.device, self.arrays)

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.arrays, self.device)

    def run(
        self,
        prompt: Prompt,
        *,
        edits: Iterable[Edit] = (),
        reuse: Run | None = None,
        bos: bool | None = None,
        chat: bool = False,
    ) -> Run:
        """Run text or token ids. What is the same in `reuse` is not computed again."""
        return deque(self.stream(self.encode(prompt, bos, chat), edits, reuse), maxlen=1)[0]

    def stream(
        self, prompt: Prompt, edits: Iterable[Edit] = (), reuse: Run | None = None
    ) -> Iterator[Run]:
        """As `run`, but yield the run so far after each block, and then the whole of it."""
        ids = self.encode(prompt)
        with self.device.computing():
            editor = Editor(self.graph, self.device, self.fix(edits, len(ids)))
        taken = Reuse(self.forward.nothing)
        if reuse is not None and (shared := self.shared_tokens(ids, reuse)):
            taken = reusable(reuse.reader.record, shared, reuse.reader.editor, editor)
        blocks = [*range(self.spec.blocks), None]
        for block, reader in zip(blocks, self.forward(ids, editor, taken), strict=True):
            yield Run(self, ids, reader, block)

    def generate(
        self,
        prompt: Prompt,
        *,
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
        sampling = Sampling(temperature, top_k, top_p)
        whole("max_tokens", max_tokens, 0)
        whole("The seed", 0 if seed is None else seed, 0)
        run = self.run(prompt, edits=edits, reuse=reuse, bos=bos, chat=chat)
        return run.continuations(max_tokens, sampling, seed)

    def head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        """For `previous`, `first`, `self`, `duplicate` and `induction`: blocks by heads."""
        return dict(self._head_roles)

    @cached_property
    def _head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        return heads.head_roles(self)

    def fix(self, edits: Iterable[Edit], tokens: int) -> list[Edit]:
        """The edits, checked against a prompt of this length."""
        listed = list(edits) if isinstance(edits, Iterable) else [None]
        if not all(isinstance(edit, Edit) for edit in listed):
            raise Error("`edits` takes a list of edits, such as [Edit.zero('pos_embed')].")
        return [edit.fixed(self.graph, tokens) for edit in listed if edit]

    def shared_tokens(self, ids: tuple[int, ...], run: Run) -> int:
        """How many of the first tokens `run` has already computed."""
        if not isinstance(run, Run):
            raise Error(f"`reuse` takes an earlier run, not {type(run).__name__}.")
        if run.model is not self or run.last_block is not None:
            return 0
        pairs = enumerate(zip(ids, run.ids, strict=False))
        return next((at for at, (new, old) in pairs if new != old), min(len(ids), len(run.ids)))

    def token_id(self, token: int | str) -> int:
        """An id, checked, or the id of the one token that some text is."""
        if not isinstance(token, str):
            whole("A token's id", token, 0)
            return position(token, self.spec.vocabulary, "the vocabulary")
        ids = self.tokenizer.encode(token, bos=False)
        if len(ids) != 1:
            pieces = ", ".join(repr(self.tokenizer.text(id)) for id in ids[:6])
            raise Error(f"{token!r} is {len(ids)} tokens ({pieces}). Choose a single one.")
        return ids[0]

    def encode(
        self, prompt: Prompt, bos: bool | None = None, chat: bool = False
    ) -> tuple[int, ...]:
        """The ids that this prompt runs as."""
        if hasattr(prompt, "tolist"):  # An array, of any library.
            prompt = prompt.tolist()
        if isinstance(prompt, str):
            ids = self.tokenizer.encode(prompt, bos, chat) if prompt or bos else []
        elif bos is not None or chat:
            raise Error("`bos` and `chat` apply to text. Token ids run exactly as they are given.")
        elif isinstance(prompt, Iterable) and not isinstance(prompt, bytes):
            ids = list(prompt)
        else:
            raise Error(f"A prompt is text or a list of token ids, not {type(prompt).__name__}.")
        if not ids:
            raise Error("The prompt is empty. Give it at least one token.")
        if len(ids) > self.spec.context:
            raise Error(
                f"The prompt has {len(ids):,} tokens, and {self.name} takes at most "
                f"{self.spec.context:,}. Shorten it."
            )
        for id in ids:
            is_integer = type(id) is int or (isinstance(id, Integral) and not isinstance(id, bool))
            if not (is_integer and 0 <= id < self.spec.vocabulary):
                raise Error(
                    f"{repr(id)[:40]} is not a token id of {self.name}. Give one prompt, as text "
                    f"or as integers from 0 to {self.spec.vocabulary - 1}."
                )
        return tuple(map(int, ids))
