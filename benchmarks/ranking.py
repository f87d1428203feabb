"""Ranking's cost and speed, for docs/leaderboards.md: python benchmarks/ranking.py [RUNS]."""

import sys
import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import secs_core as sc
from secs_core.algorithms.interface import Algorithm

TABLES = ("tshirts", "dublin_north", "football", "arena", "nfl")
GOALS: dict[str, dict[str, Any]] = {
    "Top 3": {"top": 3, "tolerance": 0.02},
    "Order": {"tolerance": 0.05},
}
trials_of = partial(sc.run_trials, seed=2026, progress=False)


def costs(runs: int) -> None:
    """The published method is slow to simulate and varies little, so it gets fewer runs."""
    means, wrong = {}, 0
    for goal, settings in GOALS.items():
        for make, count in (sc.Ranking, runs), (sc.baselines.active_ranking, max(2, runs // 10)):
            algorithm = make(**settings)
            tables = [trials_of(sc.load_dataset(x), algorithm, count, n_jobs=-1) for x in TABLES]
            means[goal, algorithm.name] = [table["duels"].mean() for table in tables]
            wrong += sum((~table["correct"]).sum() for table in tables)
    table = pd.DataFrame(means, TABLES)
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    print(table.to_string(float_format="{:,.0f}".format), f"Wrong answers: {wrong}", sep="\n")


def best_item(runs: int) -> None:
    """Betting against Ranking(top=1), where one item leads and where none does."""
    fields = {name: sc.load_dataset(name) for name in TABLES}
    cases = [(name, tolerance) for tolerance in (0.02, 0.1) for name in fields]
    for n in 4, 12, 36:
        fields[f"{n} equal items"] = sc.bradley_terry([1] * n)
        cases.append((f"{n} equal items", 0.1))
    for name, tolerance in cases:
        algorithms = sc.Betting(tolerance=tolerance), sc.Ranking(tolerance=tolerance, top=1)
        tables = [trials_of(fields[name], algorithm, runs) for algorithm in algorithms]
        betting, ranking = (
            f"{table['duels'].mean():,.0f} ± {table['duels'].sem():,.0f} "
            f"({(~table['correct']).sum()} wrong)"
            for table in tables
        )
        print(f"{name}, tolerance {tolerance}: Betting {betting}, Ranking(top=1) {ranking}")


def seconds(
    P: sc.PreferenceMatrix, algorithm: Algorithm, runs: int, budget: int
) -> tuple[float, float]:
    """For a run and for a round, on one core."""
    trials_of(P, algorithm, 1, max_duels=10)
    start = time.perf_counter()
    rounds = trials_of(P, algorithm, runs, max_duels=budget)["rounds"].sum()
    taken = time.perf_counter() - start
    return taken / runs, taken / rounds


def speed() -> None:
    arena = sc.load_dataset("arena")
    betting = seconds(arena, sc.Betting(), 300, 10**9)[0]
    for goal, settings in GOALS.items():
        run = seconds(arena, sc.Ranking(**settings), 10, 10**9)[0]
        print(f"{goal} on arena: {run:.2f} s a run, which is {run / betting:.0f} times Betting's")
    for n in 25, 50, 100, 200:
        each = seconds(sc.bradley_terry(range(1, n + 1)), sc.Ranking(), 1, 20 * n)[1]
        print(f"A round on {n} arms: {1e3 * each:.1f} ms, or {1e9 * each / n**3:.0f} ns times n³")


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    costs(runs)
    best_item(runs // 2)
    speed()
