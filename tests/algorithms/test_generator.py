import inspect
import pickle
from itertools import repeat

import numpy as np
import pytest
from own_algorithms import typed
from pandas.testing import assert_frame_equal

import secs_core as sc

P = sc.bradley_terry([1, 2, 5, 1])
knockout = typed()


def scripted(*rounds, winner=0):
    @sc.algorithm
    def mine(n, rng):
        for asked in rounds:  # noqa: UP028 (a tuple cannot be sent scores)
            yield asked
        return winner

    return mine()


def test_the_knockout_runs_and_reports():
    result = sc.simulate(P, knockout(repeats=500))
    assert (result.winner, result.duels, result.rounds) == (2, 1500, 3)
    assert (result.seeks, result.guarantee, result.algorithm.repeats) == ("Borda", None, 500)
    assert "knockout(repeats=500)" in repr(result) and "no guarantee" in repr(result)
    assert list(result.eliminations["arm"]) == [0, 1, 3]


def test_a_budget_stops_it_before_a_round_with_its_own_leader():
    result = sc.simulate(P, knockout(), max_duels=399)
    assert (result.winner, result.leader, result.duels) == (None, 1, 200)
    assert sc.simulate(P, knockout(), max_duels=600).winner == 2


def test_results_do_not_depend_on_the_threads():
    algorithms = [knockout(3), sc.baselines.uniform(), sc.Betting()]
    one, two = (sc.sweep({"P": P}, algorithms, 20, n_jobs=j, max_duels=300) for j in (1, 2))
    assert_frame_equal(one, two)
    trials = sc.run_trials(P, knockout(3), 20, n_jobs=2, max_duels=300)
    assert list(trials["winner"]) == list(one["winner"][:20]) and trials["winner"].nunique() > 1


@pytest.mark.parametrize(
    "form",
    [list, tuple, iter, np.array, np.uint8, np.asfortranarray, lambda p: list(np.array(p))],
)
def test_scores_follow_the_pairs_in_any_collection(form):
    same = (1, 0)
    pairs, seen = [same, (0, 1), (2, 0), (1, 2)] * 3 + [same], []

    @sc.algorithm
    def mine(n, rng):
        seen.append((yield sc.Duels(form(pairs))))
        seen.append((yield sc.Duels([])))
        return np.int64(1)

    assert sc.simulate([[0.5, 0, 0], [1, 0.5, 0], [1, 1, 0.5]], mine()).winner == 1
    assert [list(scores) for scores in seen] == [[1, 0, 1, 0] * 3 + [1], []]


def test_survivors_make_eliminations_and_the_default_leader_is_one_of_them():
    many = [(2, 1), (1, 0), (2, 0), (1, 3)] * 50
    algorithm = scripted(sc.Duels(many), sc.Duels([(0, 1)], survivors={0, 1}), winner=1)
    cut = sc.simulate(P, algorithm, max_duels=200)
    assert (cut.survivors, cut.leader) == ((0, 1), 1)
    exits = sc.simulate(P, algorithm).eliminations
    assert exits[["arm", "duels"]].to_numpy().tolist() == [[2, 200], [3, 200], [0, 201]]


