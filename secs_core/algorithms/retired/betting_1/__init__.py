"""Version 1 of Betting. Stored studies replay through it, so its steps must never change."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from secs_core.algorithms.compiled import WORK_PER_CALL
from secs_core.algorithms.interface import Algorithm, Simulator, error_bound
from secs_core.algorithms.retired.betting_1.rule import BettingRule
from secs_core.algorithms.retired.betting_1.simulator import advance
from secs_core.maths.matrix import PreferenceMatrix


@dataclass(frozen=True)
class Betting1(Algorithm):
    """Version 1 of `Betting`, which meets opponents uniformly and has no margin.

    With probability at least 1 - `delta` it names no arm whose Borda score is more than
    `tolerance` below the best. With a positive tolerance it ends even if the best are tied.
    """

    delta: float = 0.1
    tolerance: float = 0.0

    name = "Betting"
    version = 1

    @property
    def guarantee(self) -> str:
        near = f"the winner's score is more than {self.tolerance:g} below the best"
        return error_bound(
            near if self.tolerance else "the best item is ever eliminated", self.delta
        )

    @property
    def confidence(self) -> float | None:
        return None if self.tolerance else super().confidence

    def start(self, n: int, seed: int = 0) -> BettingRule:
        return BettingRule(n, self.delta, self.tolerance)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule = self.start(len(P))
        return rule, partial(advance, rule.state, np.asarray(P), WORK_PER_CALL, rng, max_duels)
