"""Betting's error rate and cost, measured."""

from functools import partial

import numpy as np
import pytest
from error_rates import fails_at_most

import secs_core as sc
from secs_core.algorithms.retired import Betting1
from secs_core.experiments.check import hard_matrices
from secs_core.experiments.simulation import old_wins, run_to_end
from secs_core.maths.generators import from_scores, hidden_upset, ring

CLOSE = from_scores([0.1, 0.09, 0.08, 0])
HARD = {
    **{name: (P, 0, None) for name, P in hard_matrices().items()},
    "closer ties": (CLOSE, 0, None),
    "two arms": (from_scores([0.01, 0]), 0, None),
    "cycle of zeros and ones": (ring(5, 0.5, 0.1), 0, None),
    "only zeros and ones": (0.5 + np.sign(np.arange(9) - np.arange(9)[:, None]) / 2, 0, None),
    "hidden upset": (hidden_upset(), 0, None),
    "hidden upset, with a tolerance": (hidden_upset(), 0.02, None),
    "reversed old votes": (CLOSE, 0, np.asarray(CLOSE).T),
    "old votes that miss the upset": (hidden_upset(), 0, hidden_upset(upset=0)),
    "chain": (from_scores(np.linspace(0.2, 0, 24)), 0.03, None),
    "just past the tolerance": (from_scores([0.0505] + [0] * 7), 0.05, None),
    "exact ties": (from_scores([0.1, 0.1, 0.1, 0.04, 0]), 0.04, None),
}


def ever_fails(P, algorithm, history, seed):
    """Whether the best arm goes, or a survivor's margin is too small, after any round."""
    run = run_to_end(P, algorithm, seed, 10**7, wins=old_wins(history, P.labels, algorithm))
    gaps = sc.borda_gaps(P)
    lost = any(exit.arm == gaps.argmin() and exit.rule == "wealth" for exit in run.eliminations)
    # A margin never grows, so its last value is its hardest test.
    return lost or (gaps > run.state.accounts["margin"] + 1e-12).any()


@pytest.mark.parametrize("P, tolerance, history", HARD.values(), ids=HARD)
@pytest.mark.slow
def test_wrong_winners_and_missed_margins_together_stay_within_delta(P, tolerance, history):
    P, algorithm = sc.PreferenceMatrix(P), sc.Betting(0.1, tolerance)
    if history is not None:
        history = sc.PreferenceMatrix(history, counts=np.full((len(P), len(P)), 100))
    assert fails_at_most(0.1, partial(ever_fails, P, algorithm, history), runs=1000)


@pytest.mark.parametrize("P", [from_scores([0, 0]), from_scores([0] * 7), ring(5, 0.5, 0)])
def test_a_tolerance_ends_a_run_between_equals(P):
    result = sc.simulate(P, sc.Betting(tolerance=0.02), max_duels=10**7)
    assert result.winner is not None and result.margin <= 0.02
    assert len(result.eliminations) == len(P) - 1


@pytest.mark.parametrize("n", [2, 3, 4, 9])
def test_it_stays_near_the_limit_when_the_rivals_often_meet_each_other(n):
    P = from_scores([0.2, 0.19] + [0] * (n - 2))
    trials = sc.run_trials(P, sc.Betting(0.001), 60, max_duels=10**7, progress=False)
    assert trials["duels"].mean() < 2 * sc.instance_lower_bound(P, 0.001)


def median_duels(name, algorithm, trials, **options):
    table = sc.run_trials(sc.load_dataset(name), algorithm, trials, progress=False, **options)
    return table["duels"].median()


@pytest.mark.parametrize("name", ["tshirts", "dublin_north", "arena"])
@pytest.mark.slow
def test_it_is_far_cheaper_than_its_peers(name):
    cost = median_duels(name, sc.Betting(), 100)
    assert median_duels(name, sc.BordaReduction(), 20) > 10 * cost
    assert median_duels(name, sc.TopTwo(), 40) > 2.5 * cost


@pytest.mark.slow
def test_the_design_pays_where_judges_agree():
    assert median_duels("tennis", Betting1(), 15) > 5 * median_duels("tennis", sc.Betting(), 15)


def test_true_old_votes_save_duels():
    steered = median_duels("arena", sc.Betting(), 30, history=sc.load_dataset("arena"))
    assert steered < 0.85 * median_duels("arena", sc.Betting(), 30)
