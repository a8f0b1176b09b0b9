"""A design, and a design with weights."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from exploded.basics.errors import Error
from exploded.devices import Array, Device
from exploded.devices.device import CapturingDevice
from exploded.edits import Edit
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.evaluation.replay import Replay
from exploded.evaluation.reuse import Reuse, changed_rows, reusable
from exploded.graph.counts import Counting, Counts, NumberType, WorkedCount, count, work_out
from exploded.graph.indexing import check_whole, index_in
from exploded.graph.parts import Block, Graph
from exploded.graph.spec import Spec
from exploded.graph.transformer import transformer
from exploded.models import outline
from exploded.models.changes import Changes, checked
from exploded.models.weights import Weights
from exploded.text.answers import label_id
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
        return outline.of_model(self.name, self.graph, "no weights loaded", self.spec.context)

    @cached_property
    def graph(self) -> Graph:
        return transformer(self.spec)

    def worked(self, counting: Counting) -> tuple[Counts, list[WorkedCount]]:
        """The counts, and each of them with its formula."""
        length = counting.context_length or self.spec.context
        counting = Counting(counting.number_type, length, counting.batch_size)
        worked = work_out(self.graph, counting)
        return count(worked, counting), worked

    def count(
        self,
        number_type: NumberType = "float32",
        context_length: int | None = None,
        batch_size: int = 1,
    ) -> Counts:
        """Its counts, with a KV cache of so many texts, by default as long as its context."""
        return self.worked(Counting(number_type, context_length, batch_size))[0]

    @cached_property
    def worked_counts(self) -> list[WorkedCount]:
        return self.worked(Counting())[1]

    @cached_property
    def counts(self) -> Counts:
        return self.count()

    @property
    def parameters(self) -> int:
        return self.counts.parameters

    @property
    def answers(self) -> int:
        """How many logits a token has: one for each word of the vocabulary, or for each label."""
        return len(self.spec.labels) or self.spec.vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class CoreModel(Blueprint):
    """What the engine needs of a model. `exploded.Model` adds what users ask of it."""

    revision: str  # Changes when the weights do.
    tokenizer: Tokenizer
    device: Device
    arrays: Mapping[str, Array]  # The weights on the device, with the axes in `graph.weights`.
    trained: bool = True  # Not so a built-in model, or a kernel's test data.
    folder: Path | None = None  # If it was loaded by its path.
    changes: Changes | None = None  # If `with_weights` made it.

    __eq__, __hash__ = object.__eq__, object.__hash__

    def _brief(self) -> str:
        return f"<Model {self.name}: {self.parameters:,} parameters, {self.device.name}>"

    def _outline(self) -> outline.Outline:
        return outline.of_model(self.name, self.graph, f"on {self.device.name}", self.spec.context)

    @cached_property
    def forward(self) -> Forward:
        spec = self.spec
        # A replay pads the prompt, and launches the same products whatever the tokens are.
        can_pad = spec.causal and spec.task == "next_token" and spec.turns_alike(1, spec.context)
        replays = can_pad and not (spec.encoder_blocks or spec.bare or spec.experts)
        schedule = Replay if isinstance(self.device, CapturingDevice) and replays else Forward
        return schedule(self.graph, self.device, self.arrays)

    @cached_property
    def encoder(self) -> Forward:
        return Forward(self.graph, self.device, self.arrays, on_source=True)

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.arrays, self.device, self.graph)

    def with_weights(self, weights: Mapping[str, ArrayLike]) -> Self:
        """A copy in which these weights are replaced. It shares the rest with this model."""
        arrays = checked(self.graph, weights)
        if not arrays:
            return self
        changes = (self.changes or Changes(self.name, self.revision, self.folder)).then(arrays)
        if self.device.kind != "cpu":
            with self.device.computing():
                arrays = {name: self.device.put(array) for name, array in arrays.items()}
        copy = self._with(
            name=f"{changes.name} (changed)",
            revision=changes.new_revision,
            arrays={**self.arrays, **arrays},
            folder=None,
            changes=changes,
        )
        vars(copy)["graph"] = self.graph  # Building it again would cost a small model's pass.
        return copy

    def _with(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def passes(
        self, given: Sequences, edits: Iterable[Edit], before: Reader | None, shared: int
    ) -> Iterator[tuple[Reader, Block | None]]:
        """A reader after each block, and then at the end.

        `before` is of an earlier run with the same source, and the same first `shared` tokens.
        """
        with self.device.computing():
            editor = Editor(self.graph, self.device, self.fix(edits, *given.lengths))
        changed = changed_rows(before.editor, editor) if before else {}

        def taken(forward: Forward, earlier: Reader | None, tokens: int) -> Reuse:
            if earlier is None:
                return Reuse(forward.empty_record)
            return reusable(earlier.record, tokens, changed)

        source = None
        if given.source:
            kept = taken(self.encoder, before and before.source, len(given.source))
            readers = self.encoder(given.source, editor, kept)
            for block, source in zip(self.encoder.blocks, readers, strict=False):
                yield source, block
        readers = self.forward(given.ids, editor, taken(self.forward, before, shared), source)
        yield from zip(readers, [*self.forward.blocks, None], strict=True)

    def fix(self, edits: Iterable[Edit], tokens: int, source: int = 1) -> list[Edit]:
        """The edits, checked against a prompt of this length."""
        listed = list(edits) if isinstance(edits, Iterable) else None
        if listed is None or not all(isinstance(edit, Edit) for edit in listed):
            raise Error("`edits` takes a list of edits, such as [Edit.zero('pos_embed')].")
        return [edit.fixed(self.graph, tokens, source) for edit in listed]

    def run_bytes(self, given: Sequences, shared: int = 0) -> int:
        """What a run stores, beyond the tokens that it shares with another."""
        floats = (len(given.ids) - shared) * self.forward.layout.floats
        if given.source and not shared:
            floats += len(given.source) * self.encoder.layout.floats
        return 4 * floats

    def token_id(self, token: int | str) -> int:
        """An id, checked, or the id of the token that is shown as some text."""
        if not isinstance(token, str):
            check_whole("A token's id", token, 0)
            return index_in(token, self.spec.vocabulary, "the vocabulary")
        return named(self, token)

    def answer_id(self, answer: int | str) -> int:
        """The same for what there is a logit for: in a classifier, a label."""
        self.graph.part("logits")  # Refuses a model that has none.
        return label_id(self, answer) if self.spec.labels else self.token_id(answer)

    def check_writes(self, what: str = "cannot write") -> None:
        """Refuses a model that does not predict the next token."""
        self.graph.part("logits")
        if self.spec.task != "next_token":
            does = "gives labels" if self.spec.labels else "fills in masked words"
            raise Error(
                f"{self.name} {does}. It predicts no next token, and so {what}. Ask a run of it "
                "for its likeliest answers."
            )

    def answer_text(self, id: int) -> str:
        return self.spec.labels[id] if self.spec.labels else self.tokenizer.text(id)

    def encode(
        self, prompt: Prompt, bos: bool | None = None, chat: bool = False, pair: str | None = None
    ) -> tuple[int, ...]:
        """The ids that this prompt runs as."""
        return encode(self, prompt, bos, chat, pair=pair)

    def decode(self, ids: int | Iterable[int]) -> str:
        """The text of these ids, special tokens included, as the tokenizer decodes them."""
        return decode(self, ids)

    def sequences(
        self,
        prompt: Prompt,
        target: Prompt | None = None,
        bos: bool | None = None,
        chat: bool = False,
        pair: str | None = None,
    ) -> Sequences:
        return sequences(self, self.encode(prompt, bos, chat, pair), target)
