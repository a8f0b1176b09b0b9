"""`exploded collect`, and the files of prompts that it reads."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from command_line import exploded
from exploded import Error
from exploded_app.commands.prompt_files import prompts_in

PROMPTS = ["a, b; c", ' "é" ']


@pytest.mark.parametrize(
    ("name", "text", "column", "lines"),
    [
        ("a.txt", '\ufeffa, b; c\r\n\r\n  \r\n "é" ', None, [1, 4]),
        ("a", 'a, b; c\r "é" \r', None, [1, 2]),
        ("a.jsonl", '{"Text": "a, b; c", "n": 1}\n\n" \\"\\u00e9\\" "\n', None, [1, 3]),
        ("a.JSONL", '{"q": "a, b; c"}\r\n{"text": 1, "q": " \\"é\\" "}', "q", [1, 2]),
        ("a.csv", '\ufeffprompt\r\n"a, b; c"\r\n" ""é"" "\r\n', None, [2, 3]),
        ("a.csv", 'sep=;\nMine\n\nn; Q \n"1\n2";"a, b; c";\n;\n3;" ""é"" "\n', "q", [5, 8]),
        ("a.csv", 'n, text\n1, "a, b; c"\n2, " ""é"" "', None, [2, 3]),
        ("a.tsv", 'n\ttext\n1\ta, b; c\nn\ttext\n2\t "é" \n', None, [2, 4]),
        ("a.tsv", 'text\na, b; c\n "é" \n', None, [2, 3]),
        ("a.csv", 'Mine,\nn,text\n1,"a, b; c"\n2, "é" \n', None, [3, 4]),
    ],
)
def test_a_file_as_it_is_saved_gives_its_prompts(tmp_path, name, text, column, lines):
    (tmp_path / name).write_bytes(text.encode())
    assert list(prompts_in(tmp_path / name, column)) == list(zip(lines, PROMPTS, strict=True))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"\n \n", "no prompts"),
        ("a.txt", "a\né".encode("cp1252"), "line 2, is not UTF-8"),
        ("a.txt", "a".encode("utf-16-le"), "not UTF-8"),
        ("a.csv", b"n;sentence\n1;a", "It has 'n', 'sentence'"),
        ("a.csv", b"sentence,kind\nA poem,text\nA photo,image", "It has 'sentence', 'kind'"),
        ("a.csv", b"text,prompt\na,b", "both 'text' and 'prompt'"),
        ("a.csv", b"text\na\nb, c", "line 3, has 2 cells"),
        ("a.csv", b'text\n"a\nb\n', "line 2, cannot be read"),
        ("a.jsonl", b'"a"\n{"text": null}', "line 2, has null"),
        ("a.json", b'[\n"a"\n]', "line 1, is not JSON"),
        ("a.json", b'[{"text": "a"}]', "Give each line one text"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(Error, match=cause):
        list(prompts_in(tmp_path / name))


@pytest.mark.parametrize(("name", "opened"), [("a.npz", np.load), ("a.safetensors", load_file)])
def test_it_saves_a_row_for_each_prompt(tmp_path, load, name, opened):
    asked = ["collect", "-m", "tiny", "-", "logits", "blocks.*.attn.z", "--save", tmp_path / name]
    assert exploded(*asked, "--position", "-2", stdin=b"abcab\n\nxyz\n").status == 0
    refused = exploded(*asked, "--position", "3", stdin=b"abcab\n\nxyz\n")
    assert (refused.status, "line 3: It has 3 tokens" in refused.err) == (1, True)
    saved, run = dict(opened(tmp_path / name)), load("tiny").run("xyz")
    assert saved["lines"].tolist() == [1, 3]
    assert saved["ids"].tolist() == [list(b"abcab"), [*b"xyz", -1, -1]]
    np.testing.assert_allclose(saved["logits"][1], run["logits", 1], atol=1e-3)
    np.testing.assert_allclose(saved["blocks.*.attn.z"][1], run["blocks.*.attn.z", :, 1], atol=1e-3)
