"""What stands below the blocks, and above them."""

from dataclasses import replace

from exploded.graph import ops
from exploded.graph.builder import CHANNELS, STREAM, Builder
from exploded.graph.norms import norm
from exploded.graph.parts import Keep, Op


def embedding(g: Builder, table: str) -> Op:
    """The op that starts the stream, and whatever tells the blocks of positions."""
    spec = g.spec
    lookup = ops.Embed("ids", table, "vocabulary", spec.embedding_scale)
    rows = [g.part("embed", "embedding", lookup, STREAM)]
    if spec.token_types:
        types = g.weight("type_embed.weight", (g.axis("token_type", spec.token_types), *CHANNELS))
        by_type = ops.EmbedType("ids", types, "token_type", marker=spec.separator)
        rows.append(g.part("type_embed", "token_type", by_type, STREAM))
    if spec.positions in ("learned", "sinusoidal"):
        rows.append(g.part("pos_embed", "positions", position_rows(g), STREAM))
    if spec.buckets:
        distance_bias(g)
    rotary_tables(g)
    total = ops.Add(tuple(rows)) if rows[1:] else ops.Same(rows[0])
    if not spec.embedding_norm:
        return total
    g = g.step("ln_embed", "embedding_norm", "Norm of the embeddings")
    added = g.part("ln_embed.in", "embedding_sum", total, STREAM, "held", "Sum of the embeddings")
    return ops.Same(norm(g, "ln_embed", added, "derived"))


def position_rows(g: Builder) -> Op:
    spec = g.spec
    if spec.positions == "sinusoidal":
        return ops.Sinusoid(g.constant("pos_embed.speeds", CHANNELS, ops.wave_speeds(spec.width)))
    table = g.weight("pos_embed.weight", ("position", *CHANNELS))
    if spec.first_position:
        return ops.EmbedAfterPadding("ids", table, "position", marker=spec.first_position - 1)
    return ops.Embed("positions", table, "position")


def distance_bias(g: Builder) -> None:
    assert g.spec.buckets
    buckets = ops.buckets_by_distance(g.spec.buckets, both_ways=g.on_source)
    bias = ops.RelativeBias(
        g.weight("pos_bias.weight", ("bucket", "head")),
        g.constant("pos_bias.buckets", ("distance",), buckets),
    )
    g.part("pos_bias", "distance_bias", bias, ("head", "token", "key"))


def rotary_tables(g: Builder) -> None:
    spec, axes = g.spec, ("rotary_channel",)
    used, width = (
        set(map(spec.rotary_table, range(spec.blocks))),
        spec.rotary_width or spec.head_width,
    )
    for name, rotary in ("rotary", spec.rotary), ("rotary_local", spec.local_rotary):
        if not rotary or name not in used:
            continue
        speeds = g.constant(f"{name}.speeds", axes, ops.rotary_speeds(rotary, width))
        cos = ops.Turn(speeds, "cos", rotary.amplitude)
        if rotary.scaling == "longrope":
            slower = g.constant(f"{name}.long_speeds", axes, ops.rotary_speeds(rotary, width, True))
            cos = replace(cos, long_speeds=slower, long_after=rotary.original_context)
        angles = g.step(name, "angles", "Rotary angles")
        for turn, role in (cos, "cosine"), (replace(cos, wave="sin"), "sine"):
            angles.part(f"{name}.{turn.wave}", role, turn, ("token", *axes), "stored")


def final(g: Builder, x: str) -> str:
    """A post-norm block's output is normalised already."""
    if g.spec.arrangement == "post_norm":
        return x
    keep: Keep = "held" if g.on_source else "derived"
    return norm(g.step("ln_final", "final_norm"), "ln_final", x, keep)


def head(g: Builder, x: str) -> str:
    """What comes between the last norm and the logits, if anything does."""
    spec = g.spec
    if spec.head_activation:  # A layer of the stream's width. Before words, it has a norm too.
        layer = g.step("head", "head_layer", "Prediction head")
        inputs = (g.axis("input_channel", spec.width),)
        pre = layer.linear("head.pre", "head_projection", x, CHANNELS, True, inputs=inputs)
        g.parts[pre] = replace(g.parts[pre], keep="derived")  # As is all after the last block.
        x = layer.part("head.post", "head_units", ops.Activate(pre, spec.head_activation), STREAM)
        x = x if spec.labels else norm(layer, "head.ln", x, "derived")
    if spec.output_scale != 1:
        x = readout(g).part(
            "ln_final.scaled", "scaled_output", ops.Scale(x, spec.output_scale), STREAM
        )
    return x


def unembedding(g: Builder, x: str, table: str) -> None:
    """A logit for each word of the vocabulary, or for each label."""
    spec = g.spec
    axis = g.axis("label", len(spec.labels)) if spec.labels else "vocabulary"
    weight = table if spec.tied else g.weight("logits.weight", (axis, *CHANNELS))
    bias = g.weight("logits.bias", (axis,)) if spec.logit_bias else None
    logits: Op = ops.Linear(x, weight, bias, CHANNELS)
    axes = ("token", axis)
    if spec.logit_cap:
        uncapped = readout(g).part("logits.uncapped", "uncapped_logits", logits, axes)
        logits = ops.Cap(uncapped, spec.logit_cap)
    scores = readout(g).part("logits", "logits", logits, axes)
    if spec.chances == "softmax":
        g.part("probs", "probabilities", ops.Softmax(scores, axis), axes)
    elif spec.chances == "sigmoid":
        g.part("probs", "probabilities", ops.Activate(scores, "sigmoid"), axes)


def readout(g: Builder) -> Builder:
    if g.spec.labels:
        return g.step("logits", "classifier")
    return g.step("logits", "unembedding")
