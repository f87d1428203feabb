"""The votes in a log's distinct rows."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats, Ints
from secs_core.maths.sample import Meetings, Sample
from secs_core.maths.winners import TIE
from secs_core.readers.cells.values import is_tie_word, mapped, meaning, plain
from secs_core.readers.reading import Sides


@dataclass(frozen=True)
class Votes:
    """Each row has two items, the votes for either, and the number of times that it came."""

    labels: list[str]
    first: Ints
    second: Ints
    won: Floats
    lost: Floats
    ties: Floats
    times: Floats
    points: list[Floats]  # the scores, if the log has them

    @cached_property
    def share(self) -> Floats:
        """The first item's share of each row."""
        total = self.won + self.lost
        return np.divide(self.won, total, out=np.full(len(total), 0.5), where=total > 0)

    def wins(self, kept: Any = True) -> Floats:
        """Entry [i, j] counts the votes for i over j, in the rows that are kept."""
        return self._by_pair(self.won * kept) + self._by_pair(self.lost * kept).T

    def ties_by_pair(self) -> Floats:
        ties = self._by_pair(self.ties)
        return ties + ties.T

    def record(self, sample: Sample, rows: Ints, units: dict[str, Any]) -> None:
        """Tell the sample of the `units` behind these rows, each of which came once."""
        pair, votes = (self.first[rows], self.second[rows]), (self.won + self.lost)[rows]
        meetings = Meetings(np.arange(len(rows)), *pair, self.share[rows], votes)
        sample.group(units, partial(list, [meetings]))  # a lambda could not be pickled

    def by_side(self) -> Sides:
        decided, n = self.times * (self.won != self.lost), len(self.labels)
        votes = (self.won + self.lost) * decided
        left, right = (np.bincount(side, votes, n) for side in (self.first, self.second))
        on_left = dict(zip(self.labels, (left + TIE) / (left + right + 2 * TIE), strict=True))
        return Sides(self.won @ decided, self.lost @ decided, on_left)

    def are_restated(self, verdicts: set[str], cells: Any) -> bool:
        """Whether a column is another verdict, says again who won, or describes one item."""
        labels = np.array(self.labels, dtype=object)
        is_word = mapped(cells, lambda x: plain(x) in verdicts or is_tie_word(x), bool)
        is_name = (cells == labels[self.first]) | (cells == labels[self.second])
        column, decided = pd.Series(mapped(cells, meaning)), self.won != self.lost
        is_flag, side = set(column) <= {0, 1, ""}, (self.won > self.lost)[decided]
        if not is_flag and (is_word | is_name).all():
            return True
        if pd.Series(side).groupby(column[decided].to_numpy()).nunique().max() == 1 < len({*side}):
            # Between two items, a flag on the votes that one of them won may as well mark spam.
            winner = np.where(side, self.first[decided], self.second[decided])
            return not is_flag or column[decided].groupby(winner).nunique().max() > 1
        by_item = (column.groupby(items).nunique() for items in (self.first, self.second))
        return not is_flag and any(len(values) > 2 and values.max() == 1 for values in by_item)

    def _by_pair(self, values: Floats) -> Floats:
        n = len(self.labels)
        sums = np.bincount(self.first * n + self.second, values * self.times, n * n)
        return sums.reshape(n, n).astype(float)
