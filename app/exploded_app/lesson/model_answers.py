"""What the panels ask of a model's weights, for the tokens and units that its runs bring up."""

from bisect import bisect_left
from collections.abc import Sequence
from math import ceil
from typing import TypeVar

import numpy as np

from exploded import Model, Run
from exploded.analysis import vocabulary
from exploded.graph.spec import Activation
from exploded_app.lesson import rounding
from exploded_app.lesson.archive import Archive
from exploded_app.lesson.links import Link
from exploded_app.routes.analyses import read_activation, read_head_roles
from exploded_app.schemas import Promoted

ALL_WEIGHTS = 2**18  # A model with no more parameters than this is held whole.
TABLE_ROWS = 128  # Of the position table, as the page samples it.
PROMOTED = 6
REACHES = [size * 2**power for power in range(18) for size in (4, 6)]

Key = TypeVar("Key")


class ModelAnswers:
    def __init__(self, archive: Archive, id: str) -> None:
        self.archive, self.path = archive, f"models/{id}"
        self._held: set[object] = set()

    def record(self, run: Run, links: Sequence[Link]) -> None:
        model = run.model
        if self._new(["weights"]):
            self._weights(model)
            with self.archive.refusing(f"{self.path}/head-roles", {}):
                self.archive.answer(f"{self.path}/head-roles", {}, read_head_roles(model))
        inputs = [run[f"{block.name}.mlp.pre"] for block in model.graph.blocks]
        farthest = max(np.abs(each[np.isfinite(each)]).max(initial=0) for each in inputs)
        self.curves(model.spec.activation, float(farthest))
        if model.spec.bare:
            return
        for id in self._new([*run.source_ids, *run.ids]):
            nearest = vocabulary.neighbours(model, id)
            self.archive.answer(f"{self.path}/neighbours/{id}", {}, nearest)
            if model.spec.embedding_scale != 1:
                row = model.weights.read("embed.weight", (slice(id, id + 1),))[0]
                where = f"{self.path}/weights/embed.weight"
                self.archive.tensor(where, {"index": str(id)}, ["channel"], row)
        chosen = set(range(model.spec.units)).intersection(link.whole("unit") for link in links)
        for block in model.graph.stack():
            name = f"{block.name}.mlp"
            strongest = np.abs(run[f"{name}.post"]).argmax(axis=-1).tolist()
            if units := [unit for _, unit in self._new([(name, n) for n in [*strongest, *chosen]])]:
                found = vocabulary.promoted_by(model, name, units, PROMOTED)
                for unit, (raised, lowered) in zip(units, found, strict=True):
                    promoted = Promoted(raised=raised, lowered=lowered)
                    self.archive.answer(f"{self.path}/units/{name}/{unit}", {}, promoted)

    def curves(self, activation: Activation, farthest: float) -> None:
        """At a ladder of scales. The page cuts the next larger one down to what it wants."""
        enough = REACHES[: bisect_left(REACHES, farthest) + 1]
        for _, reach in self._new([(activation, reach) for reach in enough]):
            curve = read_activation(activation, reach)
            self.archive.answer(f"activations/{activation}", {"reach": reach}, curve)

    def _new(self, keys: Sequence[Key]) -> list[Key]:
        fresh = [key for key in dict.fromkeys(keys) if key not in self._held]
        self._held.update(fresh)
        return fresh

    def _weights(self, model: Model) -> None:
        """The matrices stay behind: the panels draw gains, and what stands for positions."""
        graph, is_small = model.graph, model.parameters <= ALL_WEIGHTS
        names = {
            name
            for part in graph.parts.values()
            if is_small or part.op.kind in ("gain", "relative_bias")
            for name in graph.weights_of(part)
        }
        for name in sorted({*names, *(n for n in graph.constants if n.endswith(".buckets"))}):
            values = model.weights.read(name, ())
            self.archive.tensor(f"{self.path}/weights/{name}", {}, graph.axes[name], values)
        if model.spec.positions == "learned" and not is_small:
            name, step = "pos_embed.weight", ceil(model.spec.context / TABLE_ROWS)
            rows = rounding.rounded(model.weights.read(name, np.index_exp[::step]), rounding.FINE)
            where = f"{self.path}/weights/{name}"
            self.archive.tensor(where, {"index": f"::{step}"}, graph.axes[name], rows)
            self.archive.is_rounded = True
