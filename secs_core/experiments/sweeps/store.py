"""A sweep's finished trials, in an SQLite file that survives a kill at any moment."""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from secs_core.databases import Database, check_file, format_version
from secs_core.experiments.sweeps.grid import Finished
from secs_core.experiments.trials import COLUMNS, Row

APPLICATION_ID = int.from_bytes(b"SECw")
# The columns that formats 2 and 3 added. An older file gains them with its first new trial.
_ADDED = ("margin REAL", "ended INTEGER")
FORMAT = 1 + len(_ADDED)

_CREATE = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE points (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE)",
    """CREATE TABLE trials (
    point INTEGER NOT NULL REFERENCES points,
    trial INTEGER NOT NULL,
    winner INTEGER,
    correct INTEGER NOT NULL,
    duels INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    leader INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    margin REAL,
    ended INTEGER,
    PRIMARY KEY (point, trial)) WITHOUT ROWID""",
)


class Store(Database):
    """Trials by their point's key and their number. No trial is ever changed or removed."""

    def __init__(self, path: str | Path | None) -> None:
        """Open the file, or make it, or use memory. Any other kind of file is left alone."""
        file = None if path is None else Path(path).expanduser().absolute()
        if file is not None:
            if file.is_dir():
                raise IsADirectoryError(f"{path} is a folder: name a file, such as sweep.db")
            file.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(file, "sweep")

        def is_empty(db: sqlite3.Connection) -> bool:
            format_version(db)  # a first read undoes what a killed sweep left half written
            return file is None or file.stat().st_size == 0

        def create(db: sqlite3.Connection) -> None:
            if is_empty(db):  # again, now that no other sweep can be creating it
                for statement in _CREATE:
                    db.execute(statement)

        if self.read(is_empty):
            self.write(create)
        if file is not None:
            self.read(lambda db: check_file(db, file, "sweep", APPLICATION_ID, FORMAT))

    def keys(self) -> list[str]:
        """Of the points that have trials, oldest first."""
        query = "SELECT key FROM points ORDER BY id"
        return [key for (key,) in self.read(lambda db: db.execute(query).fetchall())]

    def rename(self, keys: Mapping[str, str]) -> None:
        """Give each old key's trials to its new key, unless another sweep has already made that."""
        update = "UPDATE OR IGNORE points SET key = ? WHERE key = ?"
        self.write(lambda db: db.executemany(update, [(new, old) for old, new in keys.items()]))

    def load(self, key: str, trials: int) -> dict[int, Row]:
        """Those of a point's first `trials` trials that are saved, by number."""
        query = (
            "SELECT trials.*, NULL, NULL "  # for the columns that an older file lacks
            "FROM trials JOIN points ON point = id WHERE key = ? AND trial < ?"
        )
        rows = self.read(lambda db: db.execute(query, (key, trials)).fetchall())
        found = {}
        for _, trial, *values in rows:
            winner, *others, ended = values[: len(COLUMNS)]
            # Before format 3, a trial had ended just if it had a winner.
            found[trial] = winner, *others, winner is not None if ended is None else bool(ended)
        return found

    def save(self, batch: Sequence[Finished]) -> None:
        """Add trials in one transaction. Another sweep may have saved the same ones first."""

        def add(db: sqlite3.Connection) -> None:
            for column in _ADDED[format_version(db) - 1 :]:
                db.execute(f"ALTER TABLE trials ADD COLUMN {column}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
            db.executemany(
                "INSERT OR IGNORE INTO points (key) VALUES (?)", {(done.key,) for done in batch}
            )
            db.executemany(
                "INSERT OR IGNORE INTO trials SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ? "
                "FROM points WHERE key = ?",
                [(done.trial, *done.row, done.key) for done in batch],
            )

        self.write(add)
