"""Counts from the graph, against published figures and the textbook's formulas."""

import pytest

import exploded
from exploded.graph.builder import Builder, label
from exploded.graph.counts import Counting, Size, count, part_parameters, sizes_in, work_out
from exploded.graph.transformer import transformer
from exploded.loading.presets import PRESETS

PUBLISHED = {
    "gpt2": 124_439_808,
    "gpt2-medium": 354_823_168,
    "gpt2-large": 774_030_080,
    "gpt2-xl": 1_557_611_200,
    "gpt3": 174_604_259_328,  # The paper says 175B.
    "smollm2-135m": 134_515_008,
    "smollm2-135m-instruct": 134_515_008,
    "llama-3.2-1b": 1_235_814_400,
    "llama-2-7b": 6_738_415_616,
    "llama-3-8b": 8_030_261_248,
    "llama-3-70b": 70_553_706_496,
    "llama-3.1-405b": 405_853_388_800,
    "mistral-7b": 7_241_732_096,
    "qwen2.5-0.5b": 494_032_768,
    "qwen3-0.6b": 596_049_920,
    "gemma-2-2b": 2_614_341_888,
    "gemma-3-270m": 268_098_176,
    "pythia-70m": 70_426_624,
    "t5-small": 60_506_624,
    "flan-t5-small": 76_961_152,
    "transformer-2017": 63_082_496,  # The paper says 65M.
    # The rest are transformers' counts, on the meta device.
    "distilbert": 66_985_530,
    "bert": 109_514_298,
    "roberta": 124_697_433,
    "distilbert-sst2": 66_955_010,
    "minilm": 22_713_216 - 147_840,  # Less the pooler, which a sentence's vector does not use.
    "granite-moe": 1_334_628_352,
    "olmoe-1b-7b": 6_919_161_856,
    "qwen3-30b-a3b": 30_532_122_624,
    "mixtral-8x7b": 46_702_792_704,
    "olmo-2-1b": 1_484_916_736,
    "smollm3-3b": 3_075_098_624,
    "phi-3-mini": 3_821_079_552,
    "granite-3.3-8b": 8_170_864_640,
}


@pytest.mark.parametrize("name", sorted(name for name, preset in PRESETS.items() if preset.config))
def test_a_preset_has_its_published_size(name):
    assert exploded.describe(name).parameters == PUBLISHED[name]


@pytest.mark.parametrize(
    ("name", "active"),
    [
        ("mixtral-8x7b", 12_879_925_248),
        ("qwen3-30b-a3b", 3_353_032_704),
        ("olmoe-1b-7b", 1_282_017_280),
        ("granite-moe", 428_658_688),
        ("gpt2", 124_439_808),
    ],
)
def test_active_parameters_leave_out_the_experts_that_are_not_chosen(name, active):
    assert exploded.describe(name).counts.active_parameters == active


def test_only_the_chosen_experts_and_the_head_take_work():
    attention, experts = 2 * 4096 * (4096 + 1024), 2 * 3 * 4096 * 14336 + 8 * 4096
    mixtral = 2 * (32 * (attention + experts) + 4096 * 32000)
    assert exploded.describe("mixtral-8x7b").counts.flops_per_token == mixtral
    assert exploded.describe("bert").counts.flops_per_token == 2 * (145 * 768**2 + 768 * 30522)
    assert exploded.describe("distilbert-sst2").counts.flops_per_token == 2 * (73 * 768**2 + 1536)


@pytest.mark.parametrize(
    ("name", "asked", "cache"),
    [
        ("llama-3-8b", ("bfloat16",), 2**30),  # 128 KiB for each of 8,192 tokens.
        ("llama-3-8b", ("float8", 1000, 3), 3000 * 2**16),
        ("mistral-7b", ("bfloat16", 100), 100 * 2**17),
        ("mistral-7b", ("bfloat16", 32768), 4096 * 2**17),  # Its window.
        ("gemma-2-2b", ("float16", 8192, 2), 2 * 2 * 13 * (4096 + 8192) * 2 * 4 * 256),
        ("bert", ("bfloat16", 512, 8), 0),
    ],
)
def test_a_cache_is_counted_for_a_number_type_a_length_and_a_batch(name, asked, cache):
    counts = exploded.describe(name).count(*asked)
    assert counts.kv_cache_bytes == cache
    assert counts.weight_bytes == PUBLISHED[name] * (1 if asked[0] == "float8" else 2)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"number_type": "bf16"}, "'bf16'. Give one of float32, bfloat16"),
        ({"context_length": 0}, "context length is 0"),
        ({"context_length": 2.5}, "whole number"),
        ({"batch_size": 10**9}, "from 1 to 65,536"),
    ],
)
def test_what_cannot_be_counted_for_is_refused(asked, message):
    with pytest.raises(exploded.Error, match=message):
        exploded.describe("gpt2").count(**asked)


