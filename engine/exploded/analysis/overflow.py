"""Where NaN or infinity came into a run."""

import numpy as np

from exploded.models.run import CoreRun


def origin(run: CoreRun, position: int) -> str:
    """A sentence on the first part that is not finite, on the way to this position's logits."""
    graph = run.model.graph

    def spoilt(name: str) -> bool:
        part = graph.parts[name]
        if part.axes[0] != "token":  # Attention's own parts are too large to read whole.
            return any(map(spoilt, graph.reads(part))) or name in run.reader.editor
        rows = slice(None) if part.on_source or not run.model.spec.causal else slice(position + 1)
        values = run[name, position if "vocabulary" in part.axes else rows]
        if part.role == "router":  # An expert that is switched off scores -inf.
            values = values[values != -np.inf]
        return not np.isfinite(values).all()

    stored = (name for name, part in graph.parts.items() if part.keep == "stored")
    name = next(filter(spoilt, stored), [*graph.parts][-1])
    while earlier := next(filter(spoilt, graph.reads(graph.parts[name])), None):
        name = earlier
    for weight in graph.weights_of(graph.parts[name]):
        if not np.isfinite(run.model.weights[weight]).all():
            return f"The weight {weight} holds NaN or infinity. Use another checkpoint."
    if run.edits:
        return f"NaN or infinity first appears in {name}. Take away the edit that leads to it."
    return f"The numbers first overflow in {name}. Check the weights."
