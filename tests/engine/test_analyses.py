"""Sampling, generation, chat, and what is measured about heads, units and tokens."""

import numpy as np
import pytest

import exploded
from exploded.analysis import depth, heads, vocabulary
from exploded.analysis.prediction import prediction
from exploded.analysis.sampling import Sampling

LOGITS = np.log(np.float32([0.1, 0.4, 0.2, 0.3]))


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        (Sampling(top_k=2), [0, 4 / 7, 0, 3 / 7]),
        (Sampling(top_p=0.75), [0, 4 / 9, 2 / 9, 3 / 9]),
        (Sampling(top_k=3, top_p=0.75), [0, 4 / 7, 0, 3 / 7]),
        (Sampling(0.5, top_p=0.5), [0, 1, 0, 0]),
        (Sampling(1e-300, top_k=99), [0, 1, 0, 0]),
    ],
)
def test_temperature_then_top_k_then_top_p(sampling, expected):
    assert sampling.distribution(LOGITS) == pytest.approx(expected, rel=1e-5)


def test_draws_follow_the_distribution():
    draws = [Sampling(top_k=3).draw(LOGITS, seed=1, position=n) for n in range(3000)]
    assert np.bincount(draws) / 3000 == pytest.approx([0, 4 / 9, 2 / 9, 3 / 9], abs=0.03)


@pytest.mark.parametrize("bad", [{"temperature": -1}, {"top_k": 0}, {"top_p": 0}, {"top_p": 2}])
def test_a_bad_setting_is_refused_before_any_token(load, bad):
    with pytest.raises(exploded.Error, match=next(iter(bad))):
        load("tiny").generate("a", **bad)


def test_generation_continues_tinys_pattern_until_the_context_is_full(device):
    prompt = ("abcde" * 51)[:252]
    steps = list(exploded.load("tiny", device).generate(prompt, max_tokens=9, temperature=0))
    assert [step.tokens[-1].text for step in steps] == list("cdea")


def test_a_seed_gives_the_same_text_at_once_or_step_by_step(small):
    *_, whole = small.generate([1, 2], max_tokens=5, seed=3)
    ids = [1, 2]
    for _ in range(5):
        ids = next(small.generate(ids, seed=3)).ids
    assert ids == whole.ids
    assert list(small.generate([1, 2], max_tokens=5, seed=4))[-1].ids != ids


def test_generation_stops_at_an_end_token(copy_of):
    steps = exploded.load(copy_of("llama-full-untied")).generate([1], max_tokens=4, seed=0)
    *_, ids = (step.ids for step in steps)
    model = exploded.load(copy_of("llama-full-untied", eos_token_id=[99, ids[1]]))
    assert [step.ids for step in model.generate([1], seed=0)] == [ids[:2]]


@pytest.mark.real_models
def test_an_instruct_model_answers_in_its_chat_template(load):
    model, question = load("smollm2-135m-instruct"), "What is the capital of France?"
    run = model.run(question, chat=True)
    texts = [token.text for token in run.tokens]
    assert "".join(texts).endswith(f"user\n{question}<|im_end|>\n<|im_start|>assistant\n")
    assert "".join(texts[slice(*model.tokenizer.typed(question, run.ids, True))]) == question
    *_, answer = model.generate(question, chat=True, temperature=0, max_tokens=8)
    assert " Paris" in [token.text for token in answer.tokens[len(texts) :]]


def test_tinys_heads_measure_as_what_they_were_wired_to_be(load):
    roles = load("tiny").head_roles()
    found = {role: np.argwhere(scores > 0.9).tolist() for role, scores in roles.items()}
    assert found == {
        "previous": [[0, 0]],
        "first": [[0, 1], [1, 1], [1, 2], [1, 3]],
        "self": [[0, 2]],
        "duplicate": [],
        "induction": [[1, 0]],
    }


