"""What an export makes of typed links and files, and of lessons that ask for too much."""

import json
import re
import tracemalloc
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from command_line import exploded
from exploded import Error
from exploded.devices import choose_device
from exploded_app.lesson import fields, page, views
from exploded_app.lesson.export import Export
from exploded_app.models.catalogue import Catalogue
from exploded_app.runs.store import RunStore
from exploded_app.server import create_app

PAGE = Path(__file__).parents[2] / "static/src"

pytestmark = pytest.mark.usefixtures("built_page")


def post(client, *links):
    body = json.dumps({"views": [{"link": link} for link in links]})
    return client.post("/api/lessons", content=body, headers={"content-type": "application/json"})


def fields_in(html):
    """Read as a browser reads them."""
    lesson = json.loads(re.search('id="exploded-lesson">([^<]*)', html)[1])
    return dict(parse_qsl(lesson["views"][0]["link"]))


def comparisons(count, blocks):
    designs = [f"design?blocks={blocks}&context={n + 1}" for n in range(2 * count)]
    pairs = [",".join(designs[n::count]) for n in range(count)]
    return [urlencode({"sheet": "compare", "compare": pair}) for pair in pairs]


def test_a_link_may_have_the_pages_fields_and_no_others():
    source = "".join(file.read_text("utf-8") for file in PAGE.rglob("*.ts*"))
    assert sorted(fields.NAMES) == sorted(re.findall(r'\blinked(?:<.*>)?\(\s*"(\w+)"', source))


@pytest.mark.parametrize(
    ("link", "meant"),
    [
        ("model=tiny&prompt=I write C# daily", {"prompt": "I write C# daily"}),
        (" localhost:8765/?token=SECRET#prompt=C#, 100% a=b?", {"prompt": "C#, 100% a=b?"}),
        ("model=tiny&ids=97, 98, 99", {"ids": "97,98,99"}),
        ("ids=[97 98]&block= 1", {"ids": "97,98", "block": "1"}),
        ("localhost:8765/?token=SECRET", {}),
        ("class.example?pass=SECRET", {}),
        ("me:SECRET@class.example:8765", {}),
        ("https://me:SECRET@class.example/SECRET/?a=SECRET#head=1", {"head": "1"}),
        ("token=SECRET#head=1", {"head": "1"}),
        ("head=1&token=SECRET", {"head": "1"}),
    ],
)
def test_a_typed_link_gives_its_view_and_nothing_else(tmp_path, link, meant):
    result = exploded("export", "-m", "tiny", "--link", link, "-o", tmp_path / "out.html")
    assert result.status == 0, result.err
    html = (tmp_path / "out.html").read_text("utf-8")
    assert fields_in(html) == {"model": "tiny", **meant} and "SECRET" not in html


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("SECRET", "not NAME=VALUE"),
        ("prompt=salt & pepper", "%26"),
        ("prompt=C++ daily", "%2B"),
        ("prompt=caf%E9", "not UTF-8"),
        ("prompt=a\ud800", "not UTF-8"),
        ("promt=a", "Did you mean 'prompt'"),
        ("api_key=SECRET", "no field 'api_key'"),
        ("#prompt=a?token=SECRET", "access token"),
        ("model=design%3Ftoken%3DSECRET", "design's 'token'"),
        ("localhost:8765/?prompt=a", "follow #"),
        ("prompt=a&prompt=b", "prompt twice"),
        ("ids=97,x", "97,98,99"),
        ("chat=yes", "on or off"),
        ("block=-1", "whole number"),
        ("temperature=0,5", "from 0 to 2"),
        ("edits=" + "zero embed;" * 257, "257 edits, and the limit is 256"),
        ('edits=patch embed 0 source:"\\ud800"', "not an edit"),
        ("prompt=a&mode=edit&tool=sweep&swept=on&pairs=prompt:3", "pairs cannot be read"),
        ("prompt=a&mode=edit&tool=sweep&swept=on&source=ab", "prompts of the same length"),
        ("mode=edit&tool=sweep&swept=on&pairs=" + 'prompt:"a";' * 64, "65 pairs"),
        ("edits=set embed 0 value:" + "[" * 5000, "not an edit"),
    ],
    ids=lambda text: ascii(text)[:30],
)
def test_a_link_that_would_show_another_view_is_refused(client, link, words):
    answer = post(client, link)
    assert (answer.status_code, words in answer.json()["detail"]) == (400, True), answer.text
    assert "SECRET" not in answer.text


ODD = ["\ud800", "\0", "", "-1", "0", "1", "9" * 15, "9" * 5000, "1,2", "on", "nan", "é", "%ff"]
ODD += ["textbook", "packed-block", "gpt3", "design", "compare", "design?width=0", "logits*0,999"]
ODD += [f"{kind} embed 0 {rest}" for kind in ("set", "patch") for rest in ("value:NaN", "held:1")]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.dictionaries(st.sampled_from(fields.NAMES), st.sampled_from(ODD), max_size=3))
def test_any_link_is_planned_or_refused(chosen):
    link = "&".join(f"{name}={value}" for name, value in chosen.items())
    store = RunStore(Catalogue(choose_device("cpu"), "tiny"))
    try:
        export = Export(store, views.checked({"views": [{"link": link}]}, ""))
    except Error as error:
        assert str(error).encode()
    else:
        assert dict(parse_qsl(export.lesson.views[0].link)).keys() <= {"model", "compare", *chosen}


