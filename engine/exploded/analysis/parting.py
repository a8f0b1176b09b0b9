"""Where in the depth two runs of the same tokens part, as a model's and its fine-tune's do."""

from dataclasses import dataclass

import numpy as np

from exploded.analysis.measure import divergence
from exploded.analysis.sampling import choices
from exploded.basics.errors import Error
from exploded.graph.likeness import check_same_shape
from exploded.graph.parts import Stack
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Parting:
    """For one token, and each block: the length of a difference between the two runs.

    Each is a share of the length of the baseline's stream there, so 0 is no difference.
    """

    embedding: float  # Of the stream, as it enters the first block.
    stream: list[float]  # As it leaves the block.
    attention: list[float]  # Of what the block's attention adds, with any cross-attention's.
    mlp: list[float]
    divergence: float | None  # KL of the prediction from the baseline's, in nats, if there is one.


def parting(
    run: CoreRun, baseline: CoreRun, position: int | None = None, stack: Stack | None = None
) -> Parting:
    if not isinstance(baseline, CoreRun):
        raise Error("The baseline is a run of the same tokens. Make one with run.on(other_model).")
    graph = run.graph
    check_same_shape(graph, baseline.graph, (run.model.name, baseline.model.name))
    if (run.ids, run.source_ids) != (baseline.ids, baseline.source_ids):
        raise Error("The two runs have different tokens. Run the same ids in both models.")
    blocks, in_encoder = graph.stack(stack), bool(run.source_ids) and stack == "encoder"
    row = (-1 if position is None else position) if in_encoder else run.row(position)

    def share(names: list[str], of: str) -> float:
        with np.errstate(all="ignore"):
            change = sum(run[name, row].astype(np.float64) - baseline[name, row] for name in names)
            length = np.linalg.norm(change)
            return float(length and length / np.linalg.norm(baseline[of, row].astype(np.float64)))

    stream, attention, mlp = [], [], []
    for block in blocks:
        parts = graph.parts_of(block)
        end = parts[-1].name
        writes = [p for p in parts if graph.junctions.get(p.name) == "adds" and p.sublayer]
        of_mlp = [p.name for p in writes if p.sublayer and p.sublayer.role == "mlp"]
        stream.append(share([end], end))
        attention.append(share([p.name for p in writes if p.name not in of_mlp], end))
        mlp.append(share(of_mlp, end))
    start = graph.parts_of(blocks[0])[0].name
    apart = None
    if graph.is_contest and not in_encoder:
        apart = max(0.0, float(divergence(choices(run, row), choices(baseline, row))))
    return Parting(share([start], start), stream, attention, mlp, apart)
