"""One run of an algorithm on a known matrix."""

import warnings
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from threading import Event
from typing import cast

import numpy as np

from secs_core.algorithms.interface import Algorithm, Run, Steerable, check_runnable
from secs_core.experiments.result import Result
from secs_core.experiments.trace import MOST_TRACED, play_rounds, trace_table
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import Floats, MatrixLike, PreferenceMatrix, as_matrix

# Wins are counted in floats, which are exact to about 9e15.
MAX_BUDGET = 10**15


def simulate(
    P: MatrixLike,
    algorithm: Algorithm,
    seed: int = 0,
    max_duels: int = 10**9,
    *,
    history: PreferenceMatrix | None = None,
    trace: bool = False,
) -> Result:
    """Run an algorithm once, on duels drawn from P. Each duel is won or lost, and never tied.

    The run never goes past `max_duels`. If it stops there, the result has not `ended`, and its
    answer is only a guess. That is the usual end if the best arms are tied.

    `history` is a matrix with counts, matched to P by label. Its votes steer the questions and
    stakes of `Betting` or `Ranking`, and never count as evidence, so wrong ones cost only duels.

    With `trace`, the result's `trace` has a row for each duel. Such a run is slower, and stops at
    2,000,000 duels. Its chances are the same, but it is not the run that this seed gives without.
    """
    P = as_matrix(P)
    seed, max_duels = check_run(P, algorithm, seed, max_duels)
    wins = old_wins(history, P.labels, algorithm)
    if not trace:
        run = run_to_end(P, algorithm, seed, max_duels, wins=wins)
        return Result.of(run, P.labels, algorithm, seed, max_duels)
    budget = min(max_duels, MOST_TRACED)
    rule = algorithm.with_budget(budget).start(len(P), seed)
    if wins is not None:
        cast(Steerable, rule).steer(wins)
    table = trace_table(play_rounds(P, algorithm, rule, seed, budget))
    if budget < max_duels and (algorithm.needs_budget or not rule.ended):
        warnings.warn(f"a traced run has a budget of at most {MOST_TRACED:,} duels", stacklevel=2)
    return replace(Result.of(rule, P.labels, algorithm, seed, budget), trace=table)


def check_run(P: PreferenceMatrix, algorithm: object, seed: int, max_duels: int) -> tuple[int, int]:
    """Refuse a run that cannot start. Return its seed and budget as ints."""
    check_runnable(algorithm, len(P))
    return whole_number("seed", seed, 0), whole_number("max_duels", max_duels, 0, MAX_BUDGET)


def old_wins(history: object, labels: Sequence[str], algorithm: Algorithm) -> Floats | None:
    """Entry [a, b] counts the old votes for a over b. Either side may have arms of its own."""
    if history is None:
        return None
    if not algorithm.takes_history:
        raise ValueError(
            f"{algorithm!r} cannot use old votes: leave out history, or use sc.Betting()"
        )
    if not isinstance(history, PreferenceMatrix) or history.counts is None:
        raise ValueError("history must be a matrix with counts, such as `read_votes` gives")
    votes, arms = history.to_frame() * history.counts, list(labels)
    wins = votes.reindex(index=arms, columns=arms, fill_value=0)
    matched = np.where(np.eye(len(labels), dtype=bool), 0.0, wins)
    if not matched.any():
        raise ValueError(
            f"history has no vote between two of these arms. Its labels, such as "
            f"{history.labels[0]!r}, must match theirs, such as {labels[0]!r}."
        )
    return matched


def run_to_end(
    P: PreferenceMatrix,
    algorithm: Algorithm,
    seed: int,
    max_duels: int,
    stop: Event | None = None,
    wins: Floats | None = None,
) -> Run:
    """The finished run, for checked arguments. Another thread can cancel it by setting `stop`."""
    run, advance = algorithm.simulator(P, np.random.default_rng(seed), max_duels)
    if wins is not None:
        cast(Steerable, run).steer(wins)
    while advance():
        if stop is not None and stop.is_set():
            raise CancelledError
    return run
