"""Where a study stands, worked out by playing its stored rows through the algorithm's rule.

Bets are paid in the order in which they were drawn, whenever their answers arrive. Otherwise a
judge that is quicker when one side wins would get that side's wins counted first.
"""

import copy
import random
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import cast

import numpy as np

from secs_core.algorithms.interface import Overlapping, Rule, Sheets, Steerable
from secs_core.experiments.outcome import Basis
from secs_core.experiments.result import Result
from secs_core.maths.matrix import Floats, Ints
from secs_core.studies.header import Header, shuffled_inputs
from secs_core.studies.rows import (
    ADVICE,
    PASSED,
    REUSED,
    AnswerRow,
    Bookmark,
    News,
    Place,
    QuestionRow,
    RoundRow,
)
from secs_core.studies.tally import Tally


def new_replay(header: Header, undos: int = 0) -> Replay:
    return (SheetReplay if header.algorithm.uses_sheets else RoundReplay)(header, undos)


@dataclass
class OpenRound:
    row: RoundRow
    pairs: Ints
    order: list[int]  # its duels, in the order of asking
    design: Floats | None = None  # kept only if earlier rounds are to be settled first
    scores: dict[int, float | None] = field(default_factory=dict)  # by duel; None if passed over

    def outcomes(self) -> tuple[Ints, Floats]:
        """The pairs and scores of the answers before the first that is owed."""
        given = takewhile(self.scores.__contains__, self.order)
        duels = sorted(duel for duel in given if self.scores[duel] is not None)
        return self.pairs[duels], np.array([self.scores[duel] for duel in duels])


