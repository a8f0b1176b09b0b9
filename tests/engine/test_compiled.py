"""The compiled kernels, against NumPy, and on the machines that people have."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded.devices import Device
from exploded.devices.compiled import formula, kernels
from exploded.devices.compiled.device import Compiled
from exploded.devices.stored import BFLOAT16, Resident
from exploded.graph.ops import activation, attention, norm
from exploded.models import fit

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
LLAMA = CHECKPOINTS / "llama-mlp-bias-bfloat16-sharded"
SIZES = [1, 2, 3, 7, 8, 15, 16, 17, 31, 33, 64, 100]
CURVES = sorted({*activation.FUNCTIONS.values(), *activation.SLOPES.values()}, key=repr)


def scattered(dice, values):
    """The same values, perhaps transposed in memory, among NaNs that must not be read."""
    flipped = dice.random() < 0.5
    values = values.mT if flipped else values
    room = np.full([n + dice.integers(3) for n in values.shape], np.nan, np.float32)
    room = (room.view("u4") >> 16).astype(BFLOAT16) if values.dtype == BFLOAT16 else room
    view = room.astype(values.dtype)[tuple(slice(n) for n in values.shape)]
    view[...] = values
    return view.mT if flipped else view


@pytest.mark.parametrize("kind", [np.float32, np.float16, BFLOAT16])
def test_a_product_of_any_shape_and_order_is_right_and_writes_nothing_else(kind):
    dice, compiled = np.random.default_rng(0), 0
    for _ in range(300):
        rows, columns, inner = *dice.choice(SIZES, 2), dice.choice([*SIZES, 1024, 1100])
        batch = [(), (1,), (3,)][dice.integers(3)]
        a, b = (
            dice.normal(size=(*batch, *s)).astype("f4") for s in ((rows, inner), (inner, columns))
        )
        b = scattered(
            dice, (b.view("u4") >> 16).astype(kind) if kind == BFLOAT16 else b.astype(kind)
        )
        room = np.full((*batch, rows + 2, columns + 2), 7, np.float32)
        out = room[..., 1:-1, 1:-1]
        if kernels.multiply(scattered(dice, a), b, out):
            exact = a.astype(np.float64) @ Resident(b).widened()
            np.testing.assert_allclose(out, exact, rtol=0, atol=1e-5 * inner**0.5)
            out[...], compiled = 7, compiled + 1
        assert (room == 7).all()
    assert compiled == 300


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.__name__)
def test_a_curve_is_numpys_at_any_value(curve):
    sizes = np.concatenate(
        [[0, np.inf, np.nan], np.logspace(-30, 30, 300), np.linspace(0, 95, 700)]
    )
    x = np.concatenate([sizes, -sizes]).astype(np.float32)
    with np.errstate(all="ignore"):
        expected = curve(np, x)
    np.testing.assert_allclose(kernels.apply((curve, ()), (x,)), expected, rtol=2e-6, atol=2e-6)


def test_exp_and_tanh_are_good_to_the_last_digits():
    x = np.linspace(-86, 88, 100_001, dtype=np.float32)
    for function, exact, at in (
        (attention.shifted_exp, np.exp, (x, np.zeros(1, np.float32))),
        (activation.tanh, np.tanh, (x / 8,)),
        (activation.tanh, np.tanh, (x / 1e6,)),
    ):
        values = kernels.apply((function, ()), at)
        np.testing.assert_allclose(values, exact(at[0].astype(np.float64)), rtol=4e-7)


def test_formulas_broadcast_and_sum_as_numpy_does():
    dice, devices = np.random.default_rng(0), (Compiled(), Device())
    for _ in range(200):
        shape = *dice.choice([1, 2, 7], dice.integers(5)), dice.choice(SIZES)
        x, y = dice.normal(size=(2, *shape)).astype(np.float32)
        some = y[tuple(slice(dice.choice([1, 999])) for _ in shape)][::-1]
        matrix = x.reshape(-1, shape[-1])
        for results in zip(
            *(
                [
                    device.formula(norm.multiply_add)(x, some, y[..., :1]),
                    device.formula(norm.root_mean_square, x.shape[-1], 1e-5)(matrix),
                    device.by_rows(norm.centre, x.shape[-1])(matrix),
                    device.by_rows(attention.softmax)(x * 30),
                    device.by_rows(attention.through_softmax)(x, y),
                ]
                for device in devices
            ),
            strict=True,
        ):
            np.testing.assert_allclose(*results, rtol=1e-5, atol=2e-5, strict=True)


def test_a_softmax_keeps_what_is_masked_at_0_and_what_is_not_a_number_nan():
    x = np.array([[0, -np.inf, 0], [-np.inf] * 3, [np.inf, 0, 0], [0, np.nan, 0]], np.float32)
    expected = [[0.5, 0, 0.5], *[[np.nan] * 3] * 3]
    np.testing.assert_array_equal(kernels.apply((attention.softmax, ()), (x,)), expected)


def test_a_vocabularys_small_probabilities_all_count():
    logits = np.random.default_rng(0).normal(-17, 0.5, (1, 150_000)).astype(np.float32)
    logits[0, :16] = 0
    total = kernels.apply((attention.softmax, ()), (logits,)).sum(dtype=np.float64)
    assert total == pytest.approx(1, abs=2e-6)


def test_callers_on_many_threads_each_get_their_own_product():
    dice, device = np.random.default_rng(0), Compiled()
    b, lefts = dice.normal(size=(256, 512)).astype("f4"), dice.normal(size=(400, 40, 256))
    alone = [device.matmul(a, b) for a in lefts.astype("f4")]
    with ThreadPoolExecutor(6) as users:
        assert np.array_equal(
            list(users.map(lambda a: device.matmul(a, b), lefts.astype("f4"))), alone
        )


@pytest.mark.parametrize("case", ["gpt2-float16-long", LLAMA.name, "t5-relu-tied-v4", "olmoe"])
def test_a_model_of_some_size_is_compiled_for_while_it_loads(case, monkeypatch):
    assert not isinstance(exploded.load(CHECKPOINTS / case, "cpu").device, Compiled)
    monkeypatch.setattr(fit, "LEAST_COMPILED_BYTES", 0)
    for cache in formula.planned, formula._kernel:
        cache.cache_clear()
    model = exploded.load(CHECKPOINTS / case, "cpu")
    assert isinstance(model.device, Compiled)
    ready = formula._kernel.cache_info().misses
    model.run(range(1, 13))["logits", -1]
    assert formula._kernel.cache_info().misses == ready > 0


SCRIPT = """
import os, sys
import numpy as np
from exploded.devices import threads
{before}
import exploded
from exploded.devices import Device
from exploded.models import fit

