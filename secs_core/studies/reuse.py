"""Verdicts on a study's inputs that were bought before, and are now free."""

import sqlite3
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from secs_core.databases import is_database
from secs_core.readers.cells import read_cells
from secs_core.readers.cells.values import number, span
from secs_core.readers.source import quoted, tidy
from secs_core.readers.votes import is_study_header
from secs_core.studies.header import Header, read_inputs, read_items
from secs_core.studies.rows import ASKED, LEFT_SCORE, Verdict
from secs_core.studies.storage import Storage
from secs_core.studies.tally import SIDE_ERRORS, SideBias

Subject = tuple[str, str, str]  # the labels of the left item, the right item and the input
_COLUMNS = "left, right, input, and winner or share"


def matched_verdicts(source: object, header: Header) -> list[tuple[object, ...]]:
    """Those on this study's items and inputs, as rows for its file."""
    if source is None:
        return []
    if not header.inputs:
        raise ValueError("reuse needs `inputs` in both studies. For other votes, use `history`")
    arms = {tidy(label): arm for arm, label in enumerate(header.labels)}
    inputs = {tidy(label): place for place, label in enumerate(header.inputs)}
    verdicts: dict[tuple[int, int, int], Verdict] = {}
    conflicts = 0
    for (left, right, about), verdict in _verdicts(source):
        if left in arms and right in arms and about in inputs:
            first = verdicts.setdefault((arms[left], arms[right], inputs[about]), verdict)
            conflicts += first.score != verdict.score
    if not verdicts:
        warnings.warn("`reuse` has no verdict on these items and inputs", stacklevel=3)
    if conflicts:
        warnings.warn(
            f"{conflicts:,} row(s) of `reuse` contradict an earlier one, which stands", stacklevel=3
        )
    if not header.algorithm.uses_sheets and any(v.share is not None for v in verdicts.values()):
        raise ValueError("`reuse` has graded verdicts, which only sc.Survey takes")
    return [(*subject, *verdict) for subject, verdict in verdicts.items()]


def one_sided_arm(db: sqlite3.Connection) -> int | None:
    """An arm that the verdicts have on one side more often than random sides would."""
    query = """SELECT arm FROM (
        SELECT left_arm AS arm, 1 AS side FROM verdicts UNION ALL SELECT right_arm, -1 FROM verdicts
    ) GROUP BY arm HAVING sum(side) * sum(side) > ? * count(*)"""
    return next((arm for [arm] in db.execute(query, [SIDE_ERRORS**2]).fetchall()), None)


def favoured_side(db: sqlite3.Connection) -> tuple[str, float] | None:
    """The side that won the verdicts far too often. It means little if an arm was one-sided."""
    sides = SideBias()
    for _, _, _, *verdict in db.execute("SELECT * FROM verdicts"):  # format 3 has no shares
        sides.add(Verdict(*verdict).score)
    return sides.favoured


def _refuse_repeat_voters(votes: Iterable[tuple[str | None, str | None]]) -> None:
    """Each is a voter and an input. A new study would take the voters for one judge."""
    named = {(voter, about) for voter, about in votes if voter}
    voters = {voter for voter, _ in named}
    if 1 < len(voters) < len(named):
        raise ValueError(
            "in `reuse`, one of several voters judged more than one input, so the inputs' "
            "verdicts are not independent. Reuse one judge's verdicts, or one input from each voter"
        )


def _verdicts(source: object) -> Iterator[tuple[Subject, Verdict]]:
    if isinstance(source, str | Path) and is_database(path := Path(source).expanduser()):
        source = Storage.open(path.resolve())
    if isinstance(source, Storage):
        return _of_study(source)
    if isinstance(source, str | Path | pd.DataFrame):
        return _of_table(source)
    raise TypeError(f"reuse takes a study, a file or a DataFrame, not {type(source).__name__}")


def _of_study(storage: Storage) -> Iterator[tuple[Subject, Verdict]]:
    """Those that it was given to reuse, and those that it bought."""
    labels, inputs = storage.read(read_items)[0], storage.read(read_inputs)
    if not inputs:
        raise ValueError("reuse needs `inputs` in both studies. For other votes, use `history`")
    given = storage.read(lambda db: db.execute("SELECT * FROM verdicts").fetchall())
    for left, right, about, *verdict in given:
        yield (tidy(labels[left]), tidy(labels[right]), tidy(inputs[about])), Verdict(*verdict)
    votes = storage.votes()
    _refuse_repeat_voters((vote.voter, vote.input) for vote in votes)
    for vote in votes:
        if vote.kind == ASKED:
            subject = tidy(vote.left), tidy(vote.right), tidy(str(vote.input))
            yield subject, Verdict(vote.winner, vote.share)


def _of_table(source: str | Path | pd.DataFrame) -> Iterator[tuple[Subject, Verdict]]:
    cells = read_cells(source)
    rows = (row for _, row in cells.rows())
    # In a file, a title may stand above the header.
    headers = (
        [name.lower() for name in row[: span(row)]]
        for row in ([cells.heading] if cells.heading else rows)
    )
    names = next((names for names in headers if {"left", "right", "input"} <= set(names)), [])
    if not {"winner", "share"} & set(names):
        raise ValueError(f"a table for `reuse` needs the columns {_COLUMNS}")
    table = [dict(zip(names, row, strict=False)) for row in rows]
    _refuse_repeat_voters((row.get("voter"), row["input"]) for row in table)
    for row in table:
        yield (row["left"], row["right"], row["input"]), _verdict(row, is_study_header(names))
    if blanks := sum(not (row.get("share") or row.get("winner")) for row in table):
        warnings.warn(
            f"{blanks:,} row(s) of `reuse` have no winner, and count as ties. "
            "If they are calls that failed, drop them",
            stacklevel=4,
        )


def _verdict(row: dict[str, str], is_export: bool) -> Verdict:
    """A winner is a side, "tie", a label or a share. It must not be readable in two ways."""
    text = row.get("share") or row.get("winner") or "tie"
    readings = {Verdict(text.lower())} if text.lower() in LEFT_SCORE else set()
    if not (is_export or row.get("share")):
        readings |= {Verdict(side) for side in ("left", "right") if row[side] == text}
    if (row.get("share") or not readings) and (share := number(text)) is not None:
        # In the column of winners, 0 and 1 might number the sides.
        is_share = 0 <= share <= 1 if row.get("share") else 0 < share < 1
        readings = {Verdict.graded(share)} if is_share else set()
    if len(readings) != 1:
        raise ValueError(
            f"in `reuse`, {quoted(text)} does not say who won between {quoted(row['left'])} and "
            f"{quoted(row['right'])}. Give the winner's label, or the left side's share from 0 to "
            "1 in a column named share"
        )
    return readings.pop()
