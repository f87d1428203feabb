"""Each baseline against a property from its paper."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom, binomtest, chisquare

import secs_core as sc
from secs_core.algorithms.catalogue import SHIPPED
from secs_core.maths.generators import from_scores, ring

B = sc.baselines
ALL = [make() for name, make in SHIPPED.items() if hasattr(B, name)]


def ordered(n, p):
    """Each arm beats all the earlier ones with probability p, so the last is the best."""
    return 0.5 + (p - 0.5) * np.sign(np.arange(n)[:, None] - np.arange(n))


def rounds(P, algorithm, seed=0, max_duels=10**7):
    """The finished run, and the pairs of each of its rounds."""
    run = algorithm.with_budget(max_duels).start(len(P), seed)
    p, rng, asked = np.asarray(P), np.random.default_rng(seed + 1), []
    while not run.ended:
        asked.append(pairs := run.pairs(0))
        run.update(0, 1.0 * (rng.random(len(pairs)) < p[tuple(pairs.T)]))
    return run, asked


def meetings(asked, n):
    counts = np.zeros((n, n))
    np.add.at(counts, tuple(np.concatenate(asked).T), 1)
    return counts + counts.T


@pytest.mark.parametrize("algorithm", ALL, ids=repr)
class TestEveryBaseline:
    def test_it_finds_the_winner_that_it_seeks(self, algorithm):
        P = sc.borda_vs_condorcet(7, 0.15)
        assert (sc.borda_winner(P), sc.condorcet_winner(P)) == (0, 1)
        if algorithm.name == "beat_the_mean":  # which assumes more than this matrix gives
            P = ordered(3, 0.9)[np.ix_([0, 2, 1], [0, 2, 1])]
        if algorithm.name == "active_ranking":  # the whole order has ties
            algorithm = B.active_ranking(top=1)
        trials = sc.run_trials(P, algorithm, 2, max_duels=50_000, progress=False)
        assert list(trials["winner"]) == [["Borda", "Condorcet"].index(algorithm.seeks)] * 2
        assert trials["correct"].all() and set(trials["seeks"]) == {algorithm.seeks}

    @pytest.mark.parametrize("budget", [0, 1, 7, 500])
    @pytest.mark.parametrize("P", [ordered(2, 1), ordered(5, 0.5), ring(5, 0.5, 0)], ids=len)
    def test_it_keeps_to_any_budget(self, algorithm, P, budget):
        result = sc.simulate(P, algorithm, max_duels=budget)
        assert result.duels <= budget and result.leader in result.survivors

    def test_no_arm_is_favoured_among_equals(self, algorithm):
        trials = sc.run_trials(ordered(4, 0.5), algorithm, 200, max_duels=12, progress=False)
        assert chisquare(np.bincount(trials["leader"], minlength=4)).pvalue > 0.001

    def test_a_study_of_it_reopens_with_no_help(self, algorithm, tmp_path):
        with sc.Study(list("cab"), algorithm, tmp_path / "s.db", seed=0) as study:
            result = study.run(lambda a, b: None if a < b == "c" else min(a, b), max_duels=40)
        again = sc.Study.open(tmp_path / "s.db")
        assert again.run(min, max_duels=40) == result


# Saved sweeps and studies rely on these. If one changes, raise that baseline's `version`.
PINNED = {
    "active_ranking": (1, 6363, 308920),
    "beat_the_mean": (1, 14769, 910952),
    "lil_ucb": (1, 20721, 1386160),
    "rucb": (1, 371, 20472),
    "savage": (1, 643, 31408),
    "sequential_halving": (1, 993, 55512),
    "uniform": (1, 999, 48560),
    "algorithm_1": (1, 5652, 354248),
}


@pytest.mark.parametrize("name", PINNED)
def test_a_version_pins_what_a_seed_gives(name):
    algorithm = SHIPPED[name]()
    run, asked = rounds(ordered(7, 0.95), algorithm, max_duels=999)
    checksum = int((meetings(asked, 7) * np.arange(49).reshape(7, 7)).sum())
    assert (algorithm.version, run.duels, checksum) == PINNED[name]


def test_uniform_asks_every_pair_equally_often():
    _, asked = rounds(ordered(6, 0.6), B.uniform(), max_duels=25_001)
    counts = meetings(asked, 6)[np.triu_indices(6, 1)]
    assert counts.sum() == 25_001 and chisquare(counts).pvalue > 0.01


def test_uniform_errs_as_a_majority_of_coins_does():
    trials = sc.run_trials(ordered(2, 0.55), B.uniform(), 1000, max_duels=51, progress=False)
    assert binomtest(int((~trials["correct"]).sum()), 1000, binom.cdf(25, 51, 0.55)).pvalue > 0.01


def test_sequential_halving_follows_its_schedule():
    _, asked = rounds(ordered(11, 0.6), B.sequential_halving(), max_duels=1000)
    stages = [Counter(Counter(pairs[:, 0].tolist()).values()) for pairs in asked]
    assert stages == [{1000 // (4 * arms): arms} for arms in (11, 6, 3, 2)]


def test_sequential_halving_meets_theorem_4_1():
    P, budget = from_scores([0] * 7 + [0.1]), 130_000
    bound = 3 * 3 * math.exp(-budget / (8 * (8 / 0.1**2) * 3))
    trials = sc.run_trials(P, B.sequential_halving(), 30, max_duels=budget, progress=False)
    assert (~trials["correct"]).mean() <= bound < 0.02


def test_sequential_halving_beats_uniform_pairs_where_few_arms_are_close():
    P = from_scores([0] * 30 + [0.2, 0.25])
    table = sc.sweep({"P": P}, [B.uniform(), B.sequential_halving()], 300, max_duels=4000)
    right = table.groupby("algorithm")["correct"].mean()
    assert right["sequential_halving"] > right["uniform"] + 0.05


@pytest.mark.parametrize("heuristic, ratio", [(False, 9), (True, 1 + 10 / 3)])
def test_lil_ucb_stops_as_soon_as_one_arm_dominates(heuristic, ratio):
    run, asked = rounds(ordered(3, 0.9), B.lil_ucb(heuristic=heuristic))
    pulls = np.bincount(np.concatenate(asked)[:, 0])
    assert run.leader == 2 and 0 <= pulls[2] - (1 + ratio * pulls[:2].sum()) < 1


def test_lil_ucb_pulls_a_rival_until_its_bound_falls_to_the_winners():
    # Every duel is certain, so the scores are exactly 0 and 1. This is the paper's index.
    def width(t):
        risk = (math.sqrt(1.1) - 1) ** 2 / (4 * 21_153)
        return 2 * 1.1 * math.sqrt(2 / 4 * 1.01 * math.log(math.log(1.01 * t) / risk) / t)

    _, asked = rounds(ordered(2, 1), B.lil_ucb(0.1))
    rival, winner = np.bincount(np.concatenate(asked)[:, 0])
    assert width(rival) <= 1 + width(winner - 1) <= width(rival - 1)


def test_beat_the_mean_is_within_its_tolerance_after_its_papers_number_of_duels():
    P, algorithm = ordered(4, 0.51), B.beat_the_mean(0.1, tolerance=0.3)
    enough = next(N for N in range(1, 10**5) if math.ceil(400 * math.log(640 * N)) == N)
    trials = sc.run_trials(P, algorithm, 5, progress=False)
    assert trials["correct"].all()
    assert trials["duels"].mean() == pytest.approx(
        3 * enough, rel=0.01
    )  # a quarter draw themselves


def test_beat_the_mean_drops_the_worst_first_and_grows_about_linearly():
    small, large = (sc.simulate(ordered(n, 0.9), B.beat_the_mean()) for n in (8, 32))
    assert list(small.eliminations["arm"]) == list(range(7)) and large.winner == 31
    assert large.duels < 4**1.6 * small.duels


@pytest.mark.parametrize("condorcet", [True, False])
def test_savage_asks_no_pair_beyond_its_bound(condorcet):
    def width(t):
        return math.sqrt(math.log(math.pi**2 * 15 * t**2 / (3 * 0.1)) / (2 * t))

    most = next(t for t in range(1, 10**5) if 2 * width(t) < 0.15)
    for seed in range(10):
        run, asked = rounds(ordered(6, 0.65), B.savage(0.1, condorcet), seed)
        assert run.leader == 5 and meetings(asked, 6).max() <= 1.01 * most
    # With certain outcomes, a pair is settled exactly when the width falls below 1/2.
    first = next(t for t in range(1, 100) if width(t) < 0.5)
    assert sc.simulate(ordered(6, 1), B.savage(0.1, condorcet)).duels == 15 * first


def test_savage_finds_a_copeland_winner_where_there_is_no_condorcet_winner():
    p = ordered(5, 0.8)
    p[4, 0], p[0, 4], p[3, 1], p[1, 3] = 0.2, 0.8, 0.2, 0.8
    trials = sc.run_trials(p, B.savage(condorcet=False), 10, progress=False)
    assert sc.condorcet_winner(p) is None
    assert set(trials["winner"]) == {4} and trials["correct"].all()


def test_savage_stops_once_no_open_pair_could_put_another_arm_ahead():
    p = np.full((4, 4), 0.5)
    for i, j in (0, 1), (0, 2), (3, 0), (1, 2), (2, 3):
        p[i, j], p[j, i] = 0.9, 0.1
    assert sc.simulate(p, B.savage(condorcet=False), max_duels=10**4).winner == 0


@pytest.mark.parametrize(
    "bad", [B.beat_the_mean(gamma=0.2), B.rucb(0.5), B.rucb(horizon=0)], ids=repr
)
def test_a_setting_outside_its_papers_range_is_refused(bad):
    with pytest.raises(ValueError, match="must be a"):
        sc.simulate(ordered(3, 0.9), bad)


def test_rucb_compares_each_pair_only_logarithmically_often():
    horizon, alpha = 10**9, 1.0
    for seed in range(3):
        run, asked = rounds(ordered(5, 0.8), B.rucb(alpha, horizon), seed)
        counts = meetings(asked, 5)
        assert run.leader == 4 and counts.max() <= 4 * alpha / 0.3**2 * math.log(horizon)
        assert counts[4, :4].min() > alpha / 0.4**2 * math.log(horizon)


def test_rucb_skips_exactly_the_steps_in_which_the_champion_meets_itself():
    # The loser's bound is sqrt(α log t / duels), and it is asked while that is at least 1/2.
    for horizon in (50, 1000, 10**6):
        duels = sc.simulate(ordered(2, 1), B.rucb(1.0, horizon)).duels
        assert duels == 1 + int(4 * math.log(horizon))
