import math
from itertools import repeat

import numpy as np
import pytest
from scipy.stats import ks_2samp

import secs_core as sc
from secs_core.algorithms.betting import plain
from secs_core.algorithms.betting.plain import plain_betting, prices
from secs_core.algorithms.secs.plain import borda_threshold, entry_width, partial_gap
from secs_core.algorithms.secs.recording import plain_secs


def test_widths_match_values_worked_from_the_formulas():
    assert entry_width(1000, 10, 0.1) == pytest.approx(0.66497 + 0.14740, abs=1e-5)
    assert borda_threshold(1000, 10, 0.1) == pytest.approx(0.22115, abs=1e-5)


def test_equal_discrepancies_go_to_the_lowest_index():
    wins = np.array([[0, 1, 0, 3], [0, 0, 3, 0], [0] * 4, [0] * 4], float)
    assert partial_gap(wins, 8, 0, 1, k=1) == -1.5


def test_a_draw_of_oneself_is_no_duel_and_scores_nothing():
    first = next(plain_secs(3, sc.SECS(k=1, t0=math.inf), [(1, np.ones(3))]))
    assert first.duels == 2
    assert first.s_hat.tolist() == [1.5, 0, 1.5]


def test_br_is_algorithm_1_with_the_gate_shut():
    *_, end = plain_secs(3, sc.SECS(k=1, t0=math.inf), repeat((2, np.array([1.0, 0, 0]))))
    assert (end.t, end.removed) == (22, {1: "condition 2", 2: "condition 2"})
    br = sc.BordaReduction().start(3)
    while len(br.survivors) > 1:
        br.update(0.9, np.array([1.0, 0]))
    assert [(gone.round, gone.rule) for gone in br.eliminations] == [(22, "condition 2")] * 2


@pytest.mark.slow
def test_simulated_it_costs_what_the_compiled_one_does():
    P = sc.bradley_terry([1, 1, 1, 4])
    slow = sc.run_trials(P, sc.algorithm_1(k=1), 60, progress=False)
    fast = sc.run_trials(P, sc.SECS(k=1), 1000, progress=False)
    assert slow["correct"].all()
    assert ks_2samp(slow["duels"], fast["duels"]).pvalue > 0.01


def test_a_price_makes_a_win_and_a_loss_pay_as_the_proof_says():
    size, prediction = np.meshgrid([0, 0.01, 4 / 3, 1e4], [0.01, 0.5, 0.99])
    price = prices(size, prediction)
    assert 1 + size * (1 - price) == pytest.approx(prediction / price)
    assert 1 - size * price == pytest.approx((1 - prediction) / (1 - price))


def test_plain_betting_finds_the_winner_and_a_tolerance_ends_a_tie():
    assert sc.simulate(sc.bradley_terry([1, 2, 9, 1]), plain_betting()).winner == 2
    assert sc.simulate(np.full((3, 3), 0.5), plain_betting(tolerance=0.1)).winner is not None
    assert sc.Study(list("bac"), plain_betting(), seed=0).run(min, progress=False).label == "a"


def test_plain_betting_rarely_removes_one_of_several_equal_arms():
    def removed(seed):
        result = sc.simulate(np.full((3, 3), 0.5), plain_betting(0.3), seed, max_duels=300)
        return 0 not in result.survivors

    assert 0 < sum(map(removed, range(100))) <= 30


def test_plain_betting_asks_by_the_design_of_whatever_plan_it_is_given(monkeypatch):
    def lopsided(*arguments, simple=plain.simple_plan):
        design = np.array([[0, 0.1, 0.8], [0.1, 0, 0.1], [0.8, 0.1, 0]])
        return simple(*arguments)._replace(design=design)

    monkeypatch.setattr(plain, "simple_plan", lopsided)
    P = [[0.5, 0.3, 0.95], [0.7, 0.5, 0.4], [0.05, 0.6, 0.5]]
    assert sc.run_trials(P, plain_betting(), 10, progress=False)["correct"].sum() >= 9
