"""A leaderboard by betting. Read `plain.py` first: it is all that the guarantee rests on.

`rule.py` is the same, compiled. `strategy.py` makes the plan, which affects only the cost. The
bets, the predictions and the drawing of questions are Betting's.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from secs_core.algorithms.goal import Goal
from secs_core.algorithms.interface import Algorithm, Simulator, error_bound
from secs_core.algorithms.ranking.rule import RankingRule
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import PreferenceMatrix

MOST_ITEMS = 200  # a round takes n³ steps


@dataclass(frozen=True)
class Ranking(Algorithm):
    """The best `top` items, or by default the whole order. It assumes nothing about the matrix.

    It keeps a lower bound on the difference between every two Borda scores. With probability at
    least 1 - `delta`, no bound is ever false. It ends once they show that no item is more than
    `tolerance` better than one that its answer prefers. With a positive tolerance it always ends.
    With none, it usually never ends if its answer has to separate two equal scores.
    """

    delta: float = 0.1
    tolerance: float = 0.0
    top: int | None = None

    name = "Ranking"
    version = 1
    takes_history = overlaps = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top is not None:
            self._set(top=whole_number("top", self.top, 1, MOST_ITEMS - 1))

    @property
    def stated_goal(self) -> Goal:
        return Goal(self.seeks, self.tolerance, self.top)

    @property
    def guarantee(self) -> str:
        return error_bound("any bound on a difference of scores is ever false", self.delta)

    def check_size(self, n: int) -> None:
        if n > MOST_ITEMS:
            raise ValueError(
                f"Ranking takes at most {MOST_ITEMS} items, not {n:,}. Betting takes more"
            )
        self.stated_goal.check_size(n)

    def start(self, n: int, seed: int = 0) -> RankingRule:
        return RankingRule(n, self.delta, self.tolerance, self.top)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule = self.start(len(P))
        return rule, partial(rule.play_round, np.asarray(P), rng, max_duels)
