"""Betting's strategy: which pairs to ask, how many, and how much to stake.

The guarantee needs only that it looks at earlier rounds alone, that no stake is negative, and that
every pair with an active arm has a chance. So the numbers below, which were found by trial on
real tables, affect only the cost.
"""

import math

from secs_core.algorithms.betting.bets import odds, rival_of
from secs_core.algorithms.betting.state import State, counts_pair
from secs_core.algorithms.compiled import compiled, inlined

# Before any duel, we guess that a gap is half-Cauchy with the median SPREAD / n.
SPREAD = 0.16
# Each gambler stakes as if the gap were this many times what we believe.
BOLDNESS = 1.1
# A rival's row gets effort as 1 / gap to this power. At 2, known gaps would all close together.
GAP_POWER = 1.7
# These two keep every pair's chance away from 0, which the proof that a run ends needs.
LEAST_EFFORT, LEAST_VARIANCE = 0.07, 1e-3
# Added to the precision of each score, so that the first bets on it are small.
HEAD_START = 100
# The least and the most by which a round lengthens the run. Short rounds save duels and cost time.
LEAST_GROWTH, MOST_GROWTH = 1 / 1000, 1 / 7
# Planning takes a step for each entry in play. These two lengthen the rounds where there are many.
GROWTH_SCALE, STEPS_PER_DUEL = 450, 200


@compiled
def plan(s: State) -> None:
    """Plan the next round, from fresh predictions."""
    active = s.active.arms[: s.active.progress[0].count]
    for arm in active:
        own, rival = s.accounts[arm], s.accounts[rival_of(s, arm)]
        seen, doubt = rival.forecast - own.forecast, own.doubt + rival.doubt
        own.gap = believed_gap(seen, doubt, SPREAD / len(s.accounts)) + s.run[0].tolerance
    _set_efforts(s)
    _set_design(s)
    restake(s)


@compiled
def restake(s: State) -> None:
    """Set the stakes and the round's length for the design that is in place."""
    active = s.active.arms[: s.active.progress[0].count]
    for arm in active:
        account = s.accounts[arm]
        account.stake = kelly_stake(s, rival_of(s, arm), arm, BOLDNESS * account.gap, account.stake)
    s.run[0].questions = _round_length(s)
    for arm in active:
        _set_score_stake(s, arm)


@compiled
def believed_gap(seen: float, doubt: float, scale: float) -> float:
    """The mean of a positive gap with a half-Cauchy prior, seen with variance `doubt`."""
    # The mean is summed over 19 gaps, each 1.5 times the last.
    gap, mass, moment = max(seen, math.sqrt(doubt)) / 1.5**14, 0.0, 0.0
    nearest = min(seen - gap, 0.0) ** 2  # keeps the largest weight from underflowing
    for _ in range(19):
        weight = gap / (scale**2 + gap**2) * math.exp((nearest - (gap - seen) ** 2) / (2 * doubt))
        mass += weight
        moment += weight * gap
        gap *= 1.5
    return moment / mass


@compiled
def _set_efforts(s: State) -> None:
    """Favour the rivals that are close to the leader, or far from their goal."""
    leader, rivals = s.accounts[s.active.arms[0]], s.active.arms[1 : s.active.progress[0].count]
    most = 0.0
    for arm in rivals:
        account = s.accounts[arm]
        need = s.run[0].goal - account.log_wealth
        account.effort = math.sqrt(need + 0.1) / account.gap**GAP_POWER
        most = max(most, account.effort)
    leader.effort = 0.0
    for arm in rivals:
        account = s.accounts[arm]
        account.effort = max(account.effort / most, LEAST_EFFORT) ** 2
        leader.effort += account.effort  # its row is in every rival's bet


@compiled
def _set_design(s: State) -> None:
    """Ask a pair in proportion to the root of its variance, summed over the bets that use it."""
    total, active = 0.0, s.active.arms[: s.active.progress[0].count]
    for a in active:
        for b, entry in enumerate(s.entries[a]):
            if b != a:
                variance = _weighted_variance(s, a, b, entry.prediction)
                entry.chance = math.sqrt(
                    variance + _weighted_variance(s, b, a, 1 - entry.prediction)
                )
                if counts_pair(s, a, b):
                    total += entry.chance
    for a in active:
        for entry in s.entries[a]:
            entry.chance /= total


