"""The premises of Ranking's proofs, the compiled rule against the plain one, and its error rate."""

import copy

import numpy as np
import pytest
from betting_rounds import play, random_matrix
from error_rates import fails_at_most

import secs_core as sc
from secs_core.algorithms import PlainRanking
from secs_core.algorithms.ranking import strategy
from secs_core.algorithms.ranking.plain import log_goal
from secs_core.maths.generators import from_scores

TIES = sc.PreferenceMatrix(np.full((4, 4), 0.5))
SURE = random_matrix(6, np.random.default_rng(0), sure=1)
CHAIN = from_scores(-0.08 * np.arange(5))


def differences(P):
    scores = sc.borda_scores(P)
    return scores[:, None] - scores


@pytest.mark.parametrize("n", [2, 3, 7])
@pytest.mark.parametrize("sure, top", [(0, None), (0.8, 1), (1, None)])
def test_the_compiled_rule_keeps_the_plain_rules_bounds(n, sure, top):
    rng = np.random.default_rng([n, int(10 * sure)])
    P, plain = random_matrix(n, rng, sure), PlainRanking(n, 0.1)
    rule = sc.Ranking(0.1, 0.1, top).start(n)
    while not rule.ended and rule.rounds < 100:
        plain.settle(*play(rule, P, rng, ties=0.1))
        assert rule.board.bets["log_wealth"] == pytest.approx(plain.log_wealth, abs=1e-6)
        assert rule.bounds == pytest.approx(plain.bounds, abs=1e-6)
    assert (rule.bounds + 1 - np.eye(n)).max() > 0.3


def test_answers_that_contradict_each_other_leave_consistent_bounds_and_an_end():
    """The matrix is reversed halfway, which voids the guarantee."""
    rng, plain, rule = (
        np.random.default_rng(0),
        PlainRanking(5, 0.9),
        sc.Ranking(0.9, 0.01).start(5),
    )
    while not rule.ended:
        P = np.asarray(from_scores([0.3, 0.3, 0, 0, -0.3]))
        plain.settle(*play(rule, P if rule.duels < 300 else P.T, rng))
        L = rule.bounds
        assert pytest.approx(plain.bounds, abs=1e-6) == L and not L.diagonal().any()
        assert (L[:, :, None] + L <= L[:, None, :] + 1e-12).all()
        assert not np.tril(L[np.ix_(rule.order, rule.order)] > 0).any()
    assert ((L + L.T)[np.triu_indices(5, 1)] > -1e-9).any()


@pytest.mark.parametrize("sure", [0, 0.7])
@pytest.mark.parametrize("lagging", [False, True])
def test_no_bet_grows_faster_than_its_advantage(sure, lagging):
    """Exactly, over every answer to one question, even one drawn from an earlier design."""
    rng = np.random.default_rng(1)
    P, rule = random_matrix(4, rng, sure), sc.Ranking(0.001, top=2).start(4)
    rule.steer(40 * np.asarray(P).T)
    for _ in range(6):
        earlier = rule.design
        for _ in range(7):
            play(rule, P, rng)
        design, before, mean = earlier if lagging else rule.design, rule.board.bets, 0
        assert np.triu(design).sum() == pytest.approx(1)
        for a, b in np.argwhere(design):
            after = copy.deepcopy(rule)
            after.settle(np.array([[a, b]]), np.ones(1), design if lagging else None)
            mean += (
                design[a, b]
                * P[a, b]
                * np.exp(after.board.bets["log_wealth"] - before["log_wealth"])
            )
        stakes = after.board.bets["staked"] - before["staked"]
        assert (mean <= np.exp(stakes * differences(P)) * (1 + 1e-9)).all()
        root, stakes = np.sqrt(rule.duels + 1), stakes[~np.eye(4, dtype=bool)]
        assert (stakes * root >= 0.99 * strategy.LEAST_STAKE).all()


def test_the_goal_spends_delta_once():
    assert 9 * 8 * np.exp(-log_goal(9, 0.3)) == pytest.approx(0.3)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [30, 300, 5000])
