"""How a round's answers pay the bets. The guarantee rests on this file and on `rule.py`."""

import math

from secs_core.algorithms.betting.state import Entry, State
from secs_core.algorithms.compiled import compiled, inlined


@inlined
def odds(weight: float, entry: Entry) -> tuple[float, float]:
    """The price of a bet of this weight, and the price's derivative with respect to the weight.

    `prices` in plain.py explains the formula. A negative weight backs the entry's column.
    """
    size = abs(weight) / entry.chance
    backed = entry.prediction if weight > 0 else 1 - entry.prediction
    root = math.sqrt((1 - size) ** 2 + 4 * size * (1 - backed))
    price = 2 * backed / (1 + size + root)
    return price if weight > 0 else 1 - price, -price * (1 - price) / (root * entry.chance)


@inlined
def gain(weight: float, entry: Entry, questions: int) -> float:
    """The log-wealth that a round adds to a bet that the entry's row beats its column."""
    price, size = odds(weight, entry)[0], weight / entry.chance
    total: float = questions * weight * (price - 0.5)
    if entry.won:
        total += entry.won * math.log(1 + size * (1 - price))
    if entry.tied:
        total += entry.tied * math.log(1 + size * (0.5 - price))
    if entry.lost:
        total += entry.lost * math.log(1 - size * price)
    return total


@inlined
def rival_of(s: State, arm: int) -> int:
    """The arm's challenger: the best-looking other active arm."""
    return int(s.active.arms[1 if arm == s.active.arms[0] else 0])


@inlined
def gain_on_difference(s: State, backed: int, opposed: int, stake: float, questions: int) -> float:
    """The log-wealth that a round adds to a bet that `backed` has the higher Borda score."""
    n = len(s.accounts)
    weight = stake / (n - 1)
    # The pair of the two arms themselves is in both of their scores, so it weighs double.
    total = gain(2 * weight, s.entries[backed, opposed], questions)
    for other in range(n):
        if other != backed and other != opposed:
            total += gain(weight, s.entries[backed, other], questions)
            total += gain(-weight, s.entries[opposed, other], questions)
    return total


@compiled
def pay_wealths(s: State, questions: int) -> None:
    """Pay each active arm's bet that its rival has the higher Borda score."""
    for arm in s.active.arms[: s.active.progress[0].count]:
        account, rival = s.accounts[arm], rival_of(s, arm)
        account.log_wealth += gain_on_difference(s, rival, arm, account.stake, questions)
        s.entries[arm, rival].staked += questions * account.stake


@compiled
def pay_score_bets(s: State, questions: int) -> None:
    """Pay each active arm's two bets on its own score: that it is high, and that it is low."""
    n, run = len(s.accounts), s.run[0]
    for arm in s.active.arms[: s.active.progress[0].count]:
        account = s.accounts[arm]
        weight = account.score_stake / (n - 1)
        for other in range(n):
            if other != arm:
                account.log_high += gain(weight, s.entries[arm, other], questions)
                account.log_low += gain(-weight, s.entries[arm, other], questions)
        account.score_staked += questions * account.score_stake
        account.precision += questions / account.variance
        floor = 0.5 - (run.high_goal - account.log_high) / account.score_staked
        ceiling = 0.5 + (run.low_goal - account.log_low) / account.score_staked
        account.floor, account.ceiling = max(account.floor, floor), min(account.ceiling, ceiling)


@compiled
def narrow_margins(s: State) -> None:
    """Bound how far each active arm can be below the best, whichever active arm that is."""
    active = s.active.arms[: s.active.progress[0].count]
    for arm in active:
        s.accounts[arm].shortfall = 0.0
    for best in active:
        need = s.run[0].goal - s.accounts[best].log_wealth
        for arm in active:
            if arm != best:
                account, staked = s.accounts[arm], s.entries[best, arm].staked
                bound = s.accounts[best].ceiling - account.floor
                bound = min(bound, need / staked) if staked > 0 else bound
                account.shortfall = max(account.shortfall, bound)
    for arm in active:
        s.accounts[arm].margin = min(s.accounts[arm].margin, s.accounts[arm].shortfall)