class Replay(ABC):
    """The rule's state and the questions that are owed. It learns only from stored rows."""

    drawn_ahead = 0  # the questions that cannot count until the first open round is settled

    def __init__(self, header: Header, undos: int) -> None:
        self.rule = header.algorithm.start(len(header.labels), header.seed)
        if header.history is not None:
            cast(Steerable, self.rule).steer(header.history)
        self.bookmark = Bookmark(undos)
        self.tally = Tally(header)
        self.owed: OrderedDict[Place, QuestionRow] = OrderedDict()  # in the order to ask
        self._header, self._algorithm = header, header.algorithm
        self._open: dict[int, OpenRound] = {}  # by round, the oldest first
        self._bets_on: Counter[int] = Counter()  # by input
        self._inputs_gone = 0  # from the start of their shuffled order

    @property
    def ended(self) -> bool:
        return self.rule.ended

    @property
    def answers(self) -> int:
        return self.tally.kinds.total()

    @property
    def can_draw(self) -> bool:
        """Whether another round can start now."""
        return not self._uses_every_input

    @property
    def ran_out(self) -> bool:
        """Whether its inputs leave nothing to ask."""
        return self._uses_every_input and not any(self.askable())

    def askable(self, among: Iterable[QuestionRow] | None = None) -> Iterator[QuestionRow]:
        """The questions that are owed, less any that lack an input of their own."""
        for question in self.owed.values() if among is None else among:
            has_input = question.input is not None and self._bets_on[question.input] == 1
            if question.place in self.owed and (has_input or not self._header.inputs):
                yield question

    def plan_round(self) -> tuple[RoundRow, list[QuestionRow]]:
        """The next round and its questions, in random order and with random sides."""
        t, unused, inputs = self.bookmark.round + 1, self._unused_inputs(), {}
        # Python promises this stream for ever, so neither a restart nor an undo redraws a round.
        uniform = random.Random(f"study {self._header.seed}, round {t}").random
        draw, questions = uniform(), []
        duels = sorted(enumerate(self.rule.pairs(draw).tolist()), key=lambda _: uniform())
        for position, (duel, (a, b)) in enumerate(duels):
            left, right = (a, b) if uniform() < 0.5 else (b, a)
            if (bet := self._header.bet_of((t, position))) not in inputs:
                inputs[bet] = next(unused, None)
            questions.append(QuestionRow(t, position, left, right, duel, inputs[bet]))
        return RoundRow(t, draw, self._lag), questions

    def read(self, news: News) -> None:
        """Take in new rows, and refuse any that the rule would not have led to."""
        questions = defaultdict(list)
        for question in news.questions:
            questions[question.round].append(question)
        upcoming = deque(news.rounds)

        def move_on() -> None:
            while True:
                if upcoming and upcoming[0].lag == self._lag:
                    row = upcoming.popleft()
                    self._open[row.round] = self._begin(row, questions[row.round])
                elif not self._settle_oldest():
                    return

        move_on()
        for question, answer in news.answers:
            if answer.kind != ADVICE and self.owed.pop(question.place, None) is None:
                raise self._mismatch(answer.round)
            self.tally.add(question, answer)
            self._take(question, answer)
            self.bookmark = Bookmark(self.bookmark.undos, self.bookmark.round, answer.number)
            move_on()
        if upcoming:
            raise self._mismatch(upcoming[0].round)

    def result(self) -> Result:
        """The outcome so far. Its `duels` counts every answer, those of open rounds too."""
        header, kinds, outlook = self._header, self.tally.kinds, self._outlook()
        return replace(
            Result.of(self.rule, header.labels, header.algorithm, header.seed, None),
            duels=self.answers,
            waiting=self.answers - kinds[ADVICE] - outlook.duels,
            leader=outlook.leader,
            margin=outlook.margin,
            order=outlook.order,
            estimates=tuple(outlook.estimates.tolist()),
            basis=self._basis()._replace(
                reused=kinds[REUSED],
                late=kinds[ADVICE],
                inputs=len(self.tally.bet_of_input) if header.inputs else None,
                stop="The inputs ran out" if self.ran_out else "",
            ),
        )

    @property
    def _lag(self) -> int:
        return 0

    def _begin(self, row: RoundRow, questions: list[QuestionRow]) -> OpenRound:
        t, draw, _ = row
        if t != self.bookmark.round + 1 or not 0 <= draw < 1:
            raise self._mismatch(t)
        pairs = self.rule.pairs(draw)
        asked = sorted((q.duel, sorted((q.left, q.right))) for q in questions)
        if asked != list(enumerate(map(sorted, pairs.tolist()))):
            raise self._mismatch(t)
        self.owed.update((q.place, q) for q in questions)
        inputs = {self._header.bet_of(q.place): q.input for q in questions}
        self._bets_on.update(about for about in inputs.values() if about is not None)
        self.bookmark = self.bookmark._replace(round=t)
        return OpenRound(row, pairs, [q.duel for q in questions])

    def _score(self, question: QuestionRow, answer: AnswerRow) -> float:
        """That of the arm which the rule lists first, on whichever side it was shown."""
        is_left = self._open[question.round].pairs[question.duel, 0] == question.left
        return answer.score if is_left else 1 - answer.score

    @abstractmethod
    def _take(self, question: QuestionRow, answer: AnswerRow) -> None: ...

    @abstractmethod
    def _basis(self) -> Basis: ...

    def _settle_oldest(self) -> bool:
        """Give the rule the oldest open round if it is due, and say whether it was."""
        return False

    def _outlook(self) -> Rule:
        """The rule, with every answer that it can count."""
        return self.rule

    @property
    def _uses_every_input(self) -> bool:
        return 0 < len(self._header.inputs) == len(self._bets_on)

    def _unused_inputs(self) -> Iterator[int]:
        order = shuffled_inputs(self._header.seed, len(self._header.inputs))
        while self._inputs_gone < len(order) and order[self._inputs_gone] in self._bets_on:
            self._inputs_gone += 1
        return (int(about) for about in order[self._inputs_gone :] if about not in self._bets_on)

    def _mismatch(self, t: int) -> ValueError:
        return ValueError(
            f"round {t} of this study does not follow from the answers before it. Either the file "
            f"was edited or damaged, or {self._algorithm.name} has changed or takes chances from "
            "outside its `rng`. Any SQLite client can still read the file's `votes` view."
        )


