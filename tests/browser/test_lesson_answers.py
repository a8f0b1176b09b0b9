"""A lesson's file answers as the server does."""

import base64
import io
import json
import random
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from fastapi.testclient import TestClient

from exploded.devices import choose_device
from exploded_app.lesson import export
from exploded_app.lesson.fields import NAMES
from exploded_app.lesson.links import Link
from exploded_app.lesson.on_show import on_show
from exploded_app.models.catalogue import Catalogue
from exploded_app.schemas import ModelSummary, Recipe, SweepRecipe
from exploded_app.server import create_app

HERE = Path(__file__).parent


def alike(ours, theirs):
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(alike(ours[k], theirs[k]) for k in theirs)
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(alike, ours, theirs))
    return ours == (pytest.approx(theirs, 1e-4, 1e-5) if isinstance(theirs, float) else theirs)


def slices(run, count):
    dice = random.Random(0)
    shapes = run["tensors"] | {"decoder.blocks.*.attn.scores": [2, 2, 4, 4]}
    names = [name for name in shapes if name.endswith("scores")] * 8 + list(shapes)
    for name in dice.choices(names, k=count):
        items = [dice.choice([":", ":", "-1", "0", ":99", "::2", "-2:"]) for _ in shapes[name]]
        query = {"index": ",".join(items), "format": dice.choice(["json", "npy"])}
        if dice.random() < 0.4:
            query |= {"positions": "3,0,1", "sources": "0,2"}
        if dice.random() < 0.5 and (kept := sum(":" in item for item in items)):
            query["fit"] = ",".join(dice.choices("1237", k=kept))
        yield f"tensors/{name}?{urlencode(query)}"


def through_deno(script, question, *arguments):
    config = HERE.parents[1] / "static/deno.json"
    deno = [Path(sys.executable).parent / "deno", "run", "--config", config, "--allow-read"]
    command = [*deno, HERE / script, *arguments]
    return json.loads(subprocess.check_output(command, input=json.dumps(question).encode()))


def test_an_export_runs_what_the_page_asks_for_at_the_same_link(built_page):
    """Both need the step: an export has no browser, and the file has no server."""
    listing = TestClient(create_app(Catalogue(choose_device("cpu"), "tiny")), "http://127.0.0.1")
    known = {each["id"]: each for each in listing.get("/api/models").json()["models"]}
    models = [known["tiny"], known["textbook"], known["tiny"] | {"id": "instruct", "chat": True}]
    choices = {
        "prompt": ["", " a&b "],
        "target": ["", "2 0"],
        "ids": ["1,2,3", "1,x"],
        "source_ids": ["3,1", ""],
        "chat": ["on", "off", "yes"],
        "bos": ["on", "off"],
        "positions": ["on", "off"],
        "edits": [
            "zero blocks.0.attn.z :,1;scale embed -1 value:2 length:2",
            'noise embed 1 source:"a" seed:2 to:"logits";mean embed',
            'patch embed 1 source:"a;b" length:2',
            'steer blocks.1.resid_pre source:"a" baseline:"b" value:-1.5',
        ],
        "sweep": ["ablate_heads", "patch_stream", "other", "blocks.*.attn.q", "toString"],
        "sweep_values": ["patch", "mean", "other"],
        "sweep_window": ["3", "0", "2000"],
        "sweep_to": ["logits", ""],
        "sweep_measure": ["kl", "answer", "other"],
        "sweep_edited": ["on"],
        "source": ["a;c"],
        "rival": ["r"],
        "pairs": ['prompt:"p" source:"q" word:"v";prompt:"\\"é" rival:"x"'],
    }
    dice, cases = random.Random(0), []
    for model in models * 150:
        given = {name: dice.choice(texts) for name, texts in choices.items() if dice.random() < 0.5}
        cases.append((model, urlencode({"model": model["id"], "word": "w", **given})))
    asked = through_deno("ask_page.ts", {"models": models, "links": [link for _, link in cases]})
    for (model, text), (recipe, sweep) in zip(cases, asked, strict=True):
        link, summary = Link.of(text), ModelSummary(**model)
        assert link.recipe(summary) == Recipe(**recipe), text
        assert link.sweep(summary, Recipe(**recipe), 0) == SweepRecipe(**sweep), text


