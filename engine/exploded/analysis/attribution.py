"""Why this word: a logit's lead, split into what each part wrote to the stream.

The lead is over a rival's logit, or else over the vocabulary's mean logit. Both take away the
offset that all tokens share, and unlike a log-probability, both are sums that can be split. Labels
that are scored one by one share no offset, so with no rival it is the logit itself.

This is the direct effect. With the norms' divisors held at their values in the run, and a cap's
ratio too, a logit is a dot product with the stream, and the stream is a sum of writes. What a write
did by way of later blocks counts for those blocks, and what an encoder did, for cross-attention.

A head with a layer of its own has a curve between the stream and the logits, and no sum passes
through a curve. The pieces then follow its tangent in this run, and the rest is the remainder.
"""

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import experts
from exploded.analysis.direct import Vector, carries, through
from exploded.analysis.measure import Measure
from exploded.basics.errors import Error
from exploded.graph import ops
from exploded.graph.ops.activation import FUNCTIONS, SLOPES
from exploded.models.run import CoreRun

MEAN_ROWS = 4096  # Of the unembedding, added up at once.
CURVES = {"gelu": "GELU", "gelu_tanh": "GELU", "relu": "ReLU", "silu": "SiLU"}
CAVEAT = (
    "This model's head passes the stream through a {}, so the split is not exact. Each piece is "
    "taken along that curve's slope in this run, and the remainder is what the slope misses."
)


