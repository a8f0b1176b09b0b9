"""A lesson's file answers as the server does."""

import base64
import io
import json
import random
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from fastapi.testclient import TestClient

from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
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


def test_slices_and_analyses_are_the_servers(built_page, tmp_path):
    app = create_app(Catalogue(choose_device("cpu"), "textbook"))
    client = TestClient(app, "http://127.0.0.1:8765")
    link = (
        "prompt=2+0+3+1&target=2+0+3+1&temperature=0.5&top_k=3&toward=1&against=2&walk=logits*1,2"
    )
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
    ]
    addresses = [f"/api/runs/{run['id']}/{route}" for route in asked]
    for route in "", "/head-roles", "/neighbours/3?count=2", "/weights/embed.weight?index=1:3":
        addresses.append(f"/api/models/textbook{route}")
    deno = [Path(sys.executable).parent / "deno", "run", "--no-config", "--allow-read"]
    command = [*deno, HERE / "ask_lesson.ts", tmp_path / "lesson.html"]
    answers = json.loads(subprocess.check_output(command, input=json.dumps(addresses).encode()))
    for address, ours in zip(addresses, answers, strict=True):
        theirs = client.get(address).raise_for_status()
        if "npy" in address:
            files = base64.b64decode(ours), theirs.content
            arrays = [np.load(io.BytesIO(file)) for file in files]
            np.testing.assert_allclose(*arrays, atol=1e-5, strict=True)
        else:
            assert alike(ours, theirs.json()), address
