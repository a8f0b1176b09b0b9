"""A config's rotary positions, in either of transformers' spellings."""

from math import log, sqrt

from exploded.basics.errors import Error
from exploded.families.family import Config
from exploded.graph.spec import Rotary


def rotary_settings(config: Config) -> Config:
    """transformers 4 writes `rope_theta` and `rope_scaling`, and 5 writes `rope_parameters`."""
    own = config.section("rope_scaling") or config.section("rope_parameters")
    if any(isinstance(value, dict) for value in own.values()):
        raise Error(
            "config.json sets rope_parameters for each layer type, which is implemented only for "
            "Gemma 3. Give one set for all blocks."
        )
    kind = own.get("rope_type", own.get("type", "default"))
    return Config({**config.values, **own, "rope_type": kind})


def rotary(config: Config, context: int, width: int) -> Rotary:
    """For `width` channels that turn."""
    rope = rotary_settings(config)
    base, kind = rope.number("rope_theta", 10000.0), rope.text("rope_type", "default")
    if kind == "default":
        return Rotary(base)
    if kind == "linear":
        return Rotary(base, "linear", rope.number("factor"))
    key = "original_max_position_embeddings"  # transformers prefers the one at the top.
    original = (config if config.has(key) else rope).size(key, context)
    if kind == "yarn":
        return _yarn(rope, base, rope.number("factor", context / original), original)
    if kind == "longrope":
        return _longrope(rope, base, rope.number("factor", context / original), original, width)
    if kind == "llama3":
        return Rotary(
            base,
            "llama3",
            rope.number("factor"),
            original_context=original,
            slow_turns=rope.number("low_freq_factor"),
            fast_turns=rope.number("high_freq_factor"),
        )
    raise Error(
        f"config.json has rope_type {kind!r}, which is not implemented. "
        "These are: default, linear, llama3, yarn, longrope."
    )


def rotary_width(config: Config, head_width: int) -> int | None:
    """How many of a head's channels turn, unless all do."""
    turned = int(head_width * rotary_settings(config).number("partial_rotary_factor", 1.0))
    if turned not in range(2, head_width + 1, 2):
        raise Error(
            f"In config.json, rotary_pct (or partial_rotary_factor) turns {turned} of a head's "
            f"{head_width} channels. It must turn whole pairs of them."
        )
    return turned if turned < head_width else None


def _yarn(rope: Config, base: float, factor: float, original: int) -> Rotary:
    def gain(key: str | None = None) -> float:
        return 1 + 0.1 * (rope.number(key) if key else 1) * log(max(factor, 1))

    if base == 1:
        raise Error("In config.json, rope_theta is 1, for which yarn has no meaning. Check it.")
    has_own = rope.values.get("mscale") and rope.values.get("mscale_all_dim")
    amplitude = gain("mscale") / gain("mscale_all_dim") if has_own else gain()
    return Rotary(
        base,
        "yarn",
        factor,
        original,
        slow_turns=rope.number("beta_slow", 1),
        fast_turns=rope.number("beta_fast", 32),
        whole_pairs=rope.flag("truncate", True),
        amplitude=rope.number("attention_factor", amplitude),
    )


def _longrope(rope: Config, base: float, factor: float, original: int, width: int) -> Rotary:
    amplitude = sqrt(1 + log(max(factor, 1), max(original, 2)))
    return Rotary(
        base,
        "longrope",
        factor,
        original,
        short_factors=rope.numbers("short_factor", width // 2),
        long_factors=rope.numbers("long_factor", width // 2),
        amplitude=rope.number("attention_factor", amplitude),
    )
