"""Which of a study's questions to ask next: for anyone, for one voter, or for a run."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from secs_core.studies import reservations
from secs_core.studies.answers import reuse_verdict
from secs_core.studies.question import Question
from secs_core.studies.replay import Replay
from secs_core.studies.rows import Place, QuestionRow
from secs_core.studies.state import State

# Seconds after which another `Study.run` may ask a question again, if its call has not returned.
CALL_PATIENCE = 600
# Betting learns nothing while its oldest question lacks an answer. So that one hung call cannot
# waste the budget, at most this many later questions are drawn for each call in progress.
MOST_AHEAD = 32


def for_anyone(state: State, most: int) -> list[Question]:
    """The first questions in line, reserved or not."""
    with state.lock:
        replay = state.catch_up()
        rows = [] if replay.ended else list(islice(replay.askable(), most))
        if len(rows) < most and not replay.ended:  # only drawing a round needs a write
            rows = state.exclusively(lambda db: list(islice(_in_line(state, db), most)))
        return [state.question(row) for row in rows]


def for_voter(
    state: State, voter: str, patience: float, avoid: Place | None = None
) -> Question | None:
    """The next question of the voter's own bet. A voter who has none takes the first free one."""
    bet_of = state.header.bet_of

    def choose(db: sqlite3.Connection) -> QuestionRow | None:
        replay, own = state.catch_up(), reservations.of_voter(db, voter)
        if replay.ended:
            return None
        rest = state.rest_of(own) if own and reservations.voter_at(db, own.place) == voter else []
        if own and own.patience != patience:
            db.execute("UPDATE reservations SET patience = ? WHERE owner = ?", (patience, voter))
        if own and state.header.algorithm.uses_sheets:
            return rest[0] if rest else None
        if rest and rest[0].place != avoid:
            return rest[0]
        out = reservations.from_round(db, min(replay.owed, default=(replay.bookmark.round,))[0])
        taken = {avoid, *(bet_of(each.place) for each in out if each.stands())}
        if free := next((q for q in _in_line(state, db) if bet_of(q.place) not in taken), None):
            reservations.release(db, voter)
            reservations.reserve(db, bet_of(free.place), voter, patience)
            return free
        return rest[0] if rest else None

    row = state.exclusively(choose)
    return state.question(row, voter) if row else None


def for_run(
    state: State,
    run: str,
    most: int,
    out: Collection[Place],
    budget: int,
    is_done: Callable[[Replay], bool],
) -> list[Question]:
    """Questions for a run's workers. Every run's calls count against the budget.

    Voters' reservations are ignored, so that no run waits for someone who has walked away.
    """

    def choose(db: sqlite3.Connection) -> list[QuestionRow]:
        calls = {each.place for each in reservations.of_runs(db) if each.stands()}.union(out)
        ahead, chosen = MOST_AHEAD * (len(calls) + most), list[QuestionRow]()

        def is_over(replay: Replay) -> bool:
            return replay.answers + len(calls) >= budget or is_done(replay)

        for question in _in_line(state, db, is_over, ahead):
            if question.place not in calls:
                reservations.reserve(db, question.place, run, CALL_PATIENCE, os.getpid())
                calls.add(question.place)
                chosen.append(question)
            if len(chosen) == most:
                break
        return chosen

    return [state.question(row) for row in state.exclusively(choose)]


def _in_line(
    state: State,
    db: sqlite3.Connection,
    is_over: Callable[[Replay], bool] = lambda replay: replay.ended,
    most_ahead: float = float("inf"),
) -> Iterator[QuestionRow]:
    """The questions that are owed, and then those of new rounds, which are drawn as needed."""
    replay = state.catch_up()
    line = replay.askable()
    while not is_over(replay):
        if question := next(line, None):
            yield question
        elif replay.can_draw and replay.drawn_ahead < most_ahead:
            row, questions = replay.plan_round()
            state.storage.add_round(row, questions)
            for question in questions if state.header.inputs else ():
                reuse_verdict(db, question)
            replay = state.catch_up()
            line = replay.askable(questions)
        else:
            return