def test_an_export_and_the_page_keep_the_same_fields_of_a_view():
    choices = {name: ["1"] for name in NAMES} | {
        "model": ["tiny", "design?width=8", f"text-{'0' * 24}-b2-h2-r0.005-s0-step9"],
        "sheet": ["compare", "design", "design", "learn"],
        "training": ["sort-b1-h1-r1-s0", "text-b2-h2-r0.005-s0"],
        "mode": ["edit", "edit", "trace"],
        "tool": ["sweep", "sweep", "patch", "any"],
        "sweep": ["ablate_heads", "patch_stream"],
        "sweep_values": ["patch", "noise", "other"],
        "sweep_measure": ["answer", "loss"],
        "pairs": ['prompt:"é\\n" source:"b" word:"c";source:"d" prompt:"e"'],
        "trace": ["word", "cell"],
        "whole": ["on", "off"],
        "by": ["cut", "patch", "attention", "circuit"],
        "threads": ["effect", "carried"],
        "plates": ["value", "gradient", "product"],
        "tab": ["lens", "steps", "pieces", "meanings"],
    }
    dice = random.Random(0)
    cases = [
        {name: dice.choice(texts) for name, texts in choices.items() if dice.random() < 0.7}
        for _ in range(600)
    ]
    saved = through_deno("ask_views.ts", [*map(urlencode, cases)])
    for fields, link in zip(cases, saved, strict=True):
        assert on_show(fields) == dict(parse_qsl(link)), fields


def test_slices_and_analyses_are_the_servers(built_page, tmp_path):
    app = create_app(Catalogue(choose_device("cpu"), "textbook"))
    client = TestClient(app, "http://127.0.0.1:8765")
    link = "prompt=2+0+3+1&target=2+0+3+1&temperature=0.5&top_k=3"
    link += "&threads=effect&toward=1&against=2&mode=trace&walk=logits*1,2"
    page = client.post("/api/lessons", json={"views": [{"link": link}]})
    (tmp_path / "lesson.html").write_bytes(page.content)
    recipe = {"model": "textbook", "prompt": "2 0 3 1", "target": "2 0 3 1"}
    run = client.post("/api/runs", json=recipe).json()
    goal = "toward=1&against=2"
    asked = [
        *slices(run, 150),
        "top?position=1&count=3",
        "prediction?position=2&count=2&temperature=0.5&top_k=3&top_p=1",
        "lens?position=0&count=1",
        "lens/table?start=2&count=4",
        "lens/rank?token=2&position=1",
        "depth?position=3&stack=encoder",
        "depth?position=3&stack=decoder",
        "carried/decoder.blocks.1.cross_attn?index=1",
        f"attribution?{goal}&position=2",
        f"attribution/decoder.blocks.0.cross_attn/sources?{goal}&position=0",
        f"attribution/decoder.blocks.1.mlp/units?{goal}&position=3",
        "explain/logits?index=1,2&terms=8",
        "explain/logits?index=1,2",
        "lens/rank?token=2",
        "lens/table",
        "steps/encoder.blocks.0.attn.pattern",
        "tensors/decoder.blocks.1.attn.pattern/steps?index=1,2&format=npy",
        "tensors/decoder.blocks.1.cross_attn.pattern/mean?index=1:3,:",
    ]
    addresses = [f"/api/runs/{run['id']}/{route}" for route in asked]
    about_model = ["", "/head-roles", "/alignment", "/order?positions=true"]
    about_model += ["/neighbours/3?count=2", "/weights/embed.weight?index=1:3"]
    addresses += [f"/api/models/textbook{route}" for route in about_model]
    answers = through_deno("ask_lesson.ts", addresses, tmp_path / "lesson.html")
    for address, ours in zip(addresses, answers, strict=True):
        theirs = client.get(address).raise_for_status()
        if "npy" in address:
            files = base64.b64decode(ours), theirs.content
            arrays = [np.load(io.BytesIO(file)) for file in files]
            np.testing.assert_allclose(*arrays, atol=1e-5, strict=True)
        else:
            assert alike(ours, theirs.json()), address


def test_a_large_lesson_has_the_steps_of_its_own_tokens_and_says_so_of_others(
    built_page, tmp_path, monkeypatch
):
    monkeypatch.setattr(export, "ROOMY_BYTES", 0)
    client = TestClient(create_app(Catalogue(choose_device("cpu"), "tiny")), "http://127.0.0.1")
    page = client.post("/api/lessons", json={"views": [{"link": "prompt=abcab&position=2"}]})
    (tmp_path / "lesson.html").write_bytes(page.content)
    run = client.post("/api/runs", json={"model": "tiny", "prompt": "abcab"}).json()["id"]
    pattern = f"/api/runs/{run}/tensors/blocks.1.attn.pattern"
    held = [f"{pattern}/{route}" for route in ("steps?index=1,2", "steps?index=0,-1,0,1")]
    held += [f"{pattern}/carried?index=:,4", f"{pattern}/mean", f"{pattern}?index=1,3"]
    lacking = [f"{pattern}/steps?index=1,3", f"{pattern}/carried"]
    answers = through_deno("ask_lesson.ts", held + lacking, tmp_path / "lesson.html")
    for address, ours in zip(held, answers, strict=False):
        assert alike(ours, client.get(address).json()), address
    assert all("each view's own" in answer["refused"] for answer in answers[len(held) :])
