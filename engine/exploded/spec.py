"""The settings that tell one transformer from another."""

from dataclasses import dataclass
from typing import Literal

Activation = Literal["gelu", "gelu_tanh", "relu", "silu"]


@dataclass(frozen=True)
class Rotary:
    """Rotary positions. Scaling slows the pairs down, to stretch a model over a longer context."""

    base: float
    scaling: Literal["none", "linear", "llama3"] = "none"
    factor: float = 1.0
    # Llama 3 slows only the pairs that turn few times within the context it was first trained on.
    original_context: int = 0
    slow_turns: float = 0.0
    fast_turns: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Spec:
    width: int
    blocks: int
    heads: int
    kv_heads: int
    head_width: int
    units: int
    vocabulary: int
    context: int
    norm: Literal["layer", "rms"]
    eps: float
    positions: Literal["learned", "rotary"]
    rotary: Rotary | None = None
    activation: Activation
    gated: bool
    attention_bias: bool
    mlp_bias: bool
    tied: bool
    scale_scores: bool = True  # Divide the scores by the square root of the head width.
    scale_by_depth: bool = False  # Divide them by the block's number, counted from 1, as well.
