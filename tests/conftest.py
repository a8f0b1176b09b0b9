import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
from huggingface_hub import constants
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import exploded
from exploded.devices.threads import team
from mock_hub import MockHub

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Tokenizers and added models stay out of the user's cache. Workers and servers share this."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.mkdtemp(prefix="exploded-tests-")
        os.environ["HF_ASSETS_CACHE"] = constants.HF_ASSETS_CACHE = folder
        config.add_cleanup(lambda: shutil.rmtree(folder))
    else:
        # Workers share the cores, and BLAS's threads would spin for each other. Tiles stay on.
        team()
        threadpool_limits(1, "blas")
        os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def load():
    """Loads each named model once."""
    return cache(exploded.load)


@pytest.fixture(scope="session")
def built_page():
    """A lesson's file carries the bundle."""
    script = Path(__file__).parents[1] / "scripts" / "build_page.py"
    subprocess.run([sys.executable, script], check=True)


@pytest.fixture
def local_hub(tmp_path, monkeypatch):
    """This process's hub, with an empty cache. Add folders to its `repositories`."""
    with MockHub({}, gated=["some/gated"]) as hub:
        hub.serve_this_process(monkeypatch, tmp_path / "cache")
        yield hub
