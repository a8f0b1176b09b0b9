"""The settings that tell one transformer from another."""

from dataclasses import dataclass
from typing import Literal

Activation = Literal["gelu", "gelu_tanh", "relu", "silu", "tanh", "sigmoid"]
# Where a sub-layer's norm stands: before it, after its addition, on both sides, or on its output.
# In a parallel block, attention and the MLP both read the block's input through their norms.
Arrangement = Literal["pre_norm", "post_norm", "sandwich", "output_norm", "parallel"]
# What the logits are of. A text's label is read at its first token, or under a mask, at its last.
Task = Literal["next_token", "masked_token", "text_label", "token_label", "none"]


@dataclass(frozen=True)
class Rotary:
    """Rotary positions. Scaling slows the pairs down, to stretch a model over a longer context."""

    base: float
    scaling: Literal["none", "linear", "llama3", "yarn", "longrope"] = "none"
    factor: float = 1.0
    # Llama 3 and YaRN slow only the pairs that turn few times in the context first trained on.
    original_context: int = 0
    slow_turns: float = 0.0
    fast_turns: float = 0.0
    whole_pairs: bool = True  # YaRN's blend starts and ends on a pair.
    # LongRoPE has a factor for each pair, and another once a text outgrows that context.
    short_factors: tuple[float, ...] = ()
    long_factors: tuple[float, ...] = ()
    amplitude: float = 1.0  # On the cosines and sines.


@dataclass(frozen=True)
class Experts:
    """Each is an MLP of the model's `units`."""

    count: int
    chosen: int  # For each token.
    among_chosen: bool = True  # Their weights add up to 1. If not, all the experts' would.
    dense_blocks: tuple[int, ...] = ()  # These have one plain MLP, of `dense_units`.
    dense_units: int = 0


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
    unturned_blocks: tuple[int, ...] = ()  # They get no positions at all.
    buckets: Buckets | None = None
    first_position: int = 0  # RoBERTa's learned rows start just after its padding token's id.
    token_types: int = 0  # A row for each sentence of a pair is added too.
    separator: int | None = None  # The token that ends the first sentence.
    embedding_norm: bool = False

    attention_bias: bool  # On the queries, keys and values.
    output_bias: bool  # On attention's output projection.
    head_norms: bool = False  # On each head's query and key.
    heads_normed_together: bool = False  # One divisor for all of a token's heads.
    causal: bool = True  # An encoder never is.
    windows: tuple[int | None, ...] = ()  # For each block: how many tokens a query sees, at most.
    scale_scores: bool = True  # Divide the scores by the square root of the head width,
    score_width: float | None = None  # or of this.
    scale_by_depth: bool = False  # Divide them by the block's number, counted from 1, as well.
    score_cap: float | None = None  # A cap c turns x into c tanh(x / c).

    activation: Activation
    gated: bool
    mlp_bias: bool
    experts: Experts | None = None
    write_scale: float = 1.0  # On what each sub-layer adds to the stream.

    task: Task = "next_token"
    labels: tuple[str, ...] = ()
    padding: int | None = None  # A decoder's label is read at the last token that is not this one.
    # Labels may exclude each other, be judged one by one, or be plain numbers with no probability.
    chances: Literal["softmax", "sigmoid", "none"] = "softmax"
    head_activation: Activation | None = None  # Of one more layer, before the logits.
    logit_bias: bool = False
    tied: bool
    embedding_scale: float = 1.0
    output_scale: float = 1.0  # On the stream, just before the unembedding.
    logit_cap: float | None = None

    @property
    def predicts(self) -> bool:
        return not self.bare and self.task != "none"

    @property
    def takes_pair(self) -> bool:
        """Whether it reads two sentences at once, as encoders are trained to."""
        return not (self.causal or self.bare)

    def rotary_table(self, block: int) -> str | None:
        """The name of the angles that turn this block's queries and keys."""
        if not self.rotary or block in self.unturned_blocks:
            return None
        is_local = self.local_rotary and self.windows and self.windows[block]
        return "rotary_local" if is_local else "rotary"

    def turns_alike(self, tokens: int, other: int) -> bool:
        """Whether a position has the same angles in texts of these two lengths."""
        limits = [
            r.original_context for r in (self.rotary, self.local_rotary) if r and r.long_factors
        ]
        return all((tokens > limit) == (other > limit) for limit in limits)
