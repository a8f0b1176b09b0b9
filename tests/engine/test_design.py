"""A design with a preset's choices has that preset's parameters."""

from pathlib import Path

import pytest

import exploded
from exploded.models.design import Design, left_out


def test_a_design_can_be_t5_small():
    sizes = {"width": 512, "blocks": 6, "encoder_blocks": 6, "heads": 8, "vocabulary": 32128}
    design = Design(**sizes, norm="rms", positions="relative", bias=False)
    assert design.blueprint().parameters == 60_506_624


@pytest.mark.parametrize("choice", [{"positions": "rotary"}, {"arrangement": "parallel"}])
def test_an_encoder_is_refused_where_cross_attention_has_no_place(choice):
    with pytest.raises(exploded.Error, match="encoder"):
        Design(encoder_blocks=1, **choice).blueprint()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"kv_heads": 0}, "The number of key/value heads is 0. It must be from 1 to 256."),
        ({"encoder_blocks": -1}, "The number of encoder blocks is -1. It must be from 0 to 256."),
        ({"head_width": 10**7}, "The head width is 10,000,000. It must be from 1 to 1,048,576."),
    ],
)
def test_a_size_out_of_range_is_named_in_words(choice, message):
    with pytest.raises(exploded.Error, match=message):
        Design(**choice).blueprint()


def test_a_design_can_have_experts():
    sizes = {"width": 4096, "blocks": 32, "heads": 32, "kv_heads": 8, "units": 14336}
    llama = {"norm": "rms", "positions": "rotary", "bias": False, "tied": False}
    counts = Design(**sizes, **llama, vocabulary=32000, experts=8).blueprint().counts
    assert (counts.parameters, counts.active_parameters) == (46_702_792_704, 12_879_925_248)
    with pytest.raises(exploded.Error, match="cannot go to 9 experts out of 8"):
        Design(experts=8, chosen_experts=9).blueprint()


def test_a_design_that_leaves_nothing_out_has_the_same_parts_and_weights():
    folders = sorted((Path(__file__).parent / "fixtures/checkpoints").iterdir())

    def layout(blueprint):
        graph = blueprint.graph
        parts = [(name, part.op.kind, part.op.mask) for name, part in graph.parts.items()]
        return parts, {name: graph.shape(name) for name in graph.weights}

    whole = [model for model in map(exploded.describe, folders) if not left_out(model.spec)]
    assert len(whole) >= 5
    for model in whole:
        assert layout(Design.nearest(model.spec).blueprint()) == layout(model), model.name


@pytest.mark.parametrize("name", ["gpt2-xl", "llama-3-8b", "transformer-2017", "distilbert"])
def test_the_nearest_design_has_a_plain_models_parameters(name):
    model = exploded.describe(name)
    assert Design.nearest(model.spec).blueprint().parameters == model.parameters


def test_what_a_design_cannot_have_is_named():
    assert left_out(exploded.describe("gpt2").spec) == []
    assert left_out(exploded.describe("pythia-70m").spec) == ["partial rotation"]
    assert left_out(exploded.describe("bert").spec) == ["token types"]
    assert left_out(exploded.describe("smollm3-3b").spec) == ["blocks without rotation"]
    assert "scaled writes" in left_out(exploded.describe("granite-moe").spec)
