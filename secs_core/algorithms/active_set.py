"""The bookkeeping that the compiled rules share: who is left, who went when, and the cost."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.compiled import ARM, Arms, Records, compiled, records
from secs_core.algorithms.interface import Elimination, order_of_exit
from secs_core.maths.matrix import Floats, Ints


@dataclass
class Progress:
    rounds: int
    duels: int
    count: int  # of the active arms


class ActiveSet(NamedTuple):
    progress: Records[Progress]  # just one
    arms: Arms  # the first `count` are the active arms
    marks: Ints  # 0 for an active arm, or else the number of the rule that removed it
    exits: Ints  # for each removed arm, the rounds and the duels spent when it went


def all_arms(n: int) -> ActiveSet:
    """All n arms, before the first round."""
    progress = records(**vars(Progress(rounds=0, duels=0, count=n)))
    return ActiveSet(
        progress, np.arange(n, dtype=ARM), np.zeros(n, np.int64), np.zeros((n, 2), np.int64)
    )


@compiled
def remove_marked(active: ActiveSet, merit: Floats) -> None:
    """Remove the marked arms, keeping the order. If all are marked, the best by `merit` stays."""
    progress, arms, marks = active.progress[0], active.arms, active.marks
    best, unmarked = arms[0], 0
    for arm in arms[: progress.count]:
        if marks[arm] == 0:
            unmarked += 1
        if merit[arm] > merit[best]:
            best = arm
    if not unmarked:
        marks[best] = 0
    kept = 0
    for arm in arms[: progress.count]:
        if marks[arm]:
            active.exits[arm, 0], active.exits[arm, 1] = progress.rounds, progress.duels
        else:
            arms[kept] = arm
            kept += 1
    progress.count = kept


class ActiveSetRun:
    """Presents an `ActiveSet` as a `Run`. A subclass supplies `estimates` and names its rules."""

    active: ActiveSet
    reasons: tuple[str, ...]

    @property
    def estimates(self) -> Floats:
        raise NotImplementedError

    @property
    def ended(self) -> bool:
        return self.active.progress["count"].item() == 1

    @property
    def order(self) -> tuple[int, ...]:
        return order_of_exit(self)

    @property
    def bounds(self) -> Floats | None:
        return None

    @property
    def rounds(self) -> int:
        return self.active.progress["rounds"].item()

    @property
    def duels(self) -> int:
        return self.active.progress["duels"].item()

    @property
    def survivors(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.active.marks == 0).tolist())

    @property
    def leader(self) -> int:
        return int(np.where(self.active.marks == 0, self.estimates, -np.inf).argmax())

    @property
    def margin(self) -> float | None:
        return None

    @property
    def eliminations(self) -> tuple[Elimination, ...]:
        marks, exits = self.active.marks.tolist(), self.active.exits.tolist()
        gone = sorted((*exits[arm], arm, mark) for arm, mark in enumerate(marks) if mark)
        return tuple(
            Elimination(arm, t, duels, self.reasons[mark - 1]) for t, duels, arm, mark in gone
        )
