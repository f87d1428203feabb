"""Skipping ahead must change no distribution."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import secs_core as sc
from secs_core.algorithms.secs.rule import lead_needed
from secs_core.algorithms.secs.skipping import (
    Skipper,
    _climb,
    _quiet_stretch,
    _rounds_to_climb,
    new_batch,
    play_batch,
)

CASES = {
    "BR": (sc.p1(5, 0.2), sc.BordaReduction()),
    "BR, unlike rows": (sc.decoy(5, 0.14, 0.3), sc.BordaReduction()),
    "BR, two arms": (sc.bradley_terry([1, 1.2]), sc.BordaReduction()),
    "condition 1": (sc.p1(6, 0.1), sc.SECS(k=1)),
    "a late gate": (sc.p1(6, 0.1), sc.SECS(k=1, t0=40_000)),
    "mixed signs": (sc.decoy(6, 0.06, 0.11), sc.SECS(k=2)),
}


def round_by_round(P, algorithm, seed):
    rule, rng = algorithm.start(len(P)), np.random.default_rng(seed)
    batch, p = new_batch(len(P)), np.asarray(P)
    while rule.active.progress[0].count > 1:
        play_batch(rule.state, batch, p, rng, 10**9)
    return rule


@pytest.mark.parametrize("P, algorithm", CASES.values(), ids=CASES)
@pytest.mark.slow
def test_agrees_in_distribution_with_round_by_round(P, algorithm):
    slow = [round_by_round(P, algorithm, seed) for seed in range(250)]
    fast = sc.run_trials(P, algorithm, 750, progress=False)
    assert ks_2samp([run.duels for run in slow], fast["duels"]).pvalue > 1e-3
    assert ks_2samp([run.rounds for run in slow], fast["rounds"]).pvalue > 1e-3
    assert np.mean([run.leader == sc.borda_winner(P) for run in slow]) == pytest.approx(
        fast["correct"].mean(), abs=0.05
    )


@pytest.mark.parametrize("P, algorithm", CASES.values(), ids=CASES)
def test_those_cases_do_skip(P, algorithm):
    rule, rng = algorithm.start(len(P)), np.random.default_rng(0)
    advance = Skipper(rule, np.asarray(P), rng, 10**9)
    while advance():
        pass
    # Round by round, a run uses a random number for each round and for each duel.
    stream = np.random.default_rng(0).random(rule.rounds + rule.duels)
    assert rng.random() in stream


def test_climb_and_its_inverse_agree():
    assert _rounds_to_climb(_climb(5000.0, 0.01, 0.4, 40.0), 0.01, 0.4, 40.0) == pytest.approx(5000)
    assert _rounds_to_climb(5.0, 0.01, 0.4, 40.0) == 0


def test_no_stretch_is_longer_than_the_stated_chance_of_a_miss_allows():
    # With two arms a round moves the lead by +1, 0 or -1, so the chance can be computed exactly.
    p, rule = np.asarray(sc.bradley_terry([1.1, 1])), sc.BordaReduction().start(2)
    rule.active.progress[0].rounds = 20_000
    plan = Skipper(rule, p, np.random.default_rng(0), 10**9)._plan
    rounds = _quiet_stretch(rule.state, plan, p, 10**9)
    room = int(lead_needed(rule.state, 20_000))

    leads, missed = np.eye(2 * room + 1)[room], 0.0
    for _ in range(rounds):
        leads = np.convolve(leads, [p[1, 0] / 2, 1 / 2, p[0, 1] / 2])
        leads, missed = leads[1:-1], missed + leads[0] + leads[-1]
    assert 1e-40 < missed < 1e-16


@pytest.mark.parametrize("rounds, up, down", [(50, 0.3, 0.3), (2000, 0.02, 0.01), (900, 0.6, 0.4)])
def test_a_walk_passes_its_height_no_more_often_than_bernstein_says(rounds, up, down):
    height = int(_climb(float(rounds), up - down, up + down, 12.0))
    places, passed = np.eye(1, rounds + height + 1, rounds)[0], 0.0
    for _ in range(rounds):
        places = np.convolve(places, [down, 1 - up - down, up])
        places, passed = places[1:-1], passed + places[-1]
    assert np.exp(-24) < passed < np.exp(-12)
