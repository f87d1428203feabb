"""Each kind of verdict claims what was shown, and no more."""

from dataclasses import replace

import numpy as np
import pytest

import secs_core as sc
from secs_core.experiments.verdict import SCORE, round_up
from secs_core.maths.generators import from_scores

TIES, STEPS = np.full((3, 3), 0.5), from_scores([0.3, 0, -0.3])


@pytest.mark.parametrize("bound, text", [(0.1231, "0.124"), (0.05, "0.05"), (1.0, "1")])
def test_a_bound_is_never_rounded_down(bound, text):
    assert round_up(bound) == text


@pytest.mark.parametrize(
    "algorithm, margin, sureness",
    [
        (
            sc.Betting(0.05),
            0.2,
            "With 95% confidence, no item's score is more than 0.2 higher than that of 'c', "
            f"and the highest score belongs to 'c' or 'a'. {SCORE}",
        ),
        (
            sc.Betting(),
            1.0,
            f"With 90% confidence, the highest score belongs to 'c' or 'a'. {SCORE}",
        ),
        (
            sc.TopTwo(1e-9),
            None,
            f"With 99.999% confidence, the highest score belongs to 'c' or 'a'. {SCORE}",
        ),
        (sc.SECS(k=1), None, "That may be luck."),
        (sc.baselines.lil_ucb(), None, "That may be luck."),
    ],
)
def test_a_spent_budget_claims_only_what_is_proven(algorithm, margin, sureness):
    spent = sc.simulate(sc.PreferenceMatrix(TIES, list("abc")), algorithm, max_duels=0)
    standing = {"leader": 2, "order": (2, 0, 1), "survivors": (0, 2), "margin": margin}
    result = replace(spent, max_duels=2000, duels=2000, rounds=9, **standing)
    assert result.summary == (
        "The budget of 2,000 comparisons ran out before there was a result. 'c' leads. "
        f"{sureness} This rests on 2,000 comparisons."
    )
    assert " ".join(repr(result).splitlines()).startswith(result.summary)


@pytest.mark.parametrize("algorithm", [sc.Betting(), sc.Ranking(), sc.TopTwo()], ids=repr)
def test_a_bound_that_says_nothing_is_not_given(algorithm):
    summary = sc.simulate(TIES, algorithm, max_duels=6).summary
    assert "too early" in summary and "confidence" not in summary


@pytest.mark.parametrize("top", [1, 2, None])
def test_good_enough_is_told_from_best(top):
    tied = sc.simulate(TIES, sc.Ranking(0.01, 0.2, top)).summary
    assert "good enough" in tied and tied.count("%") == tied.count("more than") == 1
    clear = sc.simulate(STEPS, sc.Ranking(0.01, 0, top)).summary
    assert (
        "good enough" not in clear and "more than" not in clear and "With 99% confidence" in clear
    )


@pytest.mark.parametrize(
    "algorithm, opening",
    [
        (sc.Betting(), "'0' is the best item. With 90% confidence, no item has a higher score."),
        (sc.BordaReduction(), "'0' is the best item. With 90%"),
        (sc.SECS(k=1), "SECS chose '0' as the winner. That carries no guarantee."),
        (sc.baselines.savage(), "savage chose '0' as the Condorcet winner. The chance that"),
        (sc.baselines.active_ranking(top=2), "active_ranking chose '0' and '1' as the top 2. The"),
    ],
    ids=repr,
)
def test_only_a_proof_makes_an_item_the_best(algorithm, opening):
    assert sc.simulate(STEPS, algorithm).summary.startswith(opening)
