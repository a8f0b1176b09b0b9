"""A config's rotary positions, in either of transformers' spellings."""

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


def rotary(config: Config, context: int) -> Rotary:
    rope = rotary_settings(config)
    base, kind = rope.number("rope_theta", 10000.0), rope.text("rope_type", "default")
    if kind == "default":
        return Rotary(base)
    if kind == "linear":
        return Rotary(base, "linear", rope.number("factor"))
    if kind == "llama3":
        key = "original_max_position_embeddings"  # transformers prefers the one at the top.
        return Rotary(
            base,
            "llama3",
            rope.number("factor"),
            original_context=(config if config.has(key) else rope).size(key, context),
            slow_turns=rope.number("low_freq_factor"),
            fast_turns=rope.number("high_freq_factor"),
        )
    raise Error(
        f"config.json has rope_type {kind!r}, which is not implemented. "
        "These are: default, linear, llama3."
    )
