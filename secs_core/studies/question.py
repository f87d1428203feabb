"""What a study asks, and the forms that an answer may take."""

import reprlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.interface import Algorithm
from secs_core.studies.rows import Verdict


@dataclass(frozen=True)
class Question:
    """Which is better, `left` or `right`? In a study with inputs, it is asked about this `input`.

    The other fields tie it to its place in one study, and name the voter who was given it.
    It is plain data, so it can be pickled, or sent as `dataclasses.asdict(question)` and
    rebuilt with `Question(**fields)`.
    """

    left: str
    right: str
    round: int
    position: int
    study_id: str = field(repr=False)
    voter: str | None = field(default=None, repr=False, compare=False)
    input: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        # A table or a web form changes types, and SQLite matches no row to a NumPy integer.
        for name, kind in (("left", str), ("right", str), ("round", int), ("position", int)):
            object.__setattr__(self, name, kind(getattr(self, name)))
        # They also turn None into NaN or "".
        for name in "voter", "input":
            value = getattr(self, name)
            absent = value in (None, "") or value != value
            object.__setattr__(self, name, None if absent else str(value))


class Progress(NamedTuple):
    """How far one voter has come."""

    has_begun: bool
    votes: list[tuple[Question, str]]  # in the order given, each with "left", "right" or "tie"
    total: int | None  # those votes and the rest of their sheet, or None if there are no sheets
    was_replaced: bool  # someone else has taken over their sheet


def verdict_of(question: Question, winner: object, algorithm: Algorithm) -> Verdict:
    """What is stored for a label, for None, or for a float that is the left side's share."""
    if winner is None:
        return Verdict("tie")
    if isinstance(winner, str) and winner in (question.left, question.right):
        return Verdict("left" if winner == question.left else "right")
    is_share = isinstance(winner, float | np.floating) and 0 <= winner <= 1
    if is_share and algorithm.uses_sheets:
        return Verdict.graded(float(winner))  # type: ignore[arg-type]
    grades = "A float from 0 to 1 is the left side's share"
    grades += "." if algorithm.uses_sheets else ", but only under sc.Survey."
    raise ValueError(
        f"the winner must be {question.left!r}, {question.right!r} or None for a tie, "
        f"not {reprlib.repr(winner)}. {grades} "
        "Nothing was recorded, and the question can be answered again."
    )
