"""A lesson's format, its rounding, and writing its file from the server, a terminal and Python."""

import base64
import gzip
import json
import re
import shutil
import weakref
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from command_line import exploded
from exploded import Edit
from exploded.devices import choose_device
from exploded_app.lesson import export, views
from exploded_app.lesson.answers import UNSTORED
from exploded_app.lesson.export import page_of
from exploded_app.models.catalogue import Catalogue
from exploded_app.routes import rounding
from exploded_app.runs.store import RunStore
from exploded_app.server import create_app

SAMPLE = Path(__file__).parent / "fixtures/lesson-version-1.html"
CHECKPOINT = Path(__file__).parents[1] / "engine/fixtures/checkpoints/gpt2-tanh-gelu"

pytestmark = pytest.mark.usefixtures("built_page")


def blob(html, name):
    return gzip.decompress(base64.b64decode(re.search(f'id="blob-{name}">([^<]*)', html)[1]))


def entries(html, route):
    return [each for each in json.loads(blob(html, "index"))["entries"] if each["route"] == route]


def stored(html, name):
    """That intermediate, in each of the file's runs."""
    tensors = {each["path"]: each["tensor"] for each in entries(html, "read_tensor")}
    for run in entries(html, "make_run"):
        entry = tensors[f"runs/{run['answer']['id']}/tensors/{name}"]
        planes = np.frombuffer(blob(html, entry["blob"]), np.uint8).reshape(4, -1)
        yield planes.T.copy().view("<f4").reshape(entry["shape"])


@given(arrays(np.float32, 16), st.sampled_from([rounding.COARSE, rounding.FINE, rounding.EXACT]))
def test_rounding_keeps_its_bound_over_all_of_float32s_range(values, bits):
    shorter = rounding.rounded(values, bits)
    bound = 0 if bits == rounding.EXACT else 2.0**-bits
    np.testing.assert_allclose(shorter.astype(float), values.astype(float), bound, atol=1e-38)


def test_a_lesson_of_version_1_still_exports(tmp_path, load):
    result = exploded("export", "--lesson", SAMPLE, "-o", tmp_path / "again.html")
    assert result.status == 0, result.err
    html = (tmp_path / "again.html").read_text("utf-8")
    lesson = views.read(html, "")
    assert lesson.title == "Repeats & <towers>"
    assert [view.title for view in lesson.views] == ["A repeat", "Head off", ""]
    assert lesson.views[1].note == "</script>"
    off = Edit.zero("blocks.1.attn.z", (slice(None), 0))
    expected = [load("tiny").run("abcab"), load("tiny").run("abcab", edits=[off])]
    expected.append(load("textbook").run([2, 0, 3, 1], target="2 0 3 1"))
    for logits, run in zip(stored(html, "logits"), expected, strict=True):
        np.testing.assert_allclose(logits, run["logits"], atol=1e-4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SAMPLE.read_text("utf-8").replace('"version": 1', '"version": 2'), "version 2, and this"),
        (SAMPLE.read_text("utf-8")[:500], "not a lesson, or it is damaged"),
        ("<html>Another page</html>", "not a lesson"),
        ("[" * 10**5, "not a lesson"),
        ('{"views": [{"title": "No link"}]}', "views.0.link"),
        (
            '{"views": [{"link": "model=tiny"}, {"title": "Two", "link": "model=x"}]}',
            "View 2, 'Two'",
        ),
        ('{"views": [{"link": "model=tiny&edits=zero+blocks.7.attn.z"}]}', "blocks.7.attn.z"),
        ('{"views": [{"link": "model=llama-3-8b&prompt=Hi"}]}', "exploded download llama-3-8b"),
    ],
    ids=range(8),
)
def test_a_failed_export_says_why_and_leaves_the_earlier_file(tmp_path, text, words):
    (tmp_path / "views").write_text(text, "utf-8")
    (tmp_path / "out.html").write_text("earlier")
    result = exploded("export", "--lesson", tmp_path / "views", "-o", tmp_path / "out.html")
    assert (result.status, words in result.err) == (1, True), result.err
    assert (tmp_path / "out.html").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_file_has_licences_and_a_policy_but_no_token_and_no_path(tmp_path):
    link = "http://127.0.0.1:8765/?token=SECRET#model=local/gpt2-tanh-gelu&ids=1,2,3"
    result = exploded("export", "-m", CHECKPOINT, "--link", link, "-o", tmp_path / "out.html")
    assert result.status == 0, result.err
    html = (tmp_path / "out.html").read_text("utf-8")
    readable = html + "".join(blob(html, name).decode() for name in ("index", "page", "style"))
    for private in "SECRET", "127.0.0.1:8765", str(Path(__file__).parents[2]), str(tmp_path):
        assert private not in readable
    assert all(f"===== {name} " in html for name in ("three", "preact", "plotly"))
    assert "content=\"default-src 'none';" in html
    assert "url(." not in blob(html, "style").decode()


