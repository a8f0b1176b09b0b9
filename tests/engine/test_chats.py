"""Chat templates, on a model whose tokens are whole words."""

import json
import subprocess
import sys

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

import exploded
from exploded.text import library
from exploded.text.chat import ChatTemplate

WORDS = ["<s>", "</s>", "system", "user", "assistant", "hi", "bye", "##s"]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %} {{ m.role }} {{ m.content }} {{ eos_token }}"
    "{% endfor %}{% if add_generation_prompt %} assistant{% endif %}"
)
CHAT = [{"role": "system", "content": "bye"}, {"role": "user", "content": "hi his"}]
CHAT_IDS = (0, 2, 6, 1, 3, 5, 5, 7, 1, 4)


@pytest.fixture
def instruct(copy_of):
    """Its tokenizer puts <s> before a text, and </s> after it."""

    def make(**settings):
        folder = copy_of("llama-full-untied", eos_token_id=None)
        words = [*WORDS, *(f"##{id}" for id in range(8, exploded.describe(folder).spec.vocabulary))]
        built = Tokenizer(models.WordPiece({word: id for id, word in enumerate(words)}))
        built.pre_tokenizer, built.decoder = pre_tokenizers.WhitespaceSplit(), decoders.WordPiece()
        built.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
        )
        built.save(str(folder / "tokenizer.json"))
        named = {"tokenizer_class": "TokenizersBackend", "bos_token": "<s>", "eos_token": "</s>"}
        (folder / "tokenizer_config.json").write_text(json.dumps(named | settings))
        return folder

    return make


@pytest.fixture
def model(instruct):
    return exploded.load(instruct(chat_template=TEMPLATE))


@pytest.mark.parametrize(
    "saved",
    [None, TEMPLATE, [{"name": "default", "template": TEMPLATE}]],
    ids=["file", "one", "list"],
)
def test_a_template_is_found_where_any_version_saves_it_and_adds_all_special_tokens(
    instruct, saved
):
    folder = instruct(chat_template=saved)
    if not saved:
        (folder / "chat_template.jinja").write_text(TEMPLATE)
    model = exploded.load(folder)
    assert model.encode("hi") == (0, 5, 1)
    for bos in (None, True, False):
        assert model.encode("hi", bos, chat=True) == (0, 3, 5, 1, 4)


def test_a_list_of_messages_is_a_chat(model):
    assert model.encode(CHAT) == model.run(CHAT, chat=True).ids == CHAT_IDS
    assert next(model.generate(CHAT)).ids[:-1] == CHAT_IDS
    assert model.tokenizer.typed(CHAT, CHAT_IDS, chat=False) == (5, 8)


def test_an_answer_that_is_begun_is_left_open(model):
    assert model.encode([*CHAT, {"role": "assistant", "content": "bye"}]) == (*CHAT_IDS, 6)


@pytest.mark.parametrize(
    ("chat", "cause"),
    [
        ([], "empty"),
        (CHAT[0], "in a list"),
        ([CHAT[0], "hi"], "Message 1 needs a role and a content"),
        ([{"role": "user", "text": "hi"}], "Message 0 needs"),
        ([CHAT[0] | {"extra": object()}], "only what JSON can"),
        ([{"role": "user", "content": "\ud800"}], "surrogate"),
        ([{"role": "user", "content": "hi " * 10**6}], "characters"),
    ],
)
def test_a_malformed_chat_is_refused(model, chat, cause):
    with pytest.raises(exploded.Error, match=cause):
        model.run(chat)


def test_messages_need_a_template(load):
    with pytest.raises(exploded.Error, match="no chat template"):
        load("tiny").run(CHAT)


@pytest.mark.parametrize(
    ("source", "rendered"),
    [
        ("{% generation %}{{ messages[0].content }}{% endgeneration %}", "{{ é }}"),
        ("{{ messages[0].content | tojson(ensure_ascii=False) }}", '"{{ é }}"'),
        ("{{ tools is none }} {{ documents is none }}", "True True"),
    ],
)
def test_a_template_has_what_transformers_gives_it(source, rendered):
    assert ChatTemplate(source, {}).render("{{ é }}") == rendered


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ messages.__class__.__name__ }}", "unsafe"),
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate"),
        ("{% if %}", "Expected an expression"),
    ],
)
def test_a_template_that_fails_says_why(source, cause):
    with pytest.raises(exploded.Error, match=cause):
        ChatTemplate(source, {}).render("")


def test_a_template_that_never_ends_is_stopped_and_the_next_one_runs(monkeypatch):
    endless = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    with monkeypatch.context() as patch, pytest.raises(exploded.Error, match="took over"):
        patch.setitem(library.MOST_SECONDS, "render", 0.1)
        ChatTemplate(endless, {}).render("")
    assert ChatTemplate("{{ messages[0].content }}", {}).render("next") == "next"


def test_the_command_takes_messages_and_prints_as_the_tokenizer_decodes(model):
    command = [sys.executable, "-m", "exploded_app", "generate", "-m", model.folder, "-n", "5"]
    done = subprocess.run(
        [*command, "--messages", "-", "--temperature", "0"],
        input=json.dumps({"messages": CHAT}),
        capture_output=True,
        text=True,
    )
    *_, last = model.generate(CHAT, max_tokens=5, temperature=0)
    pieces = [token.text for token in last.tokens[len(CHAT_IDS) :]]
    assert any(piece.startswith("##") for piece in pieces)
    assert done.stdout == "".join(f" {piece}" for piece in pieces).replace(" ##", "") + "\n"
