"""Why this word: a logit, split into what each part wrote to the stream.

This is the direct effect. With the final norm's divisor held at its value in the run, a logit is a
dot product with the stream, and the stream is a sum of writes. What a write did by way of later
blocks counts for those blocks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exploded.graph import Array
from exploded.indexing import position

if TYPE_CHECKING:
    from exploded.run import Run


def signed(run: Run, toward: int, against: int | None) -> list[tuple[int, int]]:
    """The token that counts for, and the one that counts against if there is one."""
    tokens = [(toward, 1)] if against is None else [(toward, 1), (against, -1)]
    return [(run.model.token_id(id), sign) for id, sign in tokens]


def logit_gap(run: Run, toward: int, against: int | None, at: int = -1) -> float:
    return sum(sign * float(run["logits", at, id]) for id, sign in signed(run, toward, against))


class Attribution:
    """`embed`, `pos_embed`, `heads`, `mlps`, `biases` and `edits` add up to `total`."""

    def __init__(self, run: Run, toward: int, against: int | None = None, at: int = -1) -> None:
        model, spec = run.model, run.model.spec
        self.run, self.position = run, position(at, len(run.ids), "the prompt")
        self.total = logit_gap(run, toward, against, at)
        unembedding = np.zeros(spec.width)
        for id, sign in signed(run, toward, against):
            unembedding += (
                sign * model.weights.read(model.graph.unembedding, (slice(id, id + 1),))[0]
            )
        direction = unembedding * model.weights["ln_final.weight"] / run["ln_final.scale", at]
        self._direction = direction - direction.mean() if spec.norm == "layer" else direction

        def written(name: str) -> float:
            return float(run[name, at] @ self._direction) if name in run else 0.0

        def bias(name: str, direction: NDArray[np.float64] = self._direction) -> float:
            return float(model.weights[name] @ direction) if name in model.graph.weights else 0.0

        blocks = range(spec.blocks)
        self.embed, self.pos_embed = written("embed"), written("pos_embed")
        self.heads = (
            np.array([run[f"blocks.{n}.attn.result", at] for n in blocks]) @ self._direction
        )
        self.mlps = np.array([self.units(n).sum() for n in blocks])
        self.biases = bias("ln_final.bias", unembedding) + sum(
            bias(f"blocks.{n}.{name}.bias") for n in blocks for name in ("attn_out", "mlp_out")
        )
        parts = self.embed + self.pos_embed + self.heads.sum() + self.mlps.sum() + self.biases
        # An edit to the stream, or to a whole sub-layer's write, is no head's or unit's doing.
        self.edits = float(self.total - parts) if run.edits else 0.0

    def sources(self, block: int) -> NDArray[np.float64]:
        """Heads by tokens. Each row adds up to that head's share, unless its `z` is edited."""
        prefix = self._prefix(block)
        readout = self._through(f"{prefix}.attn_out.weight")  # H,d
        values = self.run[f"{prefix}.attn.v"].swapaxes(0, 1)  # K,T,d
        effects = values @ readout.reshape(len(values), -1, values.shape[-1]).swapaxes(1, 2)
        effects = effects.swapaxes(1, 2).reshape(len(readout), -1)  # H,T
        return np.asarray(self.run[f"{prefix}.attn.pattern", :, self.position] * effects)

    def units(self, block: int) -> NDArray[np.float64]:
        """Each MLP unit's part of that MLP's share."""
        prefix = self._prefix(block)
        activations = self.run[f"{prefix}.mlp.post", self.position]
        return np.asarray(activations * self._through(f"{prefix}.mlp_out.weight"))

    def _prefix(self, block: int) -> str:
        return f"blocks.{position(block, self.run.model.spec.blocks, 'the blocks')}"

    def _through(self, name: str) -> NDArray[np.float64]:
        """The direction, carried back through an output projection."""
        device, weight = self.run.model.device, self.run.model.arrays[name]
        with device.computing():
            back: Array = device.matmul(
                device.put(self._direction[None]), weight.reshape(len(weight), -1)
            )
            return device.to_host(back).reshape(weight.shape[1:]).astype(np.float64)
