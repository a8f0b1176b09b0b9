"""A blueprint from a few choices, for seeing what each of them costs."""

from dataclasses import dataclass
from typing import Literal

from exploded.basics.errors import Error
from exploded.graph.spec import Arrangement, Buckets, Experts, Rotary, Spec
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
    "experts": ("number of experts", 0, 2**10),
    "chosen_experts": ("number of chosen experts", 1, 2**10),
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
    experts: int = 0  # In place of each MLP. They have its `units`, a gate, and no biases.
    chosen_experts: int | None = None  # For each token. Two, if left out.
    # For masked tokens it is an encoder: no mask, a norm on the embeddings, and BERT's head.
    task: Literal["next_token", "masked_token"] = "next_token"

    @classmethod
    def nearest(cls, spec: Spec) -> "Design":
        """A model's own choices, with every size given. `left_out` says what is lost."""
        same = {name: value for name, value in vars(spec).items() if name in vars(cls())}
        same["experts"] = spec.experts.count if spec.experts else 0
        same["task"] = "next_token" if spec.causal or spec.bare else "masked_token"
        chosen = spec.experts.chosen if spec.experts else 2
        return cls(**same, bias=spec.attention_bias or spec.mlp_bias, chosen_experts=chosen)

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
        masked, gated = self.task == "masked_token", self.gated or self.experts > 0
        if self.encoder_blocks and masked:
            raise Error("A model of masked tokens is an encoder itself, and takes no second one.")
        chosen = self.chosen_experts or min(2, self.experts)
        if 0 < self.experts < chosen:
            raise Error(f"A token cannot go to {chosen:,} experts out of {self.experts:,}.")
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
            activation="silu" if gated else "gelu_tanh",
            gated=gated,
            attention_bias=self.bias,
            output_bias=self.bias,
            mlp_bias=self.bias and not self.experts,
            experts=Experts(self.experts, chosen) if self.experts else None,
            task=self.task,
            causal=not masked,
            embedding_norm=masked,
            head_activation="gelu" if masked else None,
            logit_bias=masked,
            tied=self.tied,
        )
        return Blueprint("Your own", spec)


def left_out(spec: Spec) -> list[str]:
    """What a model has that a design cannot have, in words."""
    biases = {spec.attention_bias, spec.output_bias, *([] if spec.experts else [spec.mlp_bias])}
    has = {
        "windows": any(spec.windows),
        "norms on Q and K": spec.head_norms,
        "soft caps": spec.score_cap or spec.logit_cap,
        "stretched positions": spec.rotary and spec.rotary.scaling != "none",
        "blocks without rotation": spec.unturned_blocks,
        "partial rotation": (spec.rotary_width or spec.head_width) < spec.head_width,
        "choice of biases": len(biases) > 1,
        "lack of a mask": spec.bare and not spec.causal,
        "lack of tables": spec.bare,
        "unscaled scores": not spec.scale_scores,
        "scaled embeddings": spec.embedding_scale != 1,
        "own divisor of scores": spec.scale_by_depth
        or (spec.score_width or spec.head_width) != spec.head_width,
        "scaled writes": spec.write_scale != 1,
        "scaled logits": spec.output_scale != 1,
        "token types": spec.token_types,
        "rows for padding": spec.first_position,
        "labels": spec.labels,
        "lack of a head": spec.task == "none" and not spec.bare,
        "blocks without experts": spec.experts and spec.experts.dense_blocks,
        "softmax over all experts": spec.experts and not spec.experts.among_chosen,
    }
    return [what for what in has if has[what]]
