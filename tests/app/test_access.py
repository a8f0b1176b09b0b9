"""Who may ask."""

import pytest
from fastapi.testclient import TestClient

import exploded
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from exploded_app.sharing.access import Access

BEARER = {"Authorization": "Bearer sesame"}
FRAME = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}


def serving(address="127.0.0.1", token="sesame", allowed=()):
    access = Access.of(address, address, token, list(allowed))
    catalogue = Catalogue(choose_device("cpu"), "textbook", shared=access.shared)
    return TestClient(create_app(catalogue, access), "http://127.0.0.1:8765")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8765"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Origin": "null", "Authorization": "Bearer "},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_is_refused(client, headers):
    assert client.get("/api/models", headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:8765", "127.0.0.1:8765", "[::1]:8765", "localhost"])
def test_the_servers_own_page_is_let_in(client, host):
    assert client.get("/api/health", headers={"Host": host, "Origin": f"http://{host}"}).is_success


def test_a_link_from_another_site_opens_the_page_but_only_the_token_opens_a_frame(client):
    link = client.get("/", headers=FRAME | {"Sec-Fetch-Dest": "document"})
    assert "frame-ancestors 'self'" in link.headers["Content-Security-Policy"]
    assert client.get("/", headers=FRAME).status_code == 403
    assert serving().get("/?token=wrong", headers=FRAME).status_code == 403
    framed = serving().get("/?token=sesame", headers=FRAME)
    assert framed.is_success
    assert "frame-ancestors" not in framed.headers["Content-Security-Policy"]


def test_every_call_needs_the_token_once_one_is_set():
    client = serving()
    paths = client.get("/openapi.json", headers=BEARER).json()["paths"]
    calls = [(method, path) for path, methods in paths.items() for method in methods]
    for method, path in [*calls, ("get", "/"), ("get", "/docs"), ("get", "/openapi.json")]:
        for headers in {}, {"Authorization": "Bearer sesam"}, {"Authorization": b"Bearer \xff"}:
            assert client.request(method, path, headers=headers).status_code == 401, path
    assert 'name="token"' in client.get("/", headers={"Accept": "text/html"}).text
    assert client.get("/api/health?token=sesame").is_success


@pytest.mark.parametrize(
    ("address", "allowed", "shared"),
    [("127.0.0.1", [], False), ("0.0.0.0", [], True), ("127.0.0.1", ["class.example"], True)],
)
def test_a_server_that_others_can_reach_has_a_token_and_only_the_owners_models(
    address, allowed, shared
):
    tokens = {Access.of(address, address, None, allowed).token for _ in range(2)}
    assert tokens == {None} if not shared else len(tokens) == 2
    client = serving(address, allowed=allowed)
    listed = client.get("/api/models", headers=BEARER).json()["models"]
    assert ([model["id"] for model in listed] == ["textbook"]) == shared
    assert client.get("/api/models/gpt2", headers=BEARER).status_code == (404 if shared else 200)


def test_a_proxys_name_is_answered_to_over_https():
    client, headers = serving(allowed=["Class.example:8443"]), BEARER | {"Host": "class.example"}
    assert client.get("/", headers=headers | {"Origin": "https://class.example"}).is_success
    assert client.get("/", headers=headers | {"Host": "other.example"}).status_code == 403


@pytest.mark.parametrize(
    ("token", "allowed"), [("", []), ("a b", []), ("a#b", []), ("a", ["https://x/"]), ("a", ["*"])]
)
def test_a_token_or_name_that_would_not_work_is_refused(token, allowed):
    with pytest.raises(exploded.Error, match="takes"):
        Access.of("127.0.0.1", "127.0.0.1", token, allowed)
