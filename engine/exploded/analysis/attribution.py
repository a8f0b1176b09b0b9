"""Why this word: a logit, split into what each part wrote to the stream.

This is the direct effect. With the final norm's divisor held at its value in the run, a logit is a
dot product with the stream, and the stream is a sum of writes. What a write did by way of later
blocks counts for those blocks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exploded.indexing import position

if TYPE_CHECKING:
    from exploded.run import Run

Vector = NDArray[np.float64]


def signed(run: Run, toward: int, against: int | None) -> list[tuple[int, int]]:
    """The token that counts for, and the one that counts against if there is one."""
    tokens = [(toward, 1)] if against is None else [(toward, 1), (against, -1)]
    return [(run.model.token_id(id), sign) for id, sign in tokens]


def logit_gap(run: Run, toward: int, against: int | None, at: int = -1) -> float:
    return sum(sign * float(run["logits", at, id]) for id, sign in signed(run, toward, against))


class Attribution:
    """`embed`, `pos_embed`, `heads`, `mlps`, `biases` and `edits` add up to `total`."""

    def __init__(self, run: Run, toward: int, against: int | None = None, at: int = -1) -> None:
        self.run, self.position = run, position(at, len(run.ids), "the prompt")
        self.total = logit_gap(run, toward, against, at)
        self._directions: dict[str, Vector] = {}  # What the logit gains from each value of a part.
        with np.errstate(all="ignore"):
            self.biases = self._walk_back(signed(run, toward, against))
            prefixes = [self._prefix(block) for block in range(run.model.spec.blocks)]
            self.embed, self.pos_embed = (
                float(run[name, at] @ self._directions["embed"]) if name in run else 0.0
                for name in ("embed", "pos_embed")
            )
            self.heads = np.array(
                [run[f"{p}.attn.result", at] @ self._directions[f"{p}.attn_out"] for p in prefixes]
            )
            self.mlps = np.array([self.units(block).sum() for block in range(len(prefixes))])
            parts = self.embed + self.pos_embed + self.heads.sum() + self.mlps.sum() + self.biases
        # What an edit puts into the stream, or into a sub-layer's write, is no head's or unit's.
        self.edits = float(self.total - parts) if run.edits else 0.0

    def sources(self, block: int) -> Vector:
        """Heads by tokens. A row adds up to that head's share, less what an edit put in."""
        prefix, run = self._prefix(block), self.run
        values = run[f"{prefix}.attn.v"].swapaxes(0, 1)  # K,T,d
        with np.errstate(all="ignore"):
            direction = self._directions[f"{prefix}.attn_out"] * self._kept(f"{prefix}.attn.result")
            weight = run.model.weights[f"{prefix}.attn_out.weight"]  # D,H,d
            readout = np.einsum("chd,hc->hd", weight, direction) * self._kept(f"{prefix}.attn.z")
            effects = readout.reshape(len(values), -1, values.shape[-1]) @ values.swapaxes(1, 2)
            pattern = run[f"{prefix}.attn.pattern", :, self.position]
            return np.asarray(pattern * effects.reshape(pattern.shape))

    def units(self, block: int) -> Vector:
        """Each MLP unit's part of that MLP's share."""
        prefix, device = self._prefix(block), self.run.model.device
        with device.computing():
            direction = device.put(self._directions[f"{prefix}.mlp_out"][None])
            readout = device.matmul(direction, self.run.model.arrays[f"{prefix}.mlp_out.weight"])
            activations = self.run[f"{prefix}.mlp.post", self.position].astype(np.float64)
            return np.asarray(activations * device.to_host(readout)[0])

    def _walk_back(self, tokens: list[tuple[int, int]]) -> float:
        """Carry the logit's direction down the stream, and give what the biases add on the way."""
        model, kept = self.run.model, self._kept
        direction = np.zeros(model.spec.width)
        for id, sign in tokens:
            row = model.weights.read(model.graph.unembedding, (slice(id, id + 1),))[0]
            direction += sign * kept("logits")[id] * row

        def bias(name: str, direction: Vector) -> float:
            return float(model.weights[name] @ direction) if name in model.graph.weights else 0.0

        direction *= kept("ln_final.out")
        biases = bias("ln_final.bias", direction)
        direction *= model.weights["ln_final.weight"] * kept("ln_final.normalized")
        direction /= self.run["ln_final.scale", self.position]
        direction -= direction.mean() if model.spec.norm == "layer" else 0
        for prefix in map(self._prefix, reversed(range(model.spec.blocks))):
            for stream, write in ("resid_post", "mlp_out"), ("resid_mid", "attn_out"):
                direction = direction * kept(f"{prefix}.{stream}")
                self._directions[f"{prefix}.{write}"] = own = direction * kept(f"{prefix}.{write}")
                biases += bias(f"{prefix}.{write}.bias", own)
            direction = direction * kept(f"{prefix}.resid_pre")
        self._directions["embed"] = direction
        return biases

    def _kept(self, name: str) -> NDArray[np.float32]:
        return self.run.reader.editor.kept(name, self.position)

    def _prefix(self, block: int) -> str:
        return f"blocks.{position(block, self.run.model.spec.blocks, 'the blocks')}"
