"""Beat-the-Mean, in its PAC setting."""

import math

import numpy as np

from secs_core.algorithms.baselines.sampling import random_argmax, stride
from secs_core.algorithms.generator import Duels, Steps, algorithm
from secs_core.maths.checks import real_number


@algorithm(seeks="Condorcet")
def beat_the_mean(
    n: int, rng: np.random.Generator, delta: float = 0.1, tolerance: float = 0.1, gamma: float = 1.0
) -> Steps:
    """Duel random survivors, and drop the worst, with its duels, once it is clearly behind.

    From Yue and Joachims, "Beat the Mean Bandit" (ICML 2011). It seeks an arm that the Condorcet
    winner beats with probability at most 1/2 + `tolerance`. It assumes a total order whose edges
    obey the triangle inequality, and are transitive up to a factor `gamma`. It tests each time
    that the duels have grown by 1%, where the paper tests after every one.

    Its confidence radius is 3γ²√(log / duels), as in the paper's theorem. Some implementations
    drop the factor 3, and so need about a tenth of the duels.
    """
    real_number("gamma", gamma, 1, math.inf, "[)")
    enough = 1.0
    for _ in range(20):  # it appears in its own logarithm
        log = math.log(n**3 * enough / delta)
        enough = math.ceil(36 * gamma**6 * log / max(tolerance, 1e-9) ** 2)

    active, wins, played = np.arange(n), np.zeros((n, n)), np.zeros((n, n))
    while True:
        counts = played.sum(axis=1)
        fewest = counts.min()
        means = np.where(counts > 0, wins.sum(axis=1) / counts.clip(1), 0.5)
        leader = active[random_argmax(means, rng)]
        if len(active) == 1 or fewest >= enough:
            return leader
        if fewest and np.ptp(means) >= 6 * gamma**2 * math.sqrt(log / fewest):
            kept = np.arange(len(active)) != random_argmax(-means, rng)
            active, wins, played = active[kept], wins[kept][:, kept], played[kept][:, kept]
            continue
        target = min(enough, fewest + stride(fewest, len(active)))
        arms = np.arange(len(active)).repeat((target - counts).clip(0).astype(int))
        opponents = rng.integers(len(active), size=len(arms))
        real, scores = arms != opponents, np.full(len(arms), 0.5)  # an arm ties with itself
        pairs = np.column_stack([active[arms[real]], active[opponents[real]]])
        scores[real] = yield Duels(pairs, leader, survivors=active)
        np.add.at(wins, (arms, opponents), scores)
        np.add.at(played, (arms, opponents), 1)
