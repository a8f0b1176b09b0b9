"""Paths over REST."""

import csv
import json

import pytest

from exploded.analysis import branches, paths

PAIR = {"toward": 99, "against": 100}
TINY = {"model": "tiny", "prompt": "abcab"}, {"prompt": "abdab"}, PAIR
TOWERS = (
    {"model": "textbook", "ids": [2, 0, 3, 1], "target": [2, 0]},
    {"ids": [2, 3, 3, 1]},
    {"toward": 0, "against": 1},
)


def made(client, recipe):
    return client.post("/api/runs", json=recipe).json()["id"]


def asked(client, run, **options):
    return client.get(f"/api/runs/{run}/paths", params=options)


@pytest.mark.parametrize("patches", [False, True])
@pytest.mark.parametrize(("recipe", "other", "pair"), [TINY, TOWERS])
def test_the_edits_that_it_sends_have_the_effects_that_it_tells(
    client, recipe, other, pair, patches
):
    source = {"source": made(client, recipe | other)} if patches else {}
    answer = asked(client, made(client, recipe), **pair, **source).json()

    def measure(edits):
        run = made(client, recipe | {"edits": edits})
        return client.get(f"/api/runs/{run}/measure", params=pair).json()

    assert answer["settled"] and answer["threads"]
    for each in answer["threads"][:4] + answer["mlps"][:2]:
        assert each["effect"] == pytest.approx(measure([]) - measure(each["edits"]), abs=1e-3)
    edits = [edit for n in answer["check"]["threads"] for edit in answer["threads"][n]["edits"]]
    assert answer["check"]["value"] == pytest.approx(measure(edits), abs=1e-3)


def test_a_stream_goes_from_the_estimate_to_the_plain_answer(client, monkeypatch):
    monkeypatch.setattr(branches, "BATCH_ROWS", 20)
    run = made(client, TINY[0])
    text = client.get(f"/api/runs/{run}/paths", headers={"Accept": "text/event-stream"}).text
    answers = [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data:")]
    counts = [sum(each["measured"] for each in answer["threads"]) for answer in answers]
    assert counts == sorted(counts) and counts[0] == 0 < counts[1] < counts[-1]
    assert [answer["settled"] for answer in answers] == [False] * (len(answers) - 1) + [True]
    assert answers[-1] == asked(client, run).json()


def test_by_attention_there_are_weights_and_no_effects(client):
    answer = asked(client, made(client, TINY[0]), mode="attention").json()
    induction = next(each for each in answer["threads"] if (each["block"], each["head"]) == (1, 0))
    assert (induction["token"], induction["source"]) == (4, 2) and induction["weight"] > 0.9
    assert {each["effect"] for each in answer["threads"]} == {None}


def test_its_table_has_a_row_for_each_thread_mlp_and_word(client):
    run = made(client, TINY[0] | {"prompt": "a=ca="})
    answer = asked(client, run).json()
    rows = list(
        csv.DictReader(asked(client, run, format="csv").content.decode("utf-8-sig").splitlines())
    )
    effects = [each["effect"] for name in ("threads", "mlps", "tokens") for each in answer[name]]
    assert [float(row["effect"]) for row in rows] == effects
    assert (rows[-1]["kind"], rows[-1]["token text"]) == ("word", "'=")


def test_what_is_not_finite_is_null(client):
    """The source overflows at a token that its last one does not look at."""
    vast = {"kind": "scale", "name": "blocks.1.attn.v", "index": "1", "value": 1e38}
    blind = {"kind": "zero", "name": "blocks.1.attn.pattern", "index": ":,-1,1"}
    source = made(client, TINY[0] | {"edits": [vast, vast, blind]})
    answer = asked(client, made(client, TINY[0]), source=source).json()
    assert answer["settled"] and answer["tokens"][1]["effect"] is None


def test_bad_input_is_refused_before_a_stream_begins(client):
    run, longer = (made(client, TINY[0] | {"prompt": text}) for text in ("abc", "abcd"))
    for options, cause in [
        ({"source": longer}, "same length"),
        ({"source": made(client, TOWERS[0])}, "not of the same shape"),
        ({"toward": 256}, "vocabulary"),
        ({"position": 3}, "prompt"),
        ({"mode": "attention", "toward": 97}, "takes no"),
    ]:
        stream = {"Accept": "text/event-stream"}
        refusal = client.get(f"/api/runs/{run}/paths", params=options, headers=stream)
        assert refusal.is_client_error and cause in refusal.json()["detail"]


def test_its_memory_is_claimed_while_it_measures_and_refused_past_the_budget(client, monkeypatch):
    run, store = made(client, TINY[0]), client.app.state.store
    before, size, used = store.budget.used, paths.bytes_for(store.run(run)), []
    measured = branches.Branches.measured

    def noting(*arguments):
        used.append(store.budget.used)
        return measured(*arguments)

    monkeypatch.setattr(branches.Branches, "measured", noting)
    client.get(f"/api/runs/{run}/paths", headers={"Accept": "text/event-stream"})
    assert used[0] >= before + size > store.budget.used
    store.budget.total = before + size // 2
    assert "--memory" in asked(client, run).json()["detail"]
