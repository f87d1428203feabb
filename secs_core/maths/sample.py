"""The votes behind a matrix: who cast them, and on what."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NOISE = 1e-12  # the relative difference that floating-point arithmetic can leave


class Meetings(NamedTuple):
    """In each row, one unit cast `votes` between two items, and the first item took `share`."""

    unit: NDArray[np.int64]
    first: NDArray[np.int64]
    second: NDArray[np.int64]
    share: NDArray[np.float64]
    votes: NDArray[np.float64]


class Units(NamedTuple):
    """Sources of votes that are independent of each other, though one's own votes are not.

    Each unit stands for `copies` that voted alike. One batch has all of a unit's votes on a pair.
    """

    noun: str  # "voter", "input", "ballot" or "row"
    copies: NDArray[np.float64]
    batches: Callable[[], Iterable[Meetings]]


@dataclass
class Sample:
    """What a reader knows beyond a matrix's counts. Items go by their position in `labels`."""

    labels: list[str | None] = field(default_factory=list)
    units: list[Units] = field(default_factory=list)  # without any, each vote is its own
    ties: NDArray[np.float64] | None = None  # for each pair. A share z is 4z(1 - z) of a tie
    only: dict[str, str] = field(default_factory=dict)  # the name of a sole voter or input
    is_fitted: bool = False  # whether a Bradley-Terry model filled the pairs that never met

    def renamed(self, names: Mapping[str, str]) -> Sample:
        """An item that has no new name is no longer in the matrix, and gets none."""
        labels = [None if label is None else names.get(label) for label in self.labels]
        return replace(self, labels=labels)

    def group(
        self, names: Mapping[str, NDArray[np.object_]], batches: Callable[[], Iterable[Meetings]]
    ) -> None:
        """Add units by their noun. `names` has one for each row that `batches` gives as a unit."""
        for noun, cells in names.items():
            unit, distinct = pd.factorize(cells)
            if len(distinct) > 1:
                regrouped = partial(_regrouped, batches, unit)
                self.units.append(Units(noun, np.ones(len(distinct)), regrouped))
            elif any(distinct):
                self.only[noun] = distinct[0]


def _regrouped(
    batches: Callable[[], Iterable[Meetings]], unit: NDArray[np.int64]
) -> Iterable[Meetings]:
    return (batch._replace(unit=unit[batch.unit]) for batch in batches())


def share_won(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> NDArray[np.float64]:
    """1 where our score is the higher, 0 where theirs is, and 1/2 where only noise parts them."""
    return np.where(np.isclose(ours, theirs, NOISE, 0), 0.5, ours > theirs)
