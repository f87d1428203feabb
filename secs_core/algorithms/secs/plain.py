"""The paper's Algorithm 1, SECS: to read, to copy, and to test the compiled rule against.

It is a generator: `yield` hands over the pairs to compare, and gets back who won. Notebook 6
explains each step. An arm goes when either of two conditions suggests that another arm is better.
The defaults are those of the paper's experiments, and carry no guarantee: see `SECS`.
"""

import math
from itertools import count

import numpy as np

from secs_core.algorithms.generator import Duels, Steps, algorithm
from secs_core.maths.matrix import Floats


def entry_width(t: float, n: int, delta: float) -> float:
    """C_t, the half-width of Lemma 3's confidence interval for one entry."""
    log = math.log(4 * n**2 * t**2) - math.log(delta)
    return math.sqrt(2 * log / (t / n)) + 2 * log / (3 * t / n)


def borda_threshold(t: float, n: int, delta: float) -> float:
    """The lead in estimated Borda score that condition 2 asks for: two half-widths."""
    return n / (n - 1) * math.sqrt(2 * (math.log(4 * n * t**2) - math.log(delta)) / t)


def partial_gap(wins: Floats, t: int, i: int, j: int, k: int) -> float:
    """The estimated gap of i over j, from their own duels and the set Ω of k other opponents.

    Ω holds those against whom the two differ most. Each opponent is drawn in about t / n rounds,
    so n / t times a count of wins estimates an entry of the matrix. Summed over all opponents, the
    gap would be n - 1 times the difference of the two Borda scores.
    """
    n = len(wins)
    others = np.delete(np.arange(n), [i, j])
    # Ranking whole wins, not n/t times them, keeps equal discrepancies exactly equal.
    difference = wins[i, others] - wins[j, others]
    omega = np.argsort(-np.abs(difference), kind="stable")[:k]
    return float(2 * (n / t * wins[i, j] - 1 / 2) + n / t * difference[omega].sum())


@algorithm
def algorithm_1(
    n: int,
    rng: np.random.Generator,
    k: int = 5,
    t0: float = 0,
    constant: float = 0.5,
    delta: float = 0.1,
) -> Steps:
    """SECS, line for line, with the settings of `SECS`. With `t0=math.inf` it is BR."""
    active, leader = list(range(n)), 0
    wins = np.zeros((n, n))  # wins[j, i] counts j's wins in the rounds whose opponent was i
    for t in count(1):
        # Every active arm duels the same random opponent, which may be an arm that has gone.
        opponent = rng.integers(n)
        players = [j for j in active if j != opponent]
        scores = yield Duels([(j, opponent) for j in players], leader, survivors=active)
        wins[players, opponent] += scores

        s_hat = n / (n - 1) / t * wins.sum(axis=1)  # the estimated Borda scores
        best = max(active, key=lambda j: s_hat[j])
        partial_threshold = constant * (k + 1) * entry_width(t, n, delta)
        kept = []
        for j in active:
            # Some arm is far ahead of j on just a few opponents. This is where sparsity helps.
            condition_1 = t > t0 and any(
                partial_gap(wins, t, i, j, k) > partial_threshold for i in active if i != j
            )
            # Some arm is far ahead of j in Borda score.
            condition_2 = s_hat[best] > s_hat[j] + borda_threshold(t, n, delta)
            if not (condition_1 or condition_2):
                kept.append(j)
        active = kept or [best]  # if every arm would go, the best-looking one stays
        leader = max(active, key=lambda j: s_hat[j])
        if len(active) == 1:
            break
    return leader