@pytest.mark.parametrize(
    "asked, cause",
    [
        (sc.Duels([(0, 1), (0, 4)]), r"the pair \(0, 4\).*from 0 to 3"),
        (sc.Duels([(-1, 0)]), r"the pair \(-1, 0\)"),
        (sc.Duels([(2, 2)] * 20), r"the pair \(2, 2\).*two different"),
        (sc.Duels((0, 1)), "list of .arm, opponent"),
        (sc.Duels([(0, 1.5)]), "whole number"),
        (sc.Duels([(0, 1, 2), (1,)]), "list of"),
        (sc.Duels([("a", "b")]), "whole number"),
        (sc.Duels([(0, 2**70)]), "whole number"),
        (sc.Duels(np.array([[0.0, 1.0]])), "whole number"),
        (sc.Duels(np.array([[0, 1, 2]])), "list of"),
        (sc.Duels(None), "list of"),
        ([(0, 1)], "not sc.Duels"),
        (sc.Duels([(0, 1)], leader=9), "led with 9"),
        (sc.Duels([(0, 1)], leader=2, survivors=[0, 1]), "not among its survivors"),
        (sc.Duels([(0, 1)], survivors=[0]), "fewer than two survivors"),
        (sc.Duels([(0, 1)], survivors=np.ones(4, bool)), "kept"),
        (sc.Duels([(0, 1)], survivors=np.where([1, 1, 0, 0])), "kept"),
        (sc.Duels((0, 1 // x) for x in (1, 0)), "raised ZeroDivisionError"),
    ],
)
def test_a_bad_round_names_the_algorithm_and_the_cause(asked, cause):
    with pytest.raises(ValueError, match=f"mine, after 1 duels on 4 arms, .*{cause}"):
        sc.simulate(P, scripted(sc.Duels([(0, 1)]), asked))


@pytest.mark.parametrize("winner", [None, 4, -1, 1.0, "1", True, [1]])
def test_a_bad_winner_is_named(winner):
    with pytest.raises(ValueError, match=r"mine, .* returned .* from 0 to 3"):
        sc.simulate(P, scripted(winner=winner))


def test_endless_empty_rounds_are_stopped():
    with pytest.raises(ValueError, match=r"mine, .* empty rounds in a row"):
        sc.simulate(P, scripted(*[sc.Duels([])] * 10_000))


def test_an_exception_keeps_its_traceback_in_a_sweep():
    with pytest.raises(ValueError, match=r"knockout, .* raised TypeError") as caught:
        sc.sweep({"P": P}, knockout(repeats=0.5), n_jobs=2)
    assert isinstance(caught.value.__cause__, TypeError)


def test_misuse_of_the_decorator_is_explained():
    def bare(n, rng):
        yield

    for wrong in (knockout, bare, bare(2, None)):
        with pytest.raises(TypeError, match=r"a call of a generator function .* @sc\.algorithm"):
            sc.simulate(P, wrong)
    with pytest.raises(TypeError, match="must be a generator"):
        sc.algorithm(lambda n, rng: 0)
    with pytest.raises(TypeError, match="must take n, rng"):
        sc.algorithm(lambda n, repeats=3: (yield))
    with pytest.raises(TypeError, match="needs a setting called delta"):
        sc.algorithm(guarantee=True)(bare)
    with pytest.raises(ValueError, match="seeks must be"):
        sc.algorithm(seeks="best")(bare)
    with pytest.raises(TypeError, match=r"knockout\(repeats=200\).*'repeat'"):
        knockout(repeat=3)


def test_it_learns_the_budget():
    @sc.algorithm
    def spender(n, rng, max_duels, first=0):
        yield sc.Duels([(first, 1)] * max_duels)
        return 0

    assert sc.simulate(P, spender(first=2), max_duels=70).duels == 70
    assert sc.simulate(P, spender(30), max_duels=70).duels == 30
    assert sc.simulate(P, spender(max_duels=90), max_duels=70).duels == 70


def test_a_default_budget_is_its_own_cap():
    @sc.algorithm
    def spender(n, rng, max_duels=30):
        yield sc.Duels([(0, 1)] * max_duels)
        return 0

    assert [sc.simulate(P, spender(), max_duels=m).duels for m in (20, 70)] == [20, 30]


def test_a_guarantee_is_only_what_was_declared():
    def mine(n, rng, delta=0.05, tolerance=0.0):
        yield

    assert sc.algorithm(mine)().guarantee is None
    claims = sc.algorithm(guarantee=True, assumes="no two arms tie")(mine)
    assert claims().guarantee.endswith("is at most 0.05. This assumes that no two arms tie.")
    assert "more than 0.1 short of the Borda winner" in claims(tolerance=0.1).guarantee
    with pytest.raises(ValueError, match="delta must be"):
        claims(delta=2)


def test_a_subclass_of_ours_is_neither_silent_nor_guaranteed():
    class Mine(sc.BordaReduction):
        name = "Mine"

    with pytest.warns(UserWarning, match="Mine is a subclass of BordaReduction"):
        result = sc.simulate(P, Mine())
    assert result.guarantee is None and sc.BordaReduction().guarantee


def test_it_is_a_value():
    assert knockout(np.int64(3)) == knockout(3) != knockout(4)
    assert len({knockout(3), knockout(3), knockout(4)}) == 2
    result = sc.simulate(P, sc.baselines.savage())
    assert pickle.loads(pickle.dumps(result)) == result
    assert "yield Duels" in inspect.getsource(sc.algorithm_1)


def test_a_setting_that_a_run_changes_is_fresh_in_the_next():
    @sc.algorithm
    def grower(n, rng, sizes):
        sizes.append(len(sizes))
        yield sc.Duels([(0, 1)] * len(sizes))
        return 0

    trials = sc.run_trials(sc.p1(3), grower(sizes := [0]), 3, progress=False)
    assert list(trials["duels"]) == [2, 2, 2] and sizes == [0]


@pytest.mark.parametrize("asked", [(repeat((0, 1)),), ([(0, 1)], None, repeat(0))])
def test_an_endless_iterator_is_refused(asked):
    with pytest.raises(ValueError, match=r"mine.*may never end"):
        sc.simulate(sc.p1(3), scripted(sc.Duels(*asked)))
