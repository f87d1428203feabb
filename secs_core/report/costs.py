"""How many duels a new study would take, if the matrix were the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.secs import SECS, BordaReduction
from secs_core.algorithms.top_two import TopTwo
from secs_core.experiments.simulation import MAX_BUDGET
from secs_core.experiments.trials import MAX_TRIALS, run_numbered, summarise
from secs_core.experiments.verdict import round_roughly
from secs_core.maths.checks import error_probability, whole_number
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import TIE, borda_gaps, borda_scores
from secs_core.readers.parameters import as_number, as_numbers
from secs_core.report.prose import Finding

UNPROVEN = "no guarantee"
# A trial's time grows with the square of the items, so more than these get fewer trials.
MANY_ITEMS = 200
# Votes on an item. With this many, its score is known to about 0.1.
ENOUGH_TO_FORECAST = 100


@dataclass(frozen=True)
class Forecast:
    """The checked settings of the simulated studies."""

    delta: float
    tolerances: tuple[float, ...]
    k: int
    trials: int
    max_duels: int
    seed: int

    @classmethod
    def of(
        cls, delta: Any, tolerances: Any, k: Any, trials: Any, max_duels: Any, seed: Any
    ) -> Forecast:
        """From values as papermill delivers them. A tolerance of 0 is always included."""
        return cls(
            error_probability(as_number(delta)),
            tuple(sorted({Betting(tolerance=t).tolerance for t in [0, *as_numbers(tolerances)]})),
            whole_number("k", as_number(k), 1),
            whole_number("trials", as_number(trials), 1, MAX_TRIALS),
            whole_number("max_duels", as_number(max_duels), 1, MAX_BUDGET),
            whole_number("seed", as_number(seed), 0),
        )

    def votes_needed(self, P: PreferenceMatrix, n_jobs: int = 1) -> pd.DataFrame:
        """Mean `votes` and its 95% interval for each algorithm and tolerance.

        These are blank, and `note` says why, if any trial ran out of budget or if a tie
        leaves no single best arm to find.
        """
        algorithms: list[Algorithm] = [Betting(self.delta, t) for t in reversed(self.tolerances)]
        if len(P) <= MANY_ITEMS:  # TopTwo weighs every item before each duel
            algorithms.append(TopTwo(self.delta))
        algorithms.append(BordaReduction(self.delta))
        if len(P) > 2:
            algorithms.append(SECS(k=min(self.k, len(P) - 2), delta=self.delta))
        columns = ["method", "tolerance", "votes", "low", "high", "trials", "wrong", "note"]
        trials = max(1, int(self.trials * min(1, MANY_ITEMS / len(P)) ** 2))
        # With one trial to a row, the cores share out the rows instead.
        parallel = Parallel(n_jobs if trials == 1 else 1, prefer="threads")
        rows = parallel(delayed(self._row)(P, method, trials, n_jobs) for method in algorithms)
        numbers = dict.fromkeys(["votes", "low", "high"], float)
        return pd.DataFrame(rows, columns=columns).astype(numbers).set_index("method")

    def _row(
        self, P: PreferenceMatrix, algorithm: Algorithm, trials: int, n_jobs: int
    ) -> dict[str, Any]:
        tolerance = algorithm.tolerance
        row = {"method": algorithm.name, "tolerance": tolerance, "trials": 0, "wrong": 0}
        if not tolerance and (borda_gaps(P) <= TIE).sum() > 1:
            return row | {"note": "a tie: no single best to find"}

        def run(numbers: range) -> pd.DataFrame:
            return run_numbered(P, algorithm, numbers, self.seed, n_jobs, self.max_duels, False)

        # An unfinished trial is the dearest kind, and one is enough to void the mean.
        runs = run(range(min(2, trials)))
        if runs["winner"].notna().all() and trials > 2:
            runs = pd.concat([runs, run(range(2, trials))])
        found = summarise(runs)
        row |= {"trials": int(found["trials"]), "wrong": int(found["wrong"])}
        if found["unfinished"]:
            note = f"{found['unfinished']:.0f} unfinished at the budget of {self.max_duels:,}"
            return row | {"note": note}
        notes = [f"k = {algorithm.settings['k']}"] if "k" in algorithm.settings else []
        note = "; ".join(notes if algorithm.guarantee else [*notes, UNPROVEN])
        votes, low, high = found[["duels", "low", "high"]].round().clip(lower=0)
        return row | {"votes": votes, "low": low, "high": high, "note": note}


def price(costs: pd.DataFrame, forecast: Forecast, P: PreferenceMatrix) -> Finding:
    """What the very best item would cost with Betting, and whether the data can tell."""
    exact = costs.loc[[Betting.name]].iloc[-1]  # the tolerances fall to 0
    if pd.notna(exact["votes"]):
        verdict = (
            f"A new study would take about {round_roughly(exact['votes']):,} duels to find the "
            "very best item, with Betting."
        )
    elif exact["trials"]:
        verdict = (
            f"Betting did not find the very best item in every trial, within the "
            f"budget of {forecast.max_duels:,} duels."
        )
    else:
        verdict = "With a tie at the top, only a study that has a tolerance can be expected to end."
    allowed = f"Each method was allowed a {100 * forecast.delta:g}% chance of a wrong answer."
    leaders = np.argsort(-borda_scores(P))[:2]
    if P.counts is None or (votes := P.counts[leaders].sum(axis=1).min()) >= ENOUGH_TO_FORECAST:
        return Finding(verdict, allowed)
    return Finding(
        "There are too few comparisons for a reliable forecast.",
        f"One of the two leaders has only {votes:,.0f}, so the true cost may be far from these "
        f"figures, which take every share at face value. {verdict}",
        allowed,
    )
