"""Many independent runs, and their summary."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm
from tqdm.std import TqdmDefaultWriteLock

from secs_core.algorithms.interface import Algorithm
from secs_core.experiments.simulation import check_run, old_wins, run_to_end
from secs_core.maths.checks import whole_number
from secs_core.maths.intervals import error_interval, mean_interval
from secs_core.maths.matrix import Floats, MatrixLike, PreferenceMatrix, as_matrix
from secs_core.maths.winners import TIE, borda_gaps, shortfalls

MAX_TRIALS = 1_000_000
# Enough to keep each thread busy while a batch is saved, and few enough to take little memory.
QUEUED_PER_THREAD = 200
COLUMNS = {
    "winner": "Int64",
    "correct": "bool",
    "duels": "int64",
    "rounds": "int64",
    "leader": "int64",
    "seed": "int64",
    "margin": "float64",
    "ended": "bool",
}
# A trial's values, in the order of COLUMNS.
type Row = tuple[Any, ...]


def run_trials(
    P: MatrixLike,
    algorithm: Algorithm,
    trials: int = 75,
    seed: int = 0,
    n_jobs: int = 1,
    max_duels: int = 10**9,
    progress: bool | None = None,
    *,
    history: PreferenceMatrix | None = None,
) -> pd.DataFrame:
    """Simulate independent trials, one to a row. They do not depend on `n_jobs`.

    Parameters
    ----------
    n_jobs
        How many cores to use; -1 means all. A generator uses one, unless it is swept on Dask.
    max_duels
        The budget of each trial.
    progress
        Whether to draw a bar. By default it appears after a second.
    history
        Old votes that steer every trial, as in `simulate`.

    Returns
    -------
    `ended` is False where the budget ran out, and `winner` is missing if none was shown. `correct`
    says that the run ended with a right answer to its goal, up to the tolerance. `leader_correct`
    says that the leader, finished or not, is the winner that the algorithm `seeks`, and
    `leader_gap` is how far the leader's Borda score is below the best. `margin` is the run's own
    bound on that gap, or NaN if it has none.
    `simulate` with a row's `seed` repeats that trial. The table's `attrs` hold the settings.
    """
    P = as_matrix(P)
    seed, max_duels = check_run(P, algorithm, seed, max_duels)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    wins = old_wins(history, P.labels, algorithm)
    return run_numbered(P, algorithm, range(trials), seed, n_jobs, max_duels, progress, wins)


def run_numbered(
    P: PreferenceMatrix,
    algorithm: Algorithm,
    numbers: range,
    seed: int,
    n_jobs: int,
    max_duels: int,
    progress: bool | None,
    wins: Floats | None = None,
) -> pd.DataFrame:
    """These rows of `run_trials`, on arguments that have passed `check_run`."""
    threads = min(thread_count(n_jobs), len(numbers) if algorithm.releases_gil else 1)

    def run(trial: int, stop: Event | None = None) -> tuple[int, Row]:
        return trial, run_trial(P, algorithm, seed, trial, max_duels, stop, wins)

    rows: dict[int, Row] = {}
    batches = (
        ([run(trial)] for trial in numbers)
        if threads == 1
        else run_on_threads(run, iter(numbers), threads)
    )
    with closing(batches), progress_bar(progress, total=len(numbers), desc=algorithm.name) as bar:
        for batch in batches:
            rows.update(batch)
            bar.update(len(batch))
    table = outcomes(P, algorithm, [rows[trial] for trial in numbers])
    table.index = pd.Index(numbers, name="trial")
    table.attrs = {"algorithm": repr(algorithm), "seed": seed, "max_duels": max_duels}
    return table


def run_on_threads[Task, Outcome](
    work: Callable[[Task, Event], Outcome], tasks: Iterator[Task], threads: int
) -> Generator[list[Outcome]]:
    """Yield outcomes in batches as they finish. Closing the generator sets `work`'s event."""
    pool, stop, running = ThreadPoolExecutor(threads), Event(), 0
    # Not `futures.wait`, which locks every future: Ctrl-C there can leave the workers stuck.
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        while True:
            for task in islice(tasks, QUEUED_PER_THREAD * threads - running):
                pool.submit(work, task, stop).add_done_callback(finished.put)
                running += 1
            if not running:
                return
            try:
                batch = [finished.get(timeout=0.5)]  # Windows cannot interrupt an endless wait
            except Empty:
                continue
            batch += [finished.get() for _ in range(finished.qsize())]
            running -= len(batch)
            yield [future.result() for future in batch if not future.exception()]
            for future in batch:
                future.result()  # raises a task's error, now that the others are handed over
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def outcomes(P: PreferenceMatrix, algorithm: Algorithm, rows: list[Row]) -> pd.DataFrame:
    """The rows as a table, with the columns that follow from them."""
    columns = zip(COLUMNS.items(), zip(*rows, strict=True), strict=True)
    table = {name: pd.array(values, kind) for (name, kind), values in columns}
    leaders = np.asarray(table["leader"])
    table["leader_gap"] = borda_gaps(P)[leaders]
    table["leader_correct"] = shortfalls(P, algorithm.seeks)[leaders] <= TIE + algorithm.tolerance
    # These come last, so that the older columns keep their positions.
    newer = {name: table.pop(name) for name in ("margin", "ended")}
    return pd.DataFrame(table | {"seeks": algorithm.seeks} | newer)