@pytest.mark.parametrize("empty", ["scale embed 2:2 value:2", "zero blocks.0.attn.z :,3:1"])
def test_a_saved_view_loses_only_an_edit_that_picks_nothing(client, tmp_path, empty):
    kept = ["zero blocks.1.attn.z :,0", 'patch embed -1 source:"a;b;c"']
    edits = ";".join([kept[0], empty, kept[1]])
    link = urlencode({"model": "tiny", "prompt": "abcab", "edits": edits})
    saved, out = tmp_path / "saved.json", tmp_path / "out.html"
    saved.write_text(json.dumps({"views": [{"link": link}]}))
    assert exploded("export", "--lesson", saved, "-o", out).status == 0
    for html in out.read_text("utf-8"), post(client, link).text:
        assert fields_in(html)["edits"] == ";".join(kept)
    for typed in ["--link", link], ["-m", "tiny", "abcab", "--edit", empty]:
        assert "picks nothing" in exploded("export", "--lesson", saved, *typed, "-o", out).err


def test_a_page_that_was_exported_with_a_stray_field_loses_only_that():
    link = "localhost:8765%2F%3Ftoken=SECRET&model=tiny&prompt=a+b&chat=yes"
    lesson = json.dumps({"views": [{"link": link}]})
    html = f'<script type="application/json" id="exploded-lesson">{lesson}</script>'
    assert views.read(html, "").views[0].link == "model=tiny&prompt=a+b"


TYPED = '{"views": [\r\n  {"link": "model=tiny",\r\n   "title": "Café “x”"}\r\n]}'


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TYPED.encode("cp1252"), "is not UTF-8 text, in line 3"),
        (TYPED.encode("utf-16"), "is not UTF-8 text"),
        (TYPED.replace('",', '"').encode(), "line 3, column 4: Expecting ',' delimiter"),
        (TYPED.replace("title", "notes").encode(), "views.0.notes"),
        (TYPED.replace("Café", "\\ud800").encode(), "views.0.title"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_as_written_is_refused_with_the_place(tmp_path, content, words):
    (tmp_path / "views.json").write_bytes(content)
    result = exploded("export", "--lesson", tmp_path / "views.json", "-o", tmp_path / "out.html")
    assert (result.status, words in result.err) == (1, True), result.err


def test_a_byte_order_mark_an_authors_own_key_and_a_cut_page_are_read(tmp_path):
    html = f'<script type="application/json" id="exploded-lesson">{TYPED}</script>é'
    remarked = TYPED.replace('"link"', '"comment": "For Monday", "note": null, "link"')
    for content in TYPED.encode("utf-8-sig"), remarked.encode(), html.encode()[:-1]:
        (tmp_path / "views").write_bytes(content)
        assert views.read_file(tmp_path / "views").views[0].title == "Café “x”"


def test_an_export_replaces_a_page_and_none_of_its_inputs(tmp_path):
    lesson, prompt, earlier = tmp_path / "views.json", tmp_path / "prompt.html", tmp_path / "page"
    texts = {lesson: TYPED.encode(), prompt: b"ab"}
    for (path, text), option in zip(texts.items(), ["--lesson", "--file"], strict=True):
        path.write_bytes(text)
        result = exploded("export", "-m", "tiny", option, path, "-o", path)
        assert "would be replaced" in result.err and path.read_bytes() == text
    for text in "ab", "cd":
        assert exploded("export", "-m", "tiny", text, "-o", earlier).status == 0
    assert fields_in(earlier.read_text("utf-8"))["prompt"] == "cd"


@pytest.mark.parametrize(
    ("prompt", "words"), [(["a\udcff"], "UTF-8"), (["--ids", " "], "no token")]
)
def test_a_prompt_that_is_not_one_is_refused(tmp_path, prompt, words):
    result = exploded("export", "-m", "tiny", *prompt, "-o", tmp_path / "out.html")
    assert (result.status, words in result.err) == (1, True), result.err


@pytest.mark.parametrize(
    "links",
    [
        comparisons(12, 24),
        [f"prompt={'abc' * 40}&mode=trace&walk={'+'.join(['logits*9,9'] * 50)}"],
    ],
    ids=["designs", "run"],
)
def test_an_export_takes_no_more_memory_than_it_has_claimed(links):
    store = RunStore(Catalogue(choose_device("cpu"), "tiny"))
    lesson, claims = views.Lesson(views=[views.View(link=link) for link in links]), []
    page._packed.cache_clear()
    tracemalloc.start()
    Export(store, lesson).html(claim=claims.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sum(claims) + store.budget.used


def test_designs_that_cannot_fit_are_refused_before_any_is_described(monkeypatch):
    monkeypatch.setattr("exploded.models.model.transformer", None)
    app = create_app(Catalogue(choose_device("cpu"), "gpt3", memory=5 * 10**7))
    client = TestClient(app, "http://127.0.0.1:8765")
    designs = [f"model=design&{link}" for link in comparisons(100, 126)]
    assert "more --memory" in post(client, *designs).json()["detail"]
    designs = [f"model=design&{link}" for link in comparisons(100, 256)]
    assert "51,200 blocks in all" in post(client, *designs).json()["detail"]
