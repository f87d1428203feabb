"""Try an algorithm on matrices that were chosen to hurt it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from secs_core.algorithms.goal import Goal
from secs_core.algorithms.interface import Algorithm
from secs_core.experiments.simulation import check_run, run_to_end
from secs_core.experiments.trials import MAX_TRIALS, progress_bar, run_numbered, summarise
from secs_core.maths.checks import error_probability, whole_number
from secs_core.maths.generators import borda_vs_condorcet, decoy, from_scores, ring
from secs_core.maths.instance_bound import instance_lower_bound
from secs_core.maths.intervals import error_interval
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import condorcet_winner

# If none of this many trials ends, the rest would only spend their budgets too.
PILOT = 10


def check_algorithm(
    algorithm: Algorithm,
    trials: int = 50,
    seed: int = 0,
    n_jobs: int = 1,
    max_duels: int = 200_000,
    progress: bool | None = None,
    *,
    delta: float | None = None,
) -> pd.DataFrame:
    """Errors, cost and repeatability on seven hard matrices, one to a row.

    It can expose a fault, but never prove a guarantee. The arguments are those of `run_trials`.
    `delta` is the error rate to hold it to: by default its own setting, or else 0.1.

    Returns
    -------
    `error` is the share of trials that gave a wrong answer, between `low` and `high` with 95%
    confidence. `duels` is the mean cost, and `limit` the least for any algorithm that finds the
    exact Borda winner on every matrix. `repeats` says that a seed gave the same run twice.
    `verdict` is "ok", or says what is not. A trial that is cut short might have gone wrong, so
    even one is reported.
    """
    matrices = hard_matrices(getattr(algorithm, "tolerance", 0.0))
    seed, max_duels = check_run(max(matrices.values(), key=len), algorithm, seed, max_duels)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    delta = error_probability(algorithm.settings.get("delta", 0.1) if delta is None else delta)
    counts: dict[str, Any] = {"trials": 0, "wrong": 0, "unfinished": 0}

    def row(P: PreferenceMatrix) -> dict[str, Any]:
        orders = in_three_orders(P)

        def run(numbers: range) -> pd.DataFrame:
            return pd.concat(
                run_numbered(Q, algorithm, numbers[turn::3], seed, n_jobs, max_duels, False)
                for turn, Q in enumerate(orders[: len(numbers)])
            )

        def trace() -> tuple[object, ...]:
            """A run's estimates reflect every pair that it asked."""
            end = run_to_end(P, algorithm, seed, max_duels)
            return end.duels, end.order, end.eliminations, end.estimates.tobytes()

        try:
            algorithm.check_size(len(P))
        except ValueError:
            return counts | {"verdict": "skipped: too few arms"}
        if algorithm.seeks == "Condorcet" and condorcet_winner(P) is None:
            return counts | {"verdict": "skipped: no Condorcet winner"}
        if algorithm.stated_goal.splits_a_tie(P):
            return counts | {"verdict": "skipped: a tie, and no tolerance"}
        runs = run(range(min(trials, PILOT)))
        if trials > PILOT and runs["ended"].any():
            runs = pd.concat([runs, run(range(PILOT, trials))])
        repeats = trace() == trace()
        bound = algorithm.stated_goal == Goal("Borda", tolerance=0, top=1) and delta < 0.5
        limit = instance_lower_bound(P, delta) if bound else math.nan
        return _judged(summarise(runs), delta, limit, repeats)

    with progress_bar(progress, "matrix", iterable=matrices.values(), desc=algorithm.name) as bar:
        rows = [row(P) for P in bar]
    kinds: dict[str, Any] = dict.fromkeys(counts, int)
    kinds |= dict.fromkeys(["error", "low", "high", "delta", "duels", "limit"], float)
    kinds |= {"repeats": "boolean", "verdict": object}
    return pd.DataFrame(rows, pd.Index(matrices, name="matrix"), list(kinds)).astype(kinds)


def hard_matrices(tolerance: float = 0.0) -> dict[str, PreferenceMatrix]:
    """Each tempts another shortcut. With a tolerance, the close rivals are just too weak."""

    def gap(plain: float) -> float:
        return min(1.05 * tolerance, 0.5) or plain

    return {
        "two close arms": from_scores([gap(0.03), 0]),
        "near ties": from_scores([0, -gap(0.02), -gap(0.03), -gap(0.04)]),
        "many close rivals": from_scores([gap(0.06)] + [0] * 11),
        "a chain": from_scores(-0.04 * np.arange(10)),
        "a decoy": decoy(12, 0.05, 0.3),
        "a ring": ring(5, 0.4, 0.12),
        "two kinds of winner": borda_vs_condorcet(8, 0.1),
    }


def in_three_orders(P: PreferenceMatrix) -> list[PreferenceMatrix]:
    """With arm 0 last, first and in the middle, so that no place in the order is lucky."""
    return [PreferenceMatrix(np.roll(P, shift, axis=(0, 1))) for shift in (-1, 0, len(P) // 2)]


def _judged(summary: pd.Series, delta: float, limit: float, repeats: bool) -> dict[str, Any]:
    trials, wrong, unfinished = map(int, summary[["trials", "wrong", "unfinished"]])
    low, high = error_interval(wrong, trials)
    faults = {
        "too many errors": low > delta,
        "a seed does not repeat": not repeats,
        "out of budget": unfinished > 0,
    }
    verdict = "; ".join(fault for fault, found in faults.items() if found) or "ok"
    measured = {"error": wrong / trials, "low": low, "high": high, "delta": delta}
    return dict(summary) | measured | {"limit": limit, "repeats": repeats, "verdict": verdict}
