"""A folder's tokenizer. The expected ids follow from the small vocabularies below."""

import json
import os
import subprocess
import sys
from io import BytesIO

import pytest
import sentencepiece
from huggingface_hub import constants
from tokenizers import Tokenizer, models, pre_tokenizers

import exploded
from exploded.checkpoints.folder import Folder
from exploded.text.library import LIBRARY

PIECES = ["<|endoftext|>", "a", "b", "1", "Ġ", "(", "Ã", "©", "e", "11", "(a", "Ġa", "Ġab"]
VOCABULARY = {piece: id for id, piece in enumerate(PIECES)}
MERGES = "#version: 0.2\n1 1\n( a\nĠ a\nĠa b\n"


def write(folder, name, **values):
    (folder / f"{name}.json").write_text(json.dumps(values))


@pytest.fixture
def older(copy_of):
    folder = copy_of("gpt2-tanh-gelu")
    write(folder, "vocab", **VOCABULARY)
    (folder / "merges.txt").write_text(MERGES, "utf-8")
    return folder


@pytest.fixture
def newer(copy_of):
    folder = copy_of("gpt2-tanh-gelu")
    merges = [tuple(line.split()) for line in MERGES.splitlines()[1:]]
    built = Tokenizer(models.BPE(VOCABULARY, merges))
    built.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    built.save(str(folder / "tokenizer.json"))
    return folder


@pytest.mark.parametrize("layout", ["older", "newer"])
@pytest.mark.parametrize(
    ("settings", "text", "ids"),
    [
        ({}, "ab ab<|endoftext|>", [1, 2, 12, 0]),
        ({}, "11(a", [9, 5, 1]),
        ({"tokenizer_class": "Qwen2Tokenizer"}, "11(ae\u0301", [3, 3, 10, 6, 7]),
        ({"tokenizer_class": "GPTNeoXTokenizerFast"}, "11e\u0301", [9, 6, 7]),
        ({"add_prefix_space": True}, "ab", [12]),
        ({"added_tokens_decoder": {"13": {"content": "<x>", "lstrip": True}}}, "a <x>", [1, 13]),
        ({"eos_token": "11"}, "b111", [2, 9, 3]),
        ({"eos_token": "ba"}, "ba", [13]),
        ({"eos_token": "ba", "split_special_tokens": True}, "ba", [2, 1]),
    ],
)
def test_text_is_split_as_the_class_and_its_settings_say(request, layout, settings, text, ids):
    folder = request.getfixturevalue(layout)
    write(folder, "tokenizer_config", **settings)
    assert Folder(folder).tokenizer().encode(text) == ids


def test_the_tokenizers_bos_wins_over_the_configs(newer, copy_of):
    copy_of("gpt2-tanh-gelu", bos_token_id=3)
    write(newer, "special_tokens_map", bos_token="e")
    assert exploded.load(newer).encode("a", bos=True) == (8, 1)


@pytest.mark.real_models
def test_t5_gives_a_line_end_no_token(load):
    assert load("t5-small").encode("hello\n") == (21820, 1)


def test_older_files_are_fetched_with_their_added_tokens_and_may_come_from_windows(
    older, local_hub
):
    (older / "added_tokens.json").write_text('{"[PAD]": 13}')
    (older / "merges.txt").write_text(MERGES, "utf-8-sig", newline="\r\n")
    local_hub.repositories["some/older"] = older
    run = exploded.load("some/older").run("a ab[PAD]")
    assert [(token.id, token.text) for token in run.tokens] == [
        (1, "a"),
        (12, " ab"),
        (13, "[PAD]"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("merges.txt", MERGES.removesuffix("Ġa b\n"), "merges.txt is cut off"),
        ("merges.txt", MERGES + "b b", "merges.txt.*`bb` out of vocabulary"),
        ("vocab.json", '{"a": ', "vocab.json cannot be read as JSON"),
        ("tokenizer.json", '{"model": 1}', "tokenizer.json cannot be read"),
        ("tokenizer_config.json", '{"tokenizer_class": "ByT5Tokenizer"}', "ByT5Tokenizer"),
        ("tokenizer_config.json", '{"tokenizer_class": "T5Tokenizer"}', "no vocabulary in spiece"),
    ],
)
def test_files_that_would_split_text_wrongly_are_refused(older, name, content, cause):
    (older / name).write_text(content, "utf-8")
    with pytest.raises(exploded.Error, match=cause):
        exploded.load(older).run("a")


@pytest.mark.parametrize("on_hub", [False, True])
@pytest.mark.parametrize(
    ("case", "file", "kind"),
    [
        ("llama-full-untied", "tokenizer.model", "bpe"),
        ("t5-relu-tied-v4", "spiece.model", "unigram"),
    ],
)
def test_a_sentencepiece_model_alone_splits_text(copy_of, local_hub, on_hub, case, file, kind):
    local_hub.repositories["some/pieces"] = folder = copy_of(case)
    trained, text = BytesIO(), "the cat sat on that hat"
    specials = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if kind == "unigram" else {}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([text] * 9),
        model_writer=trained,
        model_type=kind,
        vocab_size=20,
        hard_vocab_limit=False,
        minloglevel=2,
        **specials,
    )
    (folder / file).write_bytes(trained.getvalue())
    write(folder, "tokenizer_config", tokenizer_class=f"{case.split('-')[0].title()}Tokenizer")
    ids = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue()).encode(text)
    model = exploded.load("some/pieces" if on_hub else folder)
    assert model.tokenizer.split(text, special=False) == ids
    assert model.decode(ids) == text