@inlined
def _weighted_variance(s: State, arm: int, other: int, prediction: float) -> float:
    """The variance that this pair adds to the bets on `arm`, times the effort spent on them.

    It is worked out as if the predictions overrated the leader, since that is the risk to rule out.
    """
    if s.active.marks[arm]:
        return 0.0
    account, leader = s.accounts[arm], s.active.arms[0]
    backed, gap, weight = 1 - prediction, account.gap, account.effort
    if arm == leader:
        backed, gap = 1 - backed, s.accounts[s.active.arms[1]].gap
    elif other == leader:
        weight *= 3  # double weight makes 4 times the variance, and the leader's row adds 1
    chance = backed * max(0.5, 1 - gap)
    return float(weight * (chance * (1 - chance) + LEAST_VARIANCE))


@compiled
def kelly_stake(s: State, backed: int, opposed: int, gap: float, guess: float) -> float:
    """The stake that makes a wealth grow fastest, if `backed` truly leads by this gap.

    A larger stake moves the prices further from the predictions. The best one moves them just far
    enough to cancel the gap, and Newton's method finds it, from the `guess` if that is not 0.
    """
    n = len(s.accounts)
    # Prices stay between 0 and 1, so they cannot cancel more than this.
    room = 1 - max(0.0, s.accounts[opposed].forecast - s.accounts[backed].forecast)
    gap = min(0.9 * room, gap)
    stake, low, high = guess or gap / n, 0.0, math.inf
    for _ in range(20):
        weight, entry = stake / (n - 1), s.entries[backed, opposed]
        price, slope = odds(2 * weight, entry)
        closed, speed = 2 * (entry.prediction - price), -4 * slope
        for other in range(n):
            if other != backed and other != opposed:
                for sign, entry in (1, s.entries[backed, other]), (-1, s.entries[opposed, other]):
                    price, slope = odds(sign * weight, entry)
                    closed += sign * (entry.prediction - price)
                    speed -= slope
        short = gap - closed / (n - 1)
        low, high = (stake, high) if short > 0 else (low, stake)
        stake += short * (n - 1) ** 2 / speed
        # Newton's step overshoots where predictions are near 0 or 1.
        if not low <= stake <= min(high, 8 * low or high):
            stake = (low + high) / 2 if high < math.inf else 8 * low
        elif abs(short) < 0.3 * gap:
            break
    return float(stake)


@compiled
def _round_length(s: State) -> int:
    """Short enough that the last wealth is unlikely to cross its goal and fall back unseen."""
    progress, length = s.active.progress[0], 0.0
    for arm in s.active.arms[1 : progress.count]:
        account = s.accounts[arm]
        step = (s.run[0].goal - account.log_wealth) / 4
        length = max(length, step**2 / (account.stake * account.gap))
    steps = progress.count * len(s.accounts)
    growth = min(MOST_GROWTH, math.sqrt(steps) / GROWTH_SCALE)
    length = max(LEAST_GROWTH * progress.duels, min(length, growth * progress.duels))
    thrifty = min(steps / STEPS_PER_DUEL, progress.duels)
    return 1 + int(max(length, thrifty, progress.count / 4))


@compiled
def _set_score_stake(s: State, arm: int) -> None:
    """The stake μ falls as 1/√duels, so that the floor and the ceiling close in on the score."""
    run, account, total = s.run[0], s.accounts[arm], 0.0
    for entry in s.entries[arm]:
        if entry.chance:
            total += (entry.prediction * (1 - entry.prediction) + LEAST_VARIANCE) / entry.chance
    account.variance = total / (len(s.accounts) - 1) ** 2
    precision = HEAD_START + account.precision + run.questions / account.variance
    account.score_stake = 1.2 * math.sqrt(run.low_goal / precision) / account.variance
