"""The questions that a run's result and an analysis both answer from their bounds."""

import numpy as np
import pandas as pd

from secs_core.maths import differences
from secs_core.maths.checks import real_number
from secs_core.maths.matrix import Floats


class Board:
    """Labelled items in an order, with estimates of their scores and bounds on the differences."""

    labels: tuple[str, ...]
    order: tuple[int, ...]
    estimates: tuple[float, ...]

    def beats(self, item: object, other: object, by: float = 0.0) -> bool | None:
        """Whether `item`'s score is more than `by` above `other`'s, or None if neither is shown.

        Both are labels. A negative `by` asks whether `item` is at most that much worse. It needs
        `bounds`, but not a finished run.
        """
        bounds, (i, j) = self._checked_bounds("beats"), map(self._arm, (item, other))
        return differences.beats(bounds, i, j, real_number("by", by, -1, 1))

    def leaderboard(self) -> pd.DataFrame:
        """A row for each item, best first. It needs `bounds`, but not a finished run.

        With the stated confidence, every rank lies from its `best_rank` to its `worst_rank`. Each
        Borda score lies from its `low` to its `high`: all together after a run, and one at a time
        after `analyse`. `estimate` is only a guess.
        """
        bounds = self._checked_bounds("leaderboard")
        low, high = self._score_ranges(bounds)
        best_rank, worst_rank = differences.rank_ranges(bounds)
        columns = {
            "item": self.labels,
            "estimate": np.clip(self.estimates, low, high),
            "low": low,
            "high": high,
            "best_rank": best_rank,
            "worst_rank": worst_rank,
        }
        return pd.DataFrame(columns).iloc[list(self.order)].reset_index(drop=True)

    def _checked_bounds(self, method: str) -> Floats:
        raise NotImplementedError

    def _score_ranges(self, bounds: Floats) -> tuple[Floats, Floats]:
        return differences.score_ranges(bounds)

    def _arm(self, label: object) -> int:
        if str(label) not in self.labels:
            raise ValueError(f"no item has the label {label!r}. The first is {self.labels[0]!r}")
        return self.labels.index(str(label))