EDITING = "model=tiny&prompt=ab&mode=edit"


@pytest.mark.parametrize(
    ("shown", "hidden"),
    [
        ("sheet=compare&compare=tiny,gpt3", "model=textbook&prompt=1+3+3+7&source=SECRET"),
        ("model=tiny&prompt=ab", "source=SECRET&word=SECRET&compare=local/SECRET,tiny"),
        ("model=tiny&prompt=ab", "target=SECRET&toward=83&track=83&walk=logits*1,83&from=SECRET"),
        ("model=tiny&prompt=ab", "tour=13&before_tour=prompt%3DSECRET"),
        ("model=design&mode=edit&tool=patch", "prompt=SECRET&source=SECRET"),
        ("model=gpt3&mode=edit&tool=patch", "source=SECRET"),
        (f"{EDITING}&tool=patch&source=cd", 'rival=SECRET&pairs=prompt:"SECRET"'),
        (f'{EDITING}&tool=sweep&sweep=ablate_heads&pairs=prompt:"c"', "source=SECRET"),
    ],
    ids=range(8),
)
def test_a_file_holds_only_what_its_view_shows(client, shown, hidden):
    link = f"{shown}&{hidden}".replace('prompt:"c"', 'prompt:"c"+source:"SECRET"')
    html = client.post("/api/lessons", json={"views": [{"link": link}]}).raise_for_status().text
    assert parse_qsl(views.read(html, "").views[0].link) == parse_qsl(shown)
    index = blob(html, "index").decode()
    assert "SECRET" not in html + index
    prompts = [run["query"]["prompt"] for run in entries(html, "make_run")]
    assert prompts == (["ab"] if "prompt" in shown else [])


SWEEP = "model=tiny&prompt=abcab&mode=edit&tool=sweep&swept=on&sweep=ablate_heads"


def test_a_views_sweep_is_stored_once_and_counts_towards_the_progress(load):
    links = [SWEEP, f"{SWEEP}&edits=zero+blocks.1.attn.z+:,0"]
    lesson, told = views.Lesson(views=[views.View(link=link) for link in links]), []
    store = RunStore(Catalogue(choose_device("cpu"), "tiny"))
    html = export.Export(store, lesson).html(lambda *progress: told.append(progress)).decode()
    [values] = [each["answer"]["mean"] for each in entries(html, "make_sweep")]
    [measure] = [each["answer"] for each in entries(html, "read_measure")]
    assert measure == pytest.approx(values[1][0], abs=1e-3)
    for block, head in np.ndindex(np.shape(values)):
        off = Edit.zero(f"blocks.{block}.attn.z", (slice(None), head))
        chance = load("tiny").run("abcab", edits=[off])["probs"][-1, ord("c")]
        assert values[block][head] == pytest.approx(np.log(chance), abs=1e-3)
    done, total = zip(*told, strict=True)
    assert done[-1] == total[0] and len({each for each in done if each > 10}) > 2


def test_each_of_a_lessons_sweeps_claims_its_memory_and_gives_it_back(client, monkeypatch):
    budget, held = client.app.state.store.budget, []
    claim = budget.claim

    def watched(size, what, *rest, **more):
        made = claim(size, what, *rest, **more)
        if what == "This sweep":
            assert all(earlier() is None for earlier in held)
            held.append(weakref.ref(made))
        return made

    monkeypatch.setattr(budget, "claim", watched)
    lesson = {"views": [{"link": f"{SWEEP}&word={word}"} for word in "abc"]}
    assert (client.post("/api/lessons", json=lesson).status_code, len(held)) == (200, 3)


def test_a_lesson_that_is_too_large_is_refused_before_anything_runs(client, monkeypatch):
    monkeypatch.setattr(export, "MOST_BYTES", 3 * 10**6)
    links = ["model=tiny&prompt=a", f"model=tiny&prompt={'ab' * 128}"]
    answer = client.post("/api/lessons", json={"views": [{"link": link} for link in links]})
    assert answer.status_code == 400
    assert re.search(r"about \d+\.\d MB.*256 tokens.*view 2.*shorter", answer.json()["detail"])
    assert not client.app.state.store._runs


