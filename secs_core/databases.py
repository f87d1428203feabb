"""The SQLite files in which studies and sweeps are kept.

Only SQLite may open one. If a process opens and closes it as a plain file, the operating system
drops all of that process's locks on it, and another process can then write over a transaction.
"""

import sqlite3
import threading
import weakref
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

LOCK_WAIT_SECONDS = 60


class Database:
    """One connection to a file, or to memory if `path` is None. Threads may share it.

    `kind` is "study" or "sweep", for the messages.
    """

    def __init__(self, path: Path | None, kind: str) -> None:
        self._path, self._kind = path, kind
        self._lock = threading.RLock()
        try:
            self._db = sqlite3.connect(
                path or ":memory:",
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot use {path} for a {kind}: {error}") from None
        self._closer = weakref.finalize(self, self._db.close)

    def read[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` in one transaction, or as part of the one that is open."""
        return self._transact("BEGIN", work)

    def write[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        """The same, but nobody else can write meanwhile."""
        return self._transact("BEGIN IMMEDIATE", work)

    def configure(self, pragmas: str) -> None:
        """Change settings, which SQLite allows only outside a transaction."""
        self._transact("", lambda db: db.executescript(pragmas))

    def close(self) -> None:
        with self._lock:
            self._closer()

    def _transact[T](self, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        # Not a context manager of our own: Ctrl-C can land inside one and leave the file locked.
        try:
            with self._lock:
                if not self._closer.alive:
                    raise ValueError(f"this {self._kind} has been closed")
                if self._db.in_transaction:
                    return work(self._db)
                with self._db as db:
                    db.execute(begin)
                    return work(db)
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot use the {self._kind} in {self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{self._path} is not a {self._kind} file, or is damaged: {error}"
            ) from error


def format_version(db: sqlite3.Connection) -> int:
    """0 for an empty file."""
    return int(_pragma(db, "user_version"))


def check_file(db: sqlite3.Connection, path: Path, kind: str, mark: int, newest: int) -> None:
    """Refuse a file that lacks this kind's `mark`, is newer than we can read, or is damaged.

    Call it inside a transaction, so that no writer changes the file's size meanwhile.
    """
    if _pragma(db, "application_id") != mark:
        raise ValueError(f"{path} is not a {kind} file, so it was left alone")
    if not 1 <= (version := format_version(db)) <= newest:
        raise ValueError(
            f"{path} has format version {version}, but this release reads up to version "
            f"{newest}. Upgrade secs-core."
        )
    fault = _pragma(db, "integrity_check(1)").splitlines()[-1]
    # SQLite may read a lost end as zeros. In WAL mode the newest pages are in another file.
    size = _pragma(db, "page_count") * _pragma(db, "page_size")
    if fault == "ok" and path.stat().st_size < size and _pragma(db, "journal_mode") != "wal":
        fault = "its end is missing"
    if fault != "ok":
        raise ValueError(f"{path} is damaged ({fault}). Use a copy of it, if you have one")


def is_database(path: Path) -> bool:
    """Whether a file is in SQLite's format, whatever its name, and even if it is damaged."""
    if not path.is_file():
        return False
    # "immutable" only looks: it waits for no lock, and makes no file beside this one.
    address = f"file:{quote(bytes(path.absolute()))}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            return bool(_pragma(db, "page_count"))
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_CORRUPT"


def _pragma(db: sqlite3.Connection, name: str) -> Any:
    return db.execute(f"PRAGMA {name}").fetchone()[0]
