"""`show`, its one server, and the example notebook."""

import gc
import re
import sys
import weakref
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2
import nbformat
import pytest
from nbclient import NotebookClient

import exploded
import exploded_app
from exploded_app import notebook
from exploded_app.notebook import output

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def local_kernel(monkeypatch):
    for name in output.ELSEWHERE:
        monkeypatch.delenv(name, raising=False)
    yield
    notebook.stop()


def test_cells_share_one_server_that_wants_its_token(load):
    links = [urlsplit(notebook.cell(load(name).run([1, 2])).url) for name in ("tiny", "textbook")]
    assert links[0][:4] == links[1][:4]
    assert links[0].hostname == "127.0.0.1"
    with httpx2.Client(base_url=f"http://{links[0].netloc}", trust_env=False) as client:
        assert [client.get(path).status_code for path in ("/", "/here", "/api/models")] == [401] * 3
        answer = client.get(f"/here?{links[0].query}", headers={"Origin": "http://localhost:8888"})
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (204, "*")


def test_stopping_lets_go_of_the_model():
    model = exploded.load("tiny")
    first, model = notebook.cell(model.run("a")).url, weakref.ref(model)
    notebook.stop()
    gc.collect()
    assert model() is None
    assert notebook.cell(exploded.load("tiny").run("a")).url != first


def test_it_opens_on_a_part_a_head_and_a_token(load):
    run = load("textbook").run([1, 2, 3], target=[1])
    url = notebook.cell(run, "encoder.blocks.0.attn.hook_pattern", head=-1, position=-1).url
    wanted = {"tower": "encoder", "block": "0", "part": "attn.pattern", "position": "2"}
    assert dict(parse_qsl(urlsplit(url).fragment)).items() >= wanted.items()
    with pytest.raises(exploded.Error, match="Did you mean"):
        notebook.cell(run, "logit")


def test_the_page_is_offline_only_when_asked_or_on_a_hosted_kernel(load, monkeypatch):
    run = load("tiny").run("abcab")
    assert len(notebook.cell(run).html) < 5000
    assert notebook.cell(run, offline=True).url is None
    monkeypatch.setenv("JUPYTERHUB_USER", "student")
    hosted = notebook.cell(run)
    stated = re.search(r"kernel is on a JupyterHub\. .* ([\d.]+) MB", hosted.html)[1]
    assert float(stated) == pytest.approx(len(hosted.html) / 1e6, abs=0.06)
    assert notebook.cell(run, offline=False).url
    monkeypatch.setattr(output, "MOST_UNASKED", 10**6)
    with pytest.raises(exploded.Error, match="offline=True"):
        notebook.cell(run)


def test_outside_a_notebook_it_prints_the_link(load, capsys):
    exploded_app.show(load("tiny").run("ab"))
    assert re.match(r"exploded is at http://127\.0\.0\.1:\d+/\?token=", capsys.readouterr().out)
    with pytest.raises(exploded.Error, match="exploded export"):
        exploded_app.show(load("tiny").run("ab"), offline=True)


def test_the_pages_python_gets_a_held_edit_back(load):
    run = load("tiny").run("ab", edits=[exploded.Edit.patch("embed", 0, load("tiny").run("c"))])
    edits = dict(parse_qsl(urlsplit(notebook.cell(run).url).fragment))["edits"]
    assert notebook.held(edits.split('"')[1]) is run.edits[0]
    with pytest.raises(exploded.Error, match="another Python process"):
        notebook.held("0")


def manual():
    """The code of both pages, with our side of each table, and TransformerLens's own numbers."""
    texts = [
        (ROOT / "docs" / name).read_text("utf-8") for name in ("notebooks.md", "coming-from.md")
    ]
    ours = re.findall(r"^\| `.* \| `(.*)` \|$", texts[1], re.M)
    assert len(ours) == texts[1].count("\n| `")
    return [
        "exploded.load = lambda name, load=exploded.load: model if name == 'gpt2' else load(name)",
        *re.findall(r"```python\n(.*?)```", "".join(texts), re.S),
        "\n".join(ours),
        "assert abs(model.run(text, bos=True).top(1)[0].probability - 0.6770) < 1e-4",
        "assert abs(run['blocks.9.attn.pattern', 9, -1, 1] - 0.3625) < 1e-4",
        "assert ''.join(token.text for token in last.tokens[-5:]) == ' Mary and Mary said,'",
    ]


@pytest.mark.real_models
def test_the_example_and_the_manual_run_in_a_kernel(tmp_path, monkeypatch):
    # The tests' own Python, whatever kernel is called python3 on this machine.
    monkeypatch.setenv("JUPYTER_PATH", str(Path(sys.prefix, "share", "jupyter")))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    book = nbformat.read(ROOT / "examples" / "induction_heads.ipynb", 4)
    example = list(book.cells)
    assert not any(cell.get("outputs") for cell in example)
    book.cells += map(nbformat.v4.new_code_cell, manual())
    client = NotebookClient(book, timeout=300)
    with client.setup_kernel():
        for number, cell in enumerate(book.cells):
            client.execute_cell(cell, number)
        for typed, name in [
            ('run["blocks.5.attn.pat', "blocks.5.attn.pattern"),
            ('model.weights["ln_final.w', "ln_final.weight"),
        ]:
            reply = client.wait_for_reply(client.kc.complete(typed))
            assert name in reply["content"]["matches"]
    outputs = [each for cell in example for each in cell.get("outputs", [])]
    printed = "".join(each.get("text", "") for each in outputs)
    assert {"5.1", "5.5", "6.9", "7.10"} <= set(printed.splitlines()[0].split())
    plain, control, without = map(float, re.findall(r"([\d.]+) nats", printed))
    assert without > 3 * max(plain, control)
    kinds = [kind for each in outputs for kind in each.get("data", {})]
    assert kinds.count("application/vnd.plotly.v1+json") == 7
    assert sum("<iframe" in each.get("data", {}).get("text/html", "") for each in outputs) == 2
    assert [each for each in outputs if each.get("name") == "stderr"] == []
