"""Drawing a round's questions from its design, and recording the answers. Ranking shares this."""

import math
import random

import numpy as np

from secs_core.algorithms.active_set import ActiveSetRun
from secs_core.algorithms.betting.predictions import predict, predict_from_old_votes
from secs_core.algorithms.betting.state import State, counts_pair
from secs_core.algorithms.compiled import compiled, inlined
from secs_core.maths.matrix import Floats, Ints


class QuestionRule(ActiveSetRun):
    """A rule that draws each question alone, so it is `Overlapping`. It is `Steerable` too."""

    def __init__(self, state: State) -> None:
        self.state, self.active = state, state.active
        predict(state)
        self._plan()

    @property
    def estimates(self) -> Floats:
        forecasts = self.state.accounts["forecast"]
        return forecasts.copy() if self.rounds else np.full_like(forecasts, np.nan)

    @property
    def design(self) -> Floats:
        # Only the active arms' rows are kept up to date.
        rows = np.where((self.active.marks == 0)[:, None], self.state.entries["chance"], 0)
        return np.maximum(rows, rows.T)

    def steer(self, wins: Floats) -> None:
        predict_from_old_votes(self.state, wins)
        self._plan()

    def advise(self, a: int, b: int, score: float) -> None:
        self.state.entries["wins"][[a, b], [b, a]] += score, 1 - score
        self.state.entries["played"][[a, b], [b, a]] += 1

    def pairs(self, draw: float) -> Ints:
        # Python promises this stream for ever, so a stored study always replays.
        uniform = random.Random(int(draw * 2**53)).random
        draws = np.array([uniform() for _ in range(self.state.run[0].questions)])
        ends = np.triu(self.design).cumsum()
        cells = ends.searchsorted(draws * ends[-1], side="right")
        return np.column_stack(np.divmod(cells, len(self.state.accounts)))

    def update(self, draw: float, scores: Floats) -> None:
        self.settle(self.pairs(draw), scores)

    def settle(self, pairs: Ints, scores: Floats, design: Floats | None = None) -> None:
        if design is not None:
            # The bets are fair only at the chances with which these pairs were really drawn.
            self.state.entries["chance"][:] = design
            self._restake()
        _record_each(self.state, pairs, np.asarray(scores, np.float64))
        self._end_round(len(scores))

    def _plan(self) -> None:
        """Set the design, the stakes and the round's length, from the predictions."""
        raise NotImplementedError

    def _restake(self) -> None:
        """Set the stakes anew, for the design that is in place."""
        raise NotImplementedError

    def _end_round(self, questions: int) -> None:
        """Pay the bets on the recorded answers, and plan the next round."""
        raise NotImplementedError


@inlined
def record(s: State, a: int, b: int, won: int, tied: int, lost: int) -> None:
    """Add answers of the open round, which are counted for a."""
    for entry, wins, losses in (s.entries[a, b], won, lost), (s.entries[b, a], lost, won):
        entry.won += wins
        entry.tied += tied
        entry.lost += losses
        entry.wins += wins + tied / 2
        entry.played += wins + tied + losses


@compiled
def _record_each(s: State, pairs: Ints, scores: Floats) -> None:
    for duel, score in enumerate(scores):
        a, b = pairs[duel, 0], pairs[duel, 1]
        record(s, a, b, int(score == 1), int(score == 0.5), int(score == 0))


@compiled
def draw_round(s: State, p: Floats, rng: np.random.Generator, questions: int) -> None:
    """Record multinomial counts of the pairs, and binomial counts of their wins.

    Think of each question as a uniform point on a line that the pairs share out. We jump to the
    next point, so a pair that is not asked costs no random number.
    """
    n, active = len(p), s.active.arms[: s.active.progress[0].count]
    line = 0.0  # its length: 1, but for rounding
    for a in active:
        for b in range(n):
            if counts_pair(s, a, b):
                line += s.entries[a, b].chance
    end = 0.0  # of the current pair's stretch of the line
    point = -line * math.expm1(-rng.standard_exponential() / questions)  # the least of the points
    for a in active:
        for b in range(n):
            if counts_pair(s, a, b):
                end += s.entries[a, b].chance
            if point < end or end == line:
                # Each remaining point lies beyond this one, and in this stretch with this chance.
                share = (end - point) / (line - point) if end < line else 1.0
                asked = 1 + rng.binomial(questions - 1, share)
                won = rng.binomial(asked, p[a, b])
                record(s, a, b, won, 0, asked - won)
                questions -= asked
                if not questions:
                    return
                point = end - (line - end) * math.expm1(-rng.standard_exponential() / questions)
