"""A live study: the algorithm chooses the pairs, and people or a function judge them."""

import math
import secrets
import sqlite3
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.generator import Maker
from secs_core.algorithms.interface import Algorithm, check_runnable
from secs_core.algorithms.survey import MOST_ITEMS, Survey
from secs_core.experiments.result import Result
from secs_core.experiments.trials import progress_bar
from secs_core.maths.checks import real_number, whole_number
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.studies import answers, reservations, scheduling
from secs_core.studies.calls import Caller, Judge
from secs_core.studies.export import export_votes
from secs_core.studies.header import Header, input_labels, item_labels
from secs_core.studies.judging import MOST_WORKERS, Judging
from secs_core.studies.old_votes import matched_history
from secs_core.studies.question import Progress, Question, verdict_of
from secs_core.studies.replay import new_replay
from secs_core.studies.reservations import PATIENCE
from secs_core.studies.reuse import favoured_side, matched_verdicts, one_sided_arm
from secs_core.studies.rows import ASKED, LEFT_SCORE, Vote
from secs_core.studies.standings import standings_table
from secs_core.studies.state import State
from secs_core.studies.storage import Storage

LARGEST_BATCH = 100_000


class Study:
    """A search among real items for the Borda winner, the top k or the whole order.

    Threads may share a study, and each process may `open` the same file.

    Parameters
    ----------
    items
        Distinct labels, kept as text.
    algorithm
        Ours, a baseline, or your own. Use `Survey` for a crowd of people. The default is
        `Survey(top=1)` if there are `inputs` and at most 200 items, and otherwise `Betting()`.
    path
        A new SQLite file to keep the study in. None keeps it in memory.
    seed
        Fixes the questions and their sides. By default a fresh one is drawn and stored, since
        the guarantee needs the questions to be random.
    history
        Old votes, matched by label: a matrix with counts, a file or DataFrame of votes, or an
        earlier study or its file. They steer the questions, and never count as evidence.
    inputs
        The distinct labels of a test set, kept as text. Each is used once, in a shuffled order:
        for a sheet under `Survey`, and otherwise for a question.
    reuse
        Verdicts on these inputs: an earlier study, its file, its export, or a DataFrame with the
        columns left, right, input and winner. They are matched by label, and are then free. An
        item, an input or a judge that has changed needs a new label, or no `reuse`.
    """

    def __init__(
        self,
        items: Iterable[object],
        algorithm: Algorithm | None = None,
        path: str | Path | None = None,
        seed: int | None = None,
        *,
        history: PreferenceMatrix | pd.DataFrame | Study | str | Path | None = None,
        inputs: Iterable[object] | None = None,
        reuse: Study | pd.DataFrame | str | Path | None = None,
    ) -> None:
        labels, about = item_labels(items), () if inputs is None else input_labels(inputs)
        seed = secrets.randbits(48) if seed is None else whole_number("seed", seed, 0)
        if algorithm is None:
            algorithm = Survey(top=1) if about and len(labels) <= MOST_ITEMS else Betting()
            if history is not None and not algorithm.takes_history:
                warnings.warn(f"history cannot help {algorithm}, and is left out", stacklevel=2)
                history = None
        check_runnable(algorithm, len(labels))
        wins = matched_history(_storage_of(history), labels, algorithm)
        header = Header(uuid.uuid4().hex, labels, algorithm, seed, wins, about)
        verdicts = matched_verdicts(_storage_of(reuse), header)
        replay = new_replay(header)  # a faulty first round is refused before any file is made
        storage = Storage.create(None if path is None else _absolute(path), header, verdicts)
        self._state: State = State(storage, header, replay)

    @classmethod
    def open(cls, path: str | Path, algorithm: Algorithm | Maker | None = None) -> Self:
        """Go on with a stored study. Its answers are replayed and checked.

        A file holds no code, so a study of your own algorithm needs that function as `algorithm`.
        """
        study, storage = cls.__new__(cls), Storage.open(_absolute(path))
        study._state = State(storage, storage.header(algorithm))
        study._state.catch_up()
        return study

    @property
    def labels(self) -> tuple[str, ...]:
        """The items, in the order given."""
        return self._state.header.labels

    @property
    def inputs(self) -> tuple[str, ...]:
        """The test set, which is empty if it has none."""
        return self._state.header.inputs

    @property
    def algorithm(self) -> Algorithm:
        """The settings that the study was started with."""
        return self._state.header.algorithm

    @property
    def id(self) -> str:
        """A random name, which each of its questions carries."""
        return self._state.header.id

    @property
    def ended(self) -> bool:
        """Whether it has its answer, and will ask nothing more."""
        with self._state.lock:
            return self._state.catch_up().ended

    def ask(self, voter: object = None, *, patience: float = PATIENCE) -> Question | None:
        """The next question, which stays next until told. None means that there is none to ask.

        Under `Survey` a `voter` gets the questions of one sheet, and None from then on. Under any
        other algorithm they get a question that nobody else has, or None while none is free. After
        `patience` seconds with no answer, that sheet or question may go to someone else.
        """
        if voter is None:
            return next(iter(scheduling.for_anyone(self._state, 1)), None)
        if not str(voter):
            raise ValueError("a voter's name cannot be empty")
        patience = real_number("patience", patience, 0, math.inf)
        return scheduling.for_voter(self._state, str(voter), patience)

    def ask_many(self, count: int) -> list[Question]:
        """Up to `count` unanswered questions, for a batch. Those already drawn come first."""
        return scheduling.for_anyone(self._state, whole_number("count", count, 0, LARGEST_BATCH))

    def ask_round(self) -> list[Question]:
        """Every question that has been drawn and is still owed, to be answered in any order."""
        with self._state.lock:
            rows = self._state.catch_up().askable() if self.ask() else ()
            return [self._state.question(row) for row in rows]

    def tell(self, question: Question, winner: str | float | None) -> bool:
        """Record `question.left` or `question.right` as the winner, or None for a tie.

        Under `Survey`, a float from 0 to 1 is the left side's share of the win.

        Returns True once the answer is on disk. Returns False, and changes nothing, if the
        question has an answer, has gone to another voter, or was withdrawn by an `undo`.
        """
        key, header = self._state.key(question), self._state.header
        verdict = verdict_of(question, winner, header.algorithm)

        def add(db: sqlite3.Connection) -> bool:
            # Upgrading a file of format 3 may have given the question another input.
            if question.input and (row := answers.find_question(db, key)):
                about = self._state.question(row).input
                if about != question.input and question.input in header.inputs:
                    return False
            return answers.add_answer(db, header, key, verdict, question.voter)

        return self._state.storage.write(add)

    def has_answered(self, question: Question) -> bool:
        """Whether an answer is stored from the voter who was given this question."""
        key = self._state.key(question)
        return self._state.storage.read(lambda db: answers.has_answered(db, key, question.voter))

    def progress(self, voter: object) -> Progress:
        """One voter's votes, and how many their sheet has. Asking this begins no sheet."""
        state, name = self._state, str(voter)

        def read(db: sqlite3.Connection) -> Progress:
            given = state.catch_up().tally.by_voter.get(name, [])
            votes = [(state.question(row, name), answer.winner) for row, answer in given]
            own = reservations.of_voter(db, name)
            if not (own and self.algorithm.uses_sheets):
                return Progress(bool(own or votes), votes, None, False)
            was_replaced = reservations.voter_at(db, own.place) != name
            rest = 0 if was_replaced else len(state.rest_of(own))
            return Progress(True, votes, len(votes) + rest, was_replaced)

        with state.lock:
            return state.storage.read(read)

    def skip(self, question: Question) -> bool:
        """Send a question to the back of the line, and say whether it is still owed.

        It is asked again, because dropping hard pairs would bias the scores.
        """
        owed = self._state.move(question, last=True)
        if owed and question.voter and not self.algorithm.uses_sheets:
            place = question.round, question.position
            scheduling.for_voter(self._state, question.voter, PATIENCE, avoid=place)
        return owed

    def undo(self, question: Question | None = None) -> Question | None:
        """Take back its voter's answer to `question`, or else the latest answer, and ask it again.

        Returns the reopened question. Returns None if there is no such answer, if its sheet has
        gone to another voter, or if questions that were drawn from it are in use.
        """
        state = self._state
        key, voter = (None, None) if question is None else (state.key(question), question.voter)
        gone = state.storage.write(lambda db: answers.remove_answer(db, state.header, key, voter))
        if gone is None:
            return None
        state.move(reopened := state.question(*gone), last=False)
        return reopened

    def run(
        self,
        judge: Judge,
        max_duels: int = 100_000,
        workers: int = 1,
        *,
        until: Callable[[Result], object] | None = None,
        retries: int = 0,
        retry_wait: float = 1.0,
        progress: bool | None = None,
    ) -> Result:
        """Ask `judge(left, right)` until the study ends, or its inputs or budget run out.

        If the judge fails for good, or you press Ctrl-C, this raises. Every finished answer is
        kept, and the other questions stay owed.

        Parameters
        ----------
        judge
            A plain or async function that returns what `tell` takes: the better label, None for a
            tie, or a share. In a study with inputs it is called as `judge(left, right, input)`.
        max_duels
            The budget of the whole study, so repeating a call after a crash spends only what is
            left. An algorithm that plans for a budget, and was given none, keeps the first.
        workers
            The most calls to have out at once.
        until
            A function of the result so far. The run stops once it returns something true. Under
            `Survey` that replaces the study's own end, so the run may go past it.
        retries, retry_wait
            How often to try a question again if the judge raises or returns something else,
            and the seconds before the first retry. The wait doubles each time, up to a minute.
        progress
            Show a bar: at once if True, never if False, and after a second if None.
        """
        if not callable(judge):
            raise TypeError(f"judge must be a function of two labels, not {judge!r}")
        if not (until is None or callable(until)):
            raise TypeError(f"until must be a function of the result so far, not {until!r}")
        max_duels = whole_number("max_duels", max_duels, 0)
        workers = whole_number("workers", workers, 1, MOST_WORKERS)
        retries = whole_number("retries", retries, 0)
        retry_wait = real_number("retry_wait", retry_wait, 0, math.inf, "[)")
        caller = Caller(judge, self.algorithm, retries, retry_wait, threading.Event())
        if self.algorithm.needs_budget:
            self._state.storage.budget(offer=max_duels)
        with self._state.lock:
            stored = self._state.catch_up().answers
        with progress_bar(progress, "duel", total=max(stored, max_duels), initial=stored) as bar:
            Judging(self._state, caller, workers, until).run(max_duels, bar)
        result = replace(self.result(), max_duels=max_duels)
        if until and result.duels < max_duels and not result.basis.stop:
            return replace(result, basis=result.basis._replace(stop="`until` stopped the run"))
        return result

    def result(self) -> Result:
        """The outcome so far. Its `duels` counts every answer, those of open rounds too."""
        with self._state.lock:
            result = self._state.catch_up().result()
        if not (basis := result.basis).reused:
            return result
        one_sided, favoured = self._reused_sides
        if one_sided is None:
            basis = basis._replace(favoured_side=basis.favoured_side or favoured)
        elif basis.favoured_side:
            flaw = "the judge favours a side, and the reused verdicts did not have random sides"
            basis = basis._replace(flaw=flaw)
        return replace(result, basis=basis._replace(one_sided=one_sided))

    @cached_property
    def _reused_sides(self) -> tuple[int | None, tuple[str, float] | None]:
        return self._state.storage.read(lambda db: (one_sided_arm(db), favoured_side(db)))

    def standings(self) -> pd.DataFrame:
        """A row for each item, the leader first: status, estimated score, wins, ties, losses, rank.

        `rank` says in words what is known of an item's place. A result with `bounds` ranks every
        item, and adds the columns of `Result.leaderboard`. The estimates are not proven.
        """
        with self._state.lock:
            return standings_table(self.result(), self._state.catch_up().tally.records)

    def votes(self) -> pd.DataFrame:
        """The answers in the order given: left, right, winner ("left", "right", "tie"), round.

        The columns `voter`, `input`, `kind` and `share` follow, each if it has anything to say. The
        kind is "asked" or "reused". The share is the left side's, if any verdict was graded.
        """
        table = pd.DataFrame(self._state.storage.votes(), columns=list(Vote._fields))
        needless = {
            "voter": table["voter"].isna().all(),
            "input": not self.inputs,
            "kind": (table["kind"] == ASKED).all(),
            "share": table["share"].isna().all(),
        }
        table["share"] = table["share"].astype(float).fillna(table["winner"].map(LEFT_SCORE))
        return table.drop(columns=[name for name, drop in needless.items() if drop])

    def export(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write `votes()` to a .csv file, for a spreadsheet or `read_votes`.

        It replaces an earlier export of votes on these items, and any other only if `overwrite`.
        """
        target = _absolute(path)
        if target.suffix.lower() != ".csv" or target == self._state.storage.path:
            raise ValueError(f"export needs a .csv file other than the study's own, not {path}")
        export_votes(self.votes(), self.labels, target, overwrite)

    def close(self) -> None:
        """Let go of the file. Nothing is lost by never calling this."""
        self._state.storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        seed = self._state.header.seed
        return f"<Study of {len(self.labels)} items: {self.algorithm}, seed {seed}>"


def _storage_of(source: object) -> object:
    return source._state.storage if isinstance(source, Study) else source


def _absolute(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()
