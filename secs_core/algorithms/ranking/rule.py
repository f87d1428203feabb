"""Ranking's rounds, compiled. `plain.py` is easier to read, and notebook 18 has the proofs."""

import numpy as np

from secs_core.algorithms.betting.bets import gain_on_difference
from secs_core.algorithms.betting.predictions import predict
from secs_core.algorithms.betting.questions import QuestionRule, draw_round
from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.ranking.plain import NARROWEST
from secs_core.algorithms.ranking.state import Board, is_settled, new_board
from secs_core.algorithms.ranking.strategy import plan, restake
from secs_core.maths import differences
from secs_core.maths.matrix import Floats


class RankingRule(QuestionRule):
    """Ranking in progress. It removes no arm, so its survivors are those that may yet be first.

    At the end, a leader that is proven within the tolerance of the best is the one survivor.
    """

    def __init__(self, n: int, delta: float, tolerance: float, top: int | None) -> None:
        self.board = new_board(n, delta, tolerance, top)
        super().__init__(self.board.forecasts)

    @property
    def ended(self) -> bool:
        return bool(self.board.aim[0].ended)

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(self.board.order.tolist())

    @property
    def bounds(self) -> Floats:
        return self.board.bounds.copy()

    @property
    def leader(self) -> int:
        return int(self.board.order[0])

    @property
    def margin(self) -> float:
        return differences.margin(self.board.bounds, self.leader)

    @property
    def survivors(self) -> tuple[int, ...]:
        if self.ended and _is_proven_first(self.board, self.board.order[0], 0):
            return (self.leader,)
        return differences.unbeaten(self.board.bounds)

    def play_round(self, p: Floats, rng: np.random.Generator, max_duels: int) -> bool:
        """Draw a round's outcomes from p. False means that the run is over."""
        if questions := min(self.state.run[0].questions, max_duels - self.duels):
            draw_round(self.state, p, rng, questions)
            self._end_round(questions)
        return bool(questions) and not self.ended

    def _plan(self) -> None:
        _choose_order(self.board)
        plan(self.board)

    def _restake(self) -> None:
        restake(self.board)

    def _end_round(self, questions: int) -> None:
        _pay_bets(self.board, questions)
        _raise_bounds(self.board)
        predict(self.state)
        self._plan()


@compiled
def _pay_bets(b: Board, questions: int) -> None:
    s = b.forecasts
    s.active.progress[0].rounds += 1
    s.active.progress[0].duels += questions
    for i in b.order:
        for j in b.order:
            if i != j:
                bet = b.bets[i, j]
                bet.log_wealth += gain_on_difference(s, i, j, bet.stake, questions)
                bet.staked += questions * bet.stake
    for i in b.order:
        for entry in s.entries[i]:
            entry.won = entry.tied = entry.lost = 0.0


@compiled
def _raise_bounds(b: Board) -> None:
    """`PlainRanking.learn` for every pair. Passing on a whole row's news at once takes n³ steps."""
    L, n = b.bounds, len(b.order)
    for i in range(n):
        for j in range(n):
            if i != j:
                bet = b.bets[i, j]
                bound = min((bet.log_wealth - b.aim[0].goal) / bet.staked, -L[j, i] - NARROWEST)
                for k in range(n):
                    L[i, k] = max(L[i, k], bound + L[j, k])
        for a in range(n):
            for k in range(n):
                L[a, k] = max(L[a, k], L[a, i] + L[i, k])


@compiled
def _choose_order(b: Board) -> None:
    """Order the arms by their forecasts, but for what the bounds prove."""
    order = b.order
    for place, arm in enumerate(b.forecasts.active.arms):  # these are sorted by forecast
        order[place] = arm
    for place in range(len(order)):
        for later in range(_choose_next(b, place), place, -1):
            order[later], order[later - 1] = order[later - 1], order[later]


@compiled
def _choose_next(b: Board, place: int) -> int:
    """Where, from this place on, the arm stands that should take it.

    It is one that none of the rest is proven to beat, and if possible one that needs no more proof.
    """
    unbeaten = -1
    for candidate in range(place, len(b.order)):
        arm, beaten = b.order[candidate], False
        for rival in b.order[place:]:
            beaten = beaten or b.bounds[rival, arm] > 0
        if not beaten and _is_proven_first(b, arm, place):
            return candidate
        if not beaten and unbeaten < 0:
            unbeaten = candidate
    return unbeaten


@compiled
def _is_proven_first(b: Board, arm: int, place: int) -> bool:
    """Whether the arm may go before all the others from this place on."""
    proven = True
    for rival in b.order[place:]:
        proven = proven and (rival == arm or is_settled(b, arm, rival))
    return proven
