"""Elimination by betting. Read `plain.py` first: it is the whole algorithm, with a simple plan.

The other files are compiled. `state.py`, `questions.py`, `bets.py` and `rule.py` carry the
guarantee. `predictions.py` and `strategy.py` make a better plan, which affects only the cost.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from secs_core.algorithms.betting.rule import BettingRule
from secs_core.algorithms.betting.simulator import advance
from secs_core.algorithms.compiled import WORK_PER_CALL
from secs_core.algorithms.interface import Algorithm, Simulator, error_bound
from secs_core.maths.matrix import PreferenceMatrix


@dataclass(frozen=True)
class Betting(Algorithm):
    """Elimination by betting, which assumes nothing about the matrix.

    With probability at least 1 - `delta` it names no arm whose Borda score is more than
    `tolerance` below the best, and its leader is always within the result's `margin` of the
    best. With a positive tolerance it ends even if the best are tied.
    """

    delta: float = 0.1
    tolerance: float = 0.0

    name = "Betting"
    version = 2
    takes_history = overlaps = True

    @property
    def guarantee(self) -> str:
        near = f"the winner's score is more than {self.tolerance:g} below the best"
        fault = near if self.tolerance else "no best item is left in the running"
        return error_bound(f"{fault}, or that a margin is ever too small,", self.delta)

    def start(self, n: int, seed: int = 0) -> BettingRule:
        return BettingRule(n, self.delta, self.tolerance)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule = self.start(len(P))
        return rule, partial(advance, rule.state, np.asarray(P), WORK_PER_CALL, rng, max_duels)
