"""Whether two models have the same shape, so that one's values can stand in for the other's."""

from exploded.basics.errors import Error
from exploded.graph.parts import Graph

SIZES = {
    "channel": "channels",
    "head": "heads",
    "kv_head": "key/value heads",
    "head_channel": "channels to a head",
    "unit": "MLP units",
    "expert": "experts",
    "label": "labels",
    "vocabulary": "tokens in its vocabulary",
}


def check_same_shape(own: Graph, other: Graph, names: tuple[str, str]) -> None:
    """Their weights may differ, and so may whether the unembedding is tied."""
    if own is not other and own.shape_key != other.shape_key:
        raise Error(
            f"The two models are not of the same shape: {_difference(own, other, *names)}. Choose "
            "one with the same parts and sizes, as a fine-tune has unless it adds tokens or a head."
        )


def _difference(own: Graph, other: Graph, ours: str, theirs: str) -> str:
    counts = [(len(own.blocks), len(other.blocks), "blocks")]
    counts += [(own.sizes.get(axis, 0), other.sizes.get(axis, 0), SIZES[axis]) for axis in SIZES]
    for one, two, what in counts:
        if one and two and one != two:
            return f"{ours} has {one:,} {what}, and {theirs} has {two:,}"
    for name in (*own.parts, *other.parts):
        if not (name in own.parts and name in other.parts):
            return f"only {ours if name in own.parts else theirs} has {name}"
        if own.shape(name) != other.shape(name):
            return f"{name} differs in size"
    return "their parts are arranged differently"
