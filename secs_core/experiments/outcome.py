"""The plain facts of a run. `verdict.py` puts them into words, and `result.py` shows both."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from secs_core.algorithms.interface import Algorithm, Elimination
from secs_core.maths.matrix import Floats


class Basis(NamedTuple):
    """What a study knows of its answers, beyond what its algorithm does."""

    tie_share: float = 0
    reused: int = 0
    late: int = 0  # votes that are no evidence, which a study file of format 3 can hold
    favoured_side: tuple[str, float] | None = None  # with its share, if chance cannot explain that
    one_sided: int | None = None  # an arm that the reused verdicts had mostly on one side
    inputs: int | None = None  # how many have an answer, if the study has any
    voters: int = 0
    finished: int = 0  # the voters who have completed a sheet
    unnamed: int = 0  # the answers that have no voter
    more_sheets: float | None = None  # a guess at how many it would take to end
    stop: str = ""  # why it stopped short of its end, unless that was its budget
    flaw: str = ""  # why the algorithm's guarantee does not hold for these answers


@dataclass(frozen=True, repr=False)
class Outcome:
    """`Result` describes each of these."""

    labels: tuple[str, ...]
    algorithm: Algorithm
    seed: int
    max_duels: int | None
    duels: int
    rounds: int
    leader: int
    survivors: tuple[int, ...]
    ended: bool
    margin: float | None
    _exits: tuple[Elimination, ...]
    order: tuple[int, ...] = field(compare=False)
    estimates: tuple[float, ...] = field(compare=False)
    bounds: Floats | None = field(compare=False)
    # Only a study gives the first two, and only a traced simulation the last.
    waiting: int = 0
    basis: Basis = field(default=Basis(), compare=False)
    trace: pd.DataFrame | None = field(default=None, compare=False)

    @property
    def calls(self) -> int:
        return self.duels - self.basis.reused

    @property
    def counted(self) -> int:
        return self.duels - self.waiting - self.basis.late

    @property
    def sources(self) -> int | None:
        if self.basis.inputs is not None:
            return self.basis.inputs
        return self.basis.voters or None

    @property
    def winner(self) -> int | None:
        return self.survivors[0] if len(self.survivors) == 1 else None

    @property
    def label(self) -> str | None:
        return None if self.winner is None else self.labels[self.winner]

    @property
    def seeks(self) -> str:
        return self.algorithm.seeks

    @property
    def guarantee(self) -> str | None:
        return None if self.basis.flaw else self.algorithm.guarantee

    @property
    def confidence(self) -> float | None:
        return None if self.basis.flaw else self.algorithm.confidence

    @property
    def eliminations(self) -> pd.DataFrame:
        table = pd.DataFrame(list(self._exits), columns=list(Elimination._fields))
        table.insert(1, "label", [self.labels[arm] for arm in table["arm"]])
        return table
