"""CSV answers hold the numbers of the JSON ones, and a spreadsheet leaves their text alone."""

import csv
import io

import numpy as np
import pytest

from exploded_app.routes import spreadsheet, tables


def rows(data):
    """What is not quoted comes as a number."""
    assert data.startswith(b"\xef\xbb\xbf")
    text = io.StringIO(data.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, quoting=csv.QUOTE_NONNUMERIC))


def both(client, path, **query):
    answer = client.get(f"/api/{path}", params={**query, "format": "csv"})
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    assert answer.headers["content-disposition"].endswith('.csv"')
    return rows(answer.content), client.get(f"/api/{path}", params=query).json()


@pytest.fixture
def run(client):
    return "runs/" + client.post("/api/runs", json={"model": "tiny", "prompt": "a=ba"}).json()["id"]


@pytest.fixture
def towers(client):
    recipe = {"model": "textbook", "ids": [2, 0, 3], "target": [1, 4]}
    return "runs/" + client.post("/api/runs", json=recipe).json()["id"]


@pytest.mark.parametrize(
    "text", ["=1+1", " =1+1", "+", "-1", "@A1", "\t=1", "\r", "＝1", "007", " 1/2", "TRUE", "'s"]
)
def test_text_that_a_spreadsheet_would_change_is_marked(text):
    assert rows(spreadsheet.of_records([{"a": text, "b": -1.5}]))[1] == ["'" + text, -1.5]


@pytest.mark.parametrize("text", [" the", "中文", "😀", 'a",=1', "a\nb", ",", " trueish"])
def test_other_text_is_left_as_it_is(text):
    assert rows(spreadsheet.of_records([{"a": text}])) == [["a"], [text]]


def test_a_tensor_has_its_indices_its_tokens_and_its_exact_values(client, run):
    table, tensor = both(
        client, f"{run}/tensors/blocks.*.attn.scores", index="1:,2", positions="3,1"
    )
    assert table[0] == ["block", "token", "token text", "key 3: a", "key 1: ="]
    assert [row[:3] for row in table[1:]] == [[1, 3, "a"], [1, 1, "'="]]
    assert table[2][3] == ""  # Masked.
    assert np.float32(table[1][3:]).tolist() == tensor["values"][0][0]


def test_an_axis_too_long_for_columns_runs_down(client, run, monkeypatch):
    monkeypatch.setattr(tables, "MOST_COLUMNS", 2)
    table, tensor = both(client, f"{run}/tensors/logits", index="-2:,99:96:-1")
    assert table[0] == ["token", "token text", "vocabulary", "vocabulary text", "value"]
    assert table[4][:4] == [3, "a", 99, "c"]
    assert np.float32([row[4] for row in table[1:]]).reshape(2, 3).tolist() == tensor["values"]


@pytest.mark.parametrize(
    ("query", "header", "count"),
    [
        ({"index": "0,0"}, ["value"], 1),
        ({"index": "0:0,:1"}, ["token", "channel 0"], 0),
        ({"fit": "2,2"}, ["token", "channel 0", "channel 45"], 2),
    ],
)
def test_a_cell_an_empty_slice_and_a_pooled_one_are_tables(client, run, query, header, count):
    table, _ = both(client, f"{run}/tensors/embed", **query)
    assert (table[0], len(table) - 1) == (header, count)


def test_each_tower_has_its_own_tokens(client, towers):
    table, _ = both(client, f"{towers}/tensors/decoder.blocks.0.cross_attn.pattern", index="0")
    assert table[0][2:] == ["source 0: 2", "source 1: 0", "source 2: 3"]
    assert [row[1] for row in table[1:]] == ["'1", "'4"]
    table, _ = both(client, f"{towers}/carried/encoder.blocks.0.attn")
    assert table[0] == ["head", "key 0: 2", "key 1: 0", "key 2: 3"]


@pytest.mark.parametrize(
    ("path", "query", "column", "same"),
    [
        ("top", {}, "probability", lambda top: [c["probability"] for c in top]),
        ("prediction", {"search": "b"}, "rank", lambda p: [c["rank"] for c in p["matches"]]),
        ("lens", {"count": 2}, "id", lambda lens: [c["id"] for row in lens for c in row]),
        ("lens/table", {"start": 1}, "logit", lambda t: [c["logit"] for row in t for c in row]),
        ("lens/rank", {"token": 97}, "rank", lambda ranks: [c["rank"] for c in ranks]),
        ("depth", {}, "attn_out", lambda depth: depth["attn_out"]),
        ("explain/logits", {"index": "3,61"}, "value", lambda e: [t["value"] for t in e["terms"]]),
        ("/head-roles", {}, "first", lambda roles: np.ravel(roles["first"]).tolist()),
        ("/neighbours/97", {}, "score", lambda near: [c["score"] for c in near]),
        ("/units/0/0", {}, "id", lambda u: [c["id"] for c in u["raised"] + u["lowered"]]),
    ],
)
def test_a_table_has_the_numbers_of_the_json(client, run, path, query, column, same):
    path = f"models/tiny{path}" if path[0] == "/" else f"{run}/{path}"
    (header, *table), answer = both(client, path, **query)
    assert [row[header.index(column)] for row in table] == same(answer) != []


def test_the_shares_of_a_logit_add_up_to_it(client, towers):
    (_, *table), split = both(client, f"{towers}/attribution", toward=1)
    assert ["decoder.blocks.1.cross_attn", 0, split["cross_heads"][1][0]] in table
    assert sum(row[2] for row in table) == pytest.approx(split["total"], abs=1e-4)


@pytest.mark.parametrize(("kind", "third"), [("patch_heads", "head"), ("patch_stream", "position")])
def test_a_sweep_has_a_row_for_each_result(client, kind, third):
    pair = {"prompt": "abdab", "source": {"prompt": "abcab"}, "toward": "c"}
    recipe = {"model": "tiny", "kind": kind, "pairs": [pair]}
    header, *table = rows(client.post("/api/sweeps?format=csv", json=recipe).content)
    results = np.ravel(client.post("/api/sweeps", json=recipe).json()["results"])
    assert header[:3] == ["pair", "part", third]
    assert {row[header.index("measure")] for row in table} == {"log-probability"}
    assert [row[header.index("result")] for row in table] == pytest.approx(results)
