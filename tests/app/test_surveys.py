"""Surveys from a terminal, over REST, on a shared server and in a lesson."""

import base64
import gzip
import json
import re

import pytest
from fastapi.testclient import TestClient
from huggingface_hub import constants

from command_line import exploded
from exploded import Error, Survey
from exploded.devices import choose_device
from exploded.surveys import own_text
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app

TEXT = "".join(f"Line {n} of a private diary, {n * n} words long.\n" for n in range(30))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(own_text, "PORTION_TOKENS", 1280)


@pytest.fixture
def diary(tmp_path, load):
    load("tiny").survey([TEXT.rstrip()], path=tmp_path / "diary.npz")
    return tmp_path / "diary.npz"


def served(*surveys, shared=False, model="tiny"):
    catalogue = Catalogue(choose_device("cpu"), model, shared=shared)
    catalogue.name_surveys(surveys)
    return TestClient(create_app(catalogue), "http://127.0.0.1:8765")


def test_the_command_reads_running_text_and_records_and_merges(diary, tmp_path, load):
    (tmp_path / "saved.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    for _ in range(2):  # The second has nothing left to do.
        assert "fitted lens" in exploded("survey", "-m", "tiny", "saved.txt").err
        assert (tmp_path / "survey.npz").read_bytes() == diary.read_bytes()
    (tmp_path / "more.jsonl").write_text('{"text": "abc"}\n{"text": [97, 98]}\n')
    assert "other text" in exploded("survey", "-m", "tiny", "more.jsonl").err
    assert "5 tokens" in exploded("survey", "-m", "tiny", "more.jsonl", "-o", "more.npz").err
    assert exploded("survey", "-m", "tiny", "--merge", diary, "more.npz").status == 1
    exploded("survey", "-m", "tiny", "--merge", diary, "more.npz", "-o", "both.npz")
    assert Survey.open("both.npz", load("tiny")).tokens == len(TEXT) - 1 + 5
    (tmp_path / "more.jsonl").write_text('{"text": "abc"}\n{"text": [97, 9800]}\n')
    assert "more.jsonl, line 2: 9800" in exploded("survey", "-m", "tiny", "more.jsonl").err
    assert "not a survey" in exploded("survey", "-m", "tiny", "saved.txt", "-o", "saved.txt").err


def test_its_own_survey_is_kept_for_the_owner_and_hidden_from_visitors():
    client = served()
    assert "no survey" in client.get("/api/models/tiny/head-examples/0/0").json()["detail"]
    asked = {"json": {"model": "tiny"}, "headers": {"Accept": "text/event-stream"}}
    lines = client.post("/api/surveys", **asked).iter_lines()
    *steps, last = (json.loads(line[5:]) for line in lines if line.startswith("data:"))
    assert steps[-1] == {"done": 2560, "total": 2560}
    assert last == {"tokens": 1280, "own": True, "lens": True, "why_not": None}
    assert served().get("/api/models/tiny/survey").json() == last

    shared = served(shared=True)
    assert shared.get("/api/models/tiny/survey").json()["tokens"] == 0
    assert shared.get("/api/models/tiny/head-examples/0/0").status_code == 400
    assert "only its owner" in shared.post("/api/surveys", **asked).json()["detail"]


def test_a_named_survey_answers_as_python_does(diary, load):
    client, model = served(diary, shared=True), load("tiny")
    [best, *_] = client.get("/api/models/tiny/head-examples/1/0").json()["examples"]
    pattern = model.run(best["text"])["blocks.1.attn.pattern", 0]
    assert pattern[best["position"], best["source"]] == pytest.approx(best["value"], abs=1e-4)
    assert "source token" in client.get("/api/models/tiny/head-examples/1/0?format=csv").text
    run = client.post("/api/runs", json={"model": "tiny", "prompt": "Line 3 of"}).json()["id"]
    logits = Survey.open(diary, model).lens(model.run("Line 3 of"))
    fitted = client.get(f"/api/runs/{run}/lens/fitted").json()
    assert [top["id"] for [top] in fitted] == logits.argmax(axis=1).tolist()
    with pytest.raises(Error, match="Name that one with --model"):
        served(diary, model="textbook")


@pytest.mark.usefixtures("built_page")
def test_a_lesson_holds_only_the_excerpts_on_show(diary, tmp_path):
    links = ["tab=head-examples&block=1&head=0", "tab=head-examples&block=0&head=1&mode=edit"]
    links += ["part=mlp.post&block=0&unit=1", "part=resid_post&tab=head-examples&block=0&head=0"]
    views = [f"--link=model=tiny&prompt=abc&{link}" for link in links]
    assert exploded("export", "-m", "tiny", "--survey", diary, *views).status == 0
    blobs = re.findall(r"H4sI[\w+/=]+", (tmp_path / "lesson.html").read_text())
    unpacked = (gzip.decompress(base64.b64decode(blob)) for blob in blobs)
    entries = json.loads(next(b for b in unpacked if b.startswith(b'{"entries"')))["entries"]
    [held] = [entry for entry in entries if "examples" in entry["path"]]
    assert held["path"] == "models/tiny/head-examples/blocks.1.attn/0"
    assert {(each["text"], *each["ids"]) for each in held["answer"]["examples"]} == {("",)}
