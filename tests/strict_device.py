"""A stand-in for CuPy. Like it, this refuses to mix its arrays with NumPy's, or to become one."""

import operator
from types import SimpleNamespace

import numpy as np

from exploded.devices.device import CapturingDevice

# Only what CuPy has too.
FUNCTIONS = (
    "abs add arange argsort broadcast_to clip concatenate copyto cos cumsum divide empty exp "
    "fmin isfinite log matmul max maximum multiply sign sin sqrt stack ones subtract sum "
    "take take_along_axis tanh where zeros"
)
METHODS = "astype copy fill max reshape sum swapaxes transpose"
OPERATORS = (
    "add sub mul truediv le lt ge gt eq ne and or invert ior neg iadd isub imul itruediv setitem"
)


class DeviceArray:
    __array_ufunc__ = None  # NumPy's functions refuse it.

    def __init__(self, host):
        assert host.dtype != np.float64, "float64 reached the device"
        self._host = host

    shape = property(lambda self: self._host.shape)
    ndim = property(lambda self: self._host.ndim)
    dtype = property(lambda self: self._host.dtype)
    nbytes = property(lambda self: self._host.nbytes)
    size = property(lambda self: self._host.size)
    T = property(lambda self: DeviceArray(self._host.T))

    def __len__(self):
        return len(self._host)

    def __array__(self, *_, **__):
        raise TypeError("A device array does not become a NumPy array by itself.")

    def __bool__(self):
        raise TypeError("A branch on a device array would wait for the device.")

    def get(self):
        return self._host.copy()

    def set(self, host):
        self._host[...] = host

    def __getitem__(self, index):
        if isinstance(index, DeviceArray):  # CuPy wraps an array's indices around.
            return DeviceArray(self._host.take(index._host, axis=0, mode="wrap"))
        return DeviceArray(np.asarray(self._host[unwrap(index)]))


def unwrap(value):
    if isinstance(value, np.ndarray):
        raise TypeError("A NumPy array was mixed with device arrays.")
    if isinstance(value, list | tuple):
        return type(value)(map(unwrap, value))
    return value._host if isinstance(value, DeviceArray) else value


def on_device(function):
    def call(*arguments, **options):
        result = function(*unwrap(arguments), **{k: unwrap(v) for k, v in options.items()})
        if options.get("out") is not None:
            return options["out"]
        return None if result is None else DeviceArray(np.asarray(result))

    return call


for name in METHODS.split():
    setattr(DeviceArray, name, on_device(getattr(np.ndarray, name)))
for name in OPERATORS.split():
    setattr(DeviceArray, f"__{name}__", on_device(getattr(operator, f"__{name}__")))
for name in ("radd", "rsub", "rmul", "rtruediv"):
    setattr(DeviceArray, f"__{name}__", on_device(getattr(np.ndarray, f"__{name}__")))


class StrictDevice(CapturingDevice):
    kind = "cuda"
    name = "A stand-in for CuPy"
    xp = SimpleNamespace(
        asarray=lambda host: DeviceArray(np.array(host)),
        **{name: on_device(getattr(np, name)) for name in FUNCTIONS.split()},
    )

    def to_host(self, array):
        return array.get()

    def capture(self, work):
        return work
