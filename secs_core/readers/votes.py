"""The reader for tables with one comparison, or one ranking, a row."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from secs_core.readers.layouts.log import STUDY_COLUMNS, is_study_header
from secs_core.readers.missing_pairs import Fill, Subset
from secs_core.readers.pipeline import read_table
from secs_core.readers.reading import ReadMatrix
from secs_core.readers.source import Source

__all__ = ["STUDY_COLUMNS", "is_study_header", "read_votes"]


def read_votes(
    source: Source,
    *,
    left: str | None = None,
    right: str | None = None,
    winner: str | None = None,
    loser: str | None = None,
    left_score: str | None = None,
    right_score: str | None = None,
    count: str | None = None,
    voter: str | None = None,
    input: str | Sequence[str] | None = None,
    ties: str | Mapping[str, Any] | None = None,
    outcomes: str | Mapping[Any, str] | None = None,
    scores: str | None = None,
    listed: str | None = None,
    rankings: str | None = None,
    unranked: str | None = None,
    where: Mapping[str, Any] | None = None,
    ignore: str | Iterable[str] | None = None,
    missing: Any = None,
    skip_unreadable: bool = False,
    columns: Sequence[str] | None = None,
    fill: Fill = None,
    subset: Subset = None,
    min_votes: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> ReadMatrix:
    """The share of votes that each item won against each other. A tie is half a win each.

    The result's `reading` says how the table was understood.

    Parameters
    ----------
    source
        A CSV, TSV, JSON Lines, JSON, xlsx or Parquet file, a DataFrame, an array, or a list of
        (winner, loser) or of (left, right, winner). Text may be gzipped.
    left, right, winner, loser, left_score, right_score
        The columns, if their names are not usual ones. Give `winner` and `loser`; or `left`,
        `right` and `winner`; or `left`, `right` and both scores.
    count
        A column that says how many votes each row stands for. The default is "count".
    voter, input
        The columns that say who voted, and on what, if their names are not usual ones.
        `input` may list several columns that name an input together.
    ties
        A column that is true for a draw, or a condition such as {"result": "draw"}.
        With `scores="wins"`, a column that counts the draws.
    outcomes
        What the winner's column holds: codes, as in {"H": "left", "A": "right", "D": "tie"};
        or "sides" or "names", where the items' names allow both readings.
    scores
        "points" of one game, of which more wins; each side's "wins"; or its "shares" of them.
    listed
        "twice" if each game has a row from either side, or "once".
    rankings, unranked
        For one person's ranking to a row: "ranks" if each column is an item, or "names" if each
        is a place, the best first. `unranked` is as for `read_preflib`.
    where
        The rows to keep, as in {"valid": True, "language": ["en", "de"]}.
    ignore
        Columns to pass over without a warning.
    missing
        Cells that hold no result, as in ["undervote", -1]. A vote with one is left out, and the
        rest of a ballot still counts. An empty list says that there are none.
    skip_unreadable
        Leave out rows that have no result, and say how many. By default they are an error.
    columns
        Names for the columns of a table that has no header.
    fill
        For pairs that never met: 0.5, or "bradley-terry" to predict them from the others.
        Their `counts` stay 0. By default such a pair is an error.
    subset
        The labels to keep, in order, or "auto" for a large set of items that all met.
        By default all are kept, in sorted order.
    min_votes
        Treat a pair with fewer votes as if it never met.
    sheet, encoding, decimal
        A workbook's sheet; a text file's encoding, if it is not UTF-8; and the decimal mark,
        "." or ",", if a number such as 1,500 leaves a doubt.
    """
    return read_table("votes", locals())
