"""Plain counts of a study's answers, whatever the algorithm has made of them."""

import math
from collections import Counter, defaultdict

from secs_core.experiments.outcome import Basis
from secs_core.studies.header import Header
from secs_core.studies.rows import (
    ASKED,
    LEFT_SCORE,
    PASSED,
    AnswerRow,
    Place,
    QuestionRow,
)

SIDE_ERRORS = 4  # standard errors. Chance passes them in few studies, however often one looks


class SideBias:
    """Whether a judge favours a side. With random sides, a fair judge's leanings cancel out."""

    def __init__(self) -> None:
        self._lean = self._squares = 0.0  # sums of the left side's score less a half
        self._decided = 0

    def add(self, score: float) -> None:
        self._lean += score - 0.5
        self._squares += (score - 0.5) ** 2
        self._decided += score != 0.5

    @property
    def favoured(self) -> tuple[str, float] | None:
        """The side, and its share of the wins, if chance cannot explain that."""
        if abs(self._lean) <= SIDE_ERRORS * math.sqrt(self._squares):
            return None
        return "left" if self._lean > 0 else "right", 0.5 + abs(self._lean) / self._decided


class Tally:
    def __init__(self, header: Header) -> None:
        self.records = [{1.0: 0, 0.5: 0, 0.0: 0} for _ in header.labels]  # wins, ties and losses
        self.kinds: Counter[str] = Counter()
        self.by_voter: defaultdict[str, list[tuple[QuestionRow, AnswerRow]]] = defaultdict(list)
        self.finished: set[str] = set()  # the voters who gave a sheet its last answer
        self.bet_of_input: dict[int, Place] = {}
        self._header = header
        self._ties = self._unnamed = self._most_votes = 0
        self._sides = SideBias()
        self._flaw = ""

    def add(self, question: QuestionRow, answer: AnswerRow) -> None:
        if answer.kind == PASSED:
            self._flaw = "the study went on without an answer that was slow to come"
            return
        self.kinds[answer.kind] += 1
        self.records[question.left][LEFT_SCORE[answer.winner]] += 1
        self.records[question.right][1 - LEFT_SCORE[answer.winner]] += 1
        self._ties += answer.winner == "tie"
        if answer.kind == ASKED:  # a reused verdict may have been given with the sides swapped
            self._sides.add(answer.score)
            self._unnamed += answer.voter is None
        if answer.voter is not None:
            self.by_voter[answer.voter].append((question, answer))
            self._most_votes = max(self._most_votes, len(self.by_voter[answer.voter]))
        bet = self._header.bet_of(question.place)
        if question.input is not None and self.bet_of_input.setdefault(question.input, bet) != bet:
            self._flaw = "an input was used more than once. Start a new study with sc.Survey"

    def basis(self) -> Basis:
        flaw, answers = self._flaw, self.kinds.total()
        repeats = len(self.by_voter) > 1 and self._most_votes > 1
        if repeats and not self._header.algorithm.uses_sheets:
            flaw = (
                f"{self._header.algorithm.name} takes every vote for a new person's, and someone "
                "voted more than once. For a crowd, use sc.Survey"
            )
        return Basis(
            tie_share=self._ties / answers if answers else 0,
            favoured_side=self._sides.favoured,
            voters=len(self.by_voter),
            finished=len(self.finished),
            unnamed=self._unnamed,
            flaw=flaw,
        )
