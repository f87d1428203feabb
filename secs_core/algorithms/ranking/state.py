"""All that a compiled run of Ranking remembers. `plain.py` explains the symbols."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.betting.state import State, new_state
from secs_core.algorithms.compiled import ARM, Arms, RecordGrid, Records, inlined, records
from secs_core.algorithms.ranking.plain import log_goal
from secs_core.maths.matrix import Floats


@dataclass
class Aim:
    goal: float  # g
    tolerance: float
    top: int  # 0 for the whole order
    ended: bool = False  # whether the bounds settle every pair that the answer needs


@dataclass
class Bet:
    """What belongs to the ordered pair (i, j)."""

    log_wealth: float = 0.0  # W
    stake: float = 0.0  # λ
    staked: float = 0.0  # Λ
    gap: float = 0.0  # how far apart we believe the two scores are, plus the tolerance
    need: float = 0.0  # the log-wealth that it lacks to be settled; 0 if the answer can do without


class Board(NamedTuple):
    forecasts: State  # Betting's predictions, design and count of duels. No arm is ever removed
    aim: Records[Aim]  # just one
    bets: RecordGrid[Bet]
    bounds: Floats  # L
    order: Arms  # the answer so far, best first


def new_board(n: int, delta: float, tolerance: float, top: int | None) -> Board:
    """Before the first round is planned."""
    aim = records(**vars(Aim(log_goal(n, delta), tolerance, top or 0)))
    bets = records(n * n, **vars(Bet())).reshape(n, n)
    return Board(new_state(n, delta, tolerance), aim, bets, np.eye(n) - 1, np.arange(n, dtype=ARM))


@inlined
def is_settled(b: Board, i: int, j: int) -> bool:
    """Whether the bounds allow an answer to put arm i before arm j."""
    return bool(b.bounds[i, j] + b.aim[0].tolerance > 0)
