"""Which of a config's blocks attend within a sliding window."""

from collections.abc import Callable

from exploded.basics.errors import Error
from exploded.families.family import Config

FULL, SLIDING = "full_attention", "sliding_attention"


def windows(config: Config, blocks: int, slides: Callable[[int], bool]) -> tuple[int | None, ...]:
    """`slides` is the family's rule for block n, where the config lists no `layer_types`."""
    kinds = config.values.get("layer_types")
    if kinds is None:
        kinds = [SLIDING if slides(n) else FULL for n in range(blocks)]
    if not isinstance(kinds, list) or len(kinds) != blocks:
        raise Error(f"In config.json, layer_types must list one type for each of {blocks} blocks.")
    if unknown := [kind for kind in kinds if kind not in (FULL, SLIDING)]:
        raise Error(
            f"config.json has {unknown[0]!r} in layer_types, which is not implemented. "
            f"These are: {FULL}, {SLIDING}."
        )
    if SLIDING not in kinds:
        return ()
    window = config.size("sliding_window")
    return tuple(window if kind == SLIDING else None for kind in kinds)


def one_window(config: Config, blocks: int) -> tuple[int | None, ...]:
    """For a family that gives every block its window, and reads no `layer_types`."""
    return (config.size("sliding_window"),) * blocks if config.has("sliding_window") else ()