class SheetReplay(Replay):
    """Sheets depend on no answer, so any number may be open, and every answer counts at once."""

    def _begin(self, row: RoundRow, questions: list[QuestionRow]) -> OpenRound:
        sheet = super()._begin(row, questions)
        cast(Sheets, self.rule).begin(sheet.pairs)
        return sheet

    def _take(self, question: QuestionRow, answer: AnswerRow) -> None:
        sheet, duel = self._open[question.round], question.duel
        sheet.scores[duel] = score = self._score(question, answer)
        cast(Sheets, self.rule).answer(question.round - 1, np.array([duel]), np.array([score]))
        if len(sheet.scores) == len(sheet.order):
            del self._open[question.round]
            self.tally.finished.update([answer.voter] if answer.voter else [])

    def _basis(self) -> Basis:
        needed = None if self.ended else cast(Sheets, self.rule).sheets_needed()
        return self.tally.basis()._replace(more_sheets=needed)


class RoundReplay(Replay):
    """Rounds are planned from earlier answers, so each counts only once those before it have."""

    def __init__(self, header: Header, undos: int) -> None:
        super().__init__(header, undos)
        # Late votes, by the round at whose end they steer the rule: left, right and left's score.
        self._advice: defaultdict[int | None, list[tuple[int, int, float]]] = defaultdict(list)
        self._preview: tuple[int, Rule] | None = None
        self._final_basis: Basis | None = None

    @property
    def can_draw(self) -> bool:
        return self._may_begin and super().can_draw

    @property
    def _may_begin(self) -> bool:
        return not self.ended and (self._algorithm.overlaps or not self._open)

    @property
    def _lag(self) -> int:
        return len(self._open)

    def _begin(self, row: RoundRow, questions: list[QuestionRow]) -> OpenRound:
        if not self._may_begin:
            raise self._mismatch(row.round)
        begun = super()._begin(row, questions)
        if self._header.inputs and self._algorithm.overlaps:
            # Such a round can be cut short, where the inputs ran out.
            begun.order = [q.duel for q in questions if q.input is not None]
        if row.lag:
            begun.design = cast(Overlapping, self.rule).design
            self.drawn_ahead += len(begun.order)
        return begun

    def _take(self, question: QuestionRow, answer: AnswerRow) -> None:
        if answer.kind == ADVICE:
            self._advice[answer.heeded_in].append((question.left, question.right, answer.score))
        else:
            score = None if answer.kind == PASSED else self._score(question, answer)
            self._open[question.round].scores[question.duel] = score

    def _settle_oldest(self) -> bool:
        oldest = self._oldest()
        if oldest is None or len(oldest.scores) < len(oldest.order) or self.ended:
            return False
        for late in self._advice.pop(oldest.row.round, []) if self._algorithm.takes_history else []:
            cast(Steerable, self.rule).advise(*late)
        pairs, scores = oldest.outcomes()
        if self._algorithm.overlaps:
            cast(Overlapping, self.rule).settle(pairs, scores, oldest.design)
        else:
            self.rule.update(oldest.row.draw, scores)
        del self._open[oldest.row.round]
        if following := self._oldest():
            self.drawn_ahead -= len(following.order)
        if self.ended:  # later answers count for nothing, so they leave the verdict as it is
            self._final_basis = self.tally.basis()
        return True

    def _basis(self) -> Basis:
        return self._final_basis or self.tally.basis()

    def _outlook(self) -> Rule:
        """The rule as if the oldest open round stopped at its first gap.

        A budget usually ends inside a round, and its last answers should not be wasted. But each
        look forgets the last, so a rule with bounds takes none: a proven rank must stay proven.
        """
        may_look = self._algorithm.overlaps and self.rule.bounds is None and not self.ended
        if not (may_look and (oldest := self._oldest()) and len(oldest.outcomes()[1])):
            return self.rule
        if self._preview is None or self._preview[0] != self.bookmark.answer:
            self._preview = self.bookmark.answer, copy.deepcopy(self.rule)
            cast(Overlapping, self._preview[1]).settle(*oldest.outcomes(), oldest.design)
        return self._preview[1]

    def _oldest(self) -> OpenRound | None:
        return next(iter(self._open.values()), None)
