"""The compiled rule against the plain one."""

import math
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import secs_core as sc
from secs_core.algorithms.secs.recording import plain_secs, random_duels
from secs_core.algorithms.secs.rule import partial_lead


def exits_of_both(n, algorithm, duels):
    rounds = list(plain_secs(n, algorithm, duels))
    plain = [(arm, r.t, r.duels, why) for r in rounds for arm, why in r.removed.items()]
    rule = algorithm.start(n)
    for opponent, scores in duels[: len(rounds)]:
        draw = (opponent + 0.5) / n
        rule.update(draw, scores[rule.pairs(draw)[:, 0]])
    assert rule.survivors == rounds[-1].active
    assert rule.duels == rounds[-1].duels
    np.testing.assert_allclose(rule.estimates, rounds[-1].s_hat)
    return plain, list(rule.eliminations)


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(
    n=st.integers(3, 7),
    k=st.integers(1, 5),
    t0=st.sampled_from([0, 0, 7.5, 60, math.inf]),
    constant=st.sampled_from([0.003, 0.05, 0.15, 0.3, 0.5]),
    delta=st.sampled_from([0.9, 0.1]),
    levels=st.sampled_from([2, 3, 50]),
    ties=st.booleans(),
    seed=st.integers(0, 10**6),
)
@pytest.mark.slow
def test_same_arms_go_in_the_same_rounds(n, k, t0, constant, delta, levels, ties, seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.choice(np.linspace(-0.5, 0.5, levels), (n, n)), 1)
    duels = list(islice(random_duels(0.5 + upper - upper.T, seed), 400))
    if ties:
        duels = [(i, np.where(rng.random(n) < 0.2, 0.5, z)) for i, z in duels]
    plain, compiled = exits_of_both(n, sc.SECS(min(k, n - 2), t0, constant, delta), duels)
    assert compiled == plain


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("P, k", [(sc.p1(6, 0.25), 1), (sc.random_sparse(7, 2, seed=1), 2)])
@pytest.mark.slow
def test_whole_runs_agree(P, k, seed):
    duels = list(islice(random_duels(P, seed), 30_000))
    plain, compiled = exits_of_both(len(P), sc.SECS(k=k), duels)
    assert len(plain) == len(P) - 1
    assert compiled == plain


def test_the_best_estimate_stays_when_a_round_would_remove_everyone():
    duels = [(opponent, np.eye(3)[(opponent + 1) % 3]) for opponent in (0, 1, 2, 0)]
    plain, compiled = exits_of_both(3, sc.SECS(k=1, t0=3, constant=1e-6), duels)
    assert compiled == plain
    assert [exit[:2] for exit in plain] == [(0, 4), (2, 4)]


def test_a_rise_in_every_count_is_the_worst_case():
    rng = np.random.default_rng(0)
    state = sc.SECS(k=2).start(7).state
    for _ in range(500):
        state.wins[:] = rng.integers(0, 8, (7, 7))
        bound = partial_lead(state, 0, 1, 2.0)
        state.wins[0] += rng.integers(-4, 3, 7)
        assert partial_lead(state, 0, 1, 0.0) <= bound
