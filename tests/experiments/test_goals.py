"""A top k or an order is judged, stored and checked as a winner is."""

import numpy as np
import pytest

import secs_core as sc
from secs_core.maths.generators import from_scores

P = from_scores([0.2, 0.1, 0.08, -0.1])


@sc.algorithm(ranks=True)
def says(n, rng, answer, top=None, tolerance=0.0):
    yield sc.Duels([(0, 1)])
    return answer


@pytest.mark.parametrize(
    "answer, top, tolerance, right",
    [
        ([1, 0], 2, 0, True),
        ([0, 2, 1], 2, 0, False),
        ([0, 2], 2, 0.02, True),
        ([0, 3], 2, 0.19, False),
        ([1], 1, 0.05, False),
        ([0, 1, 2, 3], None, 0, True),
        ([0, 2, 1, 3], None, 0.01, False),
        ([0, 2, 1, 3], None, 0.02, True),
        ([2, 1, 0, 3], None, 0.1, False),
    ],
)
def test_a_trial_is_judged_by_its_goal(answer, top, tolerance, right):
    algorithm = says(answer, top, tolerance)
    trials = sc.run_trials(P, algorithm, 2)
    assert trials["ended"].all() and list(trials["correct"]) == [right] * 2
    assert sc.summarise(trials)[["wrong", "unfinished"]].tolist() == [2 * (not right), 0]
    result = sc.simulate(P, algorithm)
    assert list(result.order[: len(answer)]) == answer and sorted(result.order) == [0, 1, 2, 3]
    assert (result.winner is not None) == (top == 1)


@pytest.mark.parametrize("answer", [0, [0], [0, 0], [0, 4], "01", None])
def test_a_bad_order_is_refused(answer):
    with pytest.raises(ValueError, match=r"says, after 1 duels on 4 arms, returned"):
        sc.simulate(P, says(answer, 2))


def test_a_setting_called_top_means_nothing_unless_the_algorithm_ranks():
    @sc.algorithm
    def old(n, rng, top=9):
        yield sc.Duels([(0, 1)])
        return 0

    assert sc.run_trials(P, old(), 1)["correct"].all() and old().top == 9


@pytest.mark.parametrize("make", [sc.Ranking, sc.baselines.active_ranking])
def test_a_sweep_remembers_which_trials_ended_without_a_winner(make, tmp_path):
    arguments = {"tied": from_scores([0.3, 0.3, 0, 0])}, make(0.01, top=2), 3
    new, again = (sc.sweep(*arguments, max_duels=[8, 10**5], path=tmp_path / "s") for _ in range(2))
    assert again.attrs["computed"] == 0 and again.equals(new) and new["winner"].isna().all()
    assert list(new["ended"]) == list(new["correct"]) == [False] * 3 + [True] * 3


def test_a_check_passes_ranking_and_fails_a_guess():
    verdicts = sc.check_algorithm(sc.Ranking(top=2, tolerance=0.1), 3, progress=False)["verdict"]
    assert set(verdicts) == {"ok", "skipped: too few arms"}
    verdicts = sc.check_algorithm(says([0, 1], 2), 12, progress=False)["verdict"]
    assert verdicts["a chain"] == "too many errors"
    assert verdicts["many close rivals"] == "skipped: a tie, and no tolerance"


def test_active_ranking_ends_among_ties():
    assert sc.simulate(np.full((3, 3), 0.5), sc.baselines.active_ranking(tolerance=0.2)).ended
