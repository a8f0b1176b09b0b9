"""The transformer: the one description from which passes, counts and drawings all follow."""

from dataclasses import dataclass, field, replace

from exploded import ops
from exploded.graph import Array, Axes, Graph, Keep, Op, Part
from exploded.spec import Spec

CHANNELS = ("channel",)
UNITS = ("unit",)
HEADS = ("head", "head_channel")
KV_HEADS = ("kv_head", "head_channel")
STREAM = ("token", *CHANNELS)
PATTERN = ("head", "token", "key")


def transformer(spec: Spec) -> Graph:
    g = Builder(spec)
    stream = block(replace(g, block=0), embedding(g))
    for number in range(1, spec.blocks):
        stream = block(replace(g, block=number), ops.Same(stream))
    final = norm(g, "ln_final", stream)
    table = "embed.weight" if spec.tied else g.weight("logits.weight", ("vocabulary", *CHANNELS))
    logits = g.part("logits", ops.Linear(final, table, None, CHANNELS), ("token", "vocabulary"))
    g.part("probs", ops.Softmax(logits, "vocabulary"), ("token", "vocabulary"))
    return g.graph()


def embedding(g: "Builder") -> Op:
    """The op that starts the stream."""
    table = g.weight("embed.weight", ("vocabulary", *CHANNELS))
    embed = g.part("embed", ops.Embed("ids", table), STREAM)
    if g.spec.positions == "learned":
        table = g.weight("pos_embed.weight", ("position", *CHANNELS))
        return ops.Add(embed, g.part("pos_embed", ops.Embed("positions", table), STREAM))
    if g.spec.rotary:
        speeds = ops.rotary_speeds(g.spec.rotary, g.spec.head_width)
        g.constants["rotary.speeds"] = (("head_channel",), speeds)
        for wave in ("cos", "sin"):
            turn = ops.Turn("rotary.speeds", wave)
            g.part(f"rotary.{wave}", turn, ("token", "head_channel"), "stored")
    return ops.Same(embed)


def block(g: "Builder", stream: Op) -> str:
    """Norm, attention, add; norm, MLP, add."""
    pre = g.part("resid_pre", stream, STREAM, "stored" if g.block == 0 else "derived")
    mid = g.part("resid_mid", ops.Add(pre, attention(g, norm(g, "ln1", pre))), STREAM, "stored")
    return g.part("resid_post", ops.Add(mid, mlp(g, norm(g, "ln2", mid))), STREAM, "stored")


def norm(g: "Builder", name: str, x: str) -> str:
    centred = g.spec.norm == "layer"
    scale = g.part(f"{name}.scale", ops.Divisor(x, centred, g.spec.eps), ("token", "one"))
    normalized = g.part(f"{name}.normalized", ops.Normalize(x, scale, centred), STREAM)
    gain = g.weight(f"{name}.weight", CHANNELS)
    bias = g.weight(f"{name}.bias", CHANNELS) if centred else None
    keep: Keep = "derived" if g.block is None else "held"
    return g.part(f"{name}.out", ops.Gain(normalized, gain, bias), STREAM, keep)


def attention(g: "Builder", x: str) -> str:
    spec, bias = g.spec, g.spec.attention_bias
    queries = g.linear("attn.q", x, HEADS, bias)
    keys = g.linear("attn.k", x, KV_HEADS, bias)
    values = g.linear("attn.v", x, KV_HEADS, bias)
    if spec.rotary:
        queries = g.part("attn.rot_q", ops.Rotate(queries), ("token", *HEADS))
        keys = g.part("attn.rot_k", ops.Rotate(keys), ("token", *KV_HEADS), "stored")

    scale = spec.head_width**-0.5 if spec.scale_scores else 1.0
    if spec.scale_by_depth:
        scale /= (g.block or 0) + 1
    scores = g.part("attn.scores", ops.Scores(queries, keys, scale), PATTERN)
    pattern = g.part("attn.pattern", ops.Softmax(scores, "key"), PATTERN)
    z = g.part("attn.z", ops.Mix(pattern, values), ("token", *HEADS), "stored")

    # `attn_out` is the sum of the heads' writes, but the pass gets it in one product from `z`.
    write = ops.HeadWrite(z, g.named("attn_out.weight"))
    writes = g.part("attn.result", write, ("token", "head", *CHANNELS))
    out = g.linear("attn_out", z, CHANNELS, bias)
    total = ops.SumHeads(writes, f"{out}.bias" if bias else None)
    g.parts[out] = replace(g.parts[out], longhand=total)
    return out


def mlp(g: "Builder", x: str) -> str:
    bias = g.spec.mlp_bias
    post: Op = ops.Activate(g.linear("mlp.pre", x, UNITS, bias), g.spec.activation)
    if g.spec.gated:
        linear = g.linear("mlp.pre_linear", x, UNITS, bias)
        post = ops.Multiply(g.part("mlp.gate", post, ("token", *UNITS)), linear)
    return g.linear("mlp_out", g.part("mlp.post", post, ("token", *UNITS)), CHANNELS, bias)


@dataclass(frozen=True)
class Builder:
    """Collects parts and weights, and names those of a block after it."""

    spec: Spec
    block: int | None = None
    parts: dict[str, Part] = field(default_factory=dict)
    weights: dict[str, Axes] = field(default_factory=dict)
    constants: dict[str, tuple[Axes, Array]] = field(default_factory=dict)

    def named(self, name: str) -> str:
        return name if self.block is None else f"blocks.{self.block}.{name}"

    def part(self, name: str, op: Op, axes: Axes, keep: Keep = "derived") -> str:
        name = self.named(name)
        self.parts[name] = Part(name, op, axes, keep, self.block)
        return name

    def weight(self, name: str, axes: Axes) -> str:
        self.weights[self.named(name)] = axes
        return self.named(name)

    def linear(self, name: str, x: str, outputs: Axes, biased: bool) -> str:
        inputs = self.parts[x].axes[1:]
        weight = self.weight(f"{name}.weight", (*outputs, *inputs))
        bias = self.weight(f"{name}.bias", outputs) if biased else None
        return self.part(name, ops.Linear(x, weight, bias, inputs), ("token", *outputs), "stored")

    def graph(self) -> Graph:
        spec = self.spec
        sizes = {
            "channel": spec.width,
            "head": spec.heads,
            "kv_head": spec.kv_heads,
            "head_channel": spec.head_width,
            "unit": spec.units,
            "vocabulary": spec.vocabulary,
            "position": spec.context,
            "one": 1,
        }
        return Graph(sizes, self.parts, self.weights, self.constants)
