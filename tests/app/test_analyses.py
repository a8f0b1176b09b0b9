"""Generation, edits, causes and the other questions, over REST."""

import json

import numpy as np
import pytest

import exploded

RECIPE = {"model": "tiny", "prompt": "abcdab"}
PAIR = {"prompt": "abxdab", "source": {"prompt": "abcdab"}, "toward": "c", "against": ord("x")}
SWEEP = {"model": "tiny", "kind": "patch_heads", "pairs": [PAIR]}


def events(client, path, body):
    answer = client.post(f"/api/{path}", json=body, headers={"Accept": "text/event-stream"})
    pairs = [event.split("\n") for event in answer.text.strip().split("\n\n")]
    return [(kind[7:], json.loads(data[6:])) for kind, data in pairs]


def post(client, **changes):
    return client.post("/api/runs", json=RECIPE | changes).json()


@pytest.fixture
def get(client):
    return lambda path: client.get(f"/api/runs/{post(client)['id']}/{path}").json()


def test_each_generated_token_has_its_run(client):
    *tokens, stop = events(client, "generate", RECIPE | {"max_tokens": 3, "temperature": 0})
    assert [data["text"] for _, data in tokens] == list("cda")
    assert stop == ("stop", {"reason": "max_tokens"})
    assert client.get(f"/api/runs/{tokens[-1][1]['run']}/tensors/embed").json()["shape"] == [9, 90]
    assert tokens[-1][1]["run"] == post(client, prompt="abcdabcda")["id"]


def test_generation_regroups_a_split_character_and_stops_at_the_context(client):
    body = {"model": "tiny", "ids": list(("xé" * 86).encode()[2:-1]), "temperature": 0}
    (_, token), (_, stop) = events(client, "generate", body)
    assert [each["character"] for each in token["tokens"]] == ["é", "é"]
    assert stop["reason"] == "context"


def test_an_edit_changes_the_run_and_its_id(client):
    cut = post(client, edits=[{"kind": "zero", "name": "blocks.1.attn.z", "index": ":,0"}])
    assert cut["id"] != post(client)["id"]
    assert cut["top"][0]["probability"] < 0.01 < post(client)["top"][0]["probability"]
    assert post(client, positions=False)["top"][0]["probability"] < 0.5


def test_a_patch_keeps_its_place_when_the_prompt_grows(client):
    patch = {"kind": "patch", "name": "embed", "index": "2", "source": {"prompt": "abxdab"}}
    assert post(client, edits=[patch])["top"][0]["text"] == "x"
    grown = post(client, prompt="abcdabq", edits=[patch | {"index": "", "length": 6}])
    assert client.get(f"/api/runs/{grown['id']}/top?position=5").json()[0]["text"] == "x"


def test_steering_adds_a_difference_of_prompts(client):
    steer = {"kind": "steer", "name": "embed", "index": "2"}
    steer |= {"source": {"prompt": "x"}, "baseline": {"prompt": "c"}}
    assert post(client, edits=[steer])["top"][0]["text"] == "x"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"kind": "scale"}, "takes only a `value`"),
        ({"kind": "zero", "value": 1}, "takes no `value`"),
        ({"kind": "patch"}, "a `source`"),
        ({"kind": "patch", "source": {"prompt": "a"}}, "same length"),
        ({"kind": "add", "value": [[1], [1, 2]]}, "a number or an array"),
        ({"kind": "set", "name": "logits", "value": 1e39}, "not finite"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(client, edit, cause):
    assert cause in post(client, edits=[{"name": "embed"} | edit])["detail"]


def test_an_explanation_has_null_for_a_masked_score(get):
    masked = get("explain/blocks.0.attn.scores?index=0,0,1")
    assert (masked["value"], masked["terms"][0]["factors"][0]["name"]) == (None, "mask")
    (term,) = get("explain/embed?index=0,1")["terms"]
    assert term["sources"] == [["embed.weight", [ord("a"), 1]]]


def test_a_logits_pieces_add_up(get):
    split = get("attribution?toward=99&against=100")
    assert sum(split["mlps"]) == pytest.approx(split["total"], rel=1e-4)
    units = get("attribution/1/units?toward=99&against=100")["values"]
    assert sum(units) == pytest.approx(split["mlps"][1], rel=1e-4)
    assert get("attribution/1/sources?toward=99&positions=0,2")["shape"] == [4, 2]


def test_a_sweep_streams_its_rows_and_then_the_same_answer(client, load):
    *rows, (_, answer) = events(client, "sweeps", SWEEP)
    assert answer == client.post("/api/sweeps", json=SWEEP).json()
    assert [row["values"] for _, row in rows] == answer["mean"]
    runs = map(load("tiny").run, ("abxdab", "abcdab"))
    np.testing.assert_allclose(answer["mean"], exploded.patch_heads(*runs, "c", "x"), atol=1e-3)
    assert answer["unedited"][0] < 0 < answer["source"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"prompt": "a"}, "same length"),
        ({"toward": "cd"}, "is 2 tokens"),
        ({"source": None}, "source"),
    ],
)
def test_a_bad_pair_is_refused_with_its_cause(client, change, cause):
    answer = client.post("/api/sweeps", json=SWEEP | {"pairs": [PAIR | change]})
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)


