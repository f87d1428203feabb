"""A sheet or a question that is out with someone is reserved, so that nobody else is given it.

A later reservation of the same place replaces an earlier one. Those of sheets are never deleted,
since they record who has had a sheet.
"""

import os
import sqlite3
import time
from typing import NamedTuple

import psutil

from secs_core.databases import format_version
from secs_core.studies.rows import Place

PATIENCE = 300  # seconds

# The names of this process's calls of `Study.run` that have not returned.
RUNNING: set[str] = set()


class Reservation(NamedTuple):
    round: int
    position: int
    owner: str  # a voter, or a call of `Study.run`
    since: float  # when it was made, or last had an answer
    patience: float
    process: int | None  # of a run, whose reservations end with it

    @property
    def place(self) -> Place:
        return self.round, self.position

    def stands(self) -> bool:
        """Once it does not, the place may go to someone else."""
        if time.time() - self.since >= self.patience:
            return False
        if self.process is None:
            return True
        if self.process == os.getpid():
            return self.owner in RUNNING
        try:
            return bool(psutil.Process(self.process).status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return psutil.pid_exists(self.process)


def reserve(
    db: sqlite3.Connection, place: Place, owner: str, patience: float, process: int | None = None
) -> None:
    row = Reservation(*place, owner, time.time(), patience, process)
    db.execute("INSERT INTO reservations VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)


def release(db: sqlite3.Connection, owner: str) -> None:
    db.execute("DELETE FROM reservations WHERE owner = ?", (owner,))


def from_round(db: sqlite3.Connection, first: int) -> list[Reservation]:
    """The voters' and the runs' latest for each place, lapsed ones too."""
    latest = (
        "SELECT max(number) FROM reservations WHERE round >= ? "
        "GROUP BY round, position, process IS NULL"
    )
    return _where(db, f"number IN ({latest})", first)


def of_runs(db: sqlite3.Connection) -> list[Reservation]:
    return _where(db, "process IS NOT NULL")


def of_voter(db: sqlite3.Connection, voter: str) -> Reservation | None:
    """Their latest, which someone else may have replaced."""
    return next(reversed(_where(db, "owner = ?", voter)), None)


def voter_at(db: sqlite3.Connection, place: Place) -> str | None:
    found = _where(db, "round = ? AND position = ? AND process IS NULL", *place)
    return found[-1].owner if found else None


def _where(db: sqlite3.Connection, condition: str, *values: object) -> list[Reservation]:
    if format_version(db) < 4:
        return []
    rows = db.execute(f"SELECT * FROM reservations WHERE {condition}", values)
    return [Reservation(*row[1:]) for row in sorted(rows)]
