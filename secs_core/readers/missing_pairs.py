"""Step 3, continued: from wins to probabilities, and what to do about pairs that never met."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import Floats, PreferenceMatrix, arm_labels
from secs_core.maths.strengths import fitted_chances
from secs_core.readers.source import quoted, tidy

Subset = Iterable[object] | str | None
Fill = float | str | None


@dataclass(frozen=True)
class MissingPairs:
    """The options that the readers share, checked before any file is read."""

    fill: Fill
    subset: tuple[str, ...] | None
    auto: bool
    min_votes: int | None
    own_ways_out: tuple[str, ...] = ()  # lines of advice that depend on the data

    @classmethod
    def of(cls, fill: Fill, subset: Subset, min_votes: int | None) -> MissingPairs:
        if fill not in (None, 0.5, "bradley-terry"):
            raise ValueError(
                f'use `fill=0.5` or `fill="bradley-terry"`, not {fill!r}. No other number can '
                f"stand for both sides of a pair, whose chances must sum to 1"
            )
        auto = isinstance(subset, str) and subset == "auto"
        if isinstance(subset, str) and not auto:
            raise ValueError(f'subset must be a list of labels or "auto", not {subset!r}')
        names = None if auto or subset is None else arm_labels(tidy(str(x)) for x in subset)
        if min_votes is not None:
            min_votes = whole_number("min_votes", min_votes, 1)
        return cls(fill, names, auto, min_votes)

    def from_wins(
        self, wins: Floats, labels: Sequence[str], are_votes: bool = True
    ) -> PreferenceMatrix:
        """The matrix in which the row beat the column `wins[row, column]` times, or that often."""
        if self.min_votes and not are_votes:
            raise ValueError("`min_votes=` needs counts of votes, and this table has none")
        kept = self._positions(labels)
        labels, met = arm_labels(labels), wins + wins.T >= (self.min_votes or 0)
        weights = np.where(met & ~np.eye(len(wins), dtype=bool), wins + wins.T, 0)
        total = weights if are_votes else 1
        p = np.divide(wins, total, out=np.full_like(weights, np.nan), where=weights > 0)
        kept = all_met(weights) if self.auto else kept
        if not weights.any():
            raise ValueError(f"every pair of the {len(labels):,} items {self._never_met()}")
        block = np.ix_(kept, kept)
        p, weights, labels = p[block], weights[block], [labels[i] for i in kept]
        np.fill_diagonal(p, 0.5)
        if (unmet := np.isnan(p)).any():
            if self.fill is None or (self.fill != 0.5 and _groups(weights) > 1):
                raise ValueError(self._ways_out(weights, labels))
            p = np.where(unmet, 0.5 if self.fill == 0.5 else fitted_chances(p, weights), p)
        return PreferenceMatrix(p, labels, counts=weights if are_votes else None)

    def _positions(self, labels: Sequence[str]) -> list[int]:
        position = {label: i for i, label in enumerate(labels)}
        if absent := [name for name in self.subset or () if name not in position]:
            name, close = quoted(absent[0]), get_close_matches(absent[0], labels, 1)
            hint = f" Did you mean {quoted(close[0])}?" if close else ""
            raise ValueError(f"the subset names {name}, which is not in the data.{hint}")
        return [position[name] for name in self.subset or labels]

    def _never_met(self) -> str:
        fewest = self.min_votes or 1
        return f"met fewer than {fewest} times" if fewest > 1 else "never met"

    def _ways_out(self, weights: Floats, labels: Sequence[str]) -> str:
        n, unmet = len(labels), np.argwhere(np.triu(weights == 0, 1))
        pairs, (i, j) = n * (n - 1) // 2, unmet[0]
        lines = [
            f"{len(unmet):,} of the {pairs:,} pairs of {n:,} items {self._never_met()}, such as "
            f"{quoted(labels[i])} and {quoted(labels[j])}. A Borda score needs every pair. Choose:",
            *self.own_ways_out,
        ]
        if weights.any() and self.subset is None:
            lines.append(f'  `subset="auto"` keeps {len(all_met(weights)):,} items that all met;')
        lines.append('  `subset=["...", "..."]` keeps the items that you list;')
        if (groups := _groups(weights)) == 1:
            lines.append('  `fill="bradley-terry"` predicts those pairs from the others;')
        lines.append(
            "  `fill=0.5` calls them even, which pulls rarely compared items to the middle."
        )
        if groups > 1:
            lines.append(f"No model can predict them, since no vote links the {groups} groups.")
        return "\n".join(lines)


def _groups(weights: Floats) -> int:
    """The number of groups of items, where no comparison links one group to another."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(weights > 0)[0]


def all_met(weights: Floats) -> list[int]:
    """A large set of arms in which every pair has weight. It need not be the largest."""
    met, totals = weights > 0, weights.sum(axis=1)
    tiebreak = totals / (totals.max() + 1)

    def grow(arm: int) -> list[int]:
        chosen, links = [], met.sum(axis=1)
        candidates: NDArray[np.bool_] = np.ones(len(met), dtype=bool)
        while candidates.any():
            chosen.append(arm)
            links -= met[candidates & ~met[arm]].sum(axis=0)
            candidates &= met[arm]
            arm = int(np.where(candidates, links + tiebreak, -1).argmax())
        return sorted(chosen)

    starts = np.argsort(-met.sum(axis=1) - tiebreak, kind="stable")[: 20_000 // len(met)]
    return max(map(grow, map(int, starts)), key=lambda s: (len(s), weights[np.ix_(s, s)].sum()))
