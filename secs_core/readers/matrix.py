"""The reader for square tables of probabilities or of win counts."""

from collections.abc import Iterable

from secs_core.readers.missing_pairs import Fill, Subset
from secs_core.readers.pipeline import read_table
from secs_core.readers.reading import ReadMatrix
from secs_core.readers.source import Source


def read_matrix(
    path: Source,
    *,
    values: str | None = None,
    winners: str | None = None,
    ties: str | None = None,
    labels: str | None = None,
    ignore: str | Iterable[str] | None = None,
    fill: Fill = None,
    subset: Subset = None,
    min_votes: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> ReadMatrix:
    """A square table of how often each row beats each column.

    Labels may stand in the first row, the first column, both or neither. The diagonal may be
    blank, and so may one of a pair's two probabilities. Where rounding has left a pair's sum
    off by a unit of the last digit, up to 0.01, the two are scaled to sum to 1.

    Parameters
    ----------
    path
        A file of delimited text, xlsx, Parquet or .npy, a DataFrame, an array or a list of rows.
    values
        "probabilities", "percentages" or "counts" (of wins), if the numbers leave a doubt.
        Pairs that all sum to 100 are taken for percentages, which have no `counts`.
    winners
        "columns" if the column beats the row, or "rows".
    ties
        "rest" if a pair's two probabilities leave out its ties.
    labels
        "both" or "none", if the first row and column could be labels or counts.
    ignore
        Rows and columns that are not items.
    fill, subset, min_votes, sheet, encoding, decimal
        As for `read_votes`. A pair never met if both its entries are blank or 0.
    """
    return read_table("matrix", locals())
