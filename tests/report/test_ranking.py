import numpy as np
import pytest

import secs_core as sc
from secs_core.maths.winners import cycle
from secs_core.report import thin_pairs
from secs_core.report.evidence import Evidence


def ranking(P):
    return Evidence(P, "file", "votes", {}).ranking()


def counted(wins):
    counts = np.add(wins, np.transpose(wins))
    p = np.divide(wins, counts, out=np.full(counts.shape, 0.5), where=counts > 0)
    return sc.PreferenceMatrix(p, counts=counts)


def test_a_filled_pair_could_have_gone_either_way():
    P = counted(10**6 * np.array([[0, 9, 0], [1, 0, 5], [0, 5, 0]]))
    top = ranking(P).iloc[0]
    assert (top["low"], top["high"]) == pytest.approx((0.45, 0.95), abs=1e-3)
    assert ranking(P)["could be best"].tolist() == [True, True, False]
    assert thin_pairs(P)[["item", "against", "votes"]].to_numpy().tolist() == [["0", "2", 0]]


def test_the_columns_are_those_of_the_leaderboard():
    P = sc.load_dataset("football")
    table, board = ranking(P), sc.analyse(P).leaderboard()
    shared = ["item", "low", "high", "best_rank", "worst_rank"]
    assert list(table) == ["item", "score", "low", "high", "votes", "could be best", *shared[3:]]
    assert table[shared].to_numpy().tolist() == board[shared].to_numpy().tolist()


def test_equal_scores_share_a_rank():
    assert ranking(sc.bradley_terry([1, 2, 2])).index.tolist() == [1, 1, 3]


def test_cycles():
    P = sc.load_dataset("football")
    arms = cycle(P)
    assert len(arms) == 3 and (P[arms, np.roll(arms, -1)] > 0.5).all()
    assert cycle(sc.bradley_terry([1, 2, 2, 3])) == []
    assert cycle(counted(np.roll(np.eye(4), 1, axis=1))) == [0, 1, 2, 3]


def test_a_leader_with_few_votes_does_not_keep_a_proven_loser_in():
    p = [[0.5, 0.9, 0.9, 0.9], [0.1, 0.5, 0.9, 0.9], [0.1, 0.1, 0.5, 0.5], [0.1, 0.1, 0.5, 0.5]]
    counts = 1000 * (1 - np.eye(4))
    counts[0, 1:3] = counts[1:3, 0] = 0
    table = ranking(sc.PreferenceMatrix(p, counts=counts))
    assert table["item"][table["could be best"]].tolist() == ["0", "1"]
    assert table["high"].iloc[2] < table["low"].iloc[1]
