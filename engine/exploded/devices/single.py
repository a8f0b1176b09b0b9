"""NumPy on one core, for arrays so small that sharing them out would cost more than it saves."""

from collections.abc import Iterator
from contextlib import contextmanager

from exploded.devices.device import Device
from exploded.devices.threads import team


class OneCore(Device):
    @contextmanager
    def computing(self) -> Iterator[None]:
        with super().computing(), team().one_blas_thread():
            yield
