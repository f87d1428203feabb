"""Betting's rounds, compiled. `plain.py` is easier to read, and notebook 16 has the proofs.

Each question of a round is drawn alone, from the round's design. Each arm's wealth is staked on
its rival having the higher Borda score, a bet that is at best fair if the arm is the Borda
winner. So the winner's wealth is unlikely ever to reach the goal at which an arm goes.
"""

import numpy as np

from secs_core.algorithms.active_set import remove_marked
from secs_core.algorithms.betting.bets import narrow_margins, pay_score_bets, pay_wealths
from secs_core.algorithms.betting.predictions import predict
from secs_core.algorithms.betting.questions import QuestionRule
from secs_core.algorithms.betting.state import State, new_state
from secs_core.algorithms.betting.strategy import plan, restake
from secs_core.algorithms.compiled import compiled
from secs_core.maths.matrix import Floats

WEALTH, MARGIN = 1, 2  # why an arm went: its mark in the active set


class BettingRule(QuestionRule):
    """Betting in progress."""

    def __init__(self, n: int, delta: float, tolerance: float) -> None:
        self.reasons = ("wealth", "tolerance" if tolerance else "margin")
        super().__init__(new_state(n, delta, tolerance))

    @property
    def wealth(self) -> Floats:
        """Each arm's wealth. It is removed at `goal`."""
        return np.exp(self.state.accounts["log_wealth"])

    @property
    def goal(self) -> float:
        return float(np.exp(self.state.run[0].goal))

    @property
    def leader(self) -> int:
        return int(self.active.arms[0])

    @property
    def margin(self) -> float:
        return float(self.state.accounts["margin"][self.leader])

    def _plan(self) -> None:
        plan(self.state)

    def _restake(self) -> None:
        restake(self.state)

    def _end_round(self, questions: int) -> None:
        end_round(self.state, questions)


@compiled
def end_round(s: State, questions: int) -> None:
    """Pay the bets on the recorded answers, remove the arms that have lost, and plan anew."""
    progress, run, marks = s.active.progress[0], s.run[0], s.active.marks
    progress.rounds += 1
    progress.duels += questions
    pay_wealths(s, questions)
    pay_score_bets(s, questions)
    for arm in s.active.arms[: progress.count]:
        marks[arm] = WEALTH if s.accounts[arm].log_wealth >= run.goal else 0
        for entry in s.entries[arm]:
            entry.won = entry.tied = entry.lost = 0.0
    predict(s)
    remove_marked(s.active, s.accounts["forecast"])

    narrow_margins(s)
    for arm in s.active.arms[: progress.count]:
        if s.accounts[arm].margin <= run.tolerance:
            for other in s.active.arms[: progress.count]:
                marks[other] = 0 if other == arm else MARGIN
            remove_marked(s.active, s.accounts["forecast"])
            return
    plan(s)
