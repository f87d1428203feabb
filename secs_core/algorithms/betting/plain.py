"""Betting in plain NumPy: to read, to copy, and to test the compiled rule against.

Each arm has a gambler, who bets that some other arm is better. Against the best arm that bet is
fair at best, so its gambler is unlikely ever to grow rich. An arm goes when its gambler does.

The symbols and the quoted headings are those of notebook 16, "Proving Betting". Its proof is
about `PlainBetting`, and holds for any `Plan`. `plain_betting` adds a loop and a simple plan.
"""

import math
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.generator import Duels, Steps, algorithm
from secs_core.maths.matrix import Floats, Ints

# The share of δ that is spent on removing arms. The bets on single scores get the rest.
WEALTH_SHARE = 0.95


class Plan(NamedTuple):
    """What is fixed before a round: see "The setting"."""

    # ρ[a, b] = ρ[b, a] is a pair's chance of being asked, so those with a < b sum to 1.
    # It must be positive if either arm is active.
    design: Floats
    predictions: Floats  # p̂[a, b], strictly between 0 and 1
    rivals: dict[int, int]  # r: each active arm's challenger, which is another active arm
    stakes: Floats  # λ ≥ 0 for each arm: staked on its challenger being better
    score_stakes: Floats  # μ > 0 for each arm: staked on its own score being high, and low


def prices(size: Floats, prediction: Floats) -> Floats:
    """The price π of a bet of size θ, which pays θ(Z - π) on the answer Z: see "The odds".

    We choose π so that, before the fee, a win multiplies the wealth by p̂/π. A loss then multiplies
    it by (1 - p̂)/(1 - π), so no bet can lose everything. That choice is the quadratic equation
    θπ(1 - π) = p̂ - π, and this is its root between 0 and 1, in a form that allows θ = 0.
    """
    return 2 * prediction / (1 + size + np.sqrt((1 - size) ** 2 + 4 * size * (1 - prediction)))


def log_factor(backing: Floats, plan: Plan, pairs: Ints, answers: Floats) -> float:
    """The sum of log F over a round, for a bet with the backing β: see "One kind of bet"."""
    n = len(backing)
    weight = np.maximum(backing[:, None] - backing, 0) / (n - 1)  # u[a, b]
    size = np.divide(weight, plan.design, out=np.zeros((n, n)), where=weight > 0)  # θ = u / ρ
    price = prices(size, plan.predictions)  # π
    fee = (weight * (price - 1 / 2)).sum()  # D_π: a charge if negative, and a credit if positive

    # `answers` holds Z for a against b. The bet backs a, or b, or neither: so one size is 0.
    a, b = pairs.T
    payout = size[a, b] * (answers - price[a, b]) + size[b, a] * (1 - answers - price[b, a])
    return float(len(answers) * fee + np.log(1 + payout).sum())


def log_goals(n: int, delta: float) -> tuple[float, float, float]:
    """g, g⁺ and g⁻. Theorem A risks the first once, the second n - 1 times and the third once."""
    rest = (1 - WEALTH_SHARE) / 2
    goal = -math.log(delta) - math.log(WEALTH_SHARE)
    high_goal = -math.log(delta) - math.log(rest / (n - 1))
    low_goal = -math.log(delta) - math.log(rest)
    return goal, high_goal, low_goal


