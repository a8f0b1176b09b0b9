import json
import shutil
from pathlib import Path

import pytest

import exploded
from exploded.devices import choose_device
from exploded.devices.compiled.device import Compiled
from strict_device import StrictDevice

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
DEVICES = {"numpy": choose_device("cpu"), "compiled": Compiled(), "stand-in": StrictDevice()}
if choose_device("auto").kind == "cuda":
    DEVICES["cupy"] = choose_device("cuda")


@pytest.fixture(scope="session", params=DEVICES)
def device(request):
    return DEVICES[request.param]


@pytest.fixture(scope="session", params=["gpt2-float16-long", "llama-grouped-wide-heads-tied-v4"])
def small(request, device):
    """A random checkpoint of each family, on each device."""
    return exploded.load(CHECKPOINTS / request.param, device=device)


@pytest.fixture
def copy_of(tmp_path):
    """Copies a fixture's checkpoint, with changes to its config."""

    def copy(case, **changes):
        folder = shutil.copytree(CHECKPOINTS / case, tmp_path / case, dirs_exist_ok=True)
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))
        return folder

    return copy
