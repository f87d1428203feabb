"""The rule of Betting's version 1.

A round is one day of a round-robin tournament, drawn at random, so each arm meets a uniform
opponent and one duel serves both sides. An arm's *score* for the round is unbiased for its
Borda score. Its wealth is staked on the best-looking other arm outscoring it, a bet that is
at best fair if the arm is the Borda winner. So the winner's wealth reaches 1/δ, which
removes an arm, with probability at most δ.
"""

from typing import Any, NamedTuple

import numpy as np

from secs_core.algorithms.active_set import ActiveSet, ActiveSetRun, all_arms, remove_marked
from secs_core.algorithms.compiled import ARM, Arms, compiled, inlined, records
from secs_core.algorithms.retired.betting_1.stakes import (
    MOST_AT_RISK,
    new_accounts,
    new_entries,
    plan,
    predict,
)
from secs_core.maths.matrix import Floats, Ints

WEALTH, TOLERANCE = 1, 2
# With a tolerance, elimination gets this share of δ and the certificates get the rest.
ELIMINATION_SHARE = 0.8
# The strategy is renewed whenever the run has grown longer by this fraction.
RENEWAL = 1 / 16


class State(NamedTuple):
    active: ActiveSet  # its arms are in order of rank
    scalars: Any
    accounts: Any  # with an odd number of arms, one more slot stands for a bye
    entries: Any
    certificates: Floats  # [i, j]: wealth against "j is over the tolerance better than i"
    pairs: Arms  # the round's duels
    scores: Floats  # their outcomes, each for the first arm of its pair
    results: Floats  # the same, by arm


class BettingRule(ActiveSetRun):
    """Betting in progress."""

    reasons = ("wealth", "tolerance")

    def __init__(self, n: int, delta: float, tolerance: float) -> None:
        slots = n + n % 2
        # A bye scores 1/2, which scales every difference of scores alike.
        tolerance = tolerance * (n - 1) / (slots - 1)
        self.active = all_arms(n)
        scalars = records(
            goal=1 / delta / (ELIMINATION_SHARE if tolerance else 1),
            tolerance=tolerance,
            certificate_goal=(n - 1) / delta / (1 - ELIMINATION_SHARE),
            # Near the Kelly stake for equal arms, and below the 2 * tolerance that would stall.
            certificate_stake=min(MOST_AT_RISK, tolerance * min(1.5, 2 - 2 / slots)),
            renew_at=0,
        )
        self.state = State(
            self.active,
            scalars,
            new_accounts(slots),
            new_entries(slots),
            certificates=np.ones((n, n) if tolerance else (0, 0)),
            pairs=np.zeros((n, 2), ARM),
            scores=np.zeros(n),
            results=np.zeros(n),
        )
        renew(self.state)

    @property
    def estimates(self) -> Floats:
        n, slots = len(self.active.marks), len(self.state.accounts)
        edge = (self.state.accounts["forecast"][:n] - 0.5) * (slots - 1) / (n - 1)
        return 0.5 + edge if self.rounds else np.full(n, np.nan)

    def pairs(self, draw: float) -> Ints:
        return self.state.pairs[: schedule(self.state, draw)].astype(np.int64)

    def update(self, draw: float, scores: Floats) -> None:
        duels = schedule(self.state, draw)
        self.state.scores[:duels] = scores
        if settle(self.state, draw, duels):
            review(self.state)


@inlined
def day_and_level(s: State, draw: float) -> tuple[int, float]:
    """Split a draw in two: the tournament's day, and the rate below which an arm rests."""
    scaled = draw * (len(s.accounts) - 1)
    return int(scaled), scaled - int(scaled)


@inlined
def opponent_on(day: int, arm: int, last: int) -> int:
    """The circle method: arms that sum to the day meet, and the odd one out meets the last."""
    if arm == last:
        return (day + (last if day & 1 else 0)) >> 1
    opponent = day + (last if arm > day else 0) - arm
    return last if opponent == arm else opponent


