"""LoRA adapters against peft, where their bases are found, and revisions on the hub."""

import json
import pickle
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

import exploded
from cramped import cramped
from exploded.checkpoints import adapter_config, merged
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from mock_hub import commit_of
from parity import reference
from parity.reference import FIXTURES, TOLERANCE

ADAPTERS, CHECKPOINTS = FIXTURES / "adapters", FIXTURES / "checkpoints"
LORA, BASE = "llama-patterns", CHECKPOINTS / "llama-full-untied"
CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"


def error(model, case=LORA):
    expected = reference.load(f"adapter-{case}")
    prompt, target = expected.inputs
    logits = model.run(prompt, target=target)["logits"]
    if len(expected.shapes["logits"]) == 1:  # A classifier's one answer.
        logits = logits[-1 if model.spec.causal else 0]
    return expected.error("logits", logits)


def configure(folder, **changes):
    settings = json.loads((folder / CONFIG).read_text()) | changes
    (folder / CONFIG).write_text(json.dumps(settings))
    return folder


@pytest.fixture
def adapter(tmp_path):
    return configure(
        shutil.copytree(ADAPTERS / LORA, tmp_path / "tuned"), base_model_name_or_path=str(BASE)
    )


@pytest.mark.parametrize("case", sorted(folder.name for folder in ADAPTERS.iterdir()))
def test_an_adapter_gives_pefts_logits(case, monkeypatch):
    model = exploded.load(ADAPTERS / case)
    assert error(model, case) < TOLERANCE
    assert exploded.describe(ADAPTERS / case).graph.sizes == model.graph.sizes
    monkeypatch.setattr(merged, "BAND_VALUES", 50)
    assert error(cramped(ADAPTERS / case), case) < TOLERANCE


def test_an_adapter_with_no_room_reads_its_base_and_refuses_once_that_is_cut_short(
    adapter, tmp_path
):
    base = shutil.copytree(BASE, tmp_path / "base")
    model = cramped(configure(adapter, base_model_name_or_path=str(base)))
    assert error(model) < TOLERANCE
    (base / "model.safetensors").write_bytes(b"")
    with pytest.raises(exploded.Error, match="has changed since the model began to read it"):
        model.run([1, 2])


@pytest.mark.parametrize(
    ("case", "tied"),
    [
        ("resized", True),
        ("saved-kept-tied", True),
        ("embedding", False),
        ("saved-embedding", False),
    ],
)
def test_a_tied_table_is_untied_only_if_the_adapter_changes_one_of_its_uses(case, tied):
    assert exploded.load(ADAPTERS / f"tied-{case}").spec.tied is tied


@pytest.mark.parametrize(
    "changes", [{"alpha_pattern": {}}, {"use_rslora": True}, {"lora_alpha": 0}]
)
def test_each_setting_bites(adapter, changes):
    assert error(exploded.load(configure(adapter, **changes))) > 100 * TOLERANCE


def test_every_key_that_peft_writes_is_decided():
    keys = json.loads((ADAPTERS / LORA / CONFIG).read_text()).keys()
    assert keys <= {*adapter_config.READ, *adapter_config.IGNORED, *adapter_config.REFUSED}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"peft_type": "IA3"}, "is 'IA3'.*merge_and_unload"),
        ({"peft_type": "PREFIX_TUNING"}, "is 'PREFIX_TUNING'.*base by itself"),
        ({"alora_invocation_tokens": [3]}, "activated LoRA"),
        ({"target_parameters": ["gate_up_proj"]}, "on experts"),
        ({"init_lora_weights": "pissa_niter_4"}, "changes the base's weights"),
        ({"use_novelty": True}, "use_novelty, which is not known"),
        ({"task_type": "QUESTION_ANS"}, "QuestionAnswering, whose head is not implemented"),
        ({"task_type": "SEQ_CLS"}, "no classifier's head"),
        ({"use_dora": True}, "lacks .*lora_magnitude_vector"),
        ({"rank_pattern": {}}, "a rank of 2 imply"),
        ({"r": "2"}, "In adapter_config.json, r is '2'"),
        ({"lora_alpha": 10**400}, "lora_alpha is 1000.*a number"),
        ({"alpha_pattern": {"(": 1}}, "cannot be matched"),
        ({"alpha_pattern": {"(a{999}){999}": 1}}, "takes too long"),
        ({"alpha_pattern": {r"(?:\w|.|\D)*(.)\3\3\3\3": 1}}, "takes too long"),
        ({"target_modules": ["q_proj"]}, "does not target"),
        ({"base_model_name_or_path": None}, "names no base"),
        ({"base_model_name_or_path": "/gone/base"}, "no folder here"),
        ({"base_model_name_or_path": str(CHECKPOINTS / "gpt2-tanh-gelu")}, "what it was trained"),
        ({"base_model_name_or_path": str(CHECKPOINTS / "llama-yarn-v4")}, "what it was trained"),
    ],
)
def test_what_cannot_be_run_as_peft_runs_it_is_refused(adapter, changes, cause, monkeypatch):
    monkeypatch.setattr(adapter_config, "MATCHING_SECONDS", 0.3 if "long" in cause else 5)
    with pytest.raises(exploded.Error, match=cause):
        exploded.load(configure(adapter, **changes))


