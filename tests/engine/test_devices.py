"""Choosing a device, and the formulas that run on each."""

import math
import sys

import numpy as np
import pytest

import exploded
from exploded.devices import choice
from exploded.graph.ops.activation import FUNCTIONS
from strict_device import StrictDevice


@pytest.fixture
def driverless(tmp_path, monkeypatch):
    """A CuPy that is installed, and fails as it does with no driver."""
    (tmp_path / "cupy.py").write_text("raise ImportError('libcuda.so.1: cannot open')")
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("cupy", "exploded.devices.cuda"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.setattr(choice, "_try_gpu", choice._try_gpu.__wrapped__)


def test_auto_takes_numpy_when_the_gpu_fails_and_says_why(driverless):
    device = exploded.load("tiny").device
    assert device.kind == "cpu"
    assert "libcuda.so.1" in device.reason


def test_cuda_without_a_gpu_is_an_error(driverless):
    with pytest.raises(exploded.Error, match=r"cuda is not available.*libcuda.*Choose auto or cpu"):
        exploded.load("tiny", "cuda")


def test_an_unknown_device_is_an_error():
    with pytest.raises(exploded.Error, match="auto, cpu or cuda"):
        exploded.load("tiny", "mps")


def test_the_stand_in_refuses_host_arrays():
    device, host = StrictDevice(), np.ones(2, np.float32)
    array = device.put(host)
    for mixed in (lambda: array + host, lambda: host * array, lambda: np.asarray(array)):
        with pytest.raises(TypeError):
            mixed()


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("gelu", lambda x: x * (1 + math.erf(x / 2**0.5)) / 2),
        (
            "gelu_tanh",
            lambda x: x * (1 + math.tanh((2 / math.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
        ),
        ("silu", lambda x: x * (1 + math.tanh(x / 2)) / 2),
        ("relu", lambda x: max(x, 0)),
    ],
)
def test_an_activation_is_good_to_float32(device, name, exact):
    x = np.float32([*np.linspace(-12, 12, 4001), -2e4, 2e4])
    with device.computing():
        values = device.to_host(device.formula(FUNCTIONS[name])(device.put(x)))
    np.testing.assert_allclose(values, [exact(float(v)) for v in x], rtol=3e-7, atol=4e-7)