class PlainBetting:
    """The bets, and what they prove. Call `settle` after each round."""

    def __init__(self, n: int, delta: float) -> None:
        self.goal, self.high_goal, self.low_goal = log_goals(n, delta)
        self.active = list(range(n))
        self.log_wealth = np.zeros(n)  # W[j], of the bet that j's challenger is better
        self.log_high = np.zeros(n)  # W⁺[j], of the bet that j's score is high
        self.log_low = np.zeros(n)  # W⁻[j], of the bet that j's score is low
        self.staked = np.zeros((n, n))  # Λ[j, i], the sum of λ while i was j's challenger
        self.score_staked = np.zeros(n)  # M[j], the sum of μ
        # Bounds on each score. The proof needs just the best arm's ceiling and the others' floors.
        self.floor, self.ceiling = np.zeros(n), np.ones(n)
        self.margin = np.ones(n)  # a bound on how far each arm is below the best

    def settle(self, plan: Plan, pairs: Ints, scores: Floats) -> None:
        """Take the answers, `scores`, to questions that were each drawn from `plan.design`."""
        for j in self.active:
            self.pay_bets(j, plan, pairs, scores)
            self.bound_score(j)
        kept = [j for j in self.active if self.log_wealth[j] < self.goal]
        self.active = kept or self.active[:1]  # if every arm would go, one stays
        for i in self.active:
            leads = [self.lead(j, i) for j in self.active if j != i]
            self.margin[i] = min(self.margin[i], max([0, *leads]))

    def pay_bets(self, j: int, plan: Plan, pairs: Ints, answers: Floats) -> None:
        """The table in "Three bets for each arm", row by row."""
        r, stake, score_stake = plan.rivals[j], plan.stakes[j], plan.score_stakes[j]
        only = np.eye(len(self.margin))  # only[i] backs arm i with 1, and the others with 0
        self.log_wealth[j] += log_factor(stake * (only[r] - only[j]), plan, pairs, answers)
        self.log_high[j] += log_factor(score_stake * only[j], plan, pairs, answers)
        self.log_low[j] += log_factor(-score_stake * only[j], plan, pairs, answers)
        self.staked[j, r] += len(answers) * stake
        self.score_staked[j] += len(answers) * score_stake

    def bound_score(self, j: int) -> None:
        """Keep the highest floor and the lowest ceiling so far: see "A margin at any time"."""
        floor = 1 / 2 - (self.high_goal - self.log_high[j]) / self.score_staked[j]
        ceiling = 1 / 2 + (self.low_goal - self.log_low[j]) / self.score_staked[j]
        self.floor[j] = max(self.floor[j], floor)
        self.ceiling[j] = min(self.ceiling[j], ceiling)

    def lead(self, j: int, i: int) -> float:
        """The most by which arm j's score can exceed arm i's, if j is the best arm."""
        by_scores = self.ceiling[j] - self.floor[i]
        if self.staked[j, i] == 0:
            return float(by_scores)
        by_wealth = (self.goal - self.log_wealth[j]) / self.staked[j, i]
        return float(min(by_scores, by_wealth))


def simple_plan(ranked: list[int], n: int, duels: int) -> Plan:
    """Ask all pairs alike, predict 1/2, and back the best-looking other arm.

    `ranked` holds the active arms, best-looking first, and `duels` includes the coming round's.
    A good stake is the gap divided by the variance of one question's estimate of it, which is
    about n / 4. We guess that the gap is one standard error, since a far larger one would have
    shown by now. So the stakes shrink as the run goes on.
    """
    first, second = ranked[:2]
    variance = n / 4
    gap = math.sqrt(variance / duels)
    stakes = np.full(n, gap / variance)
    return Plan(
        design=np.full((n, n), 1 / math.comb(n, 2)),
        predictions=np.full((n, n), 1 / 2),
        rivals={j: second if j == first else first for j in ranked},
        stakes=stakes,
        score_stakes=stakes,
    )


@algorithm(guarantee=True)
def plain_betting(
    n: int, rng: np.random.Generator, delta: float = 0.1, tolerance: float = 0.0
) -> Steps:
    """Betting with `simple_plan`. `Betting` makes the same bets with a far thriftier plan."""
    bets = PlainBetting(n, delta)
    all_pairs = np.transpose(np.triu_indices(n, 1))
    ranked, net_wins, duels = list(range(n)), np.zeros(n), 0
    while True:
        questions = n + duels // 10
        duels += questions
        plan = simple_plan(ranked, n, duels)  # fixed before any answer is seen
        chances = plan.design[all_pairs[:, 0], all_pairs[:, 1]]
        pairs = rng.choice(all_pairs, questions, p=chances)  # each drawn on its own
        answers = yield Duels(pairs, leader=ranked[0], survivors=bets.active)
        bets.settle(plan, pairs, answers)

        np.add.at(net_wins, pairs[:, 0], answers - 1 / 2)
        np.add.at(net_wins, pairs[:, 1], 1 / 2 - answers)
        ranked = sorted(bets.active, key=lambda j: -net_wins[j])
        for j in ranked:
            if bets.margin[j] <= tolerance:  # the last arm left has a margin of 0
                return j
