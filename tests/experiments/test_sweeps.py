import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import secs_core as sc
from secs_core.experiments import distinct_labels
from secs_core.experiments.sweeps import grid

MATRICES = {"P1": sc.p1(6), "P2": sc.p2(7)}
ALGORITHMS = [sc.BordaReduction(), sc.SECS(k=1), sc.SECS(k=2, t0=np.inf)]


@pytest.fixture
def started(monkeypatch):
    """The numbers of the trials that really ran."""
    numbers, real = [], grid.run_trial

    def counted(P, algorithm, seed, trial, *rest):
        numbers.append(trial)
        return real(P, algorithm, seed, trial, *rest)

    monkeypatch.setattr(grid, "run_trial", counted)
    return numbers


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "algorithm", [*ALGORITHMS, sc.TopTwo(), sc.Betting(tolerance=0.01)], ids=repr
)
def test_trials_are_those_of_run_trials(algorithm, n_jobs):
    table = sc.sweep(MATRICES, [sc.SECS(k=3), algorithm], trials=4, seed=3, n_jobs=n_jobs)
    assert len(table) == 16
    for name, P in MATRICES.items():
        part = table[(table["matrix"] == name) & (table["settings"] == repr(algorithm))]
        expected = sc.run_trials(P, algorithm, trials=4, seed=3)
        assert_frame_equal(part.set_index("trial")[list(expected)], expected)


def test_each_setting_has_a_column():
    table = sc.sweep({"P1": sc.p1(6)}, ALGORITHMS, trials=1)
    assert list(table["algorithm"]) == ["BR", "SECS", "SECS"]
    assert list(table["k"].fillna(0)) == [0, 1, 2]
    assert list(table["t0"].fillna(-1)) == [-1, 0, np.inf]
    assert list(table["n"]) == [6] * 3 and table["tolerance"].isna().all()


def test_only_what_is_new_is_computed(tmp_path, started):
    path = tmp_path / "new folder" / "sweep?#%.db"
    sc.sweep(MATRICES, ALGORITHMS[:2], trials=3, path=path)
    started.clear()
    grown = sc.sweep(MATRICES, ALGORITHMS, trials=5, path=path)
    assert sorted(started) == sorted([3, 4] * 4 + [0, 1, 2, 3, 4] * 2)
    assert grown.attrs["computed"] == 18
    assert_frame_equal(grown, sc.sweep(MATRICES, ALGORITHMS, trials=5))
    fewer = sc.sweep(MATRICES, ALGORITHMS, trials=2, path=str(path))
    assert fewer.attrs["computed"] == 0
    assert_frame_equal(fewer, grown[grown["trial"] < 2].reset_index(drop=True))


def test_unfinished_trials_come_back_without_a_winner(tmp_path):
    first, again = (
        sc.sweep(MATRICES, sc.BordaReduction(), 2, max_duels=50, path=tmp_path / "s.db")
        for _ in range(2)
    )
    assert again["winner"].isna().all() and not again["correct"].any()
    assert_frame_equal(first, again)


