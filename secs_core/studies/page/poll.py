"""A study as it is put to people. All that it must remember is in the file, so it may restart."""

import hashlib
import hmac
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd

from secs_core.experiments.result import Result
from secs_core.studies.page.images import Images
from secs_core.studies.question import Progress, Question
from secs_core.studies.study import Study

# A text that is longer than this, or a picture that is wider for its height, needs a phone's width.
LONG_TEXT, WIDE_PICTURE = 60, 1.6


class Ballot(NamedTuple):
    """What one voter is to see. "past" is a page on which they have voted, as after Back."""

    stage: Literal["start", "question", "past", "wait", "finished", "replaced", "result"]
    progress: Progress
    question: Question | None = None
    result: Result | None = None


@dataclass(frozen=True)
class Poll:
    """Its methods may wait for the disk, so the server calls them from threads."""

    study: Study
    images: Images
    prompt: str
    patience: float
    votes_each: int  # the questions of a sheet, or without sheets a limit. 0 is no limit

    def secret(self, purpose: str) -> str:
        """Made from the study's random id, which no page shows, so links outlive a restart."""
        return hmac.digest(self.study.id.encode(), purpose.encode(), hashlib.sha256)[:12].hex()

    @cached_property
    def is_wide(self) -> bool:
        """Decided once for all the pairs, so that the buttons stay where they are."""
        if self.images.digests:
            return self.images.widest > WIDE_PICTURE
        return max(map(len, self.study.labels)) > LONG_TEXT

    def ballot(self, voter: str, votes_seen: int | None) -> Ballot:
        """`votes_seen` is how many votes they had cast when they were first shown this page."""
        progress = self.study.progress(voter)
        if self.study.ended:
            return Ballot("result", progress, result=self.study.result())
        if not progress.has_begun:
            return Ballot("start", progress)
        if progress.was_replaced:
            return Ballot("replaced", progress)
        if votes_seen is not None and votes_seen < len(progress.votes):
            return Ballot("past", progress, progress.votes[-1][0])
        if self._has_finished(progress):
            return Ballot("finished", progress)
        question = self.study.ask(voter, patience=self.patience)
        return Ballot("question" if question else "wait", progress, question)

    def start(self, voter: str) -> bool:
        """Begin a voter's sheet. False means that no question is free."""
        if self.study.progress(voter).has_begun:
            return True
        return bool(self.study.ask(voter, patience=self.patience)) or self.study.ended

    def vote(self, question: Question, side: str) -> bool:
        """Say whether the voter's answer is stored, be it now or by an earlier tap."""
        winner = {"left": question.left, "tie": None, "right": question.right}[side]
        may_vote = not self._has_finished(self.study.progress(question.voter))
        return (may_vote and self.study.tell(question, winner)) or self.study.has_answered(question)

    def undo(self, question: Question) -> bool:
        """Say whether the vote is gone, be it now or by an earlier tap."""
        # Not once the result is on show: people would take back the votes that displease them.
        if not self.study.ended:
            self.study.undo(question)
        return not self.study.has_answered(question)

    def standings(self) -> tuple[Result, pd.DataFrame]:
        with self._watched._state.lock:
            return self._watched.result(), self._watched.standings()

    def _has_finished(self, progress: Progress) -> bool:
        limit = progress.total or self.votes_each
        return 0 < limit <= len(progress.votes)

    @cached_property
    def _watched(self) -> Study:
        """A second handle, so that no voter waits for the standings of many items."""
        return Study.open(str(self.study._state.storage.path))
