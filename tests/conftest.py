from functools import cache

import pytest
from hypothesis import HealthCheck, settings

import exploded

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def load():
    """Loads each named model once."""
    return cache(exploded.load)
