"""Portions on Dask's workers. A model travels as its name and revision, and is loaded there."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from exploded.basics.errors import Error
from exploded.models.model import CoreModel
from exploded.surveys.findings import Findings
from exploded.surveys.gathering import gather
from exploded.surveys.passages import Portion

PATIENCE_SECONDS = 10


def gathered(
    model: CoreModel, portions: Iterable[Portion], length: int, address: str
) -> Iterator[Findings]:
    """In order. Dask gives a lost worker's portions to another."""
    try:
        import distributed
    except ImportError:
        raise Error("A scheduler needs Dask. Install it: pip install 'exploded[dask]'") from None
    try:
        distributed.comm.get_address_host_port(address)  # A client would be left half made.
        client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Error(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    with client:
        # As a task's result it stays loaded, and unlike scattered data it outlives its worker.
        held = client.submit(_itself, model, pure=False)
        waiting: deque[Any] = deque()
        try:
            for portion in portions:
                waiting.append(client.submit(gather, held, portion, length, pure=False))
                while len(waiting) > 2 * sum(client.nthreads().values()) and len(waiting) > 1:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise Error(
                f"The cluster at {address} gave up ({type(error).__name__}). Check its workers' "
                "memory and its scheduler, and survey again."
            ) from None


def _itself(model: CoreModel) -> CoreModel:
    return model
