"""From `auto`, `cpu` or `cuda` to a device."""

from functools import cache
from importlib.util import find_spec

from exploded.basics.errors import Error
from exploded.devices.cpu import Cpu
from exploded.devices.device import Device


def choose_device(wanted: str | Device) -> Device:
    if isinstance(wanted, Device):
        return wanted
    if wanted not in ("auto", "cpu", "cuda"):
        raise Error(f"There is no device {wanted!r}. Choose auto, cpu or cuda.")
    if wanted == "cpu":
        return Cpu()
    gpu = _try_gpu()
    if isinstance(gpu, Device):
        return gpu
    if wanted == "cuda":
        raise Error(f"The device cuda is not available: {gpu}. Choose auto or cpu to use NumPy.")
    return Cpu(reason=gpu)


@cache
def _try_gpu() -> Device | str:
    """A GPU that has just computed something, or the reason that there is none."""
    if find_spec("cupy") is None:
        return "CuPy is not installed (the extra `gpu` or `gpu13` brings it)"
    try:
        from exploded.devices.cuda import Cuda

        gpu = Cuda()
        gpu.trial()
    except Exception as error:  # A missing driver, library or compiler each raises its own kind.
        detail = " ".join(str(error).split())[:300].rstrip(".")
        return f"CuPy is installed but cannot use a GPU ({type(error).__name__}: {detail})"
    return gpu