def test_a_base_that_has_moved_is_found_beside_the_adapter_or_in_its_folder(adapter, tmp_path):
    configure(adapter, base_model_name_or_path=r"C:\runs\base")
    base = shutil.copytree(BASE, tmp_path / "base")
    model = exploded.load(adapter)
    assert error(model) < TOLERANCE
    revisions = {model.revision, exploded.load(base).revision}
    for file in (base / "model.safetensors", adapter / WEIGHTS):
        save_file({key: -value for key, value in load_file(file).items()}, file)
        revisions.add(exploded.load(adapter).revision)
    assert len(revisions) == 4
    shutil.copytree(BASE, adapter, dirs_exist_ok=True)
    assert error(exploded.load(adapter)) < TOLERANCE  # Both of its factors were negated.


def test_an_adapters_own_tokenizer_is_used(adapter):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "tuned": 5}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(adapter / "tokenizer.json"))
    (adapter / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    assert exploded.load(adapter).encode("tuned") == (5,)


@pytest.fixture
def hub(local_hub, adapter):
    """The base has moved on since the adapter was trained."""
    configure(adapter, base_model_name_or_path="some/base", revision="refs/pr/1")
    local_hub.repositories |= {"some/tuned": adapter, "some/base@refs/pr/1": BASE}
    local_hub.repositories["some/base"] = CHECKPOINTS / "gpt2-tanh-gelu"
    return local_hub


def test_an_adapter_on_the_hub_brings_its_base_and_then_needs_no_network(hub):
    catalogue = Catalogue(choose_device("cpu"), "tiny")
    entry = catalogue.add("some/tuned")
    assert entry.blueprint.spec == exploded.describe(BASE).spec
    assert not catalogue.is_ready(entry)
    assert hub.downloaded() == {CONFIG, "config.json"}
    exploded.download("some/tuned")
    hub.status = 500
    assert error(catalogue.model(entry)) < TOLERANCE
    assert error(pickle.loads(pickle.dumps(exploded.load("some/tuned")))) < TOLERANCE


def test_an_adapter_on_the_hub_cannot_name_a_folder(hub, adapter):
    configure(adapter, base_model_name_or_path=str(BASE))
    with pytest.raises(exploded.Error, match="which is no Hugging Face id"):
        Catalogue(choose_device("cpu"), "tiny").add("some/tuned")


def test_a_shared_server_reads_only_the_bases_that_its_owner_names(hub, adapter):
    def shared(*names):
        return Catalogue(choose_device("cpu"), *map(str, names), shared=True)

    for name in ("some/tuned", adapter):
        with pytest.raises(exploded.Error, match="only the models that its owner names"):
            shared(name)
    catalogue = shared(configure(adapter, base_model_name_or_path=str(BASE)), BASE)
    for other in ("some/base", CHECKPOINTS / "llama-linear-v5"):
        configure(adapter, base_model_name_or_path=str(other))
        with pytest.raises(exploded.Error, match="only the models that its owner names"):
            catalogue.cache.reload("local/tuned")
    assert error(catalogue.model(catalogue.default)) < TOLERANCE
    assert not [path for _, path in hub.requests if "some/base" in path]


def test_a_revision_is_a_branch_or_a_commit_and_leaves_main_alone(hub):
    commit, expected = commit_of("some/base@refs/pr/1"), exploded.load(BASE).run([1, 2])["logits"]
    model = exploded.load("some/base", revision="refs/pr/1")
    assert (model.name, model.revision) == ("some/base@refs/pr/1", commit)
    assert exploded.load("some/base", revision="main").spec.norm == "layer"
    with pytest.raises(exploded.Error, match="no branch, tag or commit 'step9' of some/base"):
        exploded.load("some/base@step9")
    hub.status, pickled = 500, pickle.dumps(model)
    names = [f"some/base@{commit}", "https://huggingface.co/some/base/tree/refs%2Fpr%2F1"]
    for each in [*map(exploded.load, names), pickle.loads(pickled).run([1]).model]:
        assert np.array_equal(each.run([1, 2])["logits"], expected)
    for name, cause in [(BASE, "no revisions"), ("tiny", "no revisions"), (names[0], "already")]:
        with pytest.raises(exploded.Error, match=cause):
            exploded.load(name, revision="v2")
