import pytest
from fastapi.testclient import TestClient

from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app


@pytest.fixture
def client():
    return TestClient(create_app(Catalogue(choose_device("cpu"), "tiny")), "http://127.0.0.1:8765")
