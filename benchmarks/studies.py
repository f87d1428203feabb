"""What a vote costs as a live study grows: python benchmarks/studies.py [LENGTH ...]."""

import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter

import pandas as pd

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.survey import Survey
from secs_core.studies.study import Study

BATCH, REPEATS = 90, 15
PEOPLE = (turn // 10 for turn in count())  # each votes ten times


def tie(left: str, right: str) -> None:
    """A judge who eliminates nobody, so that a study reaches any length."""


def seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def stored_study(length: int, path: Path, algorithm: Algorithm, n: int = 10) -> Path:
    """A study of `length` answers, grown without waiting for the disk."""
    with Study(range(n), algorithm, path, seed=0) as study:
        study._state.storage._db.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY"
        )
        study.run(tie, length, progress=False)
    return path


def vote_costs(study: Study) -> dict[str, float]:
    """Mean seconds for `ask`, and for `tell` and then `ended`, over several rounds."""
    start, telling = perf_counter(), 0.0
    for _ in range(BATCH):
        question = study.ask(next(PEOPLE))
        assert question is not None
        telling += seconds(partial(study.tell, question, None)) + seconds(lambda: study.ended)
    return {"ask": (perf_counter() - start - telling) / BATCH, "tell": telling / BATCH}


def bare_commit(db: sqlite3.Connection) -> float:
    """The floor for `tell`: mean seconds to commit one row, as durably."""
    return (
        sum(seconds(lambda: db.execute("INSERT INTO t VALUES (1)")) for _ in range(BATCH)) / BATCH
    )


def largest_survey(folder: Path) -> None:
    """Open it in a process of its own, whose memory is then all the study's."""
    path = stored_study(20_000, folder / "largest.db", Survey(), 200)
    code = (
        "import resource, sys, time, secs_core as sc; start = time.perf_counter()\n"
        "sheets = sc.Study.open(sys.argv[1]).result().rounds\n"
        "peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3\n"
        "print(f'200 items, {sheets:,} sheets: {time.perf_counter() - start:.1f} s, {peak:.0f} MB')"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)


def growth(algorithm: Algorithm, lengths: list[int], folder: Path) -> None:
    paths = {
        length: stored_study(length, folder / f"{algorithm.name} {length}.db", algorithm)
        for length in lengths
    }
    studies = {length: Study.open(path) for length, path in paths.items()}
    table = pd.DataFrame(
        {
            length: {
                "open, s": min(seconds(partial(Study.open, path)) for _ in range(3)),
                "file, kB": path.stat().st_size / 1e3,
            }
            for length, path in paths.items()
        }
    ).T

    with closing(
        sqlite3.connect(folder / f"{algorithm.name} floor.db", isolation_level=None)
    ) as db:
        db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; CREATE TABLE t (x)")
        # The lengths take turns, so that a busy spell of the machine falls on all alike.
        batches = pd.DataFrame(
            {"answers": length, "floor": bare_commit(db), **vote_costs(study)}
            for _ in range(REPEATS)
            for length, study in studies.items()
        )
    median = batches.groupby("answers").median()
    table["ask, ms"], table["tell, ms"] = 1e3 * median["ask"], 1e3 * median["tell"]
    table["tell / bare commit"] = median["tell"] / median["floor"]
    print(algorithm, table.rename_axis("answers").round(2).to_string(), sep="\n")

    spent = seconds(lambda: Study(range(10), algorithm).run(tie, max(lengths), progress=False))
    print(f"In memory, run() made {max(lengths):,} judge calls in {spent:.1f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lengths = [int(text) for text in sys.argv[1:]] or [100, 10_000, 100_000]
        for algorithm in Betting(), Survey():
            growth(algorithm, lengths, Path(scratch))
        largest_survey(Path(scratch))
