"""All that a compiled run of Betting remembers. `plain.py` explains the bets and their symbols."""

from dataclasses import dataclass
from typing import NamedTuple

from secs_core.algorithms.active_set import ActiveSet, all_arms
from secs_core.algorithms.betting.plain import log_goals
from secs_core.algorithms.compiled import RecordGrid, Records, inlined, records


@dataclass
class Shared:
    """What belongs to the whole run."""

    goal: float  # g, g⁺ and g⁻: the log-wealths at which the three bets have proved their point
    high_goal: float
    low_goal: float
    tolerance: float
    questions: int = 0  # how many the coming round asks
    strength_prior: float = 4.0  # the fit gives each arm this many imaginary duels, half won
    misfit: float = 0.05  # the variance of an entry around the fit, as a share of p(1 - p)


@dataclass
class Account:
    """What belongs to one arm."""

    # The bet that its rival is better, and the margin.
    log_wealth: float = 0.0  # W
    stake: float = 0.0  # λ
    shortfall: float = 1.0  # this round's bound on how far the arm is below the best
    margin: float = 1.0  # the least shortfall so far
    # The two bets on its own score.
    score_stake: float = 0.0  # μ
    score_staked: float = 0.0  # M, the sum of μ over all the questions so far
    log_high: float = 0.0  # W⁺
    log_low: float = 0.0  # W⁻
    floor: float = 0.0
    ceiling: float = 1.0
    variance: float = 0.0  # of the estimate of its score from one question
    precision: float = 0.0  # the sum of 1 / variance over all the questions so far
    # For `predictions.py`.
    strength: float = 1.0  # in the Bradley-Terry fit
    information: float = 0.0  # 1 / the variance of the strength's logarithm
    learnt: float = 0.0  # the share of that information which comes from real duels
    forecast: float = 0.5  # its predicted Borda score
    doubt: float = 0.0  # the forecast's variance
    # For `strategy.py`.
    gap: float = 0.0  # how far we believe it is behind its rival, plus the tolerance
    effort: float = 0.0  # how much the design favours the pairs that it is in


@dataclass
class Entry:
    """What belongs to the ordered pair (a, b)."""

    wins: float = 0.0  # of a over b so far, old votes included; a tie is half a win
    played: float = 0.0
    prediction: float = 0.5  # p̂, of the chance that a beats b
    chance: float = 0.0  # ρ, the chance that a question is this pair, either way round
    won: float = 0.0  # a's wins, ties and losses against b in the round not yet paid
    tied: float = 0.0
    lost: float = 0.0
    staked: float = 0.0  # Λ, the sum of a's stakes λ over the questions in which b was its rival


class State(NamedTuple):
    active: ActiveSet  # its arms are in order of forecast, the leader first
    run: Records[Shared]  # just one
    accounts: Records[Account]
    entries: RecordGrid[Entry]


def new_state(n: int, delta: float, tolerance: float) -> State:
    """Before the first round is planned."""
    run = records(**vars(Shared(*log_goals(n, delta), tolerance)))
    entries = records(n * n, **vars(Entry())).reshape(n, n)
    return State(all_arms(n), run, records(n, **vars(Account())), entries)


@inlined
def counts_pair(s: State, arm: int, other: int) -> bool:
    """Whether a loop over the active arms' rows should count this pair in `arm`'s row.

    Such a loop meets a pair of two active arms twice, so only the higher-numbered arm counts it.
    """
    return other < arm or s.active.marks[other] != 0
