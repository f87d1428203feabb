"""How the readers scale: python benchmarks/reading.py [--letor | --report].

With --report it times `secs analyse` on logs of 100 and of 1,000 items.
With --letor it reads, in place of votes, generated files shaped like MSLR-WEB10K and
MQ2008-list, which takes a few minutes and about 2 GB of temporary disk.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from secs_core.readers.letor import read_letor
from secs_core.readers.scores import read_scores
from secs_core.readers.votes import read_votes


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def megabytes(work: Callable[[], object]) -> float:
    """The peak of allocated memory, in a run of its own, since tracing slows it."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def random_votes(rows: int, items: int = 50) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    names = np.array([f"model-{i}" for i in range(items)])
    a = rng.integers(items, size=rows)
    b = (a + rng.integers(1, items, size=rows)) % items
    winner = rng.choice(["model_a", "model_b", "tie"], rows)
    return pd.DataFrame({"model_a": names[a], "model_b": names[b], "winner": winner})


def votes(folder: Path) -> None:
    costs: dict[str, list[tuple[float, float]]] = {}
    for rows in (10**5, 10**6):
        log = random_votes(rows)
        log.to_csv(folder / "votes.csv", index=False)
        log.to_json(folder / "votes.jsonl", orient="records", lines=True)
        sources = {
            "CSV": folder / "votes.csv",
            "JSON Lines": folder / "votes.jsonl",
            "DataFrame": log,
        }
        for name, source in sources.items():
            work = partial(read_votes, source)
            costs.setdefault(name, []).append((seconds(work), megabytes(work)))
    print("read_votes, from 100,000 to 1,000,000 votes on 50 items")
    for name, ((t0, m0), (t1, m1)) in costs.items():
        print(f"  {name:<11} time {t0:.2f} to {t1:.2f} s, memory {m0:.0f} to {m1:.0f} MB")
    ours = costs["CSV"][-1][0]
    bare = seconds(lambda: pd.read_csv(folder / "votes.csv").value_counts())
    print(f"  CSV takes x{ours / bare:.1f} pandas' read_csv and value_counts alone")


def scores(folder: Path) -> None:
    table = pd.DataFrame(np.random.default_rng(0).random((20_000, 50))).add_prefix("model-")
    table.round(4).to_csv(folder / "scores.csv", index=False)
    work = partial(read_scores, folder / "scores.csv", better="higher")
    print(
        f"read_scores, 20,000 inputs by 50 items: {seconds(work):.2f} s, {megabytes(work):.0f} MB"
    )


def report(folder: Path) -> None:
    """Bradley-Terry votes, with strengths whose logarithms have this spread."""
    for spread, each, fill in ((1, 500, "bradley-terry"), (1, 20, "0.5"), (0, 20, "0.5")):
        times = []
        for items in (100, 100, 1000):  # the first run lets Numba compile
            log, rng = random_votes(each * items, items), np.random.default_rng(1)
            strength = pd.Series(spread * rng.normal(size=items)).add_prefix("model-")
            lead = log["model_a"].map(strength) - log["model_b"].map(strength)
            log["winner"] = np.where(rng.logistic(size=len(log)) < lead, "model_a", "model_b")
            log.to_csv(folder / "votes.csv", index=False)
            command = "secs_core.cli.main", "analyse", "votes.csv", "--fill", fill
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True
            )
            times.append(time.perf_counter() - start)
        print(
            f"secs analyse, spread {spread}, {each} votes an item, fill {fill}: "
            f"{times[1]:.0f} to {times[2]:.0f} s"
        )


def letor(path: Path, name: str, queries: int, documents: int, features: int, levels: int) -> None:
    rng = np.random.default_rng(0)
    values = rng.random((documents, features))
    rows = [" ".join(f"{i}:{x:.6f}" for i, x in enumerate(row, 1)) for row in values]
    with path.open("w") as file:
        for query in range(queries):
            grades = rng.permutation(documents) % levels
            file.writelines(f"{g} qid:{query} {row}\n" for g, row in zip(grades, rows, strict=True))

    def split_lines() -> None:
        with path.open() as file:
            for line in file:
                line.split()

    taken, floor = seconds(partial(read_letor, path)), seconds(split_lines)
    print(
        f"read_letor, shaped like {name} ({queries * documents:,} rows, "
        f"{path.stat().st_size / 1e9:.1f} GB): {taken:.0f} s, "
        f"x{taken / floor:.1f} splitting its lines"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how the readers scale.")
    parser.add_argument("--letor", action="store_true", help="time full-size LETOR files instead")
    parser.add_argument("--report", action="store_true", help="time secs analyse instead")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.report:
            report(Path(folder))
        elif not args.letor:
            votes(Path(folder))
            scores(Path(folder))
        else:
            letor(Path(folder) / "letor.txt", "MSLR-WEB10K", 10_000, 120, 136, 5)
            letor(Path(folder) / "letor.txt", "MQ2008-list", 784, 1_150, 46, 1_150)


if __name__ == "__main__":
    main()
