"""The ordinary edits that cut a thread, an MLP or a word, or patch it from another run.

What travels along a thread is its weight times its source's value. A cut sets the weight to 0.
A patch does so too, and adds what the same thread carries in the other run to the head's mix.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.paths.attentions import Attention, attentions
from exploded.analysis.paths.first_word import usual_first
from exploded.analysis.paths.found import Mlp, Thread, Word
from exploded.edits import Edit
from exploded.graph.ops.attention import shared_head
from exploded.models.run import CoreRun

ALL = slice(None)


class Changes:
    def __init__(self, run: CoreRun, source: CoreRun | None) -> None:
        self.run, self.source, self.attentions = run, source, attentions(run.graph)
        # A patch puts in what a real prompt gives, and so leaves parked heads parked.
        self.usual = {} if source else usual_first(run)

    def of_thread(self, thread: Thread) -> tuple[Edit, ...]:
        cell, attention = (thread.head, thread.token, thread.source), self.attentions[thread.name]
        if not self.source:
            return (Edit.zero(thread.name, cell),)
        values = self.source[attention.values, thread.source]
        return self._carrying(thread, float(self.source[thread.name, *cell]), values)

    def of_own_word(self, each: Thread | Word) -> tuple[Edit, ...]:
        """Other first words' values along one thread, or their keys and values for all to see."""
        if isinstance(each, Thread):
            return self._carrying(
                each, each.weight, self.usual[self.attentions[each.name].values][0]
            )
        return tuple(Edit.set(name, 0, usual[0]) for name, usual in self.usual.items())

    def of_mlp(self, mlp: Mlp) -> tuple[Edit, ...]:
        if self.source:
            return (Edit.patch(mlp.name, mlp.token, self.source),)
        return (Edit.zero(mlp.name, mlp.token),)

    def of_word(self, word: Word) -> tuple[Edit, ...]:
        edits = []
        for attention, tokens in self.looking_at(word):
            name, rows = attention.pattern.name, slice(tokens.start, tokens.stop)
            edits.append(Edit.zero(name, (ALL, rows, word.token)))
            if self.source:
                weights = self.source[name, :, rows, word.token].T[..., None]  # T,H,1
                value = self.source[attention.values, word.token : word.token + 1]
                carried = weights * attention.by_head(value, weights.shape[1])
                edits.append(
                    Edit.add(attention.mix.name, rows, carried * self.kept(attention, tokens))
                )
        return tuple(edits)

    def looking_at(self, word: Word) -> Iterator[tuple[Attention, range]]:
        """The other tokens that can see it, in each sub-layer."""
        for each in self.attentions.values():
            if each.from_encoder == word.from_encoder:
                every = range(len(self.run.source_ids if each.pattern.on_source else self.run.ids))
                before = range(0) if each.pattern.op.mask else every[: word.token]
                others = [every] if each.is_cross else [before, every[word.token + 1 :]]
                yield from ((each, tokens) for tokens in others if tokens)

    def kept(self, attention: Attention, tokens: range) -> NDArray[np.float32]:
        """How much of each head's mix the run's own edits leave, which broadcasts to T,H,d."""
        editor, name = self.run.reader.editor, attention.mix.name
        if name not in editor:
            return np.ones((1, self.run.model.spec.heads, 1), np.float32)
        return np.stack([editor.kept(name, token) for token in tokens])

    def _carrying(
        self, thread: Thread, weight: float, values: NDArray[np.float32]
    ) -> tuple[Edit, ...]:
        attention, head, token = self.attentions[thread.name], thread.head, thread.token
        value = values[shared_head(self.run.graph.sizes, head)]
        kept = self.kept(attention, range(token, token + 1))[0, head]
        return (
            Edit.zero(thread.name, (head, token, thread.source)),
            Edit.add(attention.mix.name, (token, head), weight * value * kept),
        )
