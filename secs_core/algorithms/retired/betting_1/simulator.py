"""Betting on duels that are drawn from a known matrix."""

import numpy as np

from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.retired.betting_1.rule import State, review, schedule, settle
from secs_core.maths.matrix import Floats


@compiled
def advance(s: State, p: Floats, bets: int, rng: np.random.Generator, max_duels: int) -> bool:
    """Settle about `bets` bets, a number that changes no result. False means the run is over."""
    run, work = s.active.progress[0], 0
    while work < bets:
        draw = rng.random()
        duels = schedule(s, draw)
        if run.duels + duels > max_duels:
            return False
        for duel in range(duels):
            s.scores[duel] = rng.random() < p[s.pairs[duel, 0], s.pairs[duel, 1]]
        work += run.count + (duels**2 if s.scalars[0].tolerance else 0)
        if settle(s, draw, duels):
            review(s)
            work += run.count * len(p)
            if run.count == 1:
                return False
    return True