@inlined
def schedule(s: State, draw: float) -> int:
    """Write the round's duels to `pairs`, the higher-ranked arm first, and count them."""
    day, level = day_and_level(s, draw)
    duels = 0
    for rank in range(s.active.progress[0].count):
        arm = s.active.arms[rank]
        if s.accounts[arm].rate <= level:
            break
        opponent = opponent_on(day, arm, len(s.accounts) - 1)
        if opponent < len(s.results) and s.accounts[opponent].rank > rank:
            s.pairs[duels, 0], s.pairs[duels, 1] = arm, opponent
            duels += 1
    return duels


@inlined
def _record(s: State, arm: int, opponent: int, result: float, chance: float) -> None:
    entry = s.entries[arm, opponent]
    surprise = result - entry.prediction
    entry.wins += result
    entry.played += 1
    entry.squares += surprise**2
    # Dividing by the duel's chance makes the score unbiased, however poor the prediction.
    s.accounts[arm].score += surprise / chance
    s.results[arm] = result


@inlined
def settle(s: State, draw: float, duels: int) -> bool:
    """Pay the bets on the scheduled duels. True means that `review` is due."""
    run, scalars, accounts, active = s.active.progress[0], s.scalars[0], s.accounts, s.active.arms
    run.rounds += 1
    run.duels += duels
    if scalars.tolerance:
        s.results[:] = 0.5
    for duel in range(duels):
        arm, opponent = s.pairs[duel, 0], s.pairs[duel, 1]
        _record(s, arm, opponent, s.scores[duel], accounts[arm].rate)
        if not s.active.marks[opponent]:
            _record(s, opponent, arm, 1 - s.scores[duel], accounts[arm].rate)

    due = run.rounds >= scalars.renew_at
    first, rival = accounts[active[0]].score, accounts[active[1]].score
    for rank in range(run.count):
        account = accounts[active[rank]]
        account.wealth *= 1 + account.stake * (rival - account.score)
        account.score, rival = account.forecast, first
        due |= account.wealth >= scalars.goal
    if scalars.tolerance:
        due |= _settle_certificates(s, day_and_level(s, draw)[1])
    return due


@compiled
def _settle_certificates(s: State, level: float) -> bool:
    """Pay the bets between arms that did not rest. True if one has just reached its goal."""
    scalars, active, playing, reached = s.scalars[0], s.active.arms, 0, False
    while playing < s.active.progress[0].count and s.accounts[active[playing]].rate > level:
        playing += 1
    for i in active[:playing]:
        for j in active[:playing]:
            if i != j and s.certificates[i, j] < scalars.certificate_goal:
                edge = s.results[i] - s.results[j] + scalars.tolerance
                s.certificates[i, j] *= 1 + scalars.certificate_stake * edge
                reached |= s.certificates[i, j] >= scalars.certificate_goal
    return reached


@compiled
def _remove(s: State) -> None:
    for arm in s.active.arms[: s.active.progress[0].count]:
        s.results[arm] = s.accounts[arm].forecast
        s.accounts[arm].rank = len(s.accounts)
    remove_marked(s.active, s.results)


@compiled
def review(s: State) -> None:
    """Remove the arms whose wealth is at its goal, stop if one is certified, and plan anew."""
    run, scalars, active = s.active.progress[0], s.scalars[0], s.active.arms
    for arm in active[: run.count]:
        if s.accounts[arm].wealth >= scalars.goal:
            s.active.marks[arm] = WEALTH
    _remove(s)
    for i in active[: run.count if scalars.tolerance else 0]:
        for j in active[: run.count]:
            if j != i and s.certificates[i, j] < scalars.certificate_goal:
                break
        else:
            for j in active[: run.count]:
                s.active.marks[j] = 0 if j == i else TOLERANCE
            _remove(s)
            break
    if run.count > 1:
        renew(s)


@compiled
def renew(s: State) -> None:
    """Set the next rounds' ranks, rates and stakes, and the predictions when they are due."""
    run, scalars, n = s.active.progress[0], s.scalars[0], len(s.results)
    if run.rounds >= scalars.renew_at:
        scalars.renew_at = run.rounds + 1 + int(RENEWAL * run.rounds)
        predict(s.accounts, s.entries, s.active.arms[: run.count], n)
    plan(s.accounts, s.active.arms[: run.count], n, scalars.tolerance)
