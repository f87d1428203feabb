"""Top-two sampling on the Borda reduction: EB-TCI (Jourdan et al., 2022).

A pull is a duel with a uniformly drawn other arm. The run stops by Chernoff's rule at the
threshold ln(2t(n - 1)/δ), which is δ-PAC for Bernoulli arms under any sampling rule
(Garivier and Kaufmann, 2016, Theorem 10).
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.active_set import ActiveSet, ActiveSetRun, all_arms, remove_marked
from secs_core.algorithms.compiled import WORK_PER_CALL, compiled, inlined
from secs_core.algorithms.interface import Algorithm, Simulator, error_bound
from secs_core.maths.matrix import Floats, Ints, PreferenceMatrix
from secs_core.maths.winners import borda_scores

# The simulator keeps its pair while neither arm's pulls grow by more than about this fraction.
# Choosing again after every pull would cost n logarithms a duel, for the same mean duels.
PATIENCE = 1 / 128


@dataclass(frozen=True)
class TopTwo(Algorithm):
    """Top-two sampling (EB-TCI; Jourdan et al., 2022) on the Borda reduction.

    On any matrix it names a wrong winner with probability at most `delta`.
    """

    delta: float = 0.1

    name = "TopTwo"
    version = 1

    @property
    def guarantee(self) -> str:
        return error_bound("the best item is ever eliminated", self.delta)

    def start(self, n: int, seed: int = 0) -> TopTwoRule:
        return TopTwoRule(n, self.delta)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule, scores = self.start(len(P)), borda_scores(P).clip(0, 1)
        return rule, partial(advance, rule.state, scores, PATIENCE, rng, max_duels)


class State(NamedTuple):
    active: ActiveSet
    log_delta: float
    pulls: Floats  # this and the rest have one number for each arm
    wins: Floats
    means: Floats
    fit: Floats  # the log-likelihood of an arm's pulls at their own mean
    log_pulls: Floats


class TopTwoRule(ActiveSetRun):
    """TopTwo in progress. No arm goes until all the losers go together."""

    reasons = ("likelihood ratio",)

    def __init__(self, n: int, delta: float) -> None:
        self.active = all_arms(n)
        self.state = State(self.active, math.log(delta), *np.zeros((5, n)))

    @property
    def estimates(self) -> Floats:
        return self.state.means.copy() if self.rounds else np.full(len(self.state.means), np.nan)

    def pairs(self, draw: float) -> Ints:
        return np.array([self._duel(draw)[:2]])

    def update(self, draw: float, scores: Floats) -> None:
        arm, _, coin = self._duel(draw)
        # The threshold is proven for wins and losses, so a tie goes to a coin.
        record(self.state, arm, 1, coin if scores[0] == 0.5 else int(scores[0]))
        if self.duels >= len(self.state.means):
            top_two(self.state)

    def _duel(self, draw: float) -> tuple[int, int, int]:
        """Split a draw in three: the arm to pull, its opponent, and a coin."""
        n = len(self.state.means)
        step, side, coin = map(int, np.unravel_index(int(draw * 4 * (n - 1)), (n - 1, 2, 2)))
        arm = self.duels if self.duels < n else top_two(self.state)[side]
        return arm, (arm + 1 + step) % n, coin


@compiled
def _best_fit(wins: float, pulls: float) -> float:
    if wins == 0 or wins == pulls:
        return 0.0
    return wins * math.log(wins / pulls) + (pulls - wins) * math.log1p(-wins / pulls)


@inlined
def _evidence_at_least(s: State, a: int, b: int) -> float:
    """A close lower bound on the evidence that a beats b, which needs no logarithm.

    kl(x, m) is (x - m)² / 2 times a weighted mean of 1 / (p (1 - p)) over the p from m to x.
    By Jensen's inequality, that mean is at least 1 over the same mean of p (1 - p).
    """
    m, total = (s.wins[a] + s.wins[b]) / (s.pulls[a] + s.pulls[b]), 0.0
    for arm in (a, b):
        d = s.means[arm] - m
        total += s.pulls[arm] * d * d / (2 * m * (1 - m) + (2 - 4 * m - d) * d / 3 + 1e-300)
    return total


@compiled
def record(s: State, arm: int, pulls: int, wins: int) -> None:
    """Take in some pulls of one arm. Each is a round of one duel."""
    s.active.progress[0].rounds += pulls
    s.active.progress[0].duels += pulls
    s.pulls[arm] += pulls
    s.wins[arm] += wins
    s.means[arm] = s.wins[arm] / s.pulls[arm]
    s.fit[arm], s.log_pulls[arm] = _best_fit(s.wins[arm], s.pulls[arm]), math.log(s.pulls[arm])


@compiled
def top_two(s: State) -> tuple[int, int]:
    """The leader and its challenger, once every arm has a pull. Ends the run if it can."""
    n, leader = len(s.means), 0
    for arm in range(n):
        if s.means[arm] > s.means[leader]:
            leader = arm
    challenger, lowest_index, least_evidence = -1, math.inf, math.inf
    duels = s.active.progress[0].duels
    threshold = math.log(2.0 * duels * (n - 1)) - s.log_delta
    for arm in range(n):
        if arm != leader:
            floor = _evidence_at_least(s, leader, arm) - 1e-13 * duels  # allows for rounding
            not_challenger = floor + s.log_pulls[arm] > lowest_index
            no_say_in_stopping = least_evidence <= threshold or floor > threshold
            if not_challenger and no_say_in_stopping:
                continue  # which saves the logarithms
            pooled = _best_fit(s.wins[leader] + s.wins[arm], s.pulls[leader] + s.pulls[arm])
            evidence = s.fit[leader] + s.fit[arm] - pooled
            least_evidence = min(least_evidence, evidence)
            if evidence + s.log_pulls[arm] < lowest_index:
                challenger, lowest_index = arm, evidence + s.log_pulls[arm]
    if least_evidence > threshold:
        s.active.marks[:] = 1
        remove_marked(s.active, s.means)
    return leader, challenger


@compiled
def advance(
    s: State, scores: Floats, patience: float, rng: np.random.Generator, max_duels: int
) -> bool:
    """Simulate for a moment. False means that the run is over.

    A pull needs no opponent here: it is won with the arm's Borda score as its chance.
    """
    run, n = s.active.progress[0], len(scores)
    for arm in range(run.duels, min(n, max_duels)):
        record(s, arm, 1, int(rng.random() < scores[arm]))
    if run.duels < n:
        return False
    for _ in range(1 + WORK_PER_CALL // n):
        leader, challenger = top_two(s)
        if run.count == 1 or run.duels == max_duels:
            return False
        pulls = 1 + int(patience * min(s.pulls[leader], s.pulls[challenger]))
        pulls = min(pulls, max_duels - run.duels)
        share = rng.binomial(pulls, 0.5)
        for arm, its_pulls in ((leader, share), (challenger, pulls - share)):
            record(s, arm, its_pulls, rng.binomial(its_pulls, scores[arm]))
    return True