def test_with_a_damaged_sentencepiece_model_ids_still_run(copy_of):
    folder = copy_of("llama-full-untied")
    (folder / "tokenizer.model").write_bytes(b"\n\x0e\n\x05<unk>\xff")
    model = exploded.load(folder)
    assert model.run([1, 2]).ids == (1, 2)
    with pytest.raises(exploded.Error, match=r"tokenizer\.model.*token ids"):
        model.run("text")


def test_a_list_of_word_pieces_alone_splits_text(copy_of):
    folder = copy_of("gpt2-tanh-gelu")
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nwalk\n##ing\n.\n")
    write(folder, "tokenizer_config", tokenizer_class="BertTokenizer")
    model = exploded.load(folder)
    assert model.encode("Walking.") == (2, 5, 6, 7, 3)
    assert model.decode([5, 6, 5]) == "walking walk"
    assert [model.token_id(text) for text in ("##ing", " walk", "Walk", "[UNK]")] == [6, 5, 5, 1]
    with pytest.raises(exploded.Error, match="'run' is not in the vocabulary"):
        model.token_id("run")


def test_whole_words_that_name_no_class_are_not_taken_for_gpt2s_byte_pairs(copy_of):
    folder = copy_of("gpt2-tanh-gelu")
    built = Tokenizer(models.WordLevel({"Mary": 0, "John": 1}))
    built.pre_tokenizer = pre_tokenizers.Whitespace()
    built.save(str(folder / "tokenizer.json"))
    model = exploded.load(folder)
    assert model.encode("John Mary") == (1, 0)
    with pytest.raises(exploded.Error, match="cannot split"):
        model.encode("Ann")


def test_a_folders_own_code_is_never_run(newer, tmp_path):
    (newer / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(newer, "tokenizer_config", auto_map={"AutoTokenizer": ["own.Own", "own.Own"]})
    assert exploded.load(newer).encode("ab") == (1, 2)
    assert not (tmp_path / "ran").exists()


def test_a_token_with_no_embedding_is_named_only_when_it_is_used(newer):
    rows = exploded.describe(newer).spec.vocabulary
    added = [f"<{id}>" for id in range(len(PIECES), rows + 2)]
    listed = {id: {"content": text} for id, text in enumerate(added, len(PIECES))}
    write(newer, "tokenizer_config", added_tokens_decoder=listed, bos_token=added[-1])
    model = exploded.load(newer)
    assert model.run(f"a<{rows - 1}>").ids == (1, rows - 1)
    assert model.head_roles()["first"].shape == (model.spec.blocks, model.spec.heads)
    for use in (model.run, model.token_id):
        with pytest.raises(exploded.Error, match=f"'<{rows}>' the id {rows}.*embedding rows"):
            use(f"<{rows}>")
    with pytest.raises(exploded.Error, match=f"BOS token.* is {rows + 1}.*beyond the vocabulary"):
        model.run("a", bos=True)


@pytest.mark.parametrize("configured", [None, 0])
def test_the_start_token_is_the_one_that_generation_is_set_to_use(copy_of, configured):
    folder = copy_of("t5-relu-tied-v4", decoder_start_token_id=configured)
    write(folder, "generation_config", decoder_start_token_id=3)
    assert exploded.load(folder).run([5]).ids == (3,)


def test_a_start_token_beyond_the_vocabulary_is_named_when_it_is_needed(copy_of):
    folder = copy_of("t5-relu-tied-v4")
    write(folder, "generation_config", decoder_start_token_id=99999)
    model = exploded.load(folder)
    assert model.run([5], target=[1]).ids == (1,)
    with pytest.raises(exploded.Error, match="decoder_start_token_id is 99999"):
        model.run([5])


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


def test_the_same_files_in_any_folder_are_resolved_once(newer, kept, monkeypatch):
    Folder(newer).tokenizer()
    monkeypatch.delattr(type(LIBRARY), "ask")
    assert Folder(newer.rename(newer.with_name("moved"))).tokenizer().encode(" ab") == [12]


def test_a_changed_file_is_resolved_again_even_with_the_same_size_and_time(newer, kept):
    for setting, ids in (("false", [1, 2]), ("true ", [12])):
        (newer / "tokenizer_config.json").write_text(f'{{"add_prefix_space": {setting}}}')
        os.utime(newer / "tokenizer_config.json", (0, 0))
        assert Folder(newer).tokenizer().encode("ab") == ids


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-9], lambda whole: whole.replace(b'"b":2', b'"b":3')],
)
def test_a_damaged_entry_is_made_again(newer, kept, damage):
    Folder(newer).tokenizer()
    [entry] = kept.glob("exploded/tokenizers/*")
    whole = entry.read_bytes()
    assert damage(whole) != whole
    entry.write_bytes(damage(whole))
    assert Folder(newer).tokenizer().encode("ab") == [1, 2]
    assert entry.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(newer, kept):
    kept.write_text("A file, where the folder would be.")
    assert Folder(newer).tokenizer().encode("ab") == [1, 2]


def test_resolving_is_silent_and_imports_neither_torch_nor_transformers_here(newer, tmp_path):
    (tmp_path / "torch.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    (tmp_path / "torch-9.0.dist-info").mkdir()
    (tmp_path / "torch-9.0.dist-info/METADATA").write_text("Name: torch\nVersion: 9.0\n")
    program = (
        "import sys, exploded; model = exploded.load(sys.argv[1], 'cpu');"
        "print(model.encode(' ab'), 'transformers' in sys.modules)"
    )
    settings = {"HF_ASSETS_CACHE": str(tmp_path / "assets"), "PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program, newer], capture_output=True, env=os.environ | settings
    )
    assert (done.stdout.strip(), done.stderr) == (b"(12,) False", b"")
    assert not (tmp_path / "imported").exists()
