"""Betting at δ = 0.1, for docs/comparison.md: python benchmarks/betting.py [FOLDER].

Prints what a tolerance saves, how often the leader is right at a fixed budget, and how a small
gap affects the simulator's time. Given a folder of matrix files, it prints the cost on each.
"""

import argparse
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import secs_core as sc

TOLERANCES = (0.002, 0.01, 0.05)
trials_of = partial(sc.run_trials, seed=2026, n_jobs=-1, progress=False)


def duels(P: sc.PreferenceMatrix, tolerance: float, trials: int) -> pd.Series:
    return trials_of(P, sc.Betting(tolerance=tolerance), trials)["duels"]


def ratio(top: pd.Series, bottom: pd.Series) -> str:
    """The ratio of two means, with a 95% interval."""
    value = top.mean() / bottom.mean()
    error = 1.96 * value * np.hypot(top.sem() / top.mean(), bottom.sem() / bottom.mean())
    decimals = 2 if value < 10 else 0
    return f"{value:,.{decimals}f} ± {error:,.{decimals}f}"


def print_header(*columns: str) -> None:
    print(f"\n| Table | {' | '.join(columns)} |")
    print("|---|" + "---:|" * len(columns))


def print_row(table: str, *cells: str) -> None:
    print(f"| `{table}` | {' | '.join(cells)} |", flush=True)


def savings(trials: int) -> None:
    """The mean duels with no tolerance, divided by those with each tolerance."""
    print_header("Gap", *(f"Tolerance {tolerance}" for tolerance in TOLERANCES))
    for name in sc.DATASETS:
        P = sc.load_dataset(name)
        gap = np.sort(sc.borda_gaps(P))[1]
        exact = duels(P, 0, trials)
        cells = [ratio(exact, duels(P, tolerance, trials)) for tolerance in TOLERANCES]
        print_row(name, f"{gap:.4f}", *cells)


def leaders(trials: int) -> None:
    """How often each algorithm's leader is the best arm when the budget ends."""
    algorithms = {
        "Betting": sc.Betting(),
        "TopTwo": sc.TopTwo(),
        "`uniform`": sc.baselines.uniform(),
        "`sequential_halving`": sc.baselines.sequential_halving(),
        "`lil_ucb`": sc.baselines.lil_ucb(heuristic=True),
    }
    print_header("Duels", *algorithms, "Betting's median margin")
    for name in "arena", "mq2008", "nfl":
        P = sc.load_dataset(name)
        for budget in 2000, 5000:
            runs = {
                label: trials_of(P, algorithm, trials, max_duels=budget)
                for label, algorithm in algorithms.items()
            }
            shares = [f"{run['leader_correct'].mean():.0%}" for run in runs.values()]
            print_row(name, f"{budget:,}", *shares, f"{runs['Betting']['margin'].median():.3f}")


def seconds(P: sc.PreferenceMatrix) -> float:
    """The best of three timings of 300 runs, on one core."""
    work = partial(sc.run_trials, P, sc.Betting(), 300, n_jobs=1, max_duels=10**13, progress=False)
    return min(timeit.repeat(work, number=1, repeat=3))


def small_gap() -> None:
    slower = seconds(sc.p1(20, 0.02)) / seconds(sc.p1(20, 0.2))
    print(f"\nOn P1 with 20 arms, a gap 10 times smaller takes {slower:.1f} times as long.")


def costs(folder: Path, trials: int) -> None:
    """The mean duels on each file, and the least that any of the tolerances saves there."""
    print_header("Betting", "Limit", "Betting ÷ limit", "Least saving from a tolerance")
    for path in sorted(folder.iterdir()):
        P = sc.load_dataset(str(path))
        exact, limit = duels(P, 0, trials), sc.instance_lower_bound(P, 0.1)
        dearest = max((duels(P, tolerance, trials) for tolerance in TOLERANCES), key=np.mean)
        mean = exact.mean()
        print_row(
            path.stem, f"{mean:,.0f}", f"{limit:,.0f}", f"{mean / limit:.1f}", ratio(exact, dearest)
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="measure these matrix files instead")
    parser.add_argument("--trials", type=int, help="runs for each figure; 300 or 1,000 by default")
    args = parser.parse_args()
    if args.folder:
        costs(args.folder, args.trials or 1000)
    else:
        savings(args.trials or 300)
        leaders(args.trials or 1000)
        small_gap()
