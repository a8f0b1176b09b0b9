"""Branches of one pass give what each list of edits gives alone."""

from itertools import chain

import numpy as np
import pytest

from exploded import Edit
from exploded.analysis import branches
from exploded.analysis.branches import Branches
from exploded.analysis.measure import Measure
from exploded.evaluation.forward import Forward
from random_runs import CASES, measured_alone, model_of, random_edit, random_run


@pytest.mark.parametrize("case", CASES)
def test_any_edits_as_branches_equal_the_same_edits_alone(case, device, monkeypatch):
    model, dice = model_of(case, device), np.random.default_rng(CASES.index(case))
    for rows, own, against in (384, 0, 2), (20, 3, None):
        monkeypatch.setattr(branches, "BATCH_ROWS", rows)
        run, position = random_run(model, dice, 9, 4), int(dice.integers(5, 9))
        run = run.edited(random_edit(run, dice) for _ in range(own))
        changes = [[random_edit(run, dice) for _ in range(n % 3)] for n in range(18)]
        found = list(chain(*Branches(run, position).measured(changes, Measure(1, against))))
        expected = [measured_alone(run, edits, 1, against, position) for edits in changes]
        np.testing.assert_allclose(found, expected, atol=2e-4, rtol=1e-4)


def test_a_branch_that_is_not_finite_spoils_no_other(small):
    run, z = small.run([5, 9, 2, 7]), "blocks.0.attn.z"
    changes = [[Edit.set(z, 1, np.nan)], [Edit.zero(z, 2)]]
    [[spoilt, other]] = Branches(run).measured(changes, Measure(1, 2))
    assert np.isnan(spoilt)
    assert other == pytest.approx(measured_alone(run, changes[1], 1, 2, -1), abs=1e-4)


def test_a_branch_computes_only_the_tokens_and_blocks_that_it_reaches(small, monkeypatch):
    run, step, computed = small.run([5, 9, 2, 7, 3, 1]), Forward.step, {}

    def noting(self, read, parts, reuse=None):
        if parts is not self.opening:
            piece = read.record.pieces[-1]
            computed[self.steps.index(parts)] = piece.stop - piece.start
        step(self, read, parts, reuse)

    monkeypatch.setattr(Forward, "step", noting)
    changes = [[Edit.zero("blocks.1.mlp_out", 1)], [Edit.zero("blocks.0.attn.z", 3)]]
    list(Branches(run, position=4).measured(changes, Measure(1, 2)))
    assert (computed[0], computed[1]) == (2, 6)
