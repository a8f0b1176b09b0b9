"""The transformer: the one description from which passes, counts and drawings all follow."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from exploded.graph import ops
from exploded.graph.builder import CHANNELS, STREAM, Builder, label
from exploded.graph.ends import embedding, final, head, unembedding
from exploded.graph.norms import norm
from exploded.graph.parts import Graph, Keep, Label, Op
from exploded.graph.rows import Mask
from exploded.graph.spec import Experts, Spec

HEADS = ("head", "head_channel")
KV_HEADS = ("kv_head", "head_channel")
KEYS = ("token", *KV_HEADS)

ATTENTION, MLP = label("attn", "attention"), label("mlp", "mlp", "MLP")
SELF_ATTENTION = replace(ATTENTION, title="Self-attention")
CROSS_ATTENTION = label("cross_attn", "cross_attention", "Cross-attention")

# Below, a `str` is the name of a part, and stands for its values.
Sublayer = Callable[[Builder, str, str], str]  # Given its input, and a name for its output.


def transformer(spec: Spec) -> Graph:
    g = Builder(spec)
    if spec.bare:
        stack(g, spec.blocks, ops.Embed("ids", "x", "row"))
        return g.graph()
    table = g.weight("embed.weight", ("vocabulary", *CHANNELS))
    decoder, source = g, None
    if spec.encoder_blocks:
        encoder, decoder = replace(g, stack="encoder", on_source=True), replace(g, stack="decoder")
        source = final(encoder, stack(encoder, spec.encoder_blocks, embedding(encoder, table)))
    x = final(decoder, stack(decoder, spec.blocks, embedding(decoder, table), source))
    if spec.task != "none":
        unembedding(g, head(decoder, x), table)
    return g.graph()


def stack(g: Builder, blocks: int, start: Op, source: str | None = None) -> str:
    x = block(replace(g, block=0), start, source)
    for number in range(1, blocks):
        x = block(replace(g, block=number), ops.Same(x), source)
    return x


def block(g: Builder, start: Op, source: str | None) -> str:
    """Norm, attention, add; norm, MLP, add. Between them, a decoder attends to its source."""
    x = stream(g, "resid_pre", start, "Stream in", "stored" if g.block == 0 else "derived")
    first, last = within(g, SELF_ATTENTION if source else ATTENTION), within(g, MLP)
    if g.spec.arrangement == "parallel":  # x + attention(norm(x)) + mlp(norm(x))
        attended = attention(first, norm(first.step("ln1", "norm"), "ln1", x), "attn_out")
        computed = mlp(last, norm(last.step("ln2", "norm"), "ln2", x), "mlp_out")
        return stream(last, "resid_post", ops.Add((x, attended, computed)), "Stream out")
    total = residual(first, x, "ln1", attention, "attn_out")
    x = stream(first, "resid_mid", total, "Stream after attention")
    if source:
        cross = within(g, CROSS_ATTENTION)
        total = residual(cross, x, "ln_cross", partial(attention, source=source), "cross_attn_out")
        x = stream(cross, "resid_cross", total, "Stream after cross-attention")
    return stream(last, "resid_post", residual(last, x, "ln2", mlp, "mlp_out"), "Stream out")


def residual(g: Builder, x: str, ln: str, sublayer: Sublayer, out: str) -> Op:
    """The next stream. `ln` names the norm, and `out` what the sub-layer writes."""
    if g.spec.arrangement == "post_norm":  # norm(x + sublayer(x))
        total, adding = ops.Add((x, sublayer(g, x, out))), g.step(f"{ln}.in", "stream")
        added = adding.part(f"{ln}.in", "sum", total, STREAM, "held", "Stream plus write")
        return ops.Same(norm(g.step(ln, "sum_norm", "Norm of the sum"), ln, added, "derived"))
    read = x if g.spec.arrangement == "output_norm" else norm(g.step(ln, "norm"), ln, x)
    if g.spec.write_scale != 1:  # x + scale × sublayer(norm(x))
        scaled = ops.Scale(sublayer(g, read, f"{out}.unscaled"), g.spec.write_scale)
        step = g.parts[scaled.x].step
        return ops.Add((x, replace(g, in_step=step).part(out, "scaled_write", scaled, STREAM)))
    if g.spec.arrangement == "pre_norm":  # x + sublayer(norm(x))
        return ops.Add((x, sublayer(g, read, out)))
    after = g.step(f"{ln}_post", "output_norm", "Norm of its output")  # x + norm(sublayer(…))
    normed = norm(after, f"{ln}_post", sublayer(g, read, f"{ln}_post.in"), "derived")
    return ops.Add((x, after.part(out, "normed_write", ops.Same(normed), STREAM)))


def stream(g: Builder, name: str, op: Op, title: str, keep: Keep = "stored") -> str:
    return g.step(name, "stream").part(name, "stream", op, STREAM, keep, title)


def attention(g: Builder, x: str, out: str, source: str | None = None) -> str:
    """softmax(Q Kᵀ × scale + mask) V, in each head. Cross-attention's K and V are the source's."""
    spec, bias = g.spec, g.spec.attention_bias
    name, axis, mask = ("cross_attn", "source", None) if source else ("attn", "key", mask_of(g))
    other = replace(g, on_source=True) if source else g
    q, kv = (each.step(f"{name}.qkv", "projections", "Query, key, value") for each in (g, other))
    queries = q.linear(f"{name}.q", "query", x, HEADS, bias)
    keys = kv.linear(f"{name}.k", "key", source or x, KV_HEADS, bias)
    values = kv.linear(f"{name}.v", "value", source or x, KV_HEADS, bias)
    if spec.head_norms:
        q, k = (each.step(f"{name}.norms", "head_norms", "Norms on Q and K") for each in (g, other))
        queries = norm(q, f"{name}.q_norm", queries, "derived", spec.heads_normed_together)
        keys = norm(k, f"{name}.k_norm", keys, "derived", spec.heads_normed_together)
    if table := spec.rotary_table(g.block or 0):
        turn = g.step("attn.rotation", "rotation", "Rotary positions").part
        queries = turn("attn.rot_q", "turned_query", ops.Rotate(queries, table), ("token", *HEADS))
        keys = turn("attn.rot_k", "turned_key", ops.Rotate(keys, table), KEYS, "stored")

    by_distance = replace(g, block=None).named("pos_bias") if spec.buckets and not source else None
    compare = ops.Scores(queries, keys, axis, scale_of(g), spec.score_cap, by_distance, mask)
    look = g.step(f"{name}.weights", "weighing", "Attention weights")
    pairs = ("head", "token", axis)
    scores = look.part(f"{name}.scores", "scores", compare, pairs)
    pattern = look.part(f"{name}.pattern", "pattern", ops.Softmax(scores, axis, mask), pairs)
    mix = ops.Mix(pattern, values, axis, mask)
    z = look.part(f"{name}.z", "mix", mix, ("token", *HEADS), "stored", "Each head’s mix")
    return joined_heads(g.step(f"{name}_out", "output_projection"), name, z, out)


def joined_heads(g: Builder, name: str, z: str, out: str) -> str:
    """The sum of what each head writes, which the pass gets from `z` in a single product."""
    bias = g.spec.output_bias
    write, axes = ops.HeadWrite(z, g.named(f"{name}_out.weight")), ("token", "head", *CHANNELS)
    writes = g.part(f"{name}.result", "head_write", write, axes, title="Each head’s write")
    out = g.linear(f"{name}_out", "output_projection", z, CHANNELS, bias, out)
    total = ops.SumHeads(writes, g.named(f"{name}_out.bias") if bias else None)
    g.parts[out] = replace(g.parts[out], without_shortcut=total)
    return out


def mlp(g: Builder, x: str, out: str) -> str:
    """activation(x W₁) W₂, or with a gate, (activation(x W₁) × x W₃) W₂."""
    experts, bias, gated = g.spec.experts, g.spec.mlp_bias, g.spec.gated
    if experts and g.block not in experts.dense_blocks:
        return mixture(g, x, out, experts)
    wide = (g.axis("dense_unit", experts.dense_units) if experts else "unit",)
    axes = ("token", *wide)
    up = g.step("mlp.up", "widening", "Gate and up" if gated else "Up projection")
    pre = up.linear("mlp.pre", "gate_projection" if gated else "up_projection", x, wide, bias)
    post: Op = ops.Activate(pre, g.spec.activation)
    if gated:
        linear = up.linear("mlp.pre_linear", "up_projection", x, wide, bias)
        post = ops.Multiply(up.part("mlp.gate", "gate", post, axes, title="MLP gates"), linear)
    units = g.part("mlp.post", "units", post, axes, title="MLP units")
    down = g.step("mlp_out", "down_projection")
    return down.linear("mlp_out", "down_projection", units, CHANNELS, bias, out)


def mixture(g: Builder, x: str, out: str, experts: Experts) -> str:
    """Many gated MLPs. A router picks a few for each token, and weighs what they give."""
    every, choices = g.axis("expert", experts.count), ("token", g.axis("choice", experts.chosen))
    route = g.step("mlp.routing", "routing", "Router")
    scores = route.linear("mlp.router", "router", x, (every,), False)
    chosen = route.part("mlp.experts", "chosen_experts", ops.Choose(scores), choices, "stored")
    shares = ops.ExpertWeights(scores, chosen, experts.among_chosen)
    weights = route.part("mlp.expert_weights", "expert_weights", shares, choices)

    def product(weight: str, x: str, output: str, input: str) -> Op:
        matrices = g.weight(f"{weight}.weight", (every, output, input))
        return ops.ExpertLinear(x, chosen, matrices, input)

    shelf, axes = g.step("mlp.shelf", "experts"), (*choices, "unit")
    pre, linear = (
        shelf.part(name, role, product(name, x, "unit", "channel"), axes, "stored")
        for name, role in (
            ("mlp.pre", "expert_gate_projection"),
            ("mlp.pre_linear", "expert_up_projection"),
        )
    )
    gate = shelf.part("mlp.gate", "expert_gate", ops.Activate(pre, g.spec.activation), axes)
    units = shelf.part("mlp.post", "expert_units", ops.Multiply(gate, linear), axes)
    down = product("mlp_out", units, "channel", "unit")
    outputs = shelf.part("mlp.expert_out", "expert_output", down, (*choices, *CHANNELS))
    total = g.step("mlp.sum", "expert_sum", "Weighted sum")
    return total.part(
        out, "expert_sum", ops.SumExperts(outputs, weights), STREAM, "stored", "Weighted sum"
    )


def within(g: Builder, sublayer: Label) -> Builder:
    return replace(g, sublayer=sublayer)


def scale_of(g: Builder) -> float:
    scale = (g.spec.score_width or g.spec.head_width) ** -0.5 if g.spec.scale_scores else 1.0
    return scale / ((g.block or 0) + 1) if g.spec.scale_by_depth else scale


def mask_of(g: Builder) -> Mask | None:
    if g.on_source or not g.spec.causal:
        return None
    return Mask(g.spec.windows[g.block or 0] if g.spec.windows else None)
