"""Ranking's bounds in plain NumPy: to read, and to test the compiled rule against.

Each ordered pair (i, j) has a gambler, who bets that i's Borda score is the higher. A gambler's
wealth can outgrow its true advantage only by luck, so it gives a lower bound on the difference.
The symbols are those of notebook 18, whose proof holds for any plan that is fixed before a round.
"""

import math
from itertools import permutations

import numpy as np

from secs_core.algorithms.betting.plain import Plan, log_factor
from secs_core.maths.matrix import Floats, Ints

# An interval stays at least this wide, so that rounding cannot turn it inside out.
NARROWEST = 1e-12


def log_goal(n: int, delta: float) -> float:
    """g. Each of the n(n - 1) gamblers gets an equal share of δ."""
    return math.log(n * (n - 1)) - math.log(delta)


class PlainRanking:
    """The bets, and what they prove. Call `settle` after each round."""

    def __init__(self, n: int, delta: float) -> None:
        self.goal = log_goal(n, delta)
        self.log_wealth = np.zeros((n, n))  # W[i, j], of the bet that i is better than j
        self.staked = np.zeros((n, n))  # Λ[i, j], the sum of its stakes over all the questions
        self.bounds = np.eye(n) - 1  # L[i, j] ≤ s_i - s_j. No difference is below -1

    def settle(self, plan: Plan, pairs: Ints, scores: Floats) -> None:
        """Take a round's answers. Here the plan's stakes are a matrix, with each λ[i, j] > 0."""
        only = np.eye(len(self.bounds))  # only[i] backs arm i with 1, and the others with 0
        for i, j in permutations(range(len(self.bounds)), 2):
            stake = plan.stakes[i, j]
            self.log_wealth[i, j] += log_factor(stake * (only[i] - only[j]), plan, pairs, scores)
            self.staked[i, j] += len(scores) * stake
            self.learn(i, j, (self.log_wealth[i, j] - self.goal) / self.staked[i, j])

    def learn(self, i: int, j: int, bound: float) -> None:
        """Add that s_i - s_j ≥ bound, and all that follows from it."""
        L = self.bounds
        # Two bounds can contradict each other only if one is false. The earlier one then stays.
        bound = min(bound, -L[j, i] - NARROWEST)
        # For any arms a and b: s_a - s_b = (s_a - s_i) + (s_i - s_j) + (s_j - s_b).
        self.bounds = np.maximum(L, L[:, [i]] + bound + L[[j], :])
