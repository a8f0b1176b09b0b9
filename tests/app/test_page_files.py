import mimetypes

import pytest


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/static/main.js", "text/javascript"),
        ("/plotly.min.js", "text/javascript"),
        ("/static/main.css", "text/css"),
    ],
)
def test_the_pages_types_do_not_come_from_the_systems_registry(
    client, built_page, monkeypatch, path, expected
):
    mimetypes.init()
    for suffix in ".js", ".css":
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type(path)[0] == "text/plain"
    assert client.get(path).headers["Content-Type"] == f"{expected}; charset=utf-8"