fit.LEAST_COMPILED_BYTES = 0
model, plain = (exploded.load({folder!r}, device) for device in ("cpu", Device()))
dice = np.random.default_rng(0)
a, b = dice.normal(size=(2, 300, 300)).astype("f4")

def check():
    for _ in range(20):
        assert np.allclose(model.device.matmul(a, b), a @ b, atol=1e-3)
    assert np.allclose(*(each.run(range(20))["logits"] for each in (model, plain)), atol=1e-4)

check()
{after}
print(model.device.name, threads.team().cores)
"""
FORK = """
import signal, threading
from exploded.graph.ops.norm import centre

def compiling(widths):
    for width in widths:
        model.device.by_rows(centre, width)(a)

threading.Thread(target=compiling, args=[range(2, 10**6)], daemon=True).start()
for _ in range(5):
    if not (child := os.fork()):
        signal.alarm(60)
        compiling([-1])
        check()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""
NO_BLAS = "threads.ThreadpoolController._load_libraries = lambda self: None\n"
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
MACHINES = {
    "one core": (NO_BLAS + "threads.host_cores = lambda: 1", "", {}, "compiled kernels 1"),
    "sixteen, and no BLAS in sight": (
        NO_BLAS + "threads.host_cores = lambda: 16",
        FORK,
        {},
        "compiled kernels 16",
    ),
    "no llvmlite": ("sys.modules['llvmlite'] = None", "", ONE_THREAD, "NumPy 1"),
}
HAS = "np._core._multiarray_umath.__cpu_features__"
if np._core._multiarray_umath.__cpu_features__.get("AVX2"):
    MACHINES["no AVX-512"] = f"{HAS}.update(AVX512_SKX=False)", "", ONE_THREAD, "kernels 1"
    MACHINES["no AVX2"] = f"{HAS}.clear()", "", ONE_THREAD, "NumPy 1"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")
@pytest.mark.parametrize("machine", MACHINES)
def test_it_works_on_any_machine_and_writes_no_file(machine, copy_of, tmp_path):
    before, after, settings, ending = MACHINES[machine]
    folder, home = copy_of("gpt2-float16-long"), tmp_path / "home"
    home.mkdir()
    script = SCRIPT.format(before=before, after=after, folder=str(folder))
    settings = os.environ | settings | dict.fromkeys(["HOME", "TMPDIR"], str(home))
    command = [sys.executable, "-B", "-c", script]
    ended = subprocess.run(
        command, env=settings, cwd=home, capture_output=True, text=True, timeout=90
    )
    assert ended.stdout.strip().endswith(ending), ended.stderr
    assert not list(home.iterdir())
