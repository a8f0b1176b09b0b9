"""The transformer: the one description from which passes, counts and drawings all follow."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from exploded import ops
from exploded.builder import Builder
from exploded.graph import Graph, Keep, Mask, Op
from exploded.spec import Spec

CHANNELS = ("channel",)
UNITS = ("unit",)
HEADS = ("head", "head_channel")
KV_HEADS = ("kv_head", "head_channel")
STREAM = ("token", *CHANNELS)
LOGITS = ("token", "vocabulary")

# Below, a `str` is the name of a part, and stands for its values.
Sublayer = Callable[[Builder, str, str], str]  # Given its input, and a name for its output.


def transformer(spec: Spec) -> Graph:
    g = Builder(spec)
    if spec.bare:
        stack(g, spec.blocks, ops.Embed("ids", "x"))
        return g.graph()
    table = g.weight("embed.weight", ("vocabulary", *CHANNELS))
    decoder, source = g, None
    if spec.encoder_blocks:
        encoder, decoder = replace(g, stack="encoder", on_source=True), replace(g, stack="decoder")
        source = final(encoder, stack(encoder, spec.encoder_blocks, embedding(encoder, table)))
    x = final(decoder, stack(decoder, spec.blocks, embedding(decoder, table), source))
    if spec.output_scale != 1:
        x = decoder.part("ln_final.scaled", ops.Scale(x, spec.output_scale), STREAM)
    unembedding(g, x, table if spec.tied else g.weight("logits.weight", g.weights[table]))
    return g.graph()


def stack(g: Builder, blocks: int, start: Op, source: str | None = None) -> str:
    stream = block(replace(g, block=0), start, source)
    for number in range(1, blocks):
        stream = block(replace(g, block=number), ops.Same(stream), source)
    return stream


def block(g: Builder, stream: Op, source: str | None) -> str:
    """Norm, attention, add; norm, MLP, add. Between them, a decoder attends to its source."""
    x = g.part("resid_pre", stream, STREAM, "stored" if g.block == 0 else "derived")
    if g.spec.arrangement == "parallel":  # x + attention(norm(x)) + mlp(norm(x))
        writes = attention(g, norm(g, "ln1", x), "attn_out"), mlp(g, norm(g, "ln2", x), "mlp_out")
        return g.part("resid_post", ops.Add((x, *writes)), STREAM, "stored")
    x = residual(g, x, "ln1", attention, "attn_out", "resid_mid")
    if source:
        cross_attention = partial(attention, source=source)
        x = residual(g, x, "ln_cross", cross_attention, "cross_attn_out", "resid_cross")
    return residual(g, x, "ln2", mlp, "mlp_out", "resid_post")


def residual(g: Builder, x: str, ln: str, sublayer: Sublayer, out: str, after: str) -> str:
    """`ln` names its norm, `out` what the sub-layer writes, and `after` the new stream."""
    total: Op
    if g.spec.arrangement == "pre_norm":  # x + sublayer(norm(x))
        total = ops.Add((x, sublayer(g, norm(g, ln, x), out)))
    elif g.spec.arrangement == "post_norm":  # norm(x + sublayer(x))
        added = g.part(f"{ln}.in", ops.Add((x, sublayer(g, x, out))), STREAM, "held")
        total = ops.Same(norm(g, ln, added, "derived"))
    else:  # x + norm(sublayer(norm(x))), the sandwich
        normed = norm(g, f"{ln}_post", sublayer(g, norm(g, ln, x), f"{ln}_post.in"), "derived")
        total = ops.Add((x, g.part(out, ops.Same(normed), STREAM)))
    return g.part(after, total, STREAM, "stored")


def norm(g: Builder, name: str, x: str, keep: Keep = "held") -> str:
    """x / sqrt(mean(x²) + eps) × gain. LayerNorm centres x first, and adds a bias."""
    spec, axes, centred = g.spec, g.parts[x].axes, g.spec.norm == "layer"
    *rows, axis = axes  # The last is a token's channels, or those of each of its heads.
    scale = g.part(f"{name}.scale", ops.Divisor(x, axis, centred, spec.eps), (*rows, "one"))
    normalized = g.part(f"{name}.normalized", ops.Normalize(x, scale, axis, centred), axes)
    gain = g.weight(f"{name}.weight", (axis,))
    bias = g.weight(f"{name}.bias", (axis,)) if centred else None
    return g.part(f"{name}.out", ops.Gain(normalized, gain, bias, spec.gain_offset), axes, keep)


def attention(g: Builder, x: str, out: str, source: str | None = None) -> str:
    """softmax(Q Kᵀ × scale + mask) V, in each head. Cross-attention's K and V are the source's."""
    spec, bias = g.spec, g.spec.attention_bias
    name, axis, mask = ("cross_attn", "source", None) if source else ("attn", "key", mask_of(g))
    other = replace(g, on_source=True) if source else g
    queries = g.linear(f"{name}.q", x, HEADS, bias)
    keys = other.linear(f"{name}.k", source or x, KV_HEADS, bias)
    values = other.linear(f"{name}.v", source or x, KV_HEADS, bias)
    if spec.head_norms:
        queries = norm(g, f"{name}.q_norm", queries, "derived")
        keys = norm(other, f"{name}.k_norm", keys, "derived")
    if spec.rotary:
        table = rotary_table(spec, mask.window if mask else None)
        queries = g.part("attn.rot_q", ops.Rotate(queries, table), ("token", *HEADS))
        keys = g.part("attn.rot_k", ops.Rotate(keys, table), ("token", *KV_HEADS), "stored")

    by_distance = replace(g, block=None).named("pos_bias") if spec.buckets and not source else None
    compare = ops.Scores(queries, keys, axis, scale_of(g), spec.score_cap, by_distance, mask)
    scores = g.part(f"{name}.scores", compare, ("head", "token", axis))
    pattern = g.part(f"{name}.pattern", ops.Softmax(scores, axis, mask), ("head", "token", axis))
    z = g.part(f"{name}.z", ops.Mix(pattern, values, axis, mask), ("token", *HEADS), "stored")
    return joined_heads(g, name, z, out)


def joined_heads(g: Builder, name: str, z: str, out: str) -> str:
    """The sum of what each head writes, which the pass gets from `z` in a single product."""
    bias = g.spec.output_bias
    write = ops.HeadWrite(z, g.named(f"{name}_out.weight"))
    writes = g.part(f"{name}.result", write, ("token", "head", *CHANNELS))
    out = g.linear(f"{name}_out", z, CHANNELS, bias, out)
    total = ops.SumHeads(writes, g.named(f"{name}_out.bias") if bias else None)
    g.parts[out] = replace(g.parts[out], longhand=total)
    return out


def mlp(g: Builder, x: str, out: str) -> str:
    """activation(x W₁) W₂, or with a gate, (activation(x W₁) × x W₃) W₂."""
    bias = g.spec.mlp_bias
    post: Op = ops.Activate(g.linear("mlp.pre", x, UNITS, bias), g.spec.activation)
    if g.spec.gated:
        linear = g.linear("mlp.pre_linear", x, UNITS, bias)
        post = ops.Multiply(g.part("mlp.gate", post, ("token", *UNITS)), linear)
    return g.linear("mlp_out", g.part("mlp.post", post, ("token", *UNITS)), CHANNELS, bias, out)


def embedding(g: Builder, table: str) -> Op:
    """The op that starts the stream, and whatever tells the blocks of positions."""
    spec = g.spec
    embed = g.part("embed", ops.Embed("ids", table, spec.embedding_scale), STREAM)
    if spec.positions == "learned":
        rows = ops.Embed("positions", g.weight("pos_embed.weight", ("position", *CHANNELS)))
        return ops.Add((embed, g.part("pos_embed", rows, STREAM)))
    if spec.positions == "sinusoidal":
        waves = ops.Sinusoid(g.constant("pos_embed.speeds", CHANNELS, ops.wave_speeds(spec.width)))
        return ops.Add((embed, g.part("pos_embed", waves, STREAM)))
    if spec.buckets:
        buckets = ops.buckets_by_distance(spec.buckets, both_ways=g.on_source)
        bias = ops.RelativeBias(
            g.weight("pos_bias.weight", ("bucket", "head")),
            g.constant("pos_bias.buckets", ("distance",), buckets),
        )
        g.part("pos_bias", bias, ("head", "token", "key"))
    used = {rotary_table(spec, window) for window in spec.windows or [None]}
    for name, rotary in ("rotary", spec.rotary), ("rotary_local", spec.local_rotary):
        if rotary and name in used:
            speeds = ops.rotary_speeds(rotary, spec.rotary_width or spec.head_width)
            for wave in ("cos", "sin"):
                turn = ops.Turn(g.constant(f"{name}.speeds", ("rotary_channel",), speeds), wave)
                g.part(f"{name}.{wave}", turn, ("token", "rotary_channel"), "stored")
    return ops.Same(embed)


def final(g: Builder, stream: str) -> str:
    """A post-norm block's output is normalised already."""
    keep: Keep = "held" if g.on_source else "derived"
    return stream if g.spec.arrangement == "post_norm" else norm(g, "ln_final", stream, keep)


def unembedding(g: Builder, x: str, table: str) -> None:
    logits: Op = ops.Linear(x, table, None, CHANNELS)
    if g.spec.logit_cap:
        logits = ops.Cap(g.part("logits.uncapped", logits, LOGITS), g.spec.logit_cap)
    g.part("probs", ops.Softmax(g.part("logits", logits, LOGITS), "vocabulary"), LOGITS)


def scale_of(g: Builder) -> float:
    scale = (g.spec.score_width or g.spec.head_width) ** -0.5 if g.spec.scale_scores else 1.0
    return scale / ((g.block or 0) + 1) if g.spec.scale_by_depth else scale


def mask_of(g: Builder) -> Mask | None:
    if g.on_source or not g.spec.causal:
        return None
    return Mask(g.spec.windows[g.block or 0] if g.spec.windows else None)


def rotary_table(spec: Spec, window: int | None) -> str:
    return "rotary_local" if window and spec.local_rotary else "rotary"