@pytest.mark.real_models
def test_gpt2s_known_heads_and_neighbours(load):
    model = load("gpt2")
    roles = model.head_roles()
    assert roles["previous"][4, 11] == roles["previous"].max() > 0.9
    assert roles["induction"][5, 5] > 0.8
    assert roles["duplicate"][3, 0] > 0.5
    near = vocabulary.neighbours(model, model.token_id(" Monday"), 3)
    assert " Tuesday" in [token.text for token in near]


def test_neighbours_are_by_cosine(small):
    table = small.weights["embed.weight"]
    cosines = table @ table[4] / np.linalg.norm(table, axis=1) / np.linalg.norm(table[4])
    near = vocabulary.neighbours(small, 4, 3)
    assert [token.id for token in near] == list(np.argsort(-cosines)[1:4])
    assert near[0].score == pytest.approx(cosines[near[0].id], rel=1e-4)


def test_a_unit_promotes_the_tokens_that_turning_it_up_raises(small):
    run = small.run([1, 2])
    edits = [
        exploded.Edit.add("blocks.1.mlp.post", (1, 3), 1),
        exploded.Edit.set("ln_final.scale", (), 1),
    ]
    change = (
        small.run(run.ids, edits=edits)["logits", 1]
        - small.run(run.ids, edits=edits[1:])["logits", 1]
    )
    raised, lowered = vocabulary.promoted(small, 1, 3, 2)
    assert (raised[0].id, lowered[0].id) == (change.argmax(), change.argmin())
    assert raised[0].score == pytest.approx(change.max() - change.mean(), rel=1e-3)


def test_what_a_thread_carries_is_the_write_of_a_head_that_looks_only_there(small):
    name = "blocks.1.attn.pattern"
    run = small.run([1, 2, 3], edits=[exploded.Edit.set(name, np.s_[:, 2], [0, 1, 0])])
    lengths = np.linalg.norm(run["blocks.1.attn.result", 2], axis=-1)
    assert heads.carried(run, 1)[:, 1] == pytest.approx(lengths, rel=1e-4)


def test_the_last_row_of_the_lens_is_the_prediction(small, monkeypatch):
    monkeypatch.setattr(depth, "LENS_CELLS", 1)
    run = small.run([1, 2, 3])
    last = depth.lens_table(run, range(3))[-1]
    assert [cell.id for cell in last] == list(run["probs"].argmax(-1))
    assert [cell.probability for cell in last] == pytest.approx(run["probs"].max(-1), rel=1e-4)
    third = run.top(3, position=1)[2]
    ranked = depth.lens_rank(run, third.id, 1)[-1]
    assert (ranked.rank, ranked.probability) == (3, pytest.approx(third.probability, rel=1e-4))


def test_a_prediction_covers_the_whole_vocabulary(load):
    unsure = prediction(load("tiny").run("a"), search="Q")
    assert unsure.entropy == pytest.approx(8, abs=1e-3)
    assert {token.text for token in unsure.matches} == {"q", "Q"}
    sure = prediction(load("tiny").run("abca"), sampling=Sampling(top_k=9))
    assert sure.kept == sum(sure.histogram.kept) == 9
    assert (sum(sure.histogram.counts), sum(sure.histogram.probabilities)) == (
        256,
        pytest.approx(1),
    )


def test_weights_are_read_only_and_a_wrong_name_is_explained(small):
    assert "nothing" not in small.weights
    assert not small.weights["blocks.0.attn.q.weight"].flags.writeable
    with pytest.raises(exploded.Error, match=r"Did you mean 'embed\.weight'"):
        small.weights["embed.weights"]


def test_end_tokens_come_from_the_generation_config_too(copy_of):
    folder = copy_of("llama-full-untied", eos_token_id=1)
    (folder / "generation_config.json").write_text('{"eos_token_id": [2, 3]}')
    assert exploded.load(folder).tokenizer.ends == {1, 2, 3}
