"""Where a mixture's routers sent each token, and its experts' units under the experts' own numbers.

A run holds an expert's values by its place among a token's choices, which differs between tokens.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.graph.indexing import index_in
from exploded.graph.parts import Graph, Part
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun

ALL = slice(None)


@dataclass(frozen=True)
class Routing:
    """One block's. An expert that is switched off has no weight and no load."""

    name: str  # Of the sub-layer, such as `blocks.3.mlp`.
    block: int
    experts: NDArray[np.intp]  # T,k: each token's, the highest score first.
    weights: NDArray[np.float32]  # T,k
    works: NDArray[np.bool_]  # T,k: false where too few experts are left on to fill the place.
    count: int  # Of all its experts.

    @property
    def load(self) -> NDArray[np.intp]:
        """E: how many tokens went to each expert."""
        return np.bincount(self.experts[self.works], minlength=self.count)

    @property
    def table(self) -> NDArray[np.float32]:
        """T,E: each expert's weight for each token, which is 0 where it was not chosen."""
        table = np.zeros((len(self.experts), self.count), np.float32)
        np.add.at(table, (np.arange(len(table))[:, None], self.experts), self.weights)
        return table


def is_mixture(graph: Graph, sublayer: str) -> bool:
    return graph.output(sublayer).role == "expert_sum"


def mixtures(graph: Graph) -> list[str]:
    """The MLPs that have experts. Other blocks of the same model may be dense."""
    return [name for name in graph.sublayers("mlp") if is_mixture(graph, name)]


def mixture(graph: Graph, block: int | str) -> str:
    name = graph.sublayer(block, "mlp")
    if not is_mixture(graph, name):
        others = _some(graph)
        raise Error(f"{name} is one dense MLP. Name a block with experts, such as {others[0]!r}.")
    return name


def routing(run: CoreRun, block: int | str) -> Routing:
    name = mixture(run.graph, block)
    router, weights = (run.graph.within(name, role) for role in ("router", "expert_weights"))
    experts, scores = chosen(run, name), run[router.name]
    works = np.take_along_axis(scores, experts, axis=-1) != -np.inf
    return Routing(name, router.block or 0, experts, run[weights.name], works, scores.shape[-1])


def routings(run: CoreRun) -> list[Routing]:
    """Of every block that has experts."""
    return [routing(run, name) for name in _some(run.graph)]


def chosen(run: CoreRun, sublayer: str, tokens: int | slice = ALL) -> NDArray[np.intp]:
    return run[run.graph.within(sublayer, "chosen_experts").name, tokens].astype(np.intp)


def owner(run: CoreRun, name: str, index: tuple[int, ...]) -> int | None:
    """The expert that a cell belongs to, if its part has an axis of choices."""
    part = run.graph.parts.get(name)
    if part is None or "choice" not in part.axes:
        return None
    return int(chosen(run, part.sublayer_name, index[0])[index[1]])


def units_of(graph: Graph, sublayer: str) -> Part:
    """T,M in a dense MLP, and T,k,M in a mixture."""
    return graph.within(sublayer, "units", "expert_units")


def strongest_units(run: CoreRun, sublayer: str, position: int, count: int) -> NDArray[np.intp]:
    """A token's most active units. Each is a row: its number, after its expert's if it has one."""
    values = run[units_of(run.graph, sublayer).name, position]
    order = np.argsort(-np.abs(values), axis=None, kind="stable")[:count]
    found = np.transpose(np.unravel_index(order, values.shape))
    if is_mixture(run.graph, sublayer):
        found[:, 0] = chosen(run, sublayer, position)[found[:, 0]]
    return found


def activations(
    run: CoreRun, sublayer: str, units: NDArray[np.intp], tokens: slice
) -> NDArray[np.float32]:
    """Such units by tokens. It is NaN where a token did not go to the unit's expert."""
    values = run[units_of(run.graph, sublayer).name, tokens][..., units[:, -1]]
    if not is_mixture(run.graph, sublayer):
        return values.T
    went = chosen(run, sublayer, tokens)[..., None] == units[:, 0]  # T,k,n
    own = np.take_along_axis(values, went.argmax(axis=1)[:, None], axis=1)[:, 0]
    return np.where(went.any(axis=1), own, np.float32("nan")).T


def unit_write(
    model: CoreModel, sublayer: str, expert: int | None, unit: int
) -> NDArray[np.float32]:
    """D: what a unit writes for an activation of 1. A dense MLP's has no expert."""
    graph, weight, whose = model.graph, model.graph.output_weight(sublayer), []
    if expert is not None:
        mixture(graph, sublayer)  # Refuses a dense MLP.
        expert = index_in(expert, graph.sizes["expert"], "the experts")
        whose = [slice(expert, expert + 1)]
    elif is_mixture(graph, sublayer):
        raise Error(f"Each expert of {sublayer} has units of its own. Say whose, with `expert`.")
    unit = index_in(unit, graph.shape(weight)[-1], "the MLP units")
    return model.weights.read(weight, (*whose, ALL, slice(unit, unit + 1))).ravel()


def unit_shares(
    run: CoreRun, sublayer: str, position: int, direction: NDArray[np.float64]
) -> NDArray[np.float64]:
    """E,M: what each expert's units add along a direction of the mixture's write."""
    graph, model, device = run.graph, run.model, run.model.device
    outputs, weights = (graph.within(sublayer, r).name for r in ("expert_output", "expert_weights"))
    directions = direction * run.reader.editor.kept(outputs, position)  # k,D
    weighted = run[units_of(graph, sublayer).name, position] * run[weights, position][:, None]
    matrices = model.arrays[graph.output_weight(sublayer)]
    shares = np.zeros((graph.sizes["expert"], graph.sizes["unit"]))
    for choice, expert in enumerate(chosen(run, sublayer, position).tolist()):
        with device.computing():
            readout = device.matmul(device.put(directions[choice, None]), matrices[expert])
            shares[expert] += weighted[choice].astype(np.float64) * device.to_host(readout)[0]
    return shares


def _some(graph: Graph) -> list[str]:
    if not (names := mixtures(graph)):
        raise Error("This model has no experts: every token goes through the one MLP of a block.")
    return names
