"""A norm, as parts."""

from exploded.graph import ops
from exploded.graph.builder import Builder
from exploded.graph.parts import Keep


def norm(g: Builder, name: str, x: str, keep: Keep = "held", heads_together: bool = False) -> str:
    """x / sqrt(mean(x²) + eps) × gain. LayerNorm centres x first, and adds a bias."""
    spec, axes, centred = g.spec, g.parts[x].axes, g.spec.norm == "layer"
    # It is over a token's channels, or those of each of its heads, or of all its heads.
    heads = axes[1] if heads_together else None
    rows, over = (axes[:1], axes[1:]) if heads else (axes[:-1], axes[-1:])
    size = ops.Divisor(x, axes[-1], centred, spec.eps, heads)
    scale = g.part(f"{name}.scale", "divisor", size, (*rows, "one"))
    divide = ops.Normalize(x, scale, axes[-1], centred, heads)
    normalized = g.part(f"{name}.normalized", "normalized", divide, axes)
    gain = g.weight(f"{name}.weight", over)
    bias = g.weight(f"{name}.bias", over) if centred else None
    stretch = ops.Gain(normalized, gain, bias, spec.gain_offset)
    return g.part(f"{name}.out", "norm", stretch, axes, keep)
