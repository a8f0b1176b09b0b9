"""A stretch of the model, run forwards or backwards on values that stand in for some parts."""

from collections.abc import Mapping

from exploded.devices import Array
from exploded.evaluation.backward import Result, Use
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.graph.parts import Box
from exploded.graph.rows import Rows


class StandIns(Reader):
    """It has no record: a part that a run would keep is computed when it is first read.

    With no `rows`, the tokens are unrelated, which will do for anything but attention.
    """

    def __init__(
        self, forward: Forward, parts: Mapping[str, Array], rows: Rows | None = None
    ) -> None:
        tokens = range(len(next(iter(parts.values()))))
        self._known = {**forward.weights, **parts}
        rows = rows or Rows(tokens, tokens)
        super().__init__(self._known, rows, forward.empty_record, forward.no_edits)

    def __call__(self, name: str, at: Box) -> Array:
        part = self.graph.parts.get(name)
        if part and part.keep != "derived" and name not in self._known:
            out = self.device.empty(self.graph.shape(name, self.sizes["token"]))
            self.compute(part, {}, out)
            self._known[name] = out
        return super().__call__(name, at)

    @property
    def whole(self) -> Box:
        return {axis: slice(0, size, 1) for axis, size in self.sizes.items()}

    def pulled_back(self, grad: Array, last: str, first: str) -> Array:
        """A gradient on the part `last`, as one on `first`, through ops that keep tokens apart.

        Through a norm, `grad` may be several gradients, stacked on a new first axis.
        """
        grads, at, names = {last: grad}, self.whole, list(self.graph.parts)
        for name in names[names.index(last) : names.index(first) : -1]:
            if name in grads:
                part = self.graph.parts[name]
                result = Result(self, Use(part, part.op), at, grads.pop(name))
                for x in self.graph.reads(part):
                    passed = part.op.backward(self, at, result, x)
                    grads[x] = grads[x] + passed if x in grads else passed
        return grads[first]
