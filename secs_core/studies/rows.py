"""The rows of a study's file, as Python reads them. A default fills what an older format lacks."""

from typing import NamedTuple

Place = tuple[int, int]  # a question's round and position
QuestionKey = tuple[int, int, int, int]  # its place, its left arm and its right arm
WHOLE_SHEET = -1  # the position that stands for all of a round's questions

# The kinds of row among the answers.
ASKED = "asked"  # a judge or a voter gave it
REUSED = "reused"  # it copies a verdict that was already stored
# Only format 3 wrote these two.
ADVICE = "advice"  # a voter gave it too late to be evidence
PASSED = "passed"  # no answer: the study went on without one

LEFT_SCORE = {"left": 1.0, "tie": 0.5, "right": 0.0}


class Verdict(NamedTuple):
    winner: str  # "left", "right" or "tie"
    share: float | None = None  # the left side's, if the verdict is graded

    @classmethod
    def graded(cls, share: float) -> Verdict:
        return cls("left" if share > 0.5 else "right" if share < 0.5 else "tie", share)

    @property
    def score(self) -> float:
        """The left side's."""
        return LEFT_SCORE[self.winner] if self.share is None else self.share

    def swapped(self) -> Verdict:
        """The same verdict, with the items on the other sides."""
        winner = {"left": "right", "tie": "tie", "right": "left"}[self.winner]
        return Verdict(winner, None if self.share is None else 1 - self.share)


class RoundRow(NamedTuple):
    round: int
    draw: float
    lag: int = 0  # how many earlier rounds it could not yet learn from


class QuestionRow(NamedTuple):
    round: int
    position: int
    left: int
    right: int
    duel: int  # its row in the rule's `pairs`
    input: int | None = None

    @property
    def place(self) -> Place:
        return self.round, self.position


class AnswerRow(NamedTuple):
    number: int
    round: int
    position: int
    winner: str
    voter: str | None = None
    kind: str = ASKED
    seconds: float | None = None  # format 3 timed its voters
    heeded_in: int | None = None  # of advice: the round at whose end the algorithm is given it
    share: float | None = None

    @property
    def score(self) -> float:
        return Verdict(self.winner, self.share).score


class Vote(NamedTuple):
    left: str
    right: str
    winner: str
    round: int
    voter: str | None = None
    input: str | None = None
    kind: str = ASKED
    share: float | None = None


class Bookmark(NamedTuple):
    """How far a reader has come. An undo voids it, since rows that were read may be gone."""

    undos: int = 0
    round: int = 0
    answer: int = 0


class News(NamedTuple):
    """The rows past a bookmark, or all rows if `undos` is not the bookmark's."""

    undos: int
    rounds: list[RoundRow]
    questions: list[QuestionRow]
    answers: list[tuple[QuestionRow, AnswerRow]]