@pytest.mark.parametrize("case", ["ties", "two tied", "zeros and ones", "reversed old votes"])
def test_few_runs_ever_hold_a_false_bound(case, budget):
    P = {"ties": TIES, "two tied": np.full((2, 2), 0.5), "zeros and ones": SURE}.get(case, CHAIN)
    old = sc.PreferenceMatrix(np.asarray(CHAIN).T, counts=100 * (1 - np.eye(5)))

    def fails(seed):
        algorithm = sc.Ranking(0.3, top=1 if seed % 2 else None)
        result = sc.simulate(P, algorithm, seed, budget, history=old if P is CHAIN else None)
        return (result.bounds > differences(P) + 1e-12).any()

    assert fails_at_most(0.3, fails, 300)


@pytest.mark.parametrize("P", [TIES, SURE, CHAIN], ids=["ties", "sure", "chain"])
@pytest.mark.parametrize("top", [None, 1, 3])
def test_with_a_tolerance_it_ends_with_an_answer_that_its_bounds_prove(P, top):
    algorithm = sc.Ranking(0.01, 0.1, top)
    result = sc.simulate(P, algorithm)
    assert result.ended and sorted(result.order) == list(range(len(P)))
    assert algorithm.stated_goal.compared(result.bounds, result.order).min() > -0.1
    assert algorithm.stated_goal.is_met(P, result.order)
    assert (result.winner is not None) == (result.margin < 0.1)


def test_a_top_k_can_end_with_no_winner_and_a_winner_can_come_before_the_end():
    ended = sc.simulate(from_scores([0.3, 0.3, 0, 0]), sc.Ranking(0.01, top=2))
    assert ended.ended and ended.winner is None and ended.survivors == (0, 1)
    going = sc.simulate(from_scores([0.3, 0, 0]), sc.Ranking(0.01), max_duels=5000)
    assert not going.ended and going.winner == 0 and going.duels == 5000


def test_an_unfinished_run_names_no_winner_that_is_only_good_enough():
    P = from_scores([0.3, 0.29, 0, 0, 0])
    results = [sc.simulate(P, sc.Ranking(0.01, 0.1), seed, 1200) for seed in range(20)]
    close = [result for result in results if not result.ended and result.margin < 0.1]
    assert close and all(result.survivors == (0, 1) for result in close)


def test_every_answer_is_read_off_the_bounds_of_an_unfinished_run():
    P = sc.load_dataset("tshirts")
    result, scores = sc.simulate(P, sc.Ranking(), max_duels=3000), sc.borda_scores(P)
    board, arms = result.leaderboard(), list(result.order)
    assert list(board) == ["item", "estimate", "low", "high", "best_rank", "worst_rank"]
    assert list(board["item"]) == [P.labels[arm] for arm in arms] and not result.ended
    ranks = 1 + (-scores).argsort().argsort()
    assert (board["low"] < scores[arms]).all() and (scores[arms] < board["high"]).all()
    assert (board["best_rank"] <= ranks[arms]).all() and (ranks[arms] <= board["worst_rank"]).all()
    assert (
        board["worst_rank"][0] < 6 < board["best_rank"][10]
        and (board["high"] - board["low"]).max() < 0.6
    )
    pairs = ("TSP", "Red"), ("Red", "TSP"), ("Red", "Exponential"), ("Red", "Red")
    assert [result.beats(*pair) for pair in pairs] == [True, False, None, None]
    with pytest.raises(ValueError, match="no item has the label 'Blue'"):
        result.beats("TSP", "Blue")


def test_before_any_duel_nothing_is_known():
    board = sc.simulate(CHAIN, sc.Ranking(), max_duels=0).leaderboard()
    assert board.iloc[:, 2:].drop_duplicates().to_numpy().tolist() == [[0, 1, 1, 5]]


def test_other_algorithms_point_to_ranking():
    result = sc.simulate(CHAIN, sc.Betting())
    assert result.bounds is None and result.ended and result.order[0] == result.winner
    for ask in result.leaderboard, lambda: result.beats("0", "1"):
        with pytest.raises(ValueError, match="Ranking"):
            ask()


@pytest.mark.parametrize(
    "n, top, message",
    [(5, 0, "top"), (5, 5, "1 to 4"), (5, 2.5, "top"), (5, True, "top"), (201, 3, "at most 200")],
)
def test_what_it_cannot_do_is_refused(n, top, message):
    with pytest.raises(ValueError, match=message):
        sc.Study(range(n), sc.Ranking(top=top))
