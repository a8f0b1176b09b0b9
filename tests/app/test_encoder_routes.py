"""Masked words, labels and pairs of sentences: over REST, in a terminal and in a lesson."""

import base64
import csv
import gzip
import json
import re

import pytest
from fastapi.testclient import TestClient

from command_line import exploded
from exploded.devices import choose_device
from exploded_app.lesson.export import page_of
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from worded import folder, worded

MASKED, MOODS, TAGS = "bert-masked-gamma-beta", "bert-text-label", "bert-token-label"
MANY, SCORES, HEADLESS = "xlm-roberta-many-labels", "distilbert-regression", "bert-no-head"
PAIR = {"prompt": "The playing [MASK]", "pair": "a  dog"}


def served(case):
    catalogue = Catalogue(choose_device("cpu"), str(folder(case)))
    client = TestClient(create_app(catalogue), "http://127.0.0.1:8765/api/")
    return client, catalogue.default.preset.id


def test_a_run_says_where_each_token_came_from_and_where_the_answer_is():
    client, id = served(MASKED)
    model = client.get(f"models/{id}").json()
    assert (model["mask_token"], model["takes_pair"], model["labels"]) == ("[MASK]", True, [])
    assert "[MASK]" in model["prompt"]
    assert [stack["task"] for stack in model["stacks"]] == ["masked_token"]

    # [CLS] the play ##ing [MASK] [SEP] a dog [SEP]
    run = client.post("runs", json={"model": id, **PAIR}).json()
    assert (run["typed"], run["offsets"]) == ([1, 5], [[0, 3], [4, 8], [8, 11], [12, 18]])
    assert (run["pair_typed"], run["pair_offsets"]) == ([6, 8], [[0, 1], [3, 6]])
    assert run["sentences"] == [0] * 6 + [1] * 3
    assert [at for at, special in enumerate(run["special"]) if special] == [0, 5, 8]
    assert (run["answer_position"], run["mask"]["id"], run["mask"]["text"]) == (4, 4, "[MASK]")
    for question in "top?", "lens?", "depth?", "attribution?toward=5&", "gradients/embed?toward=5&":
        url = f"runs/{run['id']}/{question}"
        assert client.get(url).json() == client.get(f"{url}position=4").json()
        assert client.get(url).json() != client.get(f"{url}position=-1").json()

    for refused in (
        client.post("generate", json={"model": id, "prompt": "the"}),
        client.get(f"runs/{run['id']}/losses"),
        client.get(f"runs/{run['id']}/gradients/embed"),
    ):
        assert refused.is_client_error
        assert "predicts no next token" in refused.json()["detail"]


@pytest.mark.parametrize("case", [MOODS, SCORES])
def test_labels_are_the_answers(case):
    client, id = served(case)
    run = client.post("runs", json={"model": id, "prompt": "the cat"}).json()
    logits = client.get(f"runs/{run['id']}/tensors/logits?index=0").json()["values"]
    expected = dict(zip(("sad", "calm", "glad"), logits, strict=True))
    assert {each["text"]: each["logit"] for each in run["top"]} == pytest.approx(expected)
    assert (run["top"][0]["probability"] is None) == (case == SCORES)
    assert client.get(f"runs/{run['id']}/paths").json()["toward"]["text"] == run["top"][0]["text"]

    url, lead = f"runs/{run['id']}/attribution?toward=2&against=0", logits[2] - logits[0]
    assert "not exact" in client.get(url).json()["caveat"]
    shares = csv.DictReader(client.get(f"{url}&format=csv").text.splitlines())
    assert sum(float(row["share"]) for row in shares) == pytest.approx(lead, abs=1e-4)
    pair = {"prompt": "the cat", "toward": "glad", "against": "sad"}
    swept = client.post("sweeps", json={"model": id, "kind": "ablate_heads", "pairs": [pair]})
    assert swept.json()["unedited"] == pytest.approx([lead], abs=1e-4)


def test_the_command_prints_what_each_kind_of_model_answers():
    def printed(case, *more):
        return exploded("run", "the [MASK] sat", "-m", folder(case), *more)

    gap = worded(MASKED).run("the [MASK] sat", pair="a dog").top()[0]
    out = printed(MASKED, "--pair", "a dog").out
    assert re.search(
        rf'token at 2\n +{gap.probability:.2%} +{gap.id} +"{re.escape(gap.text)}"', out
    )
    assert f'filled in: "the {gap.text} sat a dog"'.replace(" ##", "") in out
    best = worded(SCORES).run("the [MASK] sat").top()[0]
    assert re.search(rf'score +id +label\n *{best.logit:.4g} +{best.id} +"', printed(SCORES).out)
    tags = worded(TAGS).run("the [MASK] sat")["logits"].argmax(axis=-1).tolist()
    assert [each["id"] for each in json.loads(printed(TAGS, "--json").out)["labels"]] == tags
    assert re.findall(r'"LABEL_(\d)"', printed(TAGS).out) == list(map(str, tags))
    headless = printed(HEADLESS)
    assert (headless.status, "predicts nothing" in headless.err) == (0, True)
    assert "cannot write" in exploded("generate", "the", "-m", folder(MOODS)).err


@pytest.mark.parametrize("case", [MASKED, MANY, SCORES, HEADLESS])
@pytest.mark.usefixtures("built_page")
def test_a_lesson_holds_a_pair_and_the_answers_at_their_default_position(case):
    run = worded(case).run("the [MASK]", pair="playing")
    html = page_of(run, "whole=on&plates=gradient")
    index = json.loads(gzip.decompress(base64.b64decode(re.search('-index">([^<]*)', html)[1])))
    [made] = (each for each in index["entries"] if each["route"] == "make_run")
    assert (made["query"]["prompt"], made["query"]["pair"]) == ("the [MASK]", "playing")
    assert [token["id"] for token in made["answer"]["tokens"]] == list(run.ids)
    if case == HEADLESS:
        return
    assert not [each for each in index["entries"] if "refusal" in each]
    defaults = {
        each["route"]: each["answer"]
        for each in index["entries"]
        if "answer" in each and (each["query"] or {}).get("position", 0) is None
    }
    assert defaults["read_top"][0]["text"] == run.top()[0].text
    assert defaults["read_paths"]["position"] == run.answer_position
    assert defaults["read_attribution"]["caveat"]
