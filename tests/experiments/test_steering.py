import numpy as np
import pytest

import secs_core as sc
from secs_core.experiments.simulation import old_wins

OLD = sc.PreferenceMatrix(
    [[0.5, 0.75, 0.5], [0.25, 0.5, 1], [0.5, 0, 0.5]],
    ["b", "a", "gone"],
    counts=[[9, 8, 0], [8, 9, 2], [0, 2, 9]],
)


def test_votes_are_matched_by_label_and_either_side_may_have_other_arms():
    assert old_wins(OLD, ["a", "new", "b"], sc.Betting()).tolist() == [
        [0, 0, 2],
        [0] * 3,
        [6, 0, 0],
    ]


@pytest.mark.parametrize(
    "history, labels, algorithm, message",
    [
        (OLD, "ab", sc.TopTwo(), "TopTwo.* cannot use old votes"),
        (sc.PreferenceMatrix(OLD.to_frame()), "ab", sc.Betting(), "with counts"),
        (np.asarray(OLD), "ab", sc.Betting(), "with counts"),
        (OLD, "aB", sc.Betting(), "no vote between two of these arms"),
    ],
)
def test_a_history_that_cannot_be_used_is_refused(history, labels, algorithm, message):
    P = sc.PreferenceMatrix(np.full((2, 2), 0.5), list(labels))
    for run in sc.simulate, sc.run_trials:
        with pytest.raises(ValueError, match=message):
            run(P, algorithm, history=history)


def test_old_votes_choose_the_leader_and_prove_nothing():
    P = sc.load_dataset("dublin_north")
    result = sc.simulate(P, sc.Betting(), max_duels=0, history=P)
    assert result.leader == sc.borda_winner(P)
    assert result.margin == 1 and len(result.survivors) == len(P)


def test_a_steered_trial_repeats_from_its_seed():
    P = sc.load_dataset("tshirts")
    row = sc.run_trials(P, sc.Betting(), 3, n_jobs=2, history=P).iloc[2]
    assert sc.simulate(P, sc.Betting(), row["seed"], history=P).duels == row["duels"]
    assert sc.simulate(P, sc.Betting(), row["seed"]).duels != row["duels"]
