import subprocess
import sys

import pandas as pd
import pytest

import secs_core as sc
from secs_core.maths import error_interval

P = sc.p1(6)


@pytest.mark.parametrize("algorithm", [sc.SECS(k=1), sc.TopTwo(), sc.Betting()], ids=repr)
def test_a_trial_depends_only_on_the_seed_and_its_number(algorithm):
    serial = sc.run_trials(P, algorithm, 12, seed=4)
    for n_jobs in (2, 5, -1):
        pd.testing.assert_frame_equal(sc.run_trials(P, algorithm, 12, 4, n_jobs), serial)
    pd.testing.assert_frame_equal(sc.run_trials(P, algorithm, 5, seed=4), serial[:5])
    assert sc.simulate(P, algorithm, seed=serial["seed"][7]).duels == serial["duels"][7]
    assert set(sc.run_trials(P, algorithm, 12, seed=5)["seed"]).isdisjoint(serial["seed"])


def test_wrong_and_unfinished_trials_are_told_apart():
    wrong = sc.summarise(sc.run_trials(sc.decoy(), sc.SECS(k=1), 5))
    assert wrong[["wrong", "unfinished"]].tolist() == [5, 0]
    short = sc.run_trials(P, sc.Betting(), 5, max_duels=20)
    assert short["winner"].isna().all() and not short["correct"].any()
    assert sc.summarise(short)[["wrong", "unfinished"]].tolist() == [0, 5]


def test_within_the_tolerance_is_correct():
    trials = sc.run_trials(sc.p1(6, 0.001), sc.Betting(tolerance=0.05), 30)
    assert set(trials["winner"]) == {0, 1} and trials["correct"].all()


def test_the_bar_shows_on_request(capsys):
    sc.run_trials(P, sc.Betting(), 3, progress=True)
    assert "3/3" in capsys.readouterr().err
    sc.run_trials(P, sc.Betting(), 3, progress=False)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("bad", [{"trials": 0}, {"trials": 10**9}, {"n_jobs": 0}, {"seed": None}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sc.run_trials(P, sc.Betting(), **bad)


def test_intervals():
    trials = pd.DataFrame({"ended": True, "correct": True, "duels": [90, 100, 110]})
    assert sc.summarise(trials)[["low", "high"]].tolist() == pytest.approx([75.159, 124.841], 1e-4)
    assert error_interval(0, 75) == pytest.approx((0, 1 - 0.025 ** (1 / 75)))
    assert error_interval(5, 10) == pytest.approx((0.18709, 0.81291), abs=1e-5)


def test_a_progress_bar_starts_no_child_process():
    """A Jupyter kernel waits for its children at shutdown, and a resource tracker never exits."""
    script = """
import psutil, secs_core as sc
sc.run_trials(sc.p1(4), sc.baselines.uniform(), trials=2, max_duels=10, progress=True)
print(psutil.Process().children())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