class _ThreadLockedBar(tqdm):
    """A bar without tqdm's multiprocessing lock, which starts a resource tracker process.

    That process ignores SIGTERM, so a Jupyter kernel would wait for it at shutdown until killed.
    """


_ThreadLockedBar.set_lock(TqdmDefaultWriteLock.th_lock)


def progress_bar(progress: bool | None, unit: str = "trial", **options: Any) -> tqdm:
    """A bar: at once if True, never if False, and after a second if None."""
    delay = 0 if progress else 1
    return _ThreadLockedBar(unit=unit, delay=delay, disable=progress is False, **options)


def thread_count(n_jobs: int) -> int:
    """The number of threads that `n_jobs` asks for."""
    if n_jobs == -1:
        from joblib import cpu_count  # slow to import; it respects a container's quota

        return int(cpu_count())
    return whole_number("n_jobs (or -1 for all cores)", n_jobs, 1)


def trial_seed(seed: int, trial: int) -> int:
    """A trial's own seed, which does not depend on how many other trials there are."""
    return int(
        np.random.SeedSequence(seed, spawn_key=(trial,)).generate_state(1, np.uint64)[0] >> 1
    )


def run_trial(
    P: PreferenceMatrix,
    algorithm: Algorithm,
    seed: int,
    trial: int,
    max_duels: int,
    stop: Event | None = None,
    wins: Floats | None = None,
) -> Row:
    """One row of `run_trials`, on arguments that have passed `check_run`."""
    # No `Result` is built, because threads must take turns at any work that is done in Python.
    seed = trial_seed(seed, trial)
    run = run_to_end(P, algorithm, seed, max_duels, stop, wins)
    winner = survivors[0] if len(survivors := run.survivors) == 1 else None
    leader = run.leader if winner is None else winner
    goal = algorithm.stated_goal
    correct = run.ended and goal.is_met(P, [leader] if goal.top == 1 else run.order)
    return winner, correct, run.duels, run.rounds, leader, seed, run.margin, run.ended


def summarise(trials: pd.DataFrame) -> pd.Series:
    """Mean duels with a 95% Student interval, and how many trials were wrong or unfinished.

    An unfinished trial counts with the duels that it spent, so it makes the mean too low.
    """
    finished, (low, high) = trials["ended"], mean_interval(trials["duels"])
    return pd.Series(
        {
            "trials": len(trials),
            "duels": trials["duels"].mean(),
            "low": np.maximum(low, 0),
            "high": high,
            "wrong": (finished & ~trials["correct"]).sum(),
            "unfinished": (~finished).sum(),
        }
    )


def leader_errors(trials: pd.DataFrame) -> pd.Series:
    """The share of trials whose leader was wrong, with a 95% interval, and its mean Borda gap."""
    wrong = int((~trials["leader_correct"]).sum())
    low, high = error_interval(wrong, len(trials))
    gap = trials["leader_gap"].mean()
    return pd.Series({"error": wrong / len(trials), "low": low, "high": high, "leader_gap": gap})