def test_a_star_stacks_every_block(get):
    stacked = get("tensors/blocks.*.attn.pattern?index=:,0,-1")
    assert stacked["axes"] == ["block", "key"]
    assert np.argmax(stacked["values"], axis=1).tolist() == [4, 2]


def test_depth_and_the_lens_follow_the_induction_head(get):
    assert get("depth")["attn_out"][1] == pytest.approx(8**0.5, rel=0.1)
    assert [cell["text"] for cell in get("lens/table?start=4")[1]] == ["b", "c"]
    assert get("lens/rank?token=99")[1]["rank"] == 1
    assert get("prediction?top_k=1")["entropy"] == 0


def test_questions_about_weights_need_no_run(client):
    def get(path):
        return client.get(f"/api/models/tiny/{path}").json()

    assert get("weights/embed.weight?index=97,:8")["values"] == [-1, 1, 1, -1, -1, -1, -1, 1]
    assert get("head-roles")["induction"][1][0] > 0.9
    assert get("neighbours/97")[0]["score"] == pytest.approx(6 / 8)
    assert get("units/1/0")["raised"][0]["id"] >= 128
    curve = client.get("/api/activations/relu").json()
    assert curve["y"] == [max(x, 0) for x in curve["x"]]


def test_a_design_with_llamas_choices_has_llamas_count(client):
    choices = {"width": 4096, "blocks": 32, "heads": 32, "kv_heads": 8, "units": 14336}
    choices |= {"vocabulary": 128256, "norm": "rms", "positions": "rotary", "gated": True}
    design = client.get("/api/design", params=choices | {"bias": False, "tied": False}).json()
    assert (design["parameters"], design["state"]) == (8_030_261_248, "unpublished")
    assert "does not split" in client.get("/api/design?heads=7").json()["detail"]
    assert "from 1 to 256" in client.get("/api/design?blocks=999").json()["detail"]
    assert "width is 0" in client.get("/api/design?width=0").json()["detail"]


def test_without_positions_a_patch_gives_what_its_sweep_does(client):
    swept = client.post("/api/sweeps", json=SWEEP | {"positions": False}).json()["mean"]
    patch = {"kind": "patch", "name": "blocks.1.attn.z", "index": ":,0", "source": PAIR["source"]}
    run = post(client, prompt=PAIR["prompt"], positions=False, edits=[patch])
    split = client.get(f"/api/runs/{run['id']}/attribution?toward=99&against=120").json()
    assert split["total"] == pytest.approx(swept[1][0], abs=1e-3)


def test_the_steps_are_named_in_their_table_and_only_a_pattern_has_them(client, get):
    name, run = "blocks.1.attn.pattern", f"/api/runs/{post(client)['id']}"
    names = ["product", "scale", "mask", "exp", "softmax"]
    assert [step["name"] for step in get(f"steps/{name}")] == names
    lines = client.get(f"{run}/tensors/{name}/steps?index=0,5&format=csv").text.splitlines()
    assert [line.split(",")[1].strip('"') for line in lines[1:]] == names
    for route in "steps/embed", "tensors/embed/mean", "tensors/probs/carried":
        assert "is no attention pattern" in get(route)["detail"]
