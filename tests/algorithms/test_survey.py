import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from error_rates import fails_at_most

import secs_core as sc
from secs_core.algorithms.survey import STAKES, draw_sheet, points, round_robin, stakes
from secs_core.maths.generators import from_scores

STEPS = from_scores([0.3, 0.1, -0.1, -0.3])
SHAPES = [(2, 10), (3, 2), (4, 10), (5, 7), (7, 3), (12, 10), (11, 1)]


def bounds_by_the_formula(n, sheets, delta, pairs):
    """Written apart from the library, one number at a time. A score of None is owed."""
    m, bounds = len(sheets[0]), np.eye(n) - 1
    games = sorted(Counter(arm for a, b, _ in sheets[0] for arm in (a, b)).values())
    w = n / (2 * m)
    reach = w / 2 * sum(games[-2:])

    def total(sheet, arm, if_owed):
        mine = [(a, z) for a, b, z in sheet if arm in (a, b)]
        return w * sum((if_owed if z is None else z if a == arm else 1 - z) - 0.5 for a, z in mine)

    for i, j in np.argwhere(1 - np.eye(n)):
        for k in range(STAKES):
            stake, wealth = 0.9 / (reach * 2**k), 0
            for t, sheet in enumerate(sheets, 1):
                wealth += math.log(1 + stake * (total(sheet, i, 0) - total(sheet, j, 1)))
                goal = math.log(pairs / delta) + (k + 1) * math.log(2)
                bounds[i, j] = max(bounds[i, j], (wealth - goal) / (stake * t))
    return bounds


@pytest.mark.parametrize("n", range(2, 14))
def test_a_round_robin_repeats_no_pair_and_shares_out_its_games(n):
    games = round_robin(n, 1000)
    assert sorted(map(sorted, games.tolist())) == list(map(list, combinations(range(n), 2)))
    for size in range(1, len(games)):
        assert np.ptp(np.bincount(games[:size].ravel(), minlength=n)) <= 1 + n % 2


@pytest.mark.parametrize("n, size", SHAPES)
def test_a_sheets_points_are_unbiased_and_no_stake_can_lose_everything(n, size):
    rng = np.random.default_rng(n)
    P = sc.bradley_terry(np.arange(1, n + 1) ** 2)
    sheets = [draw_sheet(n, size, draw) for draw in rng.random(4000)]
    X = np.array([points(n, pairs, np.asarray(P)[*pairs.T])[0] for pairs in sheets])
    error = X.mean(axis=0) + 0.5 - sc.borda_scores(P)
    assert (abs(error) <= 4 * X.std(axis=0) / math.sqrt(len(X)) + 1e-12).all()
    at_worst, at_best = points(n, sheets[0], np.full(len(sheets[0]), np.nan))
    leads = np.where(np.eye(n), 0, at_worst[:, None] - at_best)
    assert stakes(n, size)[0] * leads.min() == pytest.approx(-0.9)


@pytest.mark.parametrize("n, size", SHAPES[:5])
@pytest.mark.parametrize("top", [1, None])
def test_answers_in_any_order_tighten_the_bounds_to_those_of_the_formula(n, size, top):
    rng, rule = np.random.default_rng(size), sc.Survey(0.2, 0, top, size).start(n)
    sheets = []
    for draw in rng.random(70):
        rule.begin(pairs := rule.pairs(draw))
        sheets.append([[a, b, None] for a, b in pairs.tolist()])
    last = len(sheets) - 1, 0
    places = [(t, duel) for t, sheet in enumerate(sheets) for duel in range(len(sheet))]
    places.sort(key=lambda place: place[0] + rng.exponential(20))
    for t, duel in (place for place in places if place == last or rng.random() < 0.95):
        before, game = rule.bets.bounds, sheets[t][duel]
        game[2] = rng.random() ** (0.2 if game[0] < game[1] else 5)
        rule.answer(t, np.array([duel]), np.array([game[2]]))
        assert (rule.bets.bounds >= before - 1e-12).all()
    expected = bounds_by_the_formula(n, sheets, 0.2, max(n - 1, 2) if top else n * (n - 1))
    assert rule.bets.bounds == pytest.approx(expected)


