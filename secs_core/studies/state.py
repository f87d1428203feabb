"""A study's file, with the algorithm's state kept in step with it.

The state is in memory, as a `Replay`. Others may write to the file at any time, so before each use
we read whatever is new there.
"""

import sqlite3
import threading
from collections.abc import Callable

from secs_core.studies.header import Header
from secs_core.studies.question import Question
from secs_core.studies.replay import Replay, new_replay
from secs_core.studies.reservations import Reservation
from secs_core.studies.rows import Bookmark, QuestionKey, QuestionRow
from secs_core.studies.storage import Storage


class State:
    """Threads may share it, and other processes may have their own on the same file."""

    def __init__(self, storage: Storage, header: Header, replay: Replay | None = None) -> None:
        self.storage, self.header, self._replay = storage, header, replay
        self.lock = threading.RLock()  # hold it while using a replay
        self.arms = {label: arm for arm, label in enumerate(header.labels)}

    def key(self, question: Question) -> QuestionKey:
        if not isinstance(question, Question):
            ended = ", which `ask` returns once the study has ended" if question is None else ""
            raise TypeError(f"expected a Question from `ask`, not {question!r}{ended}")
        left, right = self.arms.get(question.left), self.arms.get(question.right)
        if question.study_id != self.header.id or left is None or right is None:
            raise ValueError(f"{question} belongs to another study")
        return question.round, question.position, left, right

    def question(self, row: QuestionRow, voter: str | None = None) -> Question:
        left, right = self.header.labels[row.left], self.header.labels[row.right]
        about = None if row.input is None else self.header.inputs[row.input]
        return Question(left, right, *row.place, self.header.id, voter, about)

    def rest_of(self, reservation: Reservation) -> list[QuestionRow]:
        """The questions of a sheet, or the one question, that are still to be asked."""
        line = self.catch_up().askable()
        return [row for row in line if self.header.bet_of(row.place) == reservation.place]

    def catch_up(self) -> Replay:
        """The replay, brought up to date with the file."""
        if self.header.algorithm.needs_budget:
            if (budget := self.storage.budget()) is None:
                return new_replay(self.header)
            self.header = self.header._replace(algorithm=self.header.algorithm.with_budget(budget))
            self._replay = None
        news = self.storage.news(self._replay.bookmark if self._replay else Bookmark())
        # Set aside while it changes: after an error or Ctrl-C it is rebuilt from the file.
        replay, self._replay = self._replay, None
        if replay is None or replay.bookmark.undos != news.undos:
            replay = new_replay(self.header, news.undos)
        replay.read(news)
        self._replay = replay
        return replay

    def move(self, question: Question, last: bool) -> bool:
        """Put a question first or last in line, and say whether it is owed at all."""
        key = self.key(question)
        with self.lock:
            replay = self.catch_up()
            if replay.ended or replay.owed.get(key[:2], ())[:4] != key:
                return False
            replay.owed.move_to_end(key[:2], last)
            return True

    def exclusively[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` in one transaction, while no other thread or process can write."""
        with self.lock:
            try:
                return self.storage.write(work)
            except BaseException:
                self._replay = None  # it may have read a round that was then rolled back
                raise