def test_gpt2s_parameters_by_part():
    parameters = part_parameters(exploded.describe("gpt2").graph)
    assert parameters["embed"] == 50257 * 768
    assert parameters["blocks.3.attn_out"] == 768 * 768 + 768
    assert parameters["blocks.3.ln1.out"] == 2 * 768
    assert parameters["blocks.3.attn.result"] == parameters["logits"] == 0


def test_gpt2s_costs():
    counts = exploded.describe("gpt2").counts
    assert counts.block_parameters == 7_087_872
    assert counts.mlp_share == (8 * 768**2 + 5 * 768) / 7_087_872
    assert counts.flops_per_token == 2 * (12 * 12 * 768**2 + 768 * 50257)
    assert counts.flops_per_context_token == 12 * 4 * 768
    assert (counts.number_type, counts.weight_bytes) == ("float32", 4 * 124_439_808)
    assert counts.kv_cache_bytes_per_token == 72 * 1024


def test_grouped_queries_shrink_the_cache():
    assert exploded.describe("llama-2-7b").counts.kv_cache_bytes_per_token == 1024 * 1024
    assert exploded.describe("llama-3-8b").counts.kv_cache_bytes_per_token == 256 * 1024


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m", "t5-small"])
def test_a_preset_agrees_with_its_real_config(load, name):
    assert load(name).spec == exploded.describe(name).spec


COUNTING = Counting("float32", 5000, 3)


def written(graph):
    return {each.key: each.formula for each in work_out(graph, COUNTING)}


def test_gpt2s_formulas_are_the_textbooks():
    formulas = written(exploded.describe("gpt2").graph)
    assert formulas["mlp_parameters"].text == "2·M·d + M + d"
    assert formulas["block_parameters"].text == "attention + MLP + 4·d"
    assert formulas["flops_per_token"].text == "2·(N·(2·H·h·d + 2·K·h·d + 2·M·d) + V·d)"


def test_blocks_that_cost_the_same_are_one_term():
    formulas = written(exploded.describe("smollm3-3b").graph)
    assert formulas["parameters"].text == "input + N·block + output"


@pytest.mark.parametrize(
    "name", ["gemma-3-270m", "t5-small", "transformer-2017", "packed-block", "bert", "granite-moe"]
)
def test_a_formula_gives_its_value_from_the_sizes_and_the_counts_before_it(name):
    graph = exploded.describe(name).graph
    counts = work_out(graph, COUNTING)
    sizes = {size.symbol: size.value for size in sizes_in(graph, counts)} | {"bytes": 4}
    before = set()
    for formula in (each.formula for each in counts):
        assert eval(formula.text.replace("·", "*"), dict(formula.symbols)) == formula.value
        assert all(v == sizes[s] if s in sizes else v in before for s, v in formula.symbols.items())
        before.add(formula.value)


def test_a_new_axis_sublayer_and_kind_of_block_are_counted():
    spec = exploded.describe("gpt2").spec
    plain = transformer(spec)
    g = Builder(spec, block=0, sublayer=label("memory", "memory"))
    g.parts.update(plain.parts), g.weights.update(plain.weights)
    g.linear("recall", "recall", "blocks.0.resid_post", (g.axis("slot", 5),), biased=False)
    graph = g.graph()
    formulas = written(graph)
    assert formulas["memory_parameters"].text == "slot·d"
    assert formulas["block_parameters"].text == "attention + MLP + memory + 4·d"
    assert formulas["parameters"].text == "input + block + 11·(attention + MLP + 4·d) + output"
    more, fewer = (count(work_out(each, COUNTING), COUNTING) for each in (graph, plain))
    assert more.parameters == 124_439_808 + 5 * 768
    assert more.flops_per_token - fewer.flops_per_token == 2 * 5 * 768
    assert Size("slot", "slot", "Slot", 5) in sizes_in(graph, work_out(graph, COUNTING))
