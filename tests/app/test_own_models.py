"""Models that the owner names, and those that a client adds by their Hugging Face id."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from huggingface_hub import constants

import exploded
from browser import servers
from exploded.devices import Device, choose_device
from exploded_app.models import catalogue, registry
from exploded_app.server import create_app

CHECKPOINTS = Path(__file__).parents[1] / "engine/fixtures/checkpoints"
GPT2, LLAMA = CHECKPOINTS / "gpt2-tanh-gelu", CHECKPOINTS / "llama-full-untied"


def serving(*named, **settings):
    offered = catalogue.Catalogue(choose_device("cpu"), *map(str, named), **settings)
    return TestClient(create_app(offered), "http://localhost")


def add(client, id):
    return client.post("/api/models", json={"id": id})


def remembering(*named, **settings):
    client = serving(*named or ["tiny"], **settings)
    client.app.state.store.catalogue.registry.remember()
    return client


def from_hub(client):
    return [model for model in client.get("/api/models").json()["models"] if "/" in model["id"]]


def ids_from_hub(client):
    return [model["id"] for model in from_hub(client)]


@pytest.fixture
def added_list(local_hub, tmp_path, monkeypatch):
    local_hub.repositories |= {"some/a": GPT2, "some/b": LLAMA, "some/c": GPT2}
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    (tmp_path / "assets/exploded").mkdir(parents=True)
    return tmp_path / "assets/exploded/added-models.json"


def test_a_pasted_id_is_a_blueprint_from_its_config_alone(client, local_hub):
    local_hub.repositories["some/llama"] = LLAMA
    added = add(client, "https://huggingface.co/some/llama").json()
    assert (added["id"], added["state"], added["download_bytes"]) == ("some/llama", "absent", 10**6)
    assert add(client, "Some/Llama").json() == added
    assert client.get("/api/models/some/llama").json()["spec"]["positions"] == "rotary"
    assert local_hub.downloaded() == {"config.json"}
    assert add(client, "openai-community/gpt2").json()["id"] == "gpt2"

    client.post("/api/models/some/llama/download")
    while (state := client.get("/api/models/some/llama").json()["state"]) == "downloading":
        pass
    assert state == "ready"
    recipe = {"model": "some/llama", "ids": [1, 2]}
    run = client.post("/api/runs", json=recipe).json()["id"]

    local_hub.status = 503
    restarted = serving("tiny")
    assert restarted.get("/api/models/some/llama").status_code == 404
    assert add(restarted, "some/llama").json()["state"] == "ready"
    assert restarted.post("/api/runs", json=recipe).json()["id"] == run


def test_a_client_cannot_name_a_folder(client, local_hub, monkeypatch):
    monkeypatch.chdir(CHECKPOINTS.parent)
    lookalike = f"checkpoints/{GPT2.name}"
    assert add(client, lookalike).status_code == 404
    for path in (str(GPT2), f"./{lookalike}", "../fixtures", "checkpoints", "~/x", "", "a/b\0"):
        assert "not a Hugging Face id" in add(client, path).json()["detail"]
    local_hub.repositories[lookalike] = LLAMA
    assert add(client, lookalike).json()["state"] == "absent"
    assert client.get(f"/api/models/{lookalike}").json()["spec"]["positions"] == "rotary"
    assert client.post("/api/runs", json={"model": lookalike, "ids": [1]}).status_code == 409


def test_the_oldest_added_model_is_forgotten(client, local_hub, monkeypatch):
    monkeypatch.setattr(registry, "MOST_ADDED", 2)
    for id in ("some/a", "some/b", "some/c"):
        local_hub.repositories[id] = GPT2
        assert add(client, id).status_code == 200
    assert ids_from_hub(client) == ["some/b", "some/c"]


def test_added_models_outlast_their_servers_and_need_no_network(local_hub, added_list):
    first, second = remembering(), remembering()
    added = [add(first, "some/b").json(), add(second, "some/a").json()]
    local_hub.requests.clear()
    restarted = remembering()
    assert from_hub(restarted) == added
    assert restarted.get("/api/models/some/b").json()["spec"]["positions"] == "rotary"
    assert local_hub.requests == []
    assert ids_from_hub(remembering("some/a")) == ["some/a", "some/b"]


def test_the_command_lists_what_was_added_before_it_was_stopped(local_hub, tmp_path):
    local_hub.repositories["some/llama"] = LLAMA
    with servers.serving("--model=tiny", inherit=local_hub.env(tmp_path)) as url:
        added = servers.api(url, "models", {"id": "some/llama"})
    with servers.serving("--model=tiny", inherit=local_hub.env(tmp_path)) as url:
        assert added in servers.api(url, "models")["models"]


def test_a_forgotten_model_stays_forgotten(added_list, monkeypatch):
    monkeypatch.setattr(registry, "MOST_ADDED", 2)
    for id in ("some/a", "some/b", "some/c"):
        add(remembering(), id)
    assert "some/a" not in added_list.read_text()
    shutil.rmtree(Path(constants.HF_HUB_CACHE, "models--some--b"))
    assert ids_from_hub(remembering()) == ["some/c"]


def test_a_shared_server_lists_nothing_that_its_owner_once_added(added_list):
    add(remembering(), "some/a")
    assert ids_from_hub(remembering(shared=True)) == []


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[1]", b'{"some/a": "x"}', b'{"../a": 1, "hf.co/spaces/a": 1}']
)
def test_a_damaged_list_is_started_afresh(added_list, damage):
    added_list.write_bytes(damage)
    client = remembering()
    assert ids_from_hub(client) == []
    add(client, "some/b")
    assert ids_from_hub(remembering()) == ["some/b"]


def test_a_damaged_config_costs_only_its_own_model(added_list):
    for id in ("some/a", "some/b"):
        add(remembering(), id)
    next(Path(constants.HF_HUB_CACHE).glob("*--a/snapshots/*/config.json")).write_text("{")
    assert ids_from_hub(remembering()) == ["some/b"]


def test_a_list_that_cannot_be_written_stops_nothing(added_list, capsys):
    added_list.mkdir()
    client = remembering()
    add(client, "some/a")
    assert ids_from_hub(client) == ["some/a"]
    assert "some/a is listed until this server stops" in capsys.readouterr().err
    assert list(added_list.parent.iterdir()) == [added_list]


def test_a_shared_server_adds_nothing(local_hub):
    local_hub.repositories["some/llama"] = LLAMA
    assert "only its owner" in add(serving("tiny", shared=True), "some/llama").json()["detail"]
    assert local_hub.requests == []


def test_two_folders_of_one_name_stay_apart(tmp_path):
    first, second = (shutil.copytree(each, tmp_path / each.name / "out") for each in (GPT2, LLAMA))
    client = serving(first, "tiny", second, first / "config.json")
    listing = client.get("/api/models").json()
    assert listing["default"] == "local/out"
    own = [model["id"] for model in listing["models"] if "/" in model["id"]]
    assert own == ["local/out", "local/out-2"]
    positions = [client.get(f"/api/models/{id}").json()["spec"]["positions"] for id in own]
    assert positions == ["learned", "rotary"]
    assert client.post("/api/runs", json={"model": own[1], "ids": [1]}).status_code == 200


def test_a_relative_is_small_and_of_the_same_design(client):
    relatives = {
        each["id"]: each["relative"] for each in client.get("/api/models").json()["models"]
    }
    expected = {"gpt3": "gpt2", "llama-2-7b": "smollm2-135m", "transformer-2017": "textbook"}
    expected |= dict.fromkeys(["gpt2", "flan-t5-small", "gemma-2-2b", "qwen3-0.6b", "pythia-70m"])
    assert {id: relatives[id] for id in expected} == expected


def test_a_blueprint_with_no_relative_offers_the_nearest_of_its_kind(client):
    nearest = {each["id"]: each["nearest"] for each in client.get("/api/models").json()["models"]}
    expected = {"gpt3": "gpt2", "mixtral-8x7b": "granite-moe", "bert": "distilbert"}
    expected |= {"phi-3-mini": "smollm2-135m", "flan-t5-small": "t5-small"}
    expected |= dict.fromkeys(["gpt2", "granite-moe", "distilbert"])
    assert {id: nearest[id] for id in expected} == expected


def test_a_model_too_large_for_float32_is_served_from_its_files(monkeypatch):
    folder = CHECKPOINTS / "llama-mlp-bias-bfloat16-sharded"
    wide = exploded.load(folder, "cpu")
    monkeypatch.setattr(Device, "memory", wide.counts.weight_bytes)
    client = serving(folder)
    id = f"local/{folder.name}"
    assert client.app.state.store.catalogue.loaded[id].arrays["embed.weight"].itemsize == 2
    rows = client.get(f"/api/models/{id}/weights/embed.weight?index=2:4").json()["values"]
    assert np.array_equal(np.float32(rows), wide.weights["embed.weight"][2:4])
    run = client.post("/api/runs", json={"model": id, "ids": [1, 2]}).json()
    assert run["top"][0]["id"] == wide.run([1, 2]).top(1)[0].id
    for call in ("lens", "lens/table", "depth", "carried/1", "attribution?toward=3"):
        assert client.get(f"/api/runs/{run['id']}/{call}").status_code == 200


def test_a_folder_with_no_tokenizer_opens_on_typed_ids():
    client = serving(GPT2)
    model = client.get(f"/api/models/local/{GPT2.name}").json()
    run = client.post("/api/runs", json={"model": model["id"], "prompt": model["prompt"]}).json()
    assert [token["id"] for token in run["tokens"]] == [1, 2, 3, 4, 5, 6, 7]
