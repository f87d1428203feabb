"""Active ranking, on the Borda reduction."""

import math

import numpy as np

from secs_core.algorithms.baselines.sampling import stride, with_random_opponents
from secs_core.algorithms.generator import Duels, Steps, algorithm
from secs_core.algorithms.goal import Goal


@algorithm(ranks=True, guarantee=True)
def active_ranking(
    n: int,
    rng: np.random.Generator,
    delta: float = 0.1,
    tolerance: float = 0.0,
    top: int | None = None,
) -> Steps:
    """Duel each arm with random opponents, until its score's interval shows where it belongs.

    From Heckel, Shah, Ramchandran and Wainwright, "Active Ranking from Pairwise Comparisons and
    When Parametric Assumptions Do Not Help" (Annals of Statistics 47, 2019). It seeks the best
    `top` arms, or else the whole order. We add the tolerance, and take the intervals of Howard,
    Ramdas, McAuliffe and Sekhon (Annals of Statistics 49, 2021). With probability 1 - `delta`
    they hold for all arms at all times, and then so does each comparison that the answer needs.
    """
    wins, duels, active = np.zeros(n), np.zeros(n), np.arange(n)
    wanted = Goal("Borda", tolerance, top).wanted(n)
    leader, luck = None, rng.random(n)  # luck breaks ties, so that no arm is favoured
    while len(active):
        arms = active.repeat(stride(duels[active].min(), len(active)))
        scores = yield Duels(with_random_opponents(arms, n, rng), leader)
        wins += np.bincount(arms, scores, n)
        duels += np.bincount(arms, minlength=n)

        means = wins / duels
        radius = 0.85 * np.sqrt(
            (np.log(np.log(2 * duels)) + 0.72 * math.log(10.4 * n / delta)) / duels
        )
        order = np.lexsort((luck, -means))
        low, high, leader = (means - radius)[order], (means + radius)[order], order[0]
        unsettled = wanted & (low[:, None] + tolerance <= high)
        active = order[unsettled.any(axis=0) | unsettled.any(axis=1)]
    return order
