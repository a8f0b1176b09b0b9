"""A blueprint from a few choices, for seeing what each of them costs."""

from dataclasses import dataclass
from typing import Literal

from exploded.basics.errors import Error
from exploded.graph.spec import Arrangement, Buckets, Rotary, Spec
from exploded.models.model import Blueprint

# Each size in words, which suit a form's field as well as an argument, and its least and most.
LIMITS = {
    "width": ("width", 1, 2**20),
    "blocks": ("number of blocks", 1, 256),
    "encoder_blocks": ("number of encoder blocks", 0, 256),
    "heads": ("number of heads", 1, 256),
    "kv_heads": ("number of key/value heads", 1, 256),
    "head_width": ("head width", 1, 2**20),
    "units": ("number of MLP units", 1, 2**20),
    "vocabulary": ("vocabulary", 1, 2**20),
    "context": ("context", 1, 2**20),
}


@dataclass(frozen=True)
class Design:
    """The defaults are GPT-2 small's."""

    width: int = 768
    blocks: int = 12
    encoder_blocks: int = 0
    heads: int = 12
    kv_heads: int | None = None  # As many as `heads`, if left out.
    head_width: int | None = None  # The width over the heads, if left out.
    units: int | None = None  # Four times the width, if left out.
    vocabulary: int = 50257
    context: int = 1024
    norm: Literal["layer", "rms"] = "layer"
    positions: Literal["learned", "sinusoidal", "rotary", "relative", "none"] = "learned"
    arrangement: Arrangement = "pre_norm"
    gated: bool = False
    bias: bool = True
    tied: bool = True

    @classmethod
    def nearest(cls, spec: Spec) -> "Design":
        """A model's own choices, with every size given. `left_out` says what is lost."""
        same = {name: value for name, value in vars(spec).items() if name in vars(cls())}
        return cls(**same, bias=spec.attention_bias or spec.mlp_bias)

    def blueprint(self) -> Blueprint:
        for name, (words, least, most) in LIMITS.items():
            size = getattr(self, name)
            if size is not None and not least <= size <= most:
                raise Error(f"The {words} is {size:,}. It must be from {least} to {most:,}.")
        kv_heads, rotary = self.kv_heads or self.heads, self.positions == "rotary"
        head_width = self.head_width or self.width // self.heads
        if self.head_width is None and self.width % self.heads:
            raise Error(f"A width of {self.width:,} does not split evenly over {self.heads} heads.")
        if self.heads % kv_heads:
            raise Error(f"{self.heads} heads cannot share {kv_heads} key/value heads evenly.")
        if rotary and head_width % 2:
            raise Error("Rotary positions turn pairs of channels, so a head's width must be even.")
        if self.encoder_blocks and rotary:
            raise Error("An encoder needs other positions than rotary ones. Change one of the two.")
        if self.encoder_blocks and self.arrangement == "parallel":
            raise Error("A parallel block has no place for cross-attention to an encoder.")
        spec = Spec(
            width=self.width,
            blocks=self.blocks,
            encoder_blocks=self.encoder_blocks,
            arrangement=self.arrangement,
            heads=self.heads,
            kv_heads=kv_heads,
            head_width=head_width,
            units=self.units or 4 * self.width,
            vocabulary=self.vocabulary,
            context=self.context,
            norm=self.norm,
            eps=1e-5,
            positions=self.positions,
            rotary=Rotary(10000.0) if rotary else None,
            buckets=Buckets(32, 128) if self.positions == "relative" else None,
            activation="silu" if self.gated else "gelu_tanh",
            gated=self.gated,
            attention_bias=self.bias,
            output_bias=self.bias,
            mlp_bias=self.bias,
            tied=self.tied,
        )
        return Blueprint("Your own", spec)


def left_out(spec: Spec) -> list[str]:
    """What a model has that a design cannot have, in words."""
    has = {
        "windows": any(spec.windows),
        "norms on Q and K": spec.head_norms,
        "soft caps": spec.score_cap or spec.logit_cap,
        "partial rotation": (spec.rotary_width or spec.head_width) < spec.head_width,
        "choice of biases": len({spec.attention_bias, spec.output_bias, spec.mlp_bias}) > 1,
        "lack of a mask": not spec.causal,
        "lack of tables": spec.bare,
        "unscaled scores": not spec.scale_scores,
        "scaled embeddings": spec.embedding_scale != 1,
    }
    return [what for what in has if has[what]]
