"""A study's SQLite file. Each method is one transaction, or part of the one that is open.

A file of an older format is read as it is, and upgraded by the first write.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from secs_core.databases import Database, check_file, format_version
from secs_core.studies.header import Header, read_header, write_header
from secs_core.studies.rows import AnswerRow, Bookmark, News, QuestionRow, RoundRow, Vote
from secs_core.studies.schema import APPLICATION_ID, FORMAT_VERSION, upgrade


class Storage(Database):
    """A study's file, or memory if `path` is None."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path, "study")
        self.path = path

    @classmethod
    def create(
        cls, path: Path | None, header: Header, verdicts: Iterable[Sequence[object]]
    ) -> Storage:
        """Start a study in a file that is missing or has no bytes."""
        if path and not path.parent.is_dir():
            raise FileNotFoundError(f"there is no folder {path.parent} to keep the study in")
        taken = FileExistsError(
            f"{path} already exists, and was left as it is. "
            "To go on with a study use Study.open(path); to start one choose another path."
        )
        storage = cls(path)

        def check_vacant() -> None:
            if path and path.stat().st_size:
                raise taken

        def begin(db: sqlite3.Connection) -> None:
            check_vacant()  # again, now that no other process can be creating it
            upgrade(db)
            write_header(db, header)
            db.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", verdicts)

        try:
            storage._make_durable()  # its first read also empties a file whose creation was cut off
        except ValueError:
            raise taken from None
        check_vacant()
        Database.write(storage, begin)  # which does not upgrade a file before that check
        return storage

    @classmethod
    def open(cls, path: Path) -> Storage:
        """Connect to an existing study, changing nothing."""
        if not path.is_file():
            raise FileNotFoundError(f"there is no study file at {path}")
        storage = cls(path)
        storage._make_durable()
        storage.read(lambda db: _check_format(db, path))
        return storage

    def header(self, given: object = None) -> Header:
        """A user's own algorithm must be `given`."""
        try:
            return self.read(lambda db: read_header(db, given))
        except ValueError as error:
            raise ValueError(f"cannot open {self.path}: {error}") from error

    def news(self, bookmark: Bookmark) -> News:
        def read(db: sqlite3.Connection) -> News:
            undos, last_round = db.execute(
                "SELECT undos, (SELECT ifnull(max(round), 0) FROM rounds) FROM study"
            ).fetchone()
            since = bookmark if undos == bookmark.undos else Bookmark()
            rounds, questions = [], []
            if last_round > since.round:
                later = "WHERE round > ? ORDER BY round"
                rows = db.execute(f"SELECT * FROM rounds {later}", (since.round,))
                rounds = [RoundRow(*row) for row in rows]
                rows = db.execute(f"SELECT * FROM questions {later}, position", (since.round,))
                questions = [QuestionRow(*row) for row in rows]
            rows = db.execute(
                "SELECT round, position, left_arm, right_arm, duel, "
                f"{'input' if format_version(db) > 2 else 'NULL'}, answers.* FROM answers "
                "LEFT JOIN questions USING (round, position) WHERE number > ? ORDER BY number",
                (since.answer,),
            )
            answers = [(QuestionRow(*row[:6]), AnswerRow(*row[6:])) for row in rows]
            return News(undos, rounds, questions, answers)

        return self.read(read)

    def votes(self) -> list[Vote]:
        """The answers, in the order given."""
        query = "SELECT * FROM votes ORDER BY number"
        return self.read(lambda db: [Vote(*row[1:]) for row in db.execute(query)])

    def thumbnails(self) -> dict[str, str]:
        """Those of the pictures that its page showed, as data URIs, by label."""
        query = "SELECT label, thumbnail FROM pictures WHERE thumbnail LIKE 'data:image/%'"
        return self.read(lambda db: dict(db.execute(query)) if format_version(db) > 2 else {})

    def budget(self, offer: int | None = None) -> int | None:
        """The budget of an algorithm that plans for one. The first offer fixes it."""

        def settle(db: sqlite3.Connection) -> int | None:
            settings = json.loads(db.execute("SELECT settings FROM study").fetchone()[0])
            if settings["max_duels"] is None and offer is not None:
                settings["max_duels"] = offer
                db.execute("UPDATE study SET settings = ?", (json.dumps(settings),))
            return settings["max_duels"]

        return (self.read if offer is None else self.write)(settle)

    def add_round(self, row: RoundRow, questions: Sequence[QuestionRow]) -> None:
        """Add the next round. Plan it in the same transaction, so that it follows from the file."""

        def write(db: sqlite3.Connection) -> None:
            db.execute("INSERT INTO rounds VALUES (?, ?, ?)", row)
            db.executemany("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?)", questions)

        self.write(write)

    def _make_durable(self) -> None:
        # The rollback journal, unlike WAL, leaves every committed answer in the one file.
        # EXTRA syncs the journal's removal too, and macOS needs fullfsync to reach the disk.
        pragmas = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"
        self.configure(pragmas)

    def write[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        def upgrade_first(db: sqlite3.Connection) -> T:
            upgrade(db)
            return work(db)

        return super().write(upgrade_first)


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if not path.stat().st_size:
        raise ValueError(f"{path} is empty. Start a study in it with Study(items, path=path).")
    check_file(db, path, "study", APPLICATION_ID, FORMAT_VERSION)
