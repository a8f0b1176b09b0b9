"""The map and the sums of words, against NumPy on the embedding table."""

import numpy as np
import pytest

import exploded
from exploded.analysis.meanings import word_map, word_sum


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def test_a_sum_ranks_every_token_and_marks_its_own(small):
    table = small.weights["embed.weight"]
    cosines = unit(table) @ unit(table[3] - table[5] + table[[7, 8]].mean(axis=0))
    order = np.argsort(-cosines).tolist()
    nearest = word_sum(small, '3−#5 + "7 8"', count=2).nearest
    assert [own.id for own in nearest] == [n for n in order if n in (*order[:2], 3, 5, 7, 8)]
    assert {own.id for own in nearest if own.given} == {3, 5, 7, 8}
    for own in nearest:
        assert own.rank == order.index(own.id) + 1
        assert own.cosine == pytest.approx(cosines[own.id], abs=1e-5)


def test_the_map_is_the_first_two_principal_components(small):
    table, found = unit(small.weights["embed.weight"]), word_map(small, "3, 5 3", neighbours=2)
    ids = [point.id for point in found.points]
    assert ids[:2] == [3, 5] and len(set(ids)) == len(ids)
    assert ids[2] == next(n for n in np.argsort(-table @ table[3]) if n not in (3, 5))
    variances, axes = np.linalg.eigh(np.cov(table[ids].T))
    flat = (table[ids] - table[ids].mean(axis=0)) @ axes[:, :-3:-1]
    np.testing.assert_allclose(np.abs([(p.x, p.y) for p in found.points]), abs(flat), atol=1e-4)
    assert found.kept == pytest.approx(variances[-2:].sum() / variances.sum(), abs=1e-4)
    assert word_map(small, "3", neighbours=0).kept == 1


@pytest.mark.real_models
def test_gpt2_says_king_before_queen_and_how_it_took_each_word(load):
    found = word_sum(load("gpt2"))
    assert [(own.text, own.given) for own in found.nearest[:2]] == [(" king", 1), (" queen", 0)]
    terms = word_map(load("gpt2"), "king “king” tokenizer").terms
    taken = [([token.text for token in term.tokens], term.spaced) for term in terms]
    assert taken == [([" king"], True), (["king"], False), ([" token", "izer"], True)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a - a", "comes to zero"),
        ("a b", "cannot be read as a sum"),
        ("a +", "cannot be read as a sum"),
        ("#999", "999"),
        ("+".join("abcdefghijklm"), "13 words"),
        ("a" * 301, "300 characters"),
    ],
)
def test_a_sum_that_cannot_be_made_says_why(load, words, cause):
    with pytest.raises(exploded.Error, match=cause):
        word_sum(load("tiny"), words)
