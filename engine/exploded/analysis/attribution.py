"""Why this word: a logit, split into what each part wrote to the stream.

This is the direct effect. With the norms' divisors held at their values in the run, and a cap's
ratio too, a logit is a dot product with the stream, and the stream is a sum of writes. What a write
did by way of later blocks counts for those blocks, and what an encoder did, for cross-attention.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exploded import ops
from exploded.analysis.direct import Vector, carries, through
from exploded.errors import Error
from exploded.indexing import index_in

if TYPE_CHECKING:
    from exploded.run import Run


def signed(run: Run, toward: int, against: int | None) -> list[tuple[int, int]]:
    """The token that counts for, and the one that counts against if there is one."""
    tokens = [(toward, 1)] if against is None else [(toward, 1), (against, -1)]
    return [(run.model.token_id(id), sign) for id, sign in tokens]


def logit_gap(run: Run, toward: int, against: int | None, position: int = -1) -> float:
    tokens = signed(run, toward, against)
    return sum(sign * float(run["logits", position, id]) for id, sign in tokens)


class Attribution:
    """`embed`, `pos_embed`, `heads`, `cross_heads`, `mlps`, `biases` and `edits` make `total`."""

    def __init__(self, run: Run, toward: int, against: int | None, position: int) -> None:
        self.run, self.position = run, index_in(position, len(run.ids), "the prompt")
        self.total = logit_gap(run, toward, against, position)
        self.embed = self.pos_embed = self.biases = 0.0
        self._directions: dict[str, Vector] = {}  # By sub-layer: the logit's gain from its write.
        with np.errstate(all="ignore"):
            self._walk_back(signed(run, toward, against))
            self.heads, self.cross_heads = self._heads(".attn"), self._heads(".cross_attn")
            self.mlps = np.array([self.units(n).sum() for n in range(run.model.spec.blocks)])
            writes = self.heads.sum() + self.cross_heads.sum() + self.mlps.sum()
        # What an edit puts into the stream, or into a sub-layer's write, is no head's or unit's.
        parts = self.embed + self.pos_embed + writes + self.biases
        self.edits = float(self.total - parts) if run.edits else 0.0

    def sources(self, block: int | str) -> Vector:
        """Heads by tokens. A row adds up to that head's share, less what an edit put in."""
        run = self.run
        name = run.model.graph.sublayer(block, "attn")
        with np.errstate(all="ignore"):
            direction = self._direction(name) * self._kept(f"{name}.result")
            values = run[f"{name}.v"].swapaxes(0, 1)  # K,T,d
            weight = run.model.weights.read(f"{name}_out.weight", ())  # D,H,d
            readout = np.einsum("chd,hc->hd", weight, direction) * self._kept(f"{name}.z")
            effects = readout.reshape(len(values), -1, values.shape[-1]) @ values.swapaxes(1, 2)
            pattern = run[f"{name}.pattern", :, self.position]
            return np.asarray(pattern * effects.reshape(pattern.shape))

    def units(self, block: int | str) -> Vector:
        """Each MLP unit's part of that MLP's share."""
        model, device = self.run.model, self.run.model.device
        name = model.graph.sublayer(block, "mlp")
        with device.computing():
            direction = device.put(self._direction(name)[None])
            readout = device.matmul(direction, model.arrays[f"{name}_out.weight"])
            activations = self.run[f"{name}.post", self.position].astype(np.float64)
            return np.asarray(activations * device.to_host(readout)[0])

    def _heads(self, ending: str) -> Vector:
        names = [name for name in reversed(self._directions) if name.endswith(ending)]
        shares = [
            self.run[f"{name}.result", self.position] @ self._direction(name) for name in names
        ]
        return np.array(shares).reshape(len(names), self.run.model.spec.heads)

    def _walk_back(self, tokens: list[tuple[int, int]]) -> None:
        """Carry the logit's direction down the stream, and add up the biases on the way."""
        run, model, graph = self.run, self.run.model, self.run.model.graph
        directions = {graph.reads(graph.readout)[0]: self._readout(tokens)}
        for name, part in reversed(list(graph.parts.items())):
            if name not in directions:
                continue
            op, direction = part.op, directions[name] * self._kept(name)
            if isinstance(op, ops.Linear | ops.Gain) and op.bias:
                self.biases += float(model.weights[op.bias] @ direction)
            if isinstance(op, ops.Linear):
                self._directions[op.weight.removesuffix("_out.weight")] = direction
            elif isinstance(op, ops.Normalize):
                direction = direction / run[op.divisor, self.position]
            elif not carries(op):  # The path starts here, at `embed` or `pos_embed`.
                share = float(run[name, self.position] @ directions[name])
                setattr(self, name.removeprefix("decoder."), share)
            for x in carries(op):
                directions[x] = directions.get(x, 0) + through(model, op, direction)

    def _readout(self, tokens: list[tuple[int, int]]) -> Vector:
        model, readout = self.run.model, self.run.model.graph.readout.name
        direction = np.zeros(model.spec.width)
        for id, sign in tokens:
            gain = sign * float(self._kept("logits")[id])
            if cap := model.spec.logit_cap:
                x = float(self.run[readout, self.position, id]) / cap
                gain *= float(self._kept(readout)[id]) * (np.tanh(x) / x if x else 1)
            direction += gain * model.weights.read(model.graph.unembedding, (slice(id, id + 1),))[0]
        return direction

    def _direction(self, sublayer: str) -> Vector:
        if sublayer not in self._directions:
            raise Error(f"{sublayer} reaches the logits only by way of cross-attention.")
        return self._directions[sublayer]

    def _kept(self, name: str) -> NDArray[np.float32]:
        return self.run.reader.editor.kept(name, self.position)