def test_sheets_that_nobody_has_answered_change_nothing():
    rule = sc.Survey().start(30)
    rule.update(0.5, np.ones(10))
    before = rule.bounds
    for draw in np.linspace(0, 0.9, 200):
        rule.begin(rule.pairs(draw))
    assert (rule.bounds == before).all()


@pytest.mark.parametrize("top", [1, 2, None])
def test_it_reaches_each_goal(top):
    result = sc.simulate(STEPS, sc.Survey(0.01, top=top))
    assert result.ended and result.algorithm.stated_goal.is_met(STEPS, result.order)
    assert result.duels == 6 * result.rounds and result.sources is None
    assert sc.simulate(STEPS, result.algorithm, trace=True).trace["round"].value_counts().min() == 6


def test_among_equal_items_a_bound_is_false_within_delta():
    def fails(seed):
        return (sc.simulate(np.full((3, 3), 0.5), sc.Survey(0.3), seed, 300).bounds > 0).any()

    assert fails_at_most(0.3, fails, 200)


def test_the_best_item_alone_is_cheaper_and_shows_no_bounds():
    best, order = (sc.simulate(STEPS, sc.Survey(top=top), max_duels=120) for top in (1, None))
    assert best.margin < order.margin and best.bounds is None
    for ask in (best.leaderboard, lambda: best.beats(0, 1)):
        with pytest.raises(ValueError, match="without top=1"):
            ask()


def test_beats_by_a_margin():
    result = sc.simulate(from_scores([0.2, 0.15, -0.35]), sc.Survey(0.01), max_duels=1500)
    assert [result.beats(0, 2, by=x) for x in (0.2, 0.55, 0.8)] == [True, None, False]
    assert result.beats(1, 0, by=-0.3) and result.beats(2, 0, by=-0.05) is False
    with pytest.raises(ValueError, match="by must be a number"):
        result.beats(0, 1, by=5)


def test_an_unfinished_order_says_what_is_proven():
    P = [[0.5, 1, 1], [0, 0.5, 0.5], [0, 0.5, 0.5]]
    for algorithm in sc.Survey(), sc.Ranking():
        summary = sc.simulate(P, algorithm, max_duels=2000).summary
        assert "'0' has a higher score than '" in summary and "'1' has a" not in summary


def test_it_runs_in_trials_and_saved_sweeps(tmp_path):
    survey = sc.Survey(top=1, size=4)
    trials = sc.run_trials(STEPS, survey, trials=5)
    assert trials["correct"].all() and (trials["margin"] == 0).all()
    first, again = (
        sc.sweep({"steps": STEPS}, [survey], trials=5, path=tmp_path / "s.db") for _ in "12"
    )
    assert first.equals(again) and set(first["size"]) == {4}


@pytest.mark.parametrize("bad", [{"size": 0}, {"size": 1.5}, {"top": 0}, {"tolerance": 1}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sc.Survey(**bad)


def test_too_many_items_are_refused():
    with pytest.raises(ValueError, match="at most 200 items"):
        sc.Study(range(201), sc.Survey())


def test_of_two_items_the_best_takes_as_much_proof_as_the_order():
    """Otherwise one of two equal items would be called the best in up to 2δ of the runs."""
    P = sc.bradley_terry([2, 1])
    best, order = (sc.simulate(P, sc.Survey(top=top), seed=0) for top in (1, None))
    assert best.rounds == order.rounds


@pytest.mark.parametrize("seed", range(40))
def test_a_top_set_that_is_proven_stays_proven(seed):
    rng, rule, ended = np.random.default_rng(seed), sc.Survey(0.1, 0.3, 3, 3).start(6), False
    for _ in range(200):
        rule.update(rng.random(), rng.integers(0, 2, 3).astype(float))
        assert rule.ended >= ended
        ended = rule.ended
    assert ended
