"""Which heads follow a source, and whether a model can tell its tokens' order."""

import numpy as np
import pytest

from exploded import Error
from exploded.analysis.alignment import Alignment, alignment, best_aligned
from exploded.analysis.order import order


def test_the_aligned_head_moves_along_the_source_and_is_neither_parked_nor_vague():
    # Two targets by three sources, of which the last was not typed.
    parked, vague = [[1, 0, 0], [1, 0, 0]], [[0.4, 0.4, 0.2], [0.4, 0.4, 0.2]]
    on_the_end, moving = [[1, 0, 0], [0, 0, 1]], [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]]
    patterns = np.array([[parked, vague], [on_the_end, moving]], np.float32)
    assert best_aligned(patterns[..., :2]) == Alignment(block=1, heads=[0, 1])


def test_a_model_with_no_source_has_no_alignment(load):
    with pytest.raises(Error, match="reads no source"):
        alignment(load("tiny").run("ab"))


def test_an_encoder_without_positions_sees_a_bag_of_tokens(load):
    model = load("textbook")
    last = [
        model.run(ids)["encoder.blocks.1.resid_post", -1] for ids in ([0, 1, 2, 3], [2, 1, 0, 3])
    ]
    gap = np.linalg.norm(last[0] - last[1]) / np.linalg.norm(last[0])
    assert order(model).gaps[1] == pytest.approx(gap, rel=1e-4) and gap > 1e-3
    assert order(model, positions=False).gaps == pytest.approx([0, 0], abs=1e-5)
