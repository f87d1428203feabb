"""Betting's strategy: predictions, who duels how often, and how much each arm stakes.

The guarantee needs these things of it, and the rest only saves duels:

- it looks only at past rounds;
- a forecast is the mean of its row of predictions, and `lowest` and `highest` bound that row;
- the two leaders have rate 1, and rates fall with rank, but never to 0;
- a stake is positive, and too small to lose the whole wealth in one round.
"""

import math
from typing import Any

import numpy as np

from secs_core.algorithms.compiled import Arms, compiled, records
from secs_core.maths.matrix import Floats

LOWEST_RATE = 1 / 8
MOST_AT_RISK = 0.9  # of an arm's wealth, in one round
# A gap is believed half-Cauchy, with the scale of n scores spread over this range.
SPREAD = 0.25
GAPS = 0.7 / 1.5 ** np.arange(36)
# Imaginary duels that steady an arm's strength, an entry, and a variance.
STRENGTH_PRIOR, ENTRY_PRIOR, VARIANCE_PRIOR = 10, 20, 4


def new_accounts(slots: int) -> Any:
    """A record for each arm."""
    return records(
        slots,
        wealth=1.0,
        stake=0.0,
        rate=1.0,  # the chance that it asks for its duel in a round
        rank=0,
        score=0.5,  # this round's
        forecast=0.5,  # the mean of its row of predictions
        lowest=0.5,  # the extremes of that row
        highest=0.5,
        played=0.0,
        variance=0.25,  # of one duel, about its prediction
        gap=0.0,  # believed, behind its rival
    )


def new_entries(slots: int) -> Any:
    """A record for each ordered pair."""
    blank = records(wins=0.0, squares=0.0, played=0.0, prediction=0.5)
    return np.broadcast_to(blank, (slots, slots)).copy()


@compiled
def predict(accounts: Any, entries: Any, active: Arms, n: int) -> None:
    """Refit the active arms' rows: each entry's record, shrunk toward a difference of strengths."""
    # Between rounds a score equals the forecast, so it holds the old one through this loop.
    for arm in active:
        account, edge, played = accounts[arm], 0.0, 0.0
        for opponent in range(n):
            entry = entries[arm, opponent]
            # Strong arms duel more often, so a plain win rate would wrong the others.
            edge += entry.wins - entry.played * (1 - accounts[opponent].score)
            played += entry.played
        strength = 0.5 + edge / (played + STRENGTH_PRIOR)

        total, surprise = 0.5 * (len(accounts) - n), 0.25 * VARIANCE_PRIOR
        account.lowest, account.highest = 1.0, 0.0
        for opponent in range(n):
            if opponent != arm:
                entry = entries[arm, opponent]
                guess = min(0.95, max(0.05, 0.5 + strength - accounts[opponent].score))
                entry.prediction = (entry.wins + ENTRY_PRIOR * guess) / (entry.played + ENTRY_PRIOR)
                total += entry.prediction
                surprise += entry.squares
                account.lowest = min(account.lowest, entry.prediction)
                account.highest = max(account.highest, entry.prediction)
        account.forecast, account.played = total / (len(accounts) - 1), played
        account.variance = surprise / (played + VARIANCE_PRIOR)
    for arm in active:
        accounts[arm].score = accounts[arm].forecast


@compiled
def plan(accounts: Any, active: Arms, n: int, tolerance: float) -> None:
    """Sort the active arms, best-looking first, and set their rates and stakes."""
    for rank in range(1, len(active)):
        arm = active[rank]
        while rank and accounts[active[rank - 1]].forecast < accounts[arm].forecast:
            active[rank] = active[rank - 1]
            rank -= 1
        active[rank] = arm

    rate, days = 1.0, len(accounts) - 1
    for rank, arm in enumerate(active):
        own, rival = accounts[arm], accounts[active[0 if rank else 1]]
        doubt = own.variance / (own.played + 1) + rival.variance / (rival.played + 1)
        doubt *= n * (n - 1) / days**2
        own.gap = _believed_gap(rival.forecast - own.forecast, doubt, SPREAD / n, GAPS)
        if rank > 1:
            # Duels needed go as 1/gap², so these rates have all the arms finish together.
            nearest = (accounts[active[1]].gap + tolerance) / (own.gap + tolerance)
            rate = max(LOWEST_RATE, min(rate, nearest**2))
        own.rank, own.rate = rank, rate

        # On the day that the two meet, one duel moves both scores, in opposite directions.
        apart, together = rival.variance + own.variance / rate, 2 * (rival.variance + own.variance)
        kelly = own.gap / (((n - 2) * apart + together) / days + own.gap**2)
        worst_loss = own.forecast + (1 - own.lowest) / rate - (rival.forecast - rival.highest)
        own.stake = min(kelly, MOST_AT_RISK / worst_loss)


@compiled
def _believed_gap(seen: float, doubt: float, scale: float, gaps: Floats) -> float:
    """The posterior mean of a positive gap, measured as `seen` with variance `doubt`."""
    closest = math.inf
    for gap in gaps:
        closest = min(closest, (gap - seen) ** 2)
    mass, moment = 0.0, 0.0
    for gap in gaps:
        weight = gap / (scale**2 + gap**2) * math.exp((closest - (gap - seen) ** 2) / (2 * doubt))
        mass += weight
        moment += weight * gap
    return moment / mass
