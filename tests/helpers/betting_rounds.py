"""Matrices and rounds on which the rules that bet are tested."""

import numpy as np

import secs_core as sc
from secs_core.algorithms.betting.bets import rival_of
from secs_core.algorithms.betting.plain import Plan


def random_matrix(n, rng, sure=0.0):
    """A share `sure` of the entries are 0 or 1."""
    upper = rng.uniform(-0.4, 0.4, (n, n))
    upper = np.triu(np.where(rng.random((n, n)) < sure, np.sign(upper) / 2, upper), 1)
    return sc.PreferenceMatrix(0.5 + upper - upper.T)


def plan_of(rule):
    """A copy of a compiled rule's plan for the coming round, as its plain version takes it."""
    s, rows = rule.state, rule.state.entries["prediction"]
    predictions = np.where((rule.active.marks == 0)[:, None], rows, 1 - rows.T)
    if hasattr(rule, "board"):  # Ranking has a stake for each ordered pair
        return Plan(rule.design, predictions, {}, rule.board.bets["stake"].copy(), np.empty(0))
    rivals = {arm: rival_of(s, arm) for arm in rule.survivors}
    stakes = s.accounts["stake"].copy(), s.accounts["score_stake"].copy()
    return Plan(rule.design, predictions, rivals, *stakes)


def play(rule, P, rng, ties=0.0):
    """Play one round, and return what a plain rule's `settle` needs."""
    plan, pairs = plan_of(rule), rule.pairs(draw := rng.random())
    won = rng.random(len(pairs)) < P[tuple(pairs.T)]
    rule.update(draw, scores := np.where(rng.random(len(pairs)) < ties, 0.5, won))
    return plan, pairs, scores
