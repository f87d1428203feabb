"""The tables of a study's file. A new file goes through the same upgrades as an old one."""

import sqlite3

from secs_core.databases import format_version

APPLICATION_ID = int.from_bytes(b"SECS")

_VOTES = """CREATE VIEW votes AS
    SELECT number, l.label AS "left", r.label AS "right", winner, round{}
    FROM answers JOIN questions USING (round, position)
    JOIN items AS l ON l.arm = left_arm JOIN items AS r ON r.arm = right_arm"""

_FORMAT_1 = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    """CREATE TABLE study (
    id TEXT NOT NULL,
    algorithm TEXT NOT NULL,
    algorithm_version INTEGER NOT NULL,
    settings TEXT NOT NULL,
    seed TEXT NOT NULL,
    undos INTEGER NOT NULL)""",
    "CREATE TABLE items (arm INTEGER PRIMARY KEY, label TEXT NOT NULL)",
    "CREATE TABLE rounds (round INTEGER PRIMARY KEY, draw REAL NOT NULL)",
    """CREATE TABLE questions (
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    left_arm INTEGER NOT NULL,
    right_arm INTEGER NOT NULL,
    duel INTEGER NOT NULL,
    PRIMARY KEY (round, position)) WITHOUT ROWID""",
    """CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    winner TEXT NOT NULL CHECK (winner IN ('left', 'right', 'tie')),
    UNIQUE (round, position))""",
    _VOTES.format(""),
)
_FORMAT_2 = (
    "ALTER TABLE rounds ADD COLUMN lag INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE answers ADD COLUMN voter TEXT",
    """CREATE TABLE holds (
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    holder TEXT NOT NULL,
    expires REAL NOT NULL,
    process INTEGER,
    PRIMARY KEY (round, position)) WITHOUT ROWID""",
    """CREATE TABLE history (
    winner_arm INTEGER NOT NULL,
    loser_arm INTEGER NOT NULL,
    votes REAL NOT NULL,
    PRIMARY KEY (winner_arm, loser_arm)) WITHOUT ROWID""",
    "DROP VIEW votes",
    _VOTES.format(", voter"),
)
_FORMAT_3 = (
    "CREATE TABLE inputs (input INTEGER PRIMARY KEY, label TEXT NOT NULL)",
    "ALTER TABLE questions ADD COLUMN input INTEGER",
    "ALTER TABLE holds ADD COLUMN since REAL",
    """CREATE TABLE verdicts (
    left_arm INTEGER NOT NULL,
    right_arm INTEGER NOT NULL,
    input INTEGER NOT NULL,
    winner TEXT NOT NULL CHECK (winner IN ('left', 'right', 'tie')),
    PRIMARY KEY (left_arm, right_arm, input)) WITHOUT ROWID""",
    "CREATE TABLE page (name TEXT PRIMARY KEY, value)",
    "CREATE TABLE pictures (label TEXT PRIMARY KEY, digest TEXT NOT NULL, thumbnail TEXT)",
    # SQLite cannot loosen a table's constraints, so `answers` is made anew.
    "DROP VIEW votes",
    "ALTER TABLE answers RENAME TO old_answers",
    """CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    winner TEXT CHECK (winner IN ('left', 'right', 'tie')),
    voter TEXT,
    kind TEXT NOT NULL DEFAULT 'asked' CHECK (kind IN ('asked', 'reused', 'advice', 'passed')),
    seconds REAL,
    heeded_in INTEGER,
    CHECK ((winner IS NULL) = (kind = 'passed')))""",
    "INSERT INTO answers (number, round, position, winner, voter) SELECT * FROM old_answers",
    "DROP TABLE old_answers",
    "CREATE INDEX answers_by_question ON answers (round, position)",
    _VOTES.format(", voter, i.label AS input, kind")
    + " LEFT JOIN inputs AS i USING (input) WHERE kind != 'passed'",
)
_FORMAT_4 = (
    "ALTER TABLE answers ADD COLUMN share REAL CHECK (share BETWEEN 0 AND 1)",
    "ALTER TABLE verdicts ADD COLUMN share REAL CHECK (share BETWEEN 0 AND 1)",
    "DROP VIEW votes",
    _VOTES.format(", voter, i.label AS input, kind, share")
    + " LEFT JOIN inputs AS i USING (input) WHERE kind != 'passed'",
    """CREATE TABLE reservations (
    number INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    owner TEXT NOT NULL,
    since REAL NOT NULL,
    patience REAL NOT NULL,
    process INTEGER)""",
    "CREATE INDEX reservations_by_place ON reservations (round, position)",
    "CREATE INDEX reservations_by_owner ON reservations (owner)",
    "CREATE INDEX reservations_of_runs ON reservations (process) WHERE process IS NOT NULL",
    """INSERT INTO reservations SELECT NULL, round, position, holder, ifnull(since, 0), 300, NULL
    FROM holds WHERE process IS NULL AND holder != ''""",
    "DROP TABLE holds",
    # Inputs were drawn with replacement. An owed question that repeats one gets an unused one.
    """CREATE TEMP TABLE fresh AS SELECT round, position, input FROM (
        SELECT round, position, row_number() OVER () AS k
        FROM questions LEFT JOIN answers USING (round, position) WHERE number IS NULL
        AND input IN (SELECT input FROM questions GROUP BY input HAVING count(*) > 1))
    JOIN (
        SELECT input, row_number() OVER (ORDER BY random()) AS k
        FROM inputs WHERE input NOT IN (SELECT input FROM questions)) USING (k)""",
    """UPDATE questions SET input = fresh.input FROM fresh
    WHERE (questions.round, questions.position) = (fresh.round, fresh.position)""",
    "UPDATE study SET undos = undos + 1 WHERE EXISTS (SELECT * FROM fresh)",
    "DROP TABLE fresh",
)
_STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4)
FORMAT_VERSION = len(_STEPS)


def upgrade(db: sqlite3.Connection) -> None:
    """Bring a file to today's format, inside the caller's transaction."""
    if steps := _STEPS[format_version(db) :]:
        for step in steps:
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
