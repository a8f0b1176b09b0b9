import pytest

from exploded.devices import choose_device
from strict_device import StrictDevice

DEVICES = {"numpy": choose_device("cpu"), "stand-in": StrictDevice()}
if choose_device("auto").kind == "cuda":
    DEVICES["cupy"] = choose_device("cuda")


@pytest.fixture(scope="session", params=DEVICES)
def device(request):
    return DEVICES[request.param]
