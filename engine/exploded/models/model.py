"""A design with weights, which runs prompts."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import heads
from exploded.analysis.sampling import Sampling
from exploded.basics.errors import Error
from exploded.devices import Device
from exploded.edits import Edit
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.evaluation.replay import Recorder, Replay
from exploded.evaluation.reuse import Reuse, changed_rows, reusable
from exploded.graph.counts import Counts, count
from exploded.graph.indexing import check_whole, index_in
from exploded.graph.parts import Array, Graph
from exploded.graph.spec import Spec
from exploded.graph.transformer import transformer
from exploded.models.run import Run
from exploded.models.weights import Weights
from exploded.output import outline
from exploded.text.naming import named
from exploded.text.prompts import Prompt, Sequences, decode, encode, sequences
from exploded.text.tokens import Tokenizer


@dataclass(frozen=True, repr=False)
class Blueprint(outline.Outlined):
    """A model's parts, shapes and counts, which need no weights."""

    name: str
    spec: Spec

    def _brief(self) -> str:
        return f"<Blueprint {self.name}: {self.parameters:,} parameters>"

    def _outline(self) -> outline.Outline:
        return outline.of_model(self, "no weights loaded")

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
    trained: bool = True  # Not so a built-in model, or a kernel's test data.
    folder: Path | None = None  # If it was loaded by its path.

    __eq__, __hash__ = object.__eq__, object.__hash__

    def _brief(self) -> str:
        return f"<Model {self.name}: {self.parameters:,} parameters, {self.device.name}>"

    def _outline(self) -> outline.Outline:
        return outline.of_model(self, f"on {self.device.name}")

    @cached_property
    def forward(self) -> Forward:
        decoder_only = not (self.spec.encoder_blocks or self.spec.bare)
        schedule = Replay if isinstance(self.device, Recorder) and decoder_only else Forward
        return schedule(self.graph, self.device, self.arrays)

    @cached_property
    def encoder(self) -> Forward:
        return Forward(self.graph, self.device, self.arrays, on_source=True)

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.arrays, self.device, self.graph)

    def run(
        self,
        prompt: Prompt,
        *,
        target: Prompt | None = None,
        edits: Iterable[Edit] = (),
        reuse: Run | None = None,
        bos: bool | None = None,
        chat: bool = False,
    ) -> Run:
        """Run text, token ids or a chat's messages. What `reuse` shares is not computed again.

        In an encoder-decoder the prompt is the encoder's, and `target` is the decoder's.
        """
        given = self.sequences(prompt, target, bos, chat)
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
        with self.device.computing():
            editor = Editor(self.graph, self.device, self.fix(edits, *given.lengths))
        shared = 0 if reuse is None else self.shared_tokens(given, reuse)
        before = reuse.reader if reuse and (shared or self._same_source(given, reuse)) else None
        changed = changed_rows(before.editor, editor) if before else {}

        def taken(forward: Forward, earlier: Reader | None, tokens: int) -> Reuse:
            return reusable(earlier.record, tokens, changed) if earlier else Reuse(forward.nothing)

        source = None
        if given.source:
            kept = taken(self.encoder, before and before.source, len(given.source))
            passes = self.encoder(given.source, editor, kept)
            for block, source in zip(self.encoder.blocks, passes, strict=False):
                yield Run(self, given, source, block)
        passes = self.forward(given.ids, editor, taken(self.forward, before, shared), source)
        for last, reader in zip([*self.forward.blocks, None], passes, strict=True):
            yield Run(self, given, reader, last)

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
        sampling = Sampling(temperature, top_k, top_p)
        check_whole("max_tokens", max_tokens, 0)
        check_whole("The seed", 0 if seed is None else seed, 0)
        run = self.run(prompt, target=target, edits=edits, reuse=reuse, bos=bos, chat=chat)
        return run.continuations(max_tokens, sampling, seed)

    def head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        """For `previous`, `first`, `self`, `duplicate` and `induction`: blocks by heads.

        An encoder-decoder has a row for each of `graph.attentions`.
        """
        return dict(self._head_roles)

    @cached_property
    def _head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        return heads.head_roles(self)

    def fix(self, edits: Iterable[Edit], tokens: int, source: int = 1) -> list[Edit]:
        """The edits, checked against a prompt of this length."""
        listed = list(edits) if isinstance(edits, Iterable) else None
        if listed is None or not all(isinstance(edit, Edit) for edit in listed):
            raise Error("`edits` takes a list of edits, such as [Edit.zero('pos_embed')].")
        return [edit.fixed(self.graph, tokens, source) for edit in listed]

    def run_bytes(self, given: Sequences, shared: int = 0) -> int:
        """What a run stores, beyond the tokens that it shares with another."""
        floats = (len(given.ids) - shared) * self.forward.nothing.layout.floats
        if given.source and not shared:
            floats += len(given.source) * self.encoder.nothing.layout.floats
        return 4 * floats

    def shared_tokens(self, given: Sequences, run: Run) -> int:
        """How many of the first tokens `run` has already computed."""
        if not isinstance(run, Run):
            raise Error(f"`reuse` takes an earlier run, not {type(run).__name__}.")
        if run.model is not self or run.last_block or given.source != run.source_ids:
            return 0
        if not self.spec.causal:  # Every token depends on every other.
            return len(run.ids) if given.ids == run.ids else 0
        pairs = enumerate(zip(given.ids, run.ids, strict=False))
        most = min(len(given.ids), len(run.ids))
        return next((at for at, (new, old) in pairs if new != old), most)

    def _same_source(self, given: Sequences, run: Run) -> bool:
        return run.model is self and not run.last_block and given.source == run.source_ids != ()

    def token_id(self, token: int | str) -> int:
        """An id, checked, or the id of the token that is shown as some text."""
        if not isinstance(token, str):
            check_whole("A token's id", token, 0)
            return index_in(token, self.spec.vocabulary, "the vocabulary")
        return named(self, token)

    def encode(
        self, prompt: Prompt, bos: bool | None = None, chat: bool = False
    ) -> tuple[int, ...]:
        """The ids that this prompt runs as."""
        return encode(self, prompt, bos, chat)

    def decode(self, ids: int | Iterable[int]) -> str:
        """The text of these ids, special tokens included, as the tokenizer decodes them."""
        return decode(self, ids)

    def sequences(
        self,
        prompt: Prompt,
        target: Prompt | None = None,
        bos: bool | None = None,
        chat: bool = False,
    ) -> Sequences:
        return sequences(self, self.encode(prompt, bos, chat), target)
