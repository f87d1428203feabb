"""What a run is to find, and how its answer is judged."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import TIE, borda_scores, shortfalls


class Goal(NamedTuple):
    """The best `top` arms as a set, or the whole order if `top` is None, within a tolerance.

    An answer is an order of the arms, best first. Only a winner can be sought by "Condorcet".
    """

    seeks: str
    tolerance: float
    top: int | None = 1

    def check_size(self, n: int) -> None:
        if self.top is not None:
            whole_number(f"top (at most n - 1, with n = {n} items)", self.top, 1, n - 1)

    def answer(self, order: Sequence[int]) -> Sequence[int]:
        """The part of an order that was asked for."""
        return order[: self.top]

    def wanted(self, n: int) -> NDArray[np.bool_]:
        """Entry [a, b] says that an answer claims its place a to be better than its place b."""
        first, second = np.indices((n, n))
        return first < second if self.top is None else (first < self.top) & (self.top <= second)

    def compared(self, matrix: NDArray[Any], order: Sequence[int]) -> NDArray[Any]:
        """The entries [i, j] for which this answer says that arm i is better than arm j."""
        return matrix[np.ix_(order, order)][self.wanted(len(order))]

    def is_met(self, P: PreferenceMatrix, order: Sequence[int]) -> bool:
        """Whether this answer is right. For a winner, the first arm alone will do."""
        if self.top == 1:
            return bool(shortfalls(P, self.seeks)[order[0]] <= TIE + self.tolerance)
        scores = borda_scores(P)
        return bool(self.compared(scores[:, None] - scores, order).min() >= -TIE - self.tolerance)

    def splits_a_tie(self, P: PreferenceMatrix) -> bool:
        """Whether it asks which of two equal Borda scores is higher, which no run can tell."""
        scores = borda_scores(P)
        leads = self.compared(scores[:, None] - scores, np.argsort(-scores).tolist())
        return self.seeks == "Borda" and not self.tolerance and bool(leads.min() <= TIE)

    def __str__(self) -> str:
        if self.top == 1:
            return "the winner" if self.seeks == "Borda" else "the Condorcet winner"
        return f"the top {self.top}" if self.top else "the order, best first"

    @property
    def fault(self) -> str:
        """A wrong answer, in words."""
        if self.top == 1:
            short = f"more than {self.tolerance:g} short of" if self.tolerance else "other than"
            return f"it names an item {short} the {self.seeks} winner"
        better = f"better by more than {self.tolerance:g}" if self.tolerance else "better"
        if self.top is None:
            return f"it puts an item before one that is {better}"
        return f"an item outside its top {self.top} is {better} than one inside"
