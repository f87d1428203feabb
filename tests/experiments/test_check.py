import itertools

import numpy as np
import pytest
from own_algorithms import typed

import secs_core as sc
from secs_core.experiments.check import hard_matrices


def test_a_sound_algorithm_passes_and_is_dearer_than_the_limit():
    table = sc.check_algorithm(sc.Betting(), progress=False)
    assert set(table["verdict"]) == {"ok"} and table["repeats"].all()
    assert (table["duels"] > table["limit"]).all() and (table["trials"] == 50).all()


def test_the_knockout_is_caught_seeking_the_other_winner():
    table = sc.check_algorithm(typed()(), 20, progress=False)
    assert table.loc["two kinds of winner", "verdict"] == "too many errors"
    assert table.loc["two close arms", "duels"] == 200


def test_secs_is_caught_by_the_decoy_and_skips_what_it_cannot_run():
    verdicts = sc.check_algorithm(sc.SECS(k=1), 20, progress=False)["verdict"]
    assert verdicts["a decoy"] == "too many errors"
    assert verdicts["two close arms"] == "skipped: too few arms"


def test_a_few_unfinished_trials_are_not_ok():
    table = sc.check_algorithm(sc.SECS(), 10, progress=False)
    assert table.loc["a decoy", "verdict"] == "out of budget"
    assert not table["unfinished"][table["verdict"] == "ok"].any()


def test_chance_from_outside_the_seed_is_caught():
    calls = itertools.count()

    @sc.algorithm
    def restless(n, rng):
        yield sc.Duels([(0, 1)] * next(calls))
        return 0

    table = sc.check_algorithm(restless(), 3, progress=False)
    assert not table["repeats"].any() and table["verdict"].str.contains("not repeat").all()


def test_never_ending_is_no_pass_and_is_given_up_early():
    table = sc.check_algorithm(sc.BordaReduction(), max_duels=10, progress=False)
    assert set(table["verdict"]) == {"out of budget"} and set(table["trials"]) == {10}


def test_a_condorcet_method_is_judged_by_its_own_winner():
    table = sc.check_algorithm(sc.baselines.savage(), 3, max_duels=30_000, progress=False)
    assert table.loc["two kinds of winner", "verdict"] == "ok" and table["limit"].isna().all()
    assert table.loc["a ring", "verdict"] == "skipped: no Condorcet winner"


@pytest.mark.parametrize("tolerance", [0, 0.02, 0.3, 0.9])
def test_the_close_rivals_are_just_wrong(tolerance):
    matrices = hard_matrices(tolerance)
    assert [sc.borda_winner(P) for P in matrices.values()] == [0] * 7
    if 0 < tolerance < 0.4:
        gap = np.sort(sc.borda_gaps(matrices["many close rivals"]))[1]
        assert tolerance < gap < 1.1 * tolerance


def test_it_refuses_what_is_no_algorithm():
    with pytest.raises(TypeError, match="knockout itself"):
        sc.check_algorithm(typed())


def test_no_place_in_the_order_is_lucky():
    @sc.algorithm
    def first(n, rng):
        yield sc.Duels([])
        return 0

    assert set(sc.check_algorithm(first(), progress=False)["verdict"]) == {"too many errors"}


def test_other_questions_at_the_same_cost_are_no_repeat():
    calls = itertools.count()

    @sc.algorithm
    def restless(n, rng):
        yield sc.Duels([(0, 1 + next(calls) % (n - 1))] * 101)
        return 0

    assert not sc.check_algorithm(restless(), 1, progress=False).loc["a chain", "repeats"]