def test_every_call_has_offline_answers_or_a_stated_reason(load, tmp_path):
    fixtures = Path(__file__).parents[1] / "engine" / "fixtures"
    mixtures = fixtures / "adapters/mixtral-attention", fixtures / "checkpoints/mixtral-window-v4"
    catalogue = Catalogue(choose_device("cpu"), "tiny", *map(str, mixtures))
    load("tiny").survey(["abc" * 400], path=tmp_path / "survey.npz")
    catalogue.name_surveys([tmp_path / "survey.npz"])
    client = TestClient(create_app(catalogue), "http://127.0.0.1:8765")
    links = [
        "model=local/mixtral-attention&ids=3,1,4&baseline=local/mixtral-window-v4&whole=on",
        f"{SWEEP}&edits=zero+blocks.1.attn.z+:,0",
        "model=textbook&mode=trace&walk=probs*0,1&plates=gradient",
        "model=tiny&prompt=a&tab=head-examples&block=0&head=0",
        "model=tiny&prompt=a&tab=unit-examples&part=mlp.post&block=0&unit=0",
        "model=tiny&prompt=a&composes=on&tab=pieces&built=ab",
        "model=tiny&prompt=Z4+QZ&source=Z9+QZ&whole=on&by=circuit",
        "model=design?width=96",
        "sheet=learn&training=repeat-b1-h1-r1000-s0",  # It soon ends, at NaN.
    ]
    lesson = {"views": [{"link": link} for link in links]}
    html = client.post("/api/lessons", json=lesson).raise_for_status().text
    held = json.loads(blob(html, "index"))["entries"]
    assert [each for each in held if "refusal" in each] == []
    answered = {each["route"] for each in held}
    paths = client.app.openapi()["paths"]
    calls = {call["operationId"] for path in paths.values() for call in path.values()}
    assert calls - answered == UNSTORED.keys() and all(UNSTORED.values())


@pytest.mark.real_models
def test_gpt2_on_180_tokens_is_within_the_limit():
    store = RunStore(Catalogue(choose_device("cpu"), "gpt2"))
    view = views.View(link=f"model=gpt2&ids={','.join(['464'] * 180)}")
    assert export.Export(store, views.Lesson(views=[view])).size < 200 * 10**6


def test_a_full_disk_gets_advice_that_export_can_follow(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    result = exploded("export", "ab", "--model", "tiny", "-o", tmp_path / "lesson.html")
    assert "has 1.0 kB free. Choose shorter prompts or fewer views" in result.err
    assert (result.status, list(tmp_path.iterdir())) == (1, [])


def test_an_export_claims_its_memory():
    app = create_app(Catalogue(choose_device("cpu"), "tiny", memory=5 * 10**6))
    lesson = {"views": [{"link": "model=tiny"}]}
    answer = TestClient(app, "http://127.0.0.1:8765").post("/api/lessons", json=lesson)
    assert (answer.status_code, "This lesson needs" in answer.text) == (400, True)


def test_a_run_that_overflows_can_be_handed_out(client):
    link = "model=tiny&prompt=ab&edits=set+logits+0+value:1e39&threads=effect&toward=5"
    answer = client.post("/api/lessons", json={"views": [{"link": link}]})
    edited, baseline = stored(answer.text, "logits")
    assert np.isinf(edited).all(axis=1).tolist() == [True, False] and np.isfinite(baseline).all()
    assert any("not finite" in each.get("refusal", "") for each in entries(answer.text, "read_top"))


def test_a_run_from_python_keeps_an_edit_that_no_link_spells(load):
    edit = Edit.add("blocks.0.resid_post", 1, np.linspace(-3, 3, 90))
    run = load("tiny").run("abcab", edits=[edit])
    edited, baseline = stored(page_of(run, "block=0"), "logits")
    np.testing.assert_array_equal(edited, run["logits"])
    np.testing.assert_allclose(baseline, run.again([])["logits"], atol=1e-4)


@pytest.mark.real_models
def test_gpt2_on_14_tokens_is_under_15_mb_and_as_exact_as_it_says(load):
    run = load("gpt2").run("When Mary and John went to the store, John gave a drink to")
    html = page_of(run)
    assert len(run.ids) == 14 and len(html.encode()) < 15 * 10**6
    assert "within 0.05%" in json.loads(blob(html, "index"))["rounding"]
    bounds = {"attn.pattern": 0, "attn.scores": 0, "resid_post": 5e-4, "attn.result": 8e-3}
    for name, bound in bounds.items():
        [values] = stored(html, f"blocks.9.{name}")
        np.testing.assert_allclose(values, run[f"blocks.9.{name}"], bound)
    [probabilities] = stored(html, "probs")
    assert probabilities[-1, 5335] == run["probs"][-1, 5335] == pytest.approx(0.4460, abs=1e-4)


def test_a_comparison_keeps_what_its_bytes_are_counted_for(client):
    link = "sheet=compare&compare=tiny,gpt2&number_type=bfloat16&context_length=1000&batch_size=7"
    html = client.post("/api/lessons", json={"views": [{"link": link}]}).raise_for_status().text
    index = gzip.decompress(base64.b64decode(re.findall(r'id="blob-index"[^>]*>([^<]*)', html)[0]))
    assert str(7 * 1000 * 12 * 2 * 768 * 2) in index.decode()
    wrong = {"views": [{"link": link.replace("bfloat16", "bf16")}]}
    assert "number_type" in client.post("/api/lessons", json=wrong).text
