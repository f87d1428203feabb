"""Betting on duels that are drawn from a known matrix, a whole round at a time."""

import numpy as np

from secs_core.algorithms.betting.questions import draw_round
from secs_core.algorithms.betting.rule import end_round
from secs_core.algorithms.betting.state import State
from secs_core.algorithms.compiled import compiled
from secs_core.maths.matrix import Floats


@compiled
def advance(s: State, p: Floats, work: int, rng: np.random.Generator, max_duels: int) -> bool:
    """Play at least one round, and about `work` steps. False means that the run is over."""
    progress = s.active.progress[0]
    for _ in range(1 + work // (10 * len(p) ** 2)):
        # Questions are independent, so a round can be cut to fit the budget.
        questions = min(s.run[0].questions, max_duels - progress.duels)
        if not questions:
            return False
        draw_round(s, p, rng, questions)
        end_round(s, questions)
        if progress.count == 1:
            return False
    return True
