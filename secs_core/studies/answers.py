"""Adding an answer to a study's file and taking one back. Neither needs to run the algorithm.

Each function is part of its caller's transaction.
"""

import sqlite3
import time

from secs_core.studies import reservations
from secs_core.studies.header import Header
from secs_core.studies.rows import (
    ADVICE,
    ASKED,
    REUSED,
    AnswerRow,
    Place,
    QuestionKey,
    QuestionRow,
    Verdict,
)

_AT = "round = ? AND position = ?"
_IS_QUESTION = f"{_AT} AND left_arm = ? AND right_arm = ?"


def find_question(db: sqlite3.Connection, key: QuestionKey) -> QuestionRow | None:
    """None if an undo has withdrawn it."""
    found = db.execute(f"SELECT * FROM questions WHERE {_IS_QUESTION}", key).fetchone()
    return QuestionRow(*found) if found else None


def has_answered(db: sqlite3.Connection, key: QuestionKey, voter: str | None) -> bool:
    given = [each for each in _answers_at(db, key[:2]) if each.kind in (ASKED, ADVICE)]
    return any(each.voter == voter for each in given) and find_question(db, key) is not None


def add_answer(
    db: sqlite3.Connection, header: Header, key: QuestionKey, verdict: Verdict, voter: str | None
) -> bool:
    """Store an answer if its question is still owed, and is this voter's. Say whether it was."""
    place, bet = key[:2], header.bet_of(key[:2])
    is_closed = any(answer.kind != ADVICE for answer in _answers_at(db, place))
    if is_closed or find_question(db, key) is None:
        return False
    if voter is not None and (owner := reservations.voter_at(db, bet)) != voter:
        # A batch's questions have no owner until a voter answers one. Nobody gets a second sheet.
        if owner or (header.algorithm.uses_sheets and reservations.of_voter(db, voter)):
            return False
        reservations.reserve(db, bet, voter, reservations.PATIENCE)
    _insert(db, place, verdict, voter, ASKED)
    db.execute(f"DELETE FROM reservations WHERE {_AT}", place)
    renewal = time.time(), *bet, voter
    db.execute(f"UPDATE reservations SET since = ? WHERE {_AT} AND owner = ?", renewal)
    return True


def reuse_verdict(db: sqlite3.Connection, question: QuestionRow) -> None:
    """Answer a question from an earlier verdict, if there is one. The same sides come first."""
    query = "SELECT winner, share FROM verdicts WHERE left_arm = ? AND right_arm = ? AND input = ?"
    if found := db.execute(query, (question.left, question.right, question.input)).fetchone():
        _insert(db, question.place, Verdict(*found), None, REUSED)
    elif found := db.execute(query, (question.right, question.left, question.input)).fetchone():
        _insert(db, question.place, Verdict(*found).swapped(), None, REUSED)


def remove_answer(
    db: sqlite3.Connection, header: Header, key: QuestionKey | None, voter: str | None
) -> tuple[QuestionRow, str | None] | None:
    """Remove a voter's answer to a question, or else the latest. Return its question and voter."""
    found = db.execute(
        "SELECT number, voter, questions.* FROM answers JOIN questions USING (round, position) "
        f"WHERE kind = '{ASKED}' "
        + (f"AND voter IS ? AND {_IS_QUESTION} " if key else "")
        + "ORDER BY number DESC LIMIT 1",
        (voter, *key) if key else (),
    ).fetchone()
    if found is None:
        return None
    (number, voter), question = found[:2], QuestionRow(*found[2:])
    bet = header.bet_of(question.place)
    if header.algorithm.uses_sheets:
        if voter and reservations.voter_at(db, bet) != voter:
            return None
        db.execute("UPDATE reservations SET since = ? WHERE owner = ?", (time.time(), voter))
    elif not _withdraw_dependents(db, question.round, voter):
        return None
    elif voter:
        reservations.release(db, voter)
        reservations.reserve(db, bet, voter, reservations.PATIENCE)
    db.execute("DELETE FROM answers WHERE number = ?", (number,))
    db.execute("UPDATE study SET undos = undos + 1")
    return question, voter


def _answers_at(db: sqlite3.Connection, place: Place) -> list[AnswerRow]:
    return [AnswerRow(*row) for row in db.execute(f"SELECT * FROM answers WHERE {_AT}", place)]


def _insert(
    db: sqlite3.Connection, place: Place, verdict: Verdict, voter: str | None, kind: str
) -> None:
    db.execute(
        "INSERT INTO answers (round, position, winner, share, voter, kind) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        (*place, *verdict, voter, kind),
    )


def _withdraw_dependents(db: sqlite3.Connection, t: int, voter: str | None) -> bool:
    """Delete the rounds that were drawn after round t was settled, unless they are in use."""
    query = "SELECT round FROM rounds WHERE round > :t AND round - lag > :t ORDER BY round LIMIT 1"
    if (first := db.execute(query, {"t": t}).fetchone()) is None:
        return True
    query = f"SELECT 1 FROM answers WHERE round >= ? AND kind != '{REUSED}' LIMIT 1"
    if db.execute(query, first).fetchone():
        return False
    for each in reservations.from_round(db, first[0]):
        # A voter may answer long after the reservation has lapsed.
        if each.owner != voter and (each.process is None or each.stands()):
            return False
    for table in ("reservations", "answers", "questions", "rounds"):
        db.execute(f"DELETE FROM {table} WHERE round >= ?", first)
    return True
