"""Models, the reference, and who may ask."""

import gzip
import re
from base64 import b64decode
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import exploded
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests/engine/fixtures/checkpoints/gpt2-tanh-gelu"


def test_health_names_the_device(client):
    assert client.get("/api/health").json()["device"] == "cpu"


def test_a_blueprint_has_its_parts_and_counts(client):
    model = client.get("/api/models/llama-3-8b").json()
    parts = {part["name"]: part for part in model["parts"]}
    assert model["parameters"] == sum(p["parameters"] for p in parts.values()) == 8_030_261_248
    assert (model["gated"], model["relative"]) == (True, "smollm2-135m")
    assert parts["blocks.0.attn.k"]["shape"] == [None, 8, 128]
    assert parts["blocks.0.attn.z"]["reads"] == ["blocks.0.attn.pattern", "blocks.0.attn.v"]


def test_counts_take_a_number_type_a_length_and_a_batch(client):
    query = "number_type=bfloat16&context_length=2000&batch_size=4"
    for path in "models/gpt2", "design":
        counts = client.get(f"/api/{path}?{query}").json()["counts"]
        assert counts["kv_cache_bytes"] == 4 * 2000 * 12 * 2 * 768 * 2
    for wrong in "number_type=bf16", "batch_size=0", "context_length=99999999999":
        assert client.get(f"/api/models/gpt2?{wrong}").status_code in (400, 422)


def test_a_preset_answers_to_its_hub_id(client):
    assert client.get("/api/models/openai-community/gpt2").json()["id"] == "gpt2"


def test_a_client_cannot_name_a_folder(client, monkeypatch):
    monkeypatch.chdir(FOLDER.parents[1])
    for name in (str(FOLDER), f"checkpoints/{FOLDER.name}", f"./checkpoints/{FOLDER.name}"):
        assert client.post("/api/runs", json={"model": name, "ids": [1]}).status_code == 404
        assert client.get(f"/api/models/{name}").status_code == 404
        assert client.post(f"/api/models/{name}/download").status_code == 404


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("named", [str, exploded.load], ids=["by path", "handed over"])
def test_a_folders_path_is_told_only_to_its_owner(shared, named):
    catalogue = Catalogue(choose_device("cpu"), named(FOLDER), shared=shared)
    client = TestClient(create_app(catalogue), "http://localhost")
    listing, id = client.get("/api/models"), catalogue.default.preset.id
    assert listing.json()["folders"] == ({} if shared else {id: str(FOLDER.resolve())})
    assert (FOLDER.parent.name + "/" in listing.text) is not shared
    lesson = client.post("/api/lessons", json={"views": [{"link": f"model={id}&ids=1,2"}]})
    packed = re.findall(r'id="blob-index"[^>]*>([^<]*)', lesson.text)[0]
    assert FOLDER.parent.name + "/" not in gzip.decompress(b64decode(packed)).decode()
    recipe = {"model": listing.json()["default"], "ids": [1, 2]}
    assert len(client.post("/api/runs", json=recipe).json()["tokens"]) == 2


def test_the_reference_has_every_call_and_needs_no_other_host(client):
    page = client.get("/docs").text
    assert not re.search("https?://", page)
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            assert f"{method.upper()} {path}<" in page
            assert f"`{method.upper()} {path}`" in (ROOT / "docs/rest.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"model": "tiny",\n "prompt": "a",\n}', "line 3"),
        ('{"model": "tiny", "prompt": "café"}'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_body_that_cannot_be_read_is_told_why(client, body, cause):
    answer = client.post("/api/runs", content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert cause in answer.json()["detail"]


@pytest.mark.real_models
def test_messages_run_in_the_chat_template(client):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi there"}]
    recipe = {"model": "smollm2-135m-instruct", "messages": messages}
    exploded.download(recipe["model"])
    run = client.post("/api/runs", json=recipe).json()
    texts = [token["text"] for token in run["tokens"]]
    assert "".join(texts) == (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi there<|im_end|>\n"
        "<|im_start|>assistant\n"
    )
    assert "".join(texts[slice(*run["typed"])]) == "Hi there"
    assert client.post("/api/runs", json=recipe | {"prompt": "a"}).status_code == 400
