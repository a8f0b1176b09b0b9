"""The settings that tell one transformer from another."""

from dataclasses import dataclass
from typing import Literal

Activation = Literal["gelu", "gelu_tanh", "relu", "silu"]
# Where a sub-layer's norm stands: before it, after its addition, or on both sides of it.
# In a parallel block, attention and the MLP both read the block's input through their norms.
Arrangement = Literal["pre_norm", "post_norm", "sandwich", "parallel"]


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


@dataclass(frozen=True)
class Buckets:
    """T5's relative positions: each head learns a bias for each bucket of distances."""

    count: int
    reach: int  # Every distance from here on falls in the last bucket.


@dataclass(frozen=True, kw_only=True)
class Spec:
    width: int
    blocks: int  # Of the decoder, where there is an encoder too.
    encoder_blocks: int = 0
    heads: int
    kv_heads: int
    head_width: int
    units: int
    vocabulary: int
    context: int
    bare: bool = False  # The blocks alone: `vocabulary` rows of x go in, and no logits come out.

    arrangement: Arrangement = "pre_norm"
    norm: Literal["layer", "rms"]
    eps: float
    gain_offset: float = 0.0  # Gemma stores a norm's gain less 1.

    positions: Literal["learned", "rotary", "sinusoidal", "relative", "none"]
    rotary: Rotary | None = None
    local_rotary: Rotary | None = None  # For the blocks with a window, if theirs differs.
    rotary_width: int | None = None  # Only a head's first so many channels turn.
    buckets: Buckets | None = None

    attention_bias: bool  # On the queries, keys and values.
    output_bias: bool  # On attention's output projection.
    head_norms: bool = False  # On each head's query and key.
    causal: bool = True  # An encoder never is.
    windows: tuple[int | None, ...] = ()  # For each block: how many tokens a query sees, at most.
    scale_scores: bool = True  # Divide the scores by the square root of the head width,
    score_width: float | None = None  # or of this.
    scale_by_depth: bool = False  # Divide them by the block's number, counted from 1, as well.
    score_cap: float | None = None  # A cap c turns x into c tanh(x / c).

    activation: Activation
    gated: bool
    mlp_bias: bool

    tied: bool
    embedding_scale: float = 1.0
    output_scale: float = 1.0  # On the stream, just before the unembedding.
    logit_cap: float | None = None
