"""Trials of every algorithm on every matrix, as one table that is safe to interrupt."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event, Lock
from typing import Any

import numpy as np
import pandas as pd

from secs_core.algorithms.interface import Algorithm
from secs_core.experiments.sweeps.cluster import run_on_dask
from secs_core.experiments.sweeps.grid import Finished, Point, grid
from secs_core.experiments.sweeps.reuse import reusable_trials
from secs_core.experiments.sweeps.store import Store
from secs_core.experiments.trials import (
    MAX_TRIALS,
    Row,
    outcomes,
    progress_bar,
    run_on_threads,
    thread_count,
)
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import MatrixLike

MAX_ROWS = 5_000_000
# These columns are always there, with these types if the values allow.
SETTINGS = {"k": "Int64", "t0": float, "constant": float, "delta": float, "tolerance": float}


def sweep(
    matrices: Mapping[Any, MatrixLike],
    algorithms: Iterable[Algorithm] | Algorithm,
    trials: int = 75,
    seed: int = 0,
    n_jobs: int = 1,
    max_duels: Iterable[int] | int = 10**9,
    progress: bool | None = None,
    *,
    path: str | Path | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run `run_trials` for every algorithm on every matrix, and return one row for each trial.

    Parameters
    ----------
    matrices
        The matrices by name, such as `{"P1": p1(20), "P2": p2(20)}`.
    algorithms
        A list of settings, such as `[BordaReduction(), SECS(k=1), SECS(k=2)]`.
    max_duels
        The budget of each trial, or a list of budgets to try.
    path
        A file in which trials are saved as they finish. A later call computes only what the
        file lacks for its matrices' entries, settings, seed, budget and algorithms' code.
    scheduler
        The address of a Dask scheduler, whose workers then run the trials in place of `n_jobs`
        threads. The table is the same.

    Returns
    -------
    The columns are `matrix` (its name), `n`, `algorithm` (its name), `settings` (as text), one
    for each setting, `trial`, those of `run_trials` and `max_duels`. `attrs["computed"]` counts
    the trials that it did not take from the file.
    """
    points = grid(matrices, algorithms, seed, max_duels, reads_code=bool(path or scheduler))
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    threads = thread_count(n_jobs)
    if len(points) * trials > MAX_ROWS:
        raise ValueError(
            f"{len(points):,} grid points of {trials:,} trials are more than the limit of "
            f"{MAX_ROWS:,} rows: split the grid over several calls, which may share a file"
        )
    distinct = {point.key: point for point in points}

    def run(tasks: Iterator[tuple[Point, int]]) -> Generator[list[Finished]]:
        if scheduler:
            return run_on_dask(tasks, scheduler)
        return run_on_threads(partial(_run, Lock()), tasks, threads)

    def rerun(tasks: list[tuple[Point, int]]) -> list[Finished]:
        with closing(run(iter(tasks))) as batches:
            finished = chain.from_iterable(batches)
            return list(
                progress_bar(progress, iterable=finished, total=len(tasks), desc="checking")
            )

    with closing(Store(path)) as store:
        rows = reusable_trials(store, distinct, trials, rerun)
        total, saved = len(distinct) * trials, sum(map(len, rows.values()))
        if saved < total:
            batches = run(
                (point, trial)
                for key, point in distinct.items()
                for trial in range(trials)
                if trial not in rows[key]
            )
            with closing(batches), progress_bar(progress, total=total, initial=saved) as bar:
                for batch in batches:
                    store.save(batch)
                    for key, trial, row in batch:
                        rows[key][trial] = row
                    bar.update(len(batch))
    table = _table(points, rows, trials)
    budgets = list(dict.fromkeys(point.max_duels for point in points))
    table.attrs = {"seed": points[0].seed, "max_duels": budgets if budgets[1:] else budgets[0]}
    table.attrs["computed"] = total - saved
    return table


def _run(turn: AbstractContextManager[Any], task: tuple[Point, int], stop: Event) -> Finished:
    """Plain Python gains nothing from threads, so such trials take turns."""
    point, trial = task
    with nullcontext() if point.algorithm.releases_gil else turn:
        return Finished(point.key, trial, point.run(trial, stop))


def distinct_labels(algorithms: Iterable[Algorithm]) -> dict[str, str]:
    """A short label for each algorithm, keyed by its text in a sweep's `settings` column.

    A label is the name, and every setting in which algorithms of that name differ: "SECS, k = 1".
    """
    by_text = {repr(algorithm): algorithm for algorithm in algorithms}
    labels = {}
    for text, algorithm in by_text.items():
        namesakes = [
            other.shown_settings for other in by_text.values() if other.name == algorithm.name
        ]
        varied = [
            f"{setting} = {shown}"
            for setting, shown in algorithm.shown_settings.items()
            if any(other.get(setting) != shown for other in namesakes)
        ]
        labels[text] = ", ".join([algorithm.name, *varied])
    return labels


def _table(points: list[Point], rows: dict[str, dict[int, Row]], trials: int) -> pd.DataFrame:
    found = pd.concat(
        outcomes(point.matrix, point.algorithm, [rows[point.key][t] for t in range(trials)])
        for point in points
    ).reset_index(names="trial")
    found["max_duels"] = np.repeat([point.max_duels for point in points], trials)
    found["ended"] = found.pop("ended")  # last, so that the older columns keep their positions
    described = pd.DataFrame(
        [(p.name, len(p.matrix), p.algorithm.name, repr(p.algorithm)) for p in points],
        columns=["matrix", "n", "algorithm", "settings"],
    )
    settings = pd.DataFrame(dict.fromkeys(SETTINGS) | point.algorithm.settings for point in points)
    for name, kind in SETTINGS.items():
        with suppress(TypeError, ValueError):
            settings[name] = settings[name].astype(kind)
    # The budget has its column, and a setting called `rounds` must not hide the result.
    settings = settings.drop(columns="max_duels", errors="ignore")
    settings = settings.rename(columns={name: f"setting_{name}" for name in [*described, *found]})
    described = described.join(settings)
    return described.loc[described.index.repeat(trials)].reset_index(drop=True).join(found)