@pytest.mark.parametrize(
    "change",
    [
        {"matrices": {"P": sc.p1(6, eps=0.2 + 1e-12)}},
        {"algorithms": sc.SECS(k=2)},
        {"algorithms": sc.SECS(k=1, t0=1)},
        {"algorithms": sc.SECS(k=1, constant=0.6)},
        {"algorithms": sc.SECS(k=1, delta=0.05)},
        {"seed": 2**70},
        {"max_duels": 10**8},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_saved_trial_serves_no_other_experiment(tmp_path, change):
    call = {"matrices": {"P": sc.p1(6, eps=0.2)}, "algorithms": sc.SECS(k=1), "trials": 2}
    sc.sweep(**call, path=tmp_path / "s.db")
    assert sc.sweep(**call | change, path=tmp_path / "s.db").attrs["computed"] == 2


def test_another_algorithm_or_version_is_computed_afresh(tmp_path, monkeypatch):
    def computed(algorithm):
        return sc.sweep(MATRICES, algorithm, trials=1, path=tmp_path / "s.db").attrs["computed"]

    assert [computed(sc.BordaReduction()), computed(sc.BordaReduction())] == [2, 0]
    assert computed(sc.TopTwo()) == 2
    monkeypatch.setattr(sc.BordaReduction, "version", sc.BordaReduction.version + 1)
    assert computed(sc.BordaReduction()) == 2


def test_a_matrix_is_known_by_its_entries_not_its_name(started):
    P = sc.p1(6)
    same = {"matrix": P, "array": np.asfortranarray(P), "frame": P.to_frame()}
    table = sc.sweep(same, [sc.SECS(k=1), sc.SECS(k=1.0)], trials=2)
    assert sorted(started) == [0, 1]
    assert list(table["matrix"]) == ["matrix"] * 2 + ["array"] * 2 + ["frame"] * 2


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"algorithms": [*ALGORITHMS, sc.SECS(k=5)]}, ValueError, r"k=5.* on matrix 'P1': k "),
        ({"matrices": {**MATRICES, "bad": [[0.5, 0.9], [0.9, 0.5]]}}, ValueError, "'bad'.*sum"),
        ({"algorithms": [*ALGORITHMS, "SECS"]}, TypeError, "not 'SECS'"),
        ({"algorithms": sc.SECS}, TypeError, "algorithm must be"),
        ({"matrices": sc.p1(6)}, TypeError, "dict of named matrices"),
        ({"algorithms": []}, ValueError, "at least one"),
        ({"max_duels": []}, ValueError, "one budget"),
        ({"max_duels": [10, -1]}, ValueError, "max_duels"),
        ({"trials": 0}, ValueError, "trials"),
        ({"trials": 10**6}, ValueError, "limit of 5,000,000"),
        ({"seed": -1}, ValueError, "seed"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(tmp_path, started, change, error, message):
    with pytest.raises(error, match=message):
        sc.sweep(**{"matrices": MATRICES, "algorithms": ALGORITHMS} | change, path=tmp_path / "s")
    assert not started and not list(tmp_path.iterdir())


def test_two_sweeps_may_share_a_file(tmp_path):
    tables = []

    def run():
        tables.append(sc.sweep(MATRICES, ALGORITHMS, trials=10, path=tmp_path / "s.db"))

    other = threading.Thread(target=run)
    other.start()
    run()
    other.join()
    run()
    assert_frame_equal(tables[0], tables[1])
    assert_frame_equal(tables[0], tables[2])
    assert tables[2].attrs["computed"] == 0


# The real trials go on without end from the 51st, and the child says when 50 are saved.
STALLING_SWEEP = """
import signal, sys, numpy as np, secs_core as sc
from secs_core.experiments.sweeps import grid, store

signal.signal(signal.SIGINT, signal.default_int_handler)
real_run, real_save, begun, saved = grid.run_trial, store.Store.save, [], []

def run(P, algorithm, seed, trial, max_duels, stop):
    begun.append(trial)
    if len(begun) > 50:
        real_run(np.full((50, 50), 0.5), sc.TopTwo(), seed, trial, 10**15, stop)
    return real_run(P, algorithm, seed, trial, max_duels, stop)

def save(store, batch):
    real_save(store, batch)
    saved.extend(batch)
    if len(saved) == 50:
        print("midway", flush=True)

grid.run_trial, store.Store.save = run, save
algorithms = [sc.BordaReduction(), sc.SECS(k=1), sc.SECS(k=2, t0=np.inf)]
sc.sweep({"P1": sc.p1(6), "P2": sc.p2(7)}, algorithms, 20, progress=False, path=sys.argv[1])
"""


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
@pytest.mark.slow
def test_a_sweep_stopped_midway_resumes_to_the_same_table(tmp_path, stop):
    path = tmp_path / "sweep.db"
    command = [sys.executable, "-c", STALLING_SWEEP, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "midway\n"
            child.send_signal(getattr(signal, stop))
            assert child.wait(120) == -getattr(signal, stop)
        finally:
            child.kill()
    resumed = sc.sweep(MATRICES, ALGORITHMS, trials=20, path=path, n_jobs=2)
    assert resumed.attrs["computed"] == 70
    assert_frame_equal(resumed, sc.sweep(MATRICES, ALGORITHMS, trials=20))
    with closing(sqlite3.connect(path)) as database:
        assert len(pd.read_sql("SELECT * FROM trials", database)) == 120


def test_several_budgets_are_one_more_dimension(tmp_path):
    call = {"matrices": MATRICES, "algorithms": sc.Betting(), "trials": 9, "path": tmp_path / "s"}
    short = sc.sweep(**call, max_duels=50)
    both = sc.sweep(**call, max_duels=np.array([50, 1e5, 50]))
    assert both.attrs == {"seed": 0, "max_duels": [50, 10**5], "computed": 18}
    assert_frame_equal(both[both["max_duels"] == 50].reset_index(drop=True), short)
    p1 = short[short["matrix"] == "P1"]
    assert list(p1["leader_gap"]) == list(sc.borda_gaps(MATRICES["P1"])[p1["leader"]])
    assert list(p1["leader_correct"]) == list(p1["leader"] == 0)
    assert not p1["correct"].any() and 0 < p1["leader_correct"].sum() < 9


def test_any_setting_gets_a_column_and_hides_no_result():
    @sc.algorithm
    def mine(n, rng, rounds=7, k="many", seed=None, mode="quick"):
        yield sc.Duels([(0, 1)])
        return 0

    table = sc.sweep({"P": sc.p1(4)}, [mine(), sc.SECS(k=1)], 1)
    assert table.loc[0, ["rounds", "setting_rounds", "mode"]].tolist() == [1, 7, "quick"]
    assert list(table["k"]) == ["many", 1]


def test_labels_name_every_setting_that_differs_and_no_other():
    uniform = sc.baselines.uniform
    racers = [uniform(1), uniform(100), sc.SECS(1), sc.SECS(2, delta=0.2), sc.Betting()]
    table = sc.sweep({"P": sc.p1(4)}, racers, 1, max_duels=1000, progress=False)
    assert list(table["settings"].map(distinct_labels(racers))) == [
        "uniform, max_duels = 1",
        "uniform, max_duels = 100",
        "SECS, k = 1, delta = 0.1",
        "SECS, k = 2, delta = 0.2",
        "Betting",
    ]
