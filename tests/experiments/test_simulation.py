import math
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import secs_core as sc
from secs_core.algorithms.retired import Betting1
from secs_core.experiments.verdict import round_up

ALGORITHMS = [sc.SECS(k=1), sc.BordaReduction(), sc.TopTwo(), sc.Betting()]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=repr)
class TestEveryAlgorithm:
    def test_finds_the_winner_and_records_how(self, algorithm):
        P = sc.PreferenceMatrix(sc.p1(5)[::-1, ::-1], labels=list("abcde"))
        result = sc.simulate(P, algorithm, seed=1)
        assert (result.winner, result.label, result.leader, result.survivors) == (4, "e", 4, (4,))
        assert (result.algorithm, result.seed) == (algorithm, 1)
        exits = result.eliminations
        assert sorted(exits["label"]) == list("abcd")
        assert exits["round"].is_monotonic_increasing
        assert exits[["round", "duels"]].iloc[-1].tolist() == [result.rounds, result.duels]
        assert sc.simulate(P.to_frame(), algorithm, seed=1) == result

    @pytest.mark.parametrize("budget", [0, 1, 5, 6, 1000, 1e5])
    def test_running_out_is_never_a_win(self, algorithm, budget):
        result = sc.simulate(sc.p1(6, eps=1e-6), algorithm, max_duels=budget)
        assert result.winner is None and result.label is None
        assert budget - 6 < result.duels <= budget
        assert result.leader in result.survivors
        assert "budget" in repr(result)

    def test_certain_outcomes_work(self, algorithm):
        assert sc.simulate([[0.5, 0, 0], [1, 0.5, 1], [1, 0, 0.5]], algorithm).winner == 1

    @pytest.mark.parametrize("bad", [{"seed": -1}, {"seed": 0.5}, {"max_duels": math.inf}])
    def test_bad_arguments_are_named(self, algorithm, bad):
        with pytest.raises(ValueError, match=next(iter(bad))):
            sc.simulate(sc.p1(5), algorithm, **bad)


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:], ids=repr)
@pytest.mark.parametrize("p", [0, 0.4])
def test_two_arms(algorithm, p):
    assert sc.simulate([[0.5, p], [1 - p, 0.5]], algorithm).winner == 1


@pytest.mark.parametrize("algorithm", [sc.SECS(k=1), sc.BordaReduction()], ids=repr)
def test_rows_that_never_differ_end_at_the_budget(algorithm):
    p = [[0.5, 0.5, 1], [0.5, 0.5, 1], [0, 0, 0.5]]
    assert sc.simulate(p, algorithm, max_duels=10**12).survivors == (0, 1)


def test_the_smallest_delta_works():
    assert sc.simulate(sc.p1(5), sc.Betting(5e-324), max_duels=1000).winner is None


def test_secs_says_why_it_cannot_run():
    with pytest.raises(ValueError, match="at least 3 arms"):
        sc.simulate(sc.bradley_terry([1, 2]), sc.SECS(k=1))
    with pytest.raises(ValueError, match=r"k .* from 1 to 4, not 5"):
        sc.simulate(sc.p1(6), sc.SECS())
    with pytest.raises(TypeError, match="algorithm"):
        sc.simulate(sc.p1(6), sc.SECS)


def test_labels_stay_text_in_html():
    P = sc.bradley_terry([9, 1], labels=["<b>x</b>", "y"])
    assert "&lt;b&gt;x" in sc.simulate(P, sc.Betting())._repr_html_()


def test_a_margin_shows_in_the_result_and_the_trials_only_where_it_is_proven():
    P = sc.load_dataset("tshirts")
    trials = sc.run_trials(P, sc.Betting(), 3, max_duels=500)
    result = sc.simulate(P, sc.Betting(), trials["seed"][0], max_duels=500)
    assert 0 < result.margin == trials["margin"][0] < 1 and result.duels == 500
    assert f"more than {round_up(result.margin)} higher" in repr(result)
    assert sc.simulate(P, sc.Betting()).margin == 0
    for other in sc.TopTwo(), sc.baselines.uniform():
        result = sc.simulate(P, other, max_duels=500)
        assert result.margin is None and "more than" not in repr(result)
        assert sc.run_trials(P, other, 2, max_duels=500)["margin"].isna().all()


# Saved sweeps and studies rely on these. If one changes, raise that algorithm's `version`.
@pytest.mark.parametrize(
    "algorithm, version, duels",
    [
        (sc.SECS(k=1), 1, 34_133),
        (sc.BordaReduction(), 1, 230_463),
        (sc.TopTwo(), 1, 14_819),
        (Betting1(), 1, 1_332),
        (Betting1(tolerance=0.02), 1, 1_636),
        (sc.Betting(), 2, 9_087),
        (sc.Betting(tolerance=0.02), 2, 2_716),
        (sc.Ranking(top=2, tolerance=0.02), 1, 1_072),
        (sc.Ranking(tolerance=0.1), 1, 3_465),
    ],
    ids=repr,
)
def test_a_version_pins_what_a_seed_gives(algorithm, version, duels):
    assert (algorithm.version, sc.simulate(sc.p1(11), algorithm).duels) == (version, duels)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.slow
def test_an_interrupt_stops_an_endless_run(n_jobs):
    script = f"""
import secs_core as sc, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
sc.simulate(sc.p1(5), sc.Betting())
tied = sc.PreferenceMatrix([[0.5] * 1500] * 1500)
print(flush=True)
sc.run_trials(tied, sc.Betting(1e-30), 99, n_jobs={n_jobs}, max_duels=10**15)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


# n, then the mean and standard deviation of BR (600 trials) and SECS (400), from an
# independent implementation.
REFERENCE = [
    (10, 265_624, 48_331, 30_398, 11_080),
    (20, 1_282_870, 203_978, 73_994, 24_084),
    (30, 3_094_257, 475_813, 118_327, 33_297),
    (40, 5_823_014, 876_903, 164_583, 49_787),
    (50, 9_320_760, 1_403_196, 208_410, 59_420),
    (60, 13_943_665, 2_054_166, 259_311, 75_068),
    (70, 19_198_864, 2_935_129, 306_649, 96_055),
    (80, 25_830_290, 3_659_160, 360_391, 103_400),
]


@pytest.mark.parametrize("n, br, br_sd, secs, secs_sd", REFERENCE)
@pytest.mark.slow
def test_mean_duels_on_p1_match_an_independent_implementation(n, br, br_sd, secs, secs_sd):
    cases = (sc.BordaReduction(), br, br_sd, 600), (sc.SECS(k=1), secs, secs_sd, 400)
    for algorithm, mean, sd, their_trials in cases:
        trials = sc.run_trials(sc.p1(n), algorithm, 100, seed=n, n_jobs=2, progress=False)
        assert trials["correct"].all()
        assert abs(trials["duels"].mean() - mean) < 3.5 * sd * np.sqrt(1 / 100 + 1 / their_trials)
