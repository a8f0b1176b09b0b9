"""The KV cache at work: which rows a run's pass took from an earlier run, and what that saved."""

from collections import deque
from dataclasses import dataclass
from math import prod

from exploded.basics.errors import Error
from exploded.evaluation.reader import Reader
from exploded.evaluation.reuse import Taken
from exploded.graph.counts import BYTES, flops
from exploded.graph.parts import KEY_AXES, Graph, Part
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class CachedPart:
    """One attention's keys, or its values. It has a row for each token."""

    name: str
    block: int
    values: bool
    across: bool  # Cross-attention's, whose rows are the source's.
    reused: int  # The first so many rows came from an earlier run,
    computed: int  # and the rest from this pass.
    expired: int  # The first so many are out of the last token's window.
    row_bytes: int


@dataclass(frozen=True)
class CacheUse:
    """FLOPs are counted as in `Counts`, with the logits of the last token alone."""

    parts: list[CachedPart]
    reused: int  # Tokens of which no key or value was computed.
    computed: int  # The others.
    matched: int  # The first so many tokens were the earlier run's too.
    edited: bool  # Some rows of those were computed all the same, for the edits differ.
    again: bool  # The pass is `last_step`'s, and not the run's own.
    token_bytes: int  # Of one token's own keys and values, in all blocks.
    held_bytes: int  # Of every row.
    needed_bytes: int  # Less the expired ones.
    ungrouped_bytes: int  # `held_bytes`, if each query head had keys and values of its own.
    flops: int
    flops_without: int  # With no earlier run.
    saved: float  # The share of those that the pass did not do.


def cache_use(run: CoreRun) -> CacheUse:
    """Of the pass that made this run. One that had no `reuse` computed every row."""
    _check(run)
    return _use(run, run.reader, again=False)


def last_step(run: CoreRun) -> CacheUse:
    """Of a new pass, which computes this run's last token as if it had just been written."""
    _check(run)
    passes = run.model.passes(run.given, run.edits, run.reader, rows_before_last(run))
    [(read, _)] = deque(passes, maxlen=1)
    return _use(run, read, again=True)


def rows_before_last(run: CoreRun) -> int:
    """Those that the last token can reuse: none, where it changes the rotary angles."""
    before = len(run.ids) - 1
    return before if run.model.spec.turns_alike(before, before + 1) else 0


def _check(run: CoreRun) -> None:
    if not run.graph.kv_cache:
        raise Error(
            f"{run.model.name} has no KV cache: each token sees the later ones too, so a new token "
            "changes every row. Choose a model that writes."
        )
    if run.last_block is not None:
        raise Error(f"This run ends at {run.last_block.name}. Ask a whole one.")


def _use(run: CoreRun, read: Reader, again: bool) -> CacheUse:
    own, source = read.taken, read.source.taken if read.source else None
    if own is None:
        raise Error("An unpickled run does not know what it reused. Ask for last_step(run).")
    graph, lengths, spec = run.graph, run.given.lengths, run.model.spec
    first = _first_computed(graph, lengths, own, source)
    parts = [
        _cached(graph, attending, graph.parts[name], lengths, first[name])
        for attending in graph.parts.values()
        if (name := attending.op.looks_across) and not attending.on_source
    ]
    reused = min(part.reused for part in parts if not part.across)
    held = sum((part.reused + part.computed) * part.row_bytes for part in parts)
    done = _flops(graph, lengths, first)
    without = _flops(graph, lengths, _first_computed(graph, lengths, Taken(), Taken()))
    return CacheUse(
        parts,
        reused,
        computed=lengths[0] - reused,
        matched=own.matched,
        edited=any(each.shared < each.matched for each in (own, source) if each),
        again=again,
        token_bytes=run.model.counts.kv_cache_bytes_per_token,
        held_bytes=held,
        needed_bytes=held - sum(part.expired * part.row_bytes for part in parts),
        ungrouped_bytes=held * spec.heads // graph.sizes["kv_head"],
        flops=done,
        flops_without=without,
        saved=1 - done / without,
    )


def _cached(
    graph: Graph, attending: Part, part: Part, lengths: tuple[int, int], reused: int
) -> CachedPart:
    rows, mask = lengths[part.on_source], attending.op.mask
    return CachedPart(
        part.name,
        part.block or 0,
        values=attending.op.kind == "mix",
        across=part.on_source,
        reused=reused,
        computed=rows - reused,
        expired=max(0, rows - mask.window) if mask and mask.window else 0,
        row_bytes=BYTES["float32"] * prod(graph.shape(part.name)),
    )


def _first_computed(
    graph: Graph, lengths: tuple[int, int], own: Taken, source: Taken | None
) -> dict[str, int]:
    """Each part's first computed row. One that is not stored is computed for what reads it."""
    first = {name: lengths[part.on_source] for name, part in graph.parts.items()}
    if "logits" in first:
        first["logits"] = lengths[0] - 1
    for name, part in reversed([*graph.parts.items()]):
        if part.keep == "stored":
            first[name] = (source if source and part.on_source else own).first_changed(name)
        if first[name] < lengths[part.on_source]:
            for read in graph.reads(part):
                if graph.parts[read].on_source == part.on_source:
                    first[read] = min(first[read], first[name])
    return first


def _flops(graph: Graph, lengths: tuple[int, int], first: dict[str, int]) -> int:
    total = 0
    for name, part in graph.parts.items():
        rows, mask = range(first[name], lengths[part.on_source]), part.op.mask
        along = next((axis for axis in KEY_AXES if axis in (*part.axes, *part.op.sums_over)), None)
        if along and mask:
            pairs = sum(min(row + 1, mask.window or row + 1) for row in rows)
        else:
            pairs = len(rows) * (lengths[part.on_source or along == "source"] if along else 1)
        total += pairs * flops(graph, part)
    return total