class Attribution:
    """A logit's lead, as `total`, and the pieces that add up to it.

    They are `embed`, `pos_embed`, `type_embed`, `heads`, `cross_heads`, `mlps`, `biases`, `edits`
    and `remainder`. Where the split is not exact, `caveat` says so in a sentence.
    """

    embed = pos_embed = type_embed = biases = remainder = 0.0
    caveat: str | None = None

    def __init__(
        self, run: CoreRun, toward: int | str, against: int | str | None, position: int | None
    ) -> None:
        self.run, self.position = run, run.row(position)
        run.part("logits")  # Refuses a run that has none.
        self._directions: dict[str, Vector] = {}  # By sub-layer: the logit's gain from its write.
        with np.errstate(all="ignore"):
            self.total, weights = self._lead(Measure.of(run.model, toward, against))
            self._walk_back(self._through_readout(weights))
            self.heads, self.cross_heads = self._heads("attention"), self._heads("cross_attention")
            self.mlps = np.array([self.units(n).sum() for n in range(run.model.spec.blocks)])
            writes = self.heads.sum() + self.cross_heads.sum() + self.mlps.sum()
        # What an edit puts into the stream, or into a sub-layer's write, is no head's or unit's.
        parts = (
            self.embed + self.pos_embed + self.type_embed + writes + self.biases + self.remainder
        )
        self.edits = float(self.total - parts) if run.edits else 0.0

    def sources(self, block: int | str) -> Vector:
        """Heads by tokens. A row adds up to that head's share, less what an edit put in."""
        run, graph = self.run, self.run.graph
        name = graph.sublayer(block, "attn")
        writes, v, z, weights = (
            graph.within(name, role).name for role in ("head_write", "value", "mix", "pattern")
        )
        with np.errstate(all="ignore"):
            direction = self._direction(name) * self._kept(writes)
            values = run[v].swapaxes(0, 1)  # K,T,d
            weight = run.model.weights.read(graph.output_weight(name), ())  # D,H,d
            readout = np.einsum("chd,hc->hd", weight, direction) * self._kept(z)
            effects = readout.reshape(len(values), -1, values.shape[-1]) @ values.swapaxes(1, 2)
            pattern = run[weights, :, self.position]
            return np.asarray(pattern * effects.reshape(pattern.shape))

    def units(self, block: int | str) -> Vector:
        """Each MLP unit's part of that MLP's share. In a mixture, experts by units."""
        model, device = self.run.model, self.run.model.device
        name = model.graph.sublayer(block, "mlp")
        if experts.is_mixture(model.graph, name):
            return experts.unit_shares(self.run, name, self.position, self._direction(name))
        [units] = model.graph.reads(model.graph.output(name))
        with device.computing():
            direction = device.put(self._direction(name)[None])
            readout = device.matmul(direction, model.arrays[model.graph.output_weight(name)])
            activations = self.run[units, self.position].astype(np.float64)
            return np.asarray(activations * device.to_host(readout)[0])

    def experts(self, block: int | str) -> Vector:
        """Each expert's part of a mixture's share. One that was not chosen has none."""
        return np.asarray(self.units(experts.mixture(self.run.graph, block)).sum(axis=-1))

    def _heads(self, role: str) -> Vector:
        graph = self.run.graph
        names = [name for name in graph.sublayers(role) if name in self._directions]
        shares = [
            self.run[graph.within(name, "head_write").name, self.position] @ self._direction(name)
            for name in names
        ]
        return np.array(shares).reshape(len(names), self.run.model.spec.heads)

    def _walk_back(self, start: Vector) -> None:
        """Carry the logit's direction down the stream, and add up the biases on the way."""
        run, model, graph = self.run, self.run.model, self.run.model.graph
        directions = {graph.reads(graph.readout)[0]: start}
        for name, part in reversed(list(graph.parts.items())):
            if name not in directions:
                continue
            op, direction = part.op, directions[name] * self._kept(name)
            if isinstance(op, ops.Linear | ops.Gain) and op.bias:
                self.biases += float(model.weights[op.bias] @ direction)
            if isinstance(op, ops.Activate):
                directions[op.x] = self._along_tangent(op, direction)
            elif isinstance(op, ops.Linear) and part.role == "head_projection":
                directions[op.x] = direction @ model.weights[op.weight]
            elif isinstance(op, ops.Linear | ops.SumExperts):
                self._directions[part.sublayer_name] = direction
            elif isinstance(op, ops.Normalize):
                direction = direction / run[op.divisor, self.position]
            elif not carries(op):  # The path starts here, at one of the embeddings.
                share = float(run[name, self.position] @ directions[name])
                setattr(self, part.label.name, share)
            for x in carries(op):
                directions[x] = directions.get(x, 0) + through(model, op, direction)

    def _along_tangent(self, curve: ops.Activate, direction: Vector) -> Vector:
        """The direction before the head's activation. What its tangent misses is the remainder."""
        x = self.run[curve.x, self.position].astype(np.float64)
        slopes = SLOPES[curve.function](np, x)
        self.remainder += float(direction @ (FUNCTIONS[curve.function](np, x) - slopes * x))
        self.caveat = CAVEAT.format(CURVES.get(curve.function, curve.function))
        return np.asarray(direction * slopes)

    def _lead(self, measure: Measure) -> tuple[float, Vector]:
        """The number to split, and how much each logit counts in it."""
        logits = self.run["logits", self.position].astype(np.float64)
        weights = np.zeros(len(logits))
        if measure.against is not None:
            weights[measure.against] = -1
        elif self.run.graph.is_contest:
            counted = logits != -np.inf  # A token that an edit rules out would swamp the mean.
            weights -= counted / counted.sum()
        weights[measure.toward] += 1
        return float(weights[weights != 0] @ logits[weights != 0]), weights

    def _through_readout(self, weights: Vector) -> Vector:
        """The lead's gain from each channel that the unembedding reads. Its bias is counted."""
        model, device, readout = self.run.model, self.run.model.device, self.run.graph.readout
        gains, total = weights * self._gains(), np.zeros(model.spec.width)
        for bias in model.graph.weights_of(readout)[1:]:
            self.biases += float(model.weights[bias] @ gains)
        table, ids = model.arrays[model.graph.unembedding], np.flatnonzero(weights).tolist()
        # In bands, so that a table that is left in its file is read once, in order.
        bands = [slice(n, n + MEAN_ROWS) for n in range(0, len(gains), MEAN_ROWS)]
        for band in bands if ids[2:] else [slice(id, id + 1) for id in ids]:
            with device.computing():
                total += device.to_host(device.matmul(device.put(gains[None, band]), table[band]))[
                    0
                ]
        return total

    def _gains(self) -> Vector:
        """How much of each token's product with the stream a cap and edits leave in its logit."""
        model, gains = self.run.model, self._kept("logits").astype(np.float64)
        if cap := model.spec.logit_cap:
            readout = model.graph.readout.name
            x = self.run[readout, self.position].astype(np.float64) / cap
            gains *= self._kept(readout) * np.where(x == 0, 1, np.tanh(x) / x)
        return gains

    def _direction(self, sublayer: str) -> Vector:
        if sublayer not in self._directions:
            raise Error(f"{sublayer} reaches the logits only by way of cross-attention.")
        return self._directions[sublayer]

    def _kept(self, name: str) -> NDArray[np.float32]:
        return self.run.reader.editor.kept(name, self.position)
