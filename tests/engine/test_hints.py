"""A suggested name is the same tensor, or a plain typo's."""

import re
from pathlib import Path

import pytest
from safetensors import safe_open

import exploded
from exploded.basics.errors import nearest
from exploded.basics.hints import hint
from exploded.loading.presets import PRESETS

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
DESIGNS = {
    "gpt2": "gpt2-tanh-gelu",
    "llama": "llama-full-untied",
    "gemma": "gemma3-capped-v4",
    "neox": "gpt_neox-parallel-v4",
    "t5": "t5-relu-tied-v4",
}


@pytest.fixture(scope="module")
def graphs():
    found = {name: exploded.describe(CHECKPOINTS / case).graph for name, case in DESIGNS.items()}
    return found | {"post_norm": exploded.describe("textbook").graph}


def suggested(sentence):
    return re.findall(r"(?:mean|or) '([^']*)'", sentence)


def for_part(graph, name):
    with pytest.raises(exploded.Error) as caught:
        graph.part(name)
    return suggested(str(caught.value))


def local(name):
    return re.sub(r"^((en|de)coder\.)?(blocks\.0\.)?", "", name)


def test_a_part_or_a_weight_of_another_design_never_suggests_one_of_this(graphs):
    for kind in "parts", "weights":
        everywhere = {local(name) for graph in graphs.values() for name in getattr(graph, kind)}
        for graph in graphs.values():
            names = [name for name in getattr(graph, kind) if "blocks." not in local(name)]
            for lacking in {n for n in everywhere if "blocks." not in n} - set(map(local, names)):
                for start in "", "blocks.0.", "decoder.", "decoder.blocks.0.":
                    assert hint(start + lacking, names) == "", start + lacking


@pytest.mark.parametrize("design", DESIGNS)
def test_a_checkpoints_own_keys_and_modules_suggest_nothing(graphs, design):
    with safe_open(CHECKPOINTS / DESIGNS[design] / "model.safetensors", "np") as file:
        keys = [key for key in file.keys() if not re.search(r"\.[1-9]\.", key)]  # noqa: SIM118
    for key in keys:
        assert hint(key, graphs[design].weights) == ""
        assert for_part(graphs[design], key.rpartition(".")[0]) == []


@pytest.mark.parametrize(
    "name",
    [
        *(f"blocks.0.hook_{each}" for each in ("mlp_in", "attn_in", "q_input", "resid_mid2")),
        *(f"blocks.0.{each}.hook_in" for each in ("ln1", "attn", "mlp", "attn.q")),
        *("blocks.0.attn.hook_rot_q", "blocks.0.mlp.hook_pre_linear", "blocks.0.mlp.hook_mid"),
        *("hook_unembed", "hook_tokens", "scale", "out", "blocks.0.ln3.out", "ln_final.scaled"),
        *(f"blocks.{each}.attn.q" for each in ("2", "10", "-1", "1.0", "N")),
    ],
)
def test_what_gpt2_lacks_gets_no_suggestion(graphs, name):
    assert for_part(graphs["gpt2"], name) == []


@pytest.mark.parametrize(
    ("design", "typed", "meant"),
    [
        ("gpt2", "blocks.1.attn.hook_patern", "blocks.1.attn.pattern"),
        ("gpt2", "blocks.1.pattern", "blocks.1.attn.pattern"),
        ("gpt2", "block.1.resid_pre", "blocks.1.resid_pre"),
        ("gpt2", "blocks[1].mpl.post", "blocks.1.mlp.post"),
        ("gpt2", "blocks.1.ln_2.Normalised", "blocks.1.ln2.normalized"),
        ("gpt2", "blocks.*.attn.score", "blocks.*.attn.scores"),
        ("gpt2", "blocks.1.hook_out", "blocks.1.resid_post"),
        ("gpt2", "blocks.1.attn.o.hook_in", "blocks.1.attn.z"),
        ("gpt2", "blocks.1.mlp.hook_out", "blocks.1.mlp_out"),
        ("gemma", "blocks.1.mlp.hook_out", "blocks.1.ln2_post.in"),
        ("gpt2", "blocks.1.mlp.in.hook_out", "blocks.1.mlp.pre"),
        ("llama", "blocks.1.mlp.in.hook_out", "blocks.1.mlp.pre_linear"),
        ("t5", "blocks.1.attn.q", "encoder.blocks.1.attn.q decoder.blocks.1.attn.q"),
    ],
)
def test_a_typo_or_another_name_of_a_part_suggests_it(graphs, design, typed, meant):
    assert for_part(graphs[design], typed) == meant.split()


@pytest.mark.parametrize(
    ("design", "typed", "meant"),
    [
        ("gpt2", "blocks.1.attn.W_O", "blocks.1.attn_out.weight"),
        ("gpt2", "blocks.1.mlp.W_in", "blocks.1.mlp.pre.weight"),
        ("llama", "blocks.1.mlp.W_in", "blocks.1.mlp.pre_linear.weight"),
        ("gpt2", "unembed.W_U", "embed.weight"),
        ("llama", "W_U", "logits.weight"),
        ("llama", "blocks.1.attn.b_Q", ""),
        ("gpt2", "blocks.1.attn.bias", ""),
        ("gpt2", "blocks.7.attn.W_O", ""),
    ],
)
def test_transformer_lens_names_of_weights_suggest_the_same_weight(graphs, design, typed, meant):
    assert suggested(hint(typed, graphs[design].weights)) == meant.split()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("gtp2", "gpt2"), ("GPT-2", "gpt2"), ("llama3-8b", "llama-3-8b"), ("gpt4", ""), ("t5-3b", "")],
)
def test_a_models_name_suggests_no_other_version_or_size(typed, meant):
    assert suggested(nearest(typed, PRESETS)) == meant.split()
