"""`exploded run`, `generate` and `models`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from command_line import exploded
from exploded import Edit

CHECKPOINT = Path(__file__).parents[1] / "engine/fixtures/checkpoints/gpt2-tanh-gelu"


def answer(*arguments, **settings):
    result = exploded(*arguments, "--json", **settings)
    assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize(
    ("data", "prompt"),
    [
        (b"ab", "ab"),
        (b"\xef\xbb\xbfab\r\n", "ab"),
        (b" a\r\nb \n\n", " a\nb \n"),
        ("中\n".encode(), "中"),
    ],
)
def test_a_prompt_is_a_files_text_without_the_editors_marks(tmp_path, data, prompt):
    (tmp_path / "prompt").write_bytes(data)
    assert bytes(answer("run", "-m", "tiny", "-f", tmp_path / "prompt")["ids"]) == prompt.encode()
    assert bytes(answer("run", "-m", "tiny", stdin=data)["ids"]) == prompt.encode()


def test_an_encoder_decoder_gives_the_published_probabilities():
    top = answer("run", "-m", "textbook", "--ids", "[2, 0, 3, 1]", "--target-ids", "2 0 3 1")["top"]
    assert (top[0]["id"], top[0]["probability"]) == (3, pytest.approx(0.673183, abs=1e-5))


def test_edits_are_those_of_python(load, tmp_path):
    model, path = load("tiny"), tmp_path / "out.npz"
    spelled = 'scale embed -1 value:0.5;patch blocks.0.resid_post 1: source:"x; \\"y"'
    answer("run", "-m", "tiny", "abcab", "--edit", spelled, "--save", path, "--only", "logits")
    patch = Edit.patch("blocks.0.resid_post", slice(1, None), model.run('x; "y'))
    expected = model.run("abcab", edits=[Edit.scale("embed", -1, 0.5), patch])["logits"]
    with np.load(path) as saved:
        np.testing.assert_allclose(saved["logits"], expected, atol=1e-4)


def test_the_seed_that_is_printed_gives_the_same_text_in_python(load):
    written = answer("generate", "-m", "tiny", "a", "-n", "6")
    *_, last = load("tiny").generate("a", max_tokens=6, seed=written["seed"])
    assert (written["ids"], written["stop"]) == (list(last.ids), "max_tokens")


def test_a_character_of_several_tokens_is_written_whole():
    assert (
        exploded("generate", "-m", "tiny", "中文中文", "-n", "6", "--temperature", "0").out
        == "中文\n"
    )


@pytest.mark.parametrize("command", [["run"], ["run", "--json"], ["generate", "--temperature=0"]])
def test_no_control_code_is_printed(command):
    result = exploded(*command, "-m", "tiny", "\x1b[2J\r\x07\x9b\x7f\u202e" * 2)
    assert re.search(r"\\x1b|\\u001b", result.out)
    assert result.out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ([], b"\n", "The prompt is empty"),
        ([], "ab".encode("utf-16"), "not UTF-8"),
        ([], "ab".encode("utf-16-le"), "NUL byte, as UTF-16"),
        (["a" * 257], b"", "257 tokens"),
        (["a", "--ids", "1"], b"", "in one way"),
        (["--ids", "1,x"], b"", "'x' is not a token id"),
        (["--file", "no\x1b\nfile"], b"", "Cannot read no\\x1b file"),
        (["a", "--save", "out.json"], b"", ".npz or .safetensors"),
        (["a", "--save", "nowhere/out.npz"], b"", "no folder nowhere"),
        (["a", "--only", "logits"], b"", "Add --save"),
        (["a", "--edit", "double embed"], b"", "is not an edit"),
        (["a", "--edit", "zero embed 0, 1"], b"", "is not an edit"),
        (["a", "--edit", "zero embd"], b"", "Did you mean 'embed'"),
        (["a", "--target", "b"], b"", "has no encoder"),
        (["a", "--chat"], b"", "no chat template"),
        (["a", "--tpo", "3"], b"", "exploded run --help"),
    ],
)
def test_a_mistake_is_one_line_on_standard_error(tmp_path, monkeypatch, arguments, stdin, cause):
    monkeypatch.chdir(tmp_path)
    result = exploded("run", "-m", "tiny", *arguments, stdin=stdin)
    assert result.status and not result.out and not list(tmp_path.iterdir())
    assert [cause in line for line in result.err.splitlines()] == [True]


def test_models_says_what_is_on_disk(local_hub):
    local_hub.repositories["openai-community/gpt2"] = CHECKPOINT
    (before,) = answer("models", "gpt2")
    assert (before["state"], before["parameters"]) == ("absent", 124_439_808)
    assert exploded("download", "gpt2").status == 0
    size = (CHECKPOINT / "model.safetensors").stat().st_size
    listed = answer("models", "gpt2", CHECKPOINT)
    assert [(each["state"], each["bytes"]) for each in listed] == [("ready", size)] * 2


@pytest.mark.parametrize("key", ["system", "tools", "documents"])
def test_a_chat_is_refused_if_part_of_its_prompt_would_be_left_out(tmp_path, key):
    chat = tmp_path / "chat.json"
    chat.write_text(json.dumps({key: "Be brief.", "messages": [{"role": "user", "content": "a"}]}))
    result = exploded("run", "-m", "tiny", "--messages", chat)
    assert result.status == 1 and f"has '{key}' beside its messages" in result.err
