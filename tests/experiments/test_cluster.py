"""Sweeps on a real scheduler and real worker processes, all on 127.0.0.1."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest
from distributed import Client
from own_algorithms import KNOCKOUT, typed
from pandas.testing import assert_frame_equal

import secs_core as sc
import secs_core.experiments.sweeps.cluster as cluster_module
from secs_core.experiments.sweeps.store import Store

pytestmark = pytest.mark.slow

GRID = {"P1": sc.p1(8), "P2": sc.p2(8)}, [sc.BordaReduction(), sc.SECS(k=2), sc.Betting()]
PATIENCE = 300
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder))
        return self.processes[-1]

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, setup):
        """Start a worker that first runs the code `setup`."""
        script = self.folder / f"setup_{len(self.processes)}.py"
        script.write_text(setup)
        options = "--no-nanny", "--nthreads", "1", "--local-directory", "."
        return self.start("worker", self.address, *options, "--preload", script)


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


# This worker finishes five trials, then sticks in the sixth, so the sweep cannot end without it.
DOOMED = """
import pathlib, time
from secs_core.experiments.sweeps import grid
from secs_core.experiments.trials import run_trial as real
begun = []

def run(*arguments):
    begun.append(1)
    if len(begun) > 5:
        pathlib.Path("stuck").touch()
        time.sleep(3600)
    return real(*arguments)

grid.run_trial = run
"""
# This one holds back until then, so that it cannot finish everything alone.
SURVIVOR = """
import os, time
from secs_core.experiments.sweeps import grid
from secs_core.experiments.trials import run_trial as real

def run(*arguments):
    time.sleep(0 if os.path.exists("stuck") else 2)
    return real(*arguments)

grid.run_trial = run
"""


def test_killing_a_worker_midway_changes_nothing(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "WINDOW", 50)
    doomed, _ = cluster.start_worker(DOOMED), cluster.start_worker(SURVIVOR)
    with Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)

    def kill_when_stuck():
        try:
            wait_until((tmp_path / "stuck").exists)
        finally:
            doomed.kill()

    call = {"trials": 20, "seed": 5, "path": tmp_path / "s.db", "scheduler": cluster.address}
    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(kill_when_stuck)
        table = sc.sweep(*GRID, **call)
        killing.result()
    assert table.attrs["computed"] == 120
    assert_frame_equal(table, sc.sweep(*GRID, trials=20, seed=5))
    assert_frame_equal(table, sc.sweep(*GRID, **call))


def test_a_worker_with_another_version_contributes_nothing(cluster, tmp_path):
    cluster.start_worker("import secs_core\nsecs_core.SECS.version = 0")
    call = {"matrices": GRID[0], "algorithms": sc.SECS(k=2), "trials": 3, "path": tmp_path / "s.db"}
    with pytest.raises(RuntimeError, match="worker has another version of SECS"):
        sc.sweep(**call, scheduler=cluster.address)
    assert sc.sweep(**call).attrs["computed"] == 6


def test_a_worker_with_an_edited_library_contributes_nothing(cluster):
    cluster.start_worker(
        "from secs_core.algorithms.baselines import sampling as s\ns.LONGEST_ROUND = 9"
    )
    with pytest.raises(RuntimeError, match="worker has another version of savage"):
        sc.sweep(GRID[0], sc.baselines.savage(), 1, scheduler=cluster.address)


def test_an_algorithm_from_a_cell_runs_on_a_worker_but_a_stale_module_does_not(
    cluster, monkeypatch
):
    (cluster.folder / "my_bar.py").write_text("def bar():\n    return 0.5\n")
    cluster.start_worker("")
    algorithms = [typed()(repeats=5), sc.baselines.sequential_halving()]
    call = {"matrices": GRID[0], "algorithms": algorithms, "trials": 6, "max_duels": [20, 200]}
    assert_frame_equal(sc.sweep(**call, scheduler=cluster.address), sc.sweep(**call))

    monkeypatch.syspath_prepend(cluster.folder)
    knockout = typed("import my_bar" + KNOCKOUT.replace("< BAR", "< my_bar.bar()"))
    assert len(sc.sweep(GRID[0], knockout(), 1, scheduler=cluster.address)) == 2
    monkeypatch.setattr("my_bar.bar", lambda: 0.4)
    with pytest.raises(RuntimeError, match="worker has another version of knockout"):
        sc.sweep(GRID[0], knockout(), 1, scheduler=cluster.address)


def test_a_worker_runs_an_algorithm_whose_helper_is_imported_lazily(cluster, write_package):
    write_package(helper="lazy from .constants import BAR\n", constants="BAR = 0.5\n")
    cluster.start_worker("")
    source = "lazy import my_package.helper" + KNOCKOUT.replace("< BAR", "< my_package.helper.BAR")
    remote = sc.sweep(GRID[0], typed(source)(5), 3, scheduler=cluster.address)
    assert_frame_equal(remote, sc.sweep(GRID[0], typed(source)(5), 3))


def test_losing_the_scheduler_is_an_error_that_keeps_what_was_saved(cluster, tmp_path, monkeypatch):
    cluster.start_worker(DOOMED)
    real = Store.save

    def save_then_kill(store, batch):
        real(store, batch)
        cluster.processes[0].kill()

    monkeypatch.setattr(Store, "save", save_then_kill)
    call = {"trials": 2, "path": tmp_path / "s.db"}
    # The client tries to reconnect for this long.
    with dask.config.set({"distributed.comm.timeouts.connect": "10s"}), pytest.raises(OSError):
        sc.sweep(*GRID, **call, scheduler=cluster.address)
    assert 7 <= sc.sweep(*GRID, **call).attrs["computed"] < 12


def test_a_trial_that_kills_its_workers_gets_a_plain_error(cluster):
    fatal = "import os\nfrom secs_core.experiments.sweeps import grid\n"
    for _ in range(4):  # Dask gives up after the fourth
        cluster.start_worker(fatal + "grid.run_trial = lambda *_: os._exit(1)")
    with pytest.raises(ChildProcessError, match="workers died while running the same trial"):
        sc.sweep({"P1": sc.p1(8)}, [sc.BordaReduction()], trials=1, scheduler=cluster.address)


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match="dask extra"):
        sc.sweep(*GRID, scheduler="tcp://127.0.0.1:8786")
