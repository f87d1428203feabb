"""The reader for tables with a score for each item on each input."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from secs_core.readers.missing_pairs import Fill, Subset
from secs_core.readers.pipeline import read_table
from secs_core.readers.reading import ReadMatrix
from secs_core.readers.source import Source


def read_scores(
    source: Source,
    *,
    better: str,
    input: str | Sequence[str] | None = None,
    item: str | None = None,
    score: str | None = None,
    unranked: str | None = None,
    missing: Any = None,
    where: Mapping[str, Any] | None = None,
    ignore: str | Iterable[str] | None = None,
    columns: Sequence[str] | None = None,
    fill: Fill = None,
    subset: Subset = None,
    min_votes: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> ReadMatrix:
    """The share of inputs on which each item scored better than each other.

    A duel draws one input, and the better score wins. Equal scores are half a win each.
    A blank leaves that item out of that input only.

    Parameters
    ----------
    source
        Anything that `read_votes` takes. A wide table has a row for each input and a column for
        each item. A long one has a row for each score.
    better
        "higher", as for an accuracy, or "lower", as for an error.
    input, item, score
        The columns of a long table, if their names are not usual ones. In a wide table, `input`
        names the column of inputs. Rows that share one, as folds do, are one unit of evidence.
        `input` may list several columns that name an input together.
    unranked
        If the scores are places on ballots, as for `read_preflib`.
    missing, where, ignore, columns, fill, subset, min_votes, sheet, encoding, decimal
        As for `read_votes`.
    """
    return read_table("scores", locals())
