"""Ranking's strategy: which pairs to ask, how many, and how much to stake.

The guarantee needs only that it looks at earlier rounds alone, that every stake is positive, and
that every pair has a chance. So the numbers below, which were found by trial on real tables,
affect only the cost.
"""

import math

from secs_core.algorithms.betting.strategy import LEAST_VARIANCE, SPREAD, believed_gap, kelly_stake
from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.ranking.state import Board, is_settled

# A pair that is still needed gives each of its arms the effort need^NEED_POWER / gap^GAP_POWER.
NEED_POWER, GAP_POWER = 1.5, 3.4
# No gambler stakes on a gap of more than this many standard errors, times √g. A larger stake
# would soon show that the gap is positive, but would never measure it closely.
BOLDEST = 2.5
# The proof that a run ends needs these limits. The first keeps every pair's chance away from 0,
# and the others keep the stake on question t between two multiples of 1/√t.
LEAST_EFFORT, LEAST_STAKE, MOST_STAKE = 1e-4, 1e-4, 1e4
# The least and the most by which a round lengthens the run. Short rounds save duels and cost time.
LEAST_GROWTH, MOST_GROWTH = 0.003, 0.03


@compiled
def plan(b: Board) -> None:
    """Plan the next round, from fresh predictions and a fresh order."""
    _assess_pairs(b)
    _set_efforts(b)
    _set_design(b)
    restake(b)
    b.forecasts.run[0].questions = _round_length(b)


@compiled
def _assess_pairs(b: Board) -> None:
    """Set the gap and the need of each pair (i, j) that the order puts that way round."""
    accounts, aim = b.forecasts.accounts, b.aim[0]
    aim.ended = True
    for first, i in enumerate(b.order):
        for second in range(first + 1, len(b.order)):
            j = b.order[second]
            bet, doubt = b.bets[i, j], accounts[i].doubt + accounts[j].doubt
            seen = accounts[i].forecast - accounts[j].forecast
            bet.gap = believed_gap(seen, doubt, SPREAD / len(b.order)) + aim.tolerance
            bet.need = b.bets[j, i].need = 0.0
            wanted = aim.top == 0 or first < aim.top <= second
            if wanted and not is_settled(b, i, j):
                aim.ended = False
                bet.need = max(0.01, aim.goal - bet.log_wealth - bet.staked * aim.tolerance)


@compiled
def _set_efforts(b: Board) -> None:
    """Favour the arms of the pairs that are close, or still need much evidence."""
    accounts, most = b.forecasts.accounts, 0.0
    for account in accounts:
        account.effort = 0.0
    for i in b.order:
        for j, bet in enumerate(b.bets[i]):
            if bet.need:
                effort = (bet.need + 1) ** NEED_POWER / bet.gap**GAP_POWER
                accounts[i].effort += effort
                accounts[j].effort += effort
                most = max(most, accounts[i].effort, accounts[j].effort)
    for account in accounts:
        account.effort = max(account.effort / most, LEAST_EFFORT) if most else 1.0


@compiled
def _set_design(b: Board) -> None:
    """Ask a pair in proportion to the root of its variance times the effort on its two arms."""
    s, total = b.forecasts, 0.0
    for i in range(len(b.order)):
        for j in range(i):
            prediction = s.entries[i, j].prediction
            variance = prediction * (1 - prediction) + LEAST_VARIANCE
            chance = math.sqrt(variance * (s.accounts[i].effort + s.accounts[j].effort))
            s.entries[i, j].chance = s.entries[j, i].chance = chance
            total += chance
    for i in b.order:
        for entry in s.entries[i]:
            entry.chance /= total


@compiled
def restake(b: Board) -> None:
    """Set the stakes for the design that is in place. The two bets on a pair stake alike."""
    s = b.forecasts
    root = math.sqrt(s.active.progress[0].duels + 1)
    for first, i in enumerate(b.order):
        for j in b.order[first + 1 :]:
            bet, doubt = b.bets[i, j], s.accounts[i].doubt + s.accounts[j].doubt
            gap = min(bet.gap, BOLDEST * math.sqrt(b.aim[0].goal * doubt))
            stake = kelly_stake(s, i, j, gap, bet.stake)
            bet.stake = b.bets[j, i].stake = min(max(stake, LEAST_STAKE / root), MOST_STAKE / root)


@compiled
def _round_length(b: Board) -> int:
    """Short enough that the last wealth is unlikely to cross its goal and fall back unseen."""
    duels, length = b.forecasts.active.progress[0].duels, 0.0
    for i in b.order:
        for bet in b.bets[i]:
            if bet.need:
                length = max(length, (bet.need / 4) ** 2 / (bet.stake * bet.gap))
    return int(max(len(b.order) / 2, LEAST_GROWTH * duels, min(length, MOST_GROWTH * duels)))
