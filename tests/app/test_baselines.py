"""A base and its adapter over REST and on the command line."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import command_line
import exploded
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app

FIXTURES = Path(__file__).parents[1] / "engine" / "fixtures"
IDS = [3, 1, 4, 1, 5]


@pytest.mark.parametrize(
    ("tuned", "base", "given", "last"),
    [
        ("llama-patterns", "llama-full-untied", {"ids": IDS}, "ln_final.out"),
        ("t5-gated", "t5-gated-untied-v4", {"ids": IDS, "target": [0, 2]}, "decoder.ln_final.out"),
    ],
)
def test_parting_patching_and_sweeping_across_two_models(tuned, base, given, last):
    folders = [str(FIXTURES / "adapters" / tuned), str(FIXTURES / "checkpoints" / base)]
    app = create_app(Catalogue(choose_device("cpu"), *folders, "tiny", shared=True))
    client, (own, other) = TestClient(app, "http://127.0.0.1:8765"), map(exploded.load, folders)
    tuned, base, run = f"local/{tuned}", f"local/{base}", own.run(IDS, target=given.get("target"))

    def post(path, **body):
        return client.post(f"/api/{path}", json=body).json()

    shapes = {each["id"]: each["shape"] for each in client.get("/api/models").json()["models"]}
    assert shapes[tuned] == shapes[base] != shapes["tiny"]
    ours, theirs = (post("runs", model=id, **given) for id in (tuned, base))
    found = client.get(f"/api/runs/{ours['id']}/parting", params={"baseline": theirs["id"]}).json()
    assert found["stream"] == pytest.approx(run.parting(run.on(other)).stream)

    patch = {"kind": "patch", "name": last, "model": base}
    patched = post("runs", model=tuned, **given, edits=[patch])
    now, wanted, before = (each["top"][0]["logit"] for each in (patched, theirs, ours))
    assert now == pytest.approx(wanted, 1e-4) != before
    pairs = [given | {"toward": 7}]
    swept = post("sweeps", model=tuned, source_model=base, kind="patch_heads", pairs=pairs)
    assert swept["mean"] == pytest.approx(exploded.patch_heads(run, run.on(other), 7), abs=1e-5)

    for changes, cause in [
        ({"model": "tiny"}, "not of the same shape"),
        ({"model": folders[1]}, "has no model"),
        ({"kind": "zero"}, "Only a `patch`"),
    ]:
        assert cause in post("runs", model=tuned, **given, edits=[patch | changes])["detail"]


def test_an_edit_on_the_command_line_patches_from_another_model():
    tuned, base = FIXTURES / "adapters/llama-patterns", FIXTURES / "checkpoints/llama-full-untied"
    edit = f"patch ln_final.out model:{json.dumps(str(base))}"
    result = command_line.exploded("run", "3 1 4", "-m", str(tuned), "--edit", edit, "--json")
    [expected] = exploded.load(base).run([3, 1, 4]).top(1)
    assert json.loads(result.out)["top"][0]["logit"] == pytest.approx(expected.logit, 1e-4)
