"""Well-known ways to get the block wrong, each as a variant that can be run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exploded.edits import Edit
from exploded.graph.ops.activation import curve
from exploded.packed.layout import LAYOUT, SPEC, WIDTH
from exploded.packed.steps import PREFIX
from exploded.public import Run

Floats = NDArray[np.float32]
Variant = Callable[[Run], Run]  # From the reference.

QKV = ("attn.q", "attn.k", "attn.v")
LINEAR = (*QKV, "attn_out", "mlp.pre", "mlp_out")
DIVISORS = ("ln1.scale", "ln2.scale")


@dataclass(frozen=True)
class Mistake:
    title: str  # Follows "a block with".
    steps: tuple[str, ...]  # Where it comes in, in the order of the pass.
    run: Variant
    slight: bool = False  # It can stay within the tolerance.


def mistakes(causal: bool) -> list[Mistake]:
    mask = "no causal mask" if causal else "a causal mask"
    scores, post = ("attn.scores",), ("mlp.post",)
    return [
        Mistake(mask, (*scores, "attn.pattern"), _settings(causal=not causal)),
        Mistake("unscaled scores, not divided by √64", scores, _settings(scale_scores=False)),
        Mistake("scores divided by √768, not √64", scores, _settings(score_width=WIDTH)),
        Mistake("scores divided by 64, not √64", scores, _settings(score_width=64**2)),
        Mistake("the exact GELU (erf), not its tanh form", post, _activation("gelu"), True),
        Mistake("GELU as x sigmoid(1.702 x), not its tanh form", post, _steps(_sigmoid_gelu)),
        Mistake("ReLU, not GELU", post, _activation("relu")),
        *[
            Mistake(f"eps {eps}, not 1e-5", DIVISORS, _settings(eps=float(eps)), True)
            for eps in ("1e-6", "0", "1e-4", "1e-3")
        ],
        Mistake("the variance divided by 767, not 768", DIVISORS, _steps(*_norms(_unbiased)), True),
        Mistake("norms that do not subtract the mean", DIVISORS, _steps(*_norms(_uncentred))),
        Mistake("no bias on Q, K and V", QKV, _weights(QKV, "bias", np.zeros_like)),
        *[
            Mistake(f"no bias on {step}", (step,), _weights((step,), "bias", np.zeros_like))
            for step in LINEAR
        ],
        Mistake("no bias on any product", LINEAR, _weights(LINEAR, "bias", np.zeros_like)),
        *[
            Mistake(
                f"no {word} in {' and '.join(norms)}",
                tuple(f"{norm}.out" for norm in norms),
                _weights(norms, kind, neutral),
            )
            for word, kind, neutral in [
                ("bias", "bias", np.zeros_like),
                ("gain", "weight", np.ones_like),
            ]
            for norms in [("ln1", "ln2"), ("ln1",), ("ln2",)]
        ],
        Mistake("every matrix read as (out, in), not (in, out)", LINEAR, _transposed(LINEAR)),
        *[
            Mistake(f"the matrix of {what} read as (out, in), not (in, out)", own, _transposed(own))
            for what, own in [("Q, K and V", QKV), *[(step, (step,)) for step in LINEAR[3:]]]
        ],
        Mistake("Q, K and V side by side within each head", QKV, _interleaved),
        Mistake("no residual around attention", ("resid_mid",), _sum("resid_mid", "attn_out")),
        Mistake(
            "attention added to ln1.out, not to x",
            ("resid_mid",),
            _sum("resid_mid", "attn_out", "ln1.out"),
        ),
        Mistake("no residual around the MLP", ("resid_post",), _sum("resid_post", "mlp_out")),
        *[
            Mistake(
                f"the MLP added to {name}, not to resid_mid",
                ("resid_post",),
                _sum("resid_post", "mlp_out", step),
            )
            for name, step in [("x", "resid_pre"), ("ln2.out", "ln2.out")]
        ],
    ]


def _settings(**changes: Any) -> Variant:
    return lambda run: replace(run.model, spec=replace(run.model.spec, **changes)).run(run.ids)


def _with_weights(run: Run, changed: dict[str, Floats]) -> Run:
    model = run.model
    with model.device.computing():
        arrays = {n: model.device.put(w.reshape(model.graph.shape(n))) for n, w in changed.items()}
    return replace(model, arrays={**model.arrays, **arrays}).run(run.ids)


def _weights(parts: tuple[str, ...], kind: str, change: Callable[[Floats], Floats]) -> Variant:
    names = [f"{PREFIX}{part}.{kind}" for part in parts]
    return lambda run: _with_weights(run, {n: change(run.model.weights[n]) for n in names})


def _transposed(parts: tuple[str, ...]) -> Variant:
    def variant(run: Run) -> Run:
        changed: dict[str, Floats] = {}
        for stretch in LAYOUT:
            if stretch.weights[0] in [f"{PREFIX}{part}.weight" for part in parts]:
                matrix = np.concatenate([run.model.weights[name] for name in stretch.weights])
                stored = matrix.reshape(stretch.shape[::-1]).T.ravel()
                shares = np.split(stored, len(stretch.weights))
                changed.update(zip(stretch.weights, shares, strict=True))
        return _with_weights(run, changed)

    return variant


def _interleaved(run: Run) -> Run:
    changed: dict[str, Floats] = {}
    for kind in "weight", "bias":
        names = [f"{PREFIX}{step}.{kind}" for step in QKV]
        by_head = np.stack([run.model.weights[name] for name in names]).reshape(SPEC.heads, 3, -1)
        changed |= {name: by_head[:, third] for third, name in enumerate(names)}
    return _with_weights(run, changed)


Change = Callable[[Run], list[Edit]]


def _steps(*changes: Change) -> Variant:
    """Each change sees the run as those before it left it."""

    def variant(run: Run) -> Run:
        for change in changes:
            run = run.edited(change(run))
        return run

    return variant


def _set(step: str, values: Floats) -> list[Edit]:
    return [Edit.set(PREFIX + step, (), values)]


def _sum(step: str, *terms: str) -> Variant:
    return _steps(lambda run: _set(step, np.sum([run[PREFIX + term] for term in terms], axis=0)))


def _activation(name: Any) -> Variant:
    return _steps(lambda run: _set("mlp.post", curve(name, run[f"{PREFIX}mlp.pre"])))


def _sigmoid_gelu(run: Run) -> list[Edit]:
    return _set("mlp.post", curve("silu", run[f"{PREFIX}mlp.pre"] * 1.702) / 1.702)


def _norms(change: Callable[[str, Floats], list[Edit]]) -> list[Change]:
    return [
        lambda run: change("ln1", run[f"{PREFIX}resid_pre"]),
        lambda run: change("ln2", run[f"{PREFIX}resid_mid"]),
    ]


def _unbiased(norm: str, x: Floats) -> list[Edit]:
    return _set(f"{norm}.scale", np.sqrt(x.var(-1, ddof=1, keepdims=True) + SPEC.eps))


def _uncentred(norm: str, x: Floats) -> list[Edit]:
    scale = np.sqrt((x * x).mean(-1, keepdims=True) + SPEC.eps)
    return _set(f"{norm}.scale", scale) + _set(f"{norm}.normalized", x / scale)
