"""Find a square table, and its labels, among the cells."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from statistics import median_high

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from secs_core.maths.matrix import MAX_ARMS
from secs_core.readers.cells import Cells, Row
from secs_core.readers.cells.frames import as_text, is_numbered
from secs_core.readers.cells.values import bare, is_blank, is_number, is_text, numbers, plain, span
from secs_core.readers.reading import Doubt, Misfit, Options
from secs_core.readers.source import HEAD, tidy


def find_grid(cells: Cells, options: Options) -> pd.DataFrame:
    """The entries, with their labels on the axes. The index is named by the table's corner."""
    frame = cells.frame
    if cells.is_typed:
        return _among_rows(list(islice(cells.rows(), MAX_ARMS + 2 * HEAD)), options)
    if max(frame.shape) > MAX_ARMS + HEAD or frame.empty:
        raise Misfit(f"a matrix must be square, with up to {MAX_ARMS:,} arms, not {frame.shape}")
    numbered = list(map(is_numbered, frame.axes))
    side, top = ([*map(tidy, as_text(axis.to_frame()).iloc[:, -1])] for axis in frame.axes)
    corner = " \\ ".join(str(axis.name or "") for axis in frame.axes).removesuffix(" \\ ")
    if all(map(is_numeric_dtype, frame.dtypes)) and (len(side) == len(top) or not any(numbered)):
        if any(numbered) and set(side) != set(top):
            side = top = top if numbered[0] else side
        return _grid(frame.to_numpy(float, na_value=np.nan), side, top, corner)
    rows = as_text(frame).map(tidy).to_numpy().tolist()
    if not numbered[0]:
        rows, top = [[x, *row] for x, row in zip(side, rows, strict=True)], [corner, *top]
    return _among_rows(list(enumerate(rows if numbered[1] else [top, *rows], 1)), options)


def _repeated_header(rows: list[Row]) -> tuple[int, int] | None:
    """The row of a header of words, and the column that repeats it."""
    for top, (_, header) in enumerate(rows[:HEAD]):
        if any(map(is_text, header[1:])):
            names = {as_in_r(cell) for cell in header if cell}
            shared: dict[int, set[str]] = {}
            for _, row in rows[top + 1 :]:
                for j, cell in enumerate(row):
                    if (j < 2 or cell[:1] not in "0123456789") and as_in_r(cell) in names:
                        shared.setdefault(j, set()).add(cell)
            side = max(sorted(shared), key=lambda j: len(shared[j]), default=None)
            # Further down, cells such as 2nd or 0.8* that recur are results, and no labels.
            labels = [] if side is None else [bare(x) if top else x for x in shared[side]]
            if side is not None and len(labels) > 1 and any(map(is_text, labels)):
                return top, side
    return None


def as_in_r(name: str) -> str:
    """A label as R respells it in a header, where gpt-4 is gpt.4 and 7b is X7b."""
    return plain(re.sub(r"^[xX](?=[\d.])", "", name))


def _grid(entries: np.ndarray, side: list[str], top: list[str], corner: str = "") -> pd.DataFrame:
    return pd.DataFrame(entries, pd.Index(side, name=corner), top, dtype=entries.dtype)


def _among_rows(rows: list[Row], options: Options) -> pd.DataFrame:
    if len(rows) >= MAX_ARMS + 2 * HEAD:
        raise Misfit(f"the table has rows for more than the limit of {MAX_ARMS:,}")
    if found := _repeated_header(rows):
        return _under_header(rows, *found)
    # A crosstab has no row for an item that never won, and no column for one that never lost.
    header = rows[0][1] if rows else [""]
    shared = {*header[1:]} & {row[0] for _, row in rows[1:]} - {""}
    if is_text(header[0]) and any(is_text(x) or options.get("values") == "counts" for x in shared):
        return _under_header(rows, 0, 0)
    grid = _by_shape(_trimmed(_without_comments(rows)), options.get("labels"))
    # No labels show that this is a matrix, so its diagonal must.
    own = np.nan_to_num(numbers(grid.sort_index().sort_index(axis=1).to_numpy().diagonal()))
    if 2 * np.isin(own.round(6), (0, 0.5, 50)).sum() <= len(own):
        text = f"a matrix has 0.5, 0 or blanks on its diagonal, but this has {own.max():g}"
        raise Misfit(text, {"it is a crosstab of wins": {"values": "counts"}})
    return grid


def _under_header(rows: list[Row], top: int, side: int) -> pd.DataFrame:
    """The table whose labels are in the row `top` and the column `side`."""
    header, body = rows[top][1], np.array([row for _, row in rows[top + 1 :]], dtype=object)
    labels, width = list(body[:, side]), max(span(header), side + 1)
    named, longer = set(map(as_in_r, filter(None, labels))), (body[:, width:] != "").any(axis=1)
    lacks_corner = as_in_r(header[0]) in named or 2 * longer.sum() > len(body)
    if side == 0 and header[0] and lacks_corner and max(map(span, body.tolist())) == width + 1:
        header, width = ["", *header[:-1]], width + 1  # R writes no corner cell
    _refuse_long_rows(rows[top + 1 :], width)
    # Ranks or ids may stand to the left of both the labels and the entries.
    start = min([side + 1, *(j for j, name in enumerate(header) if as_in_r(name) in named)])
    columns = [j for j in range(start, len(header)) if j != side]
    # What the rows and the columns are may be said below the corner (pandas) or above (Excel).
    below, above = list(filter(None, body[0])), rows[top - 1][1][side + 1 : side + 2] if top else []
    is_title = len(below) == 1 and as_in_r(below[0]) not in map(as_in_r, header)
    words = [*below, header[side]] if is_title else [header[side], *filter(str.isalpha, above)]
    return _grid(body[:, columns], labels, [header[j] for j in columns], " \\ ".join(words))


def _refuse_long_rows(rows: list[Row], width: int) -> None:
    if longer := [(at, span(row)) for at, row in rows if _has_number(row[width:])]:
        raise ValueError(
            f"row {longer[0][0]} has {longer[0][1]} cells, but the table has {width} columns. "
            f"Look for a stray separator, or a decimal comma"
        )


def _by_shape(rows: list[Row], labels: str | None) -> pd.DataFrame:
    """The table with no labels, with labels on one side only, or with numbers for labels."""
    table = _cropped(rows)
    top, side, width = list(table[0]), list(table[:, 0]), table.shape[1]
    if any(map(is_text, top[1:])) and span(rows[0][1]) >= median_high(span(row) for _, row in rows):
        _refuse_long_rows(rows, span(rows[0][1]))
    if len(side) == width + 1 and _could_be_names(top):
        return _grid(table[1:], top, top)
    if width == len(side) + 1 and _could_be_names(side):
        return _grid(table[:, 1:], side, side)
    if width != len(side):
        raise Misfit(
            f"a matrix must be square, but rows {rows[0][0]} to {rows[-1][0]} make {len(side)} "
            f"rows of {width} cells. Delete any totals and notes; where spaces separate the "
            f"entries, write - for an empty one"
        )
    if labels == "none" or not (labels or _has_both_margins(table)):
        return _grid(table, names := list(map(str, range(width))), names)
    grid = _under_header([(at, list(x)) for (at, _), x in zip(rows, table, strict=True)], 0, 0)
    side, top = list(grid.index), list(grid.columns)
    if _counts_up(side) != _counts_up(top) and set(side) != set(top):
        side = top = top if _counts_up(side) else side
    return _grid(grid.to_numpy(), side, top, str(grid.index.name))


def _has_both_margins(table: np.ndarray) -> bool:
    """Whether the first row and the first column of a square are labels."""
    (corner, *top), side = table[0], list(table[1:, 0])
    lacks_corner = len(side) > 1 and not top[-1] and sorted([corner, *top[:-1]]) == sorted({*side})
    if any(map(is_text, [corner, *top, *side])) or lacks_corner:
        return True
    is_repeated = {*top} == {*side} and (is_blank(corner) or (top == side and len(side) > 2))
    if len({*top}) < max(2, len(top)) or not (is_repeated or is_blank(corner)):
        return False
    if is_blank(corner) and not all(map(is_blank, table.diagonal())):
        return True
    are_names = is_repeated or (_counts_up(side) and _could_be_names(top))
    if are_names and all(x.isdecimal() or is_blank(x) for x in table.ravel()):
        ways = {"they are labels": {"labels": "both"}, "they are counts": {"labels": "none"}}
        raise Doubt("the first row and column could be labels or counts", ways)
    return are_names


def _without_comments(rows: list[Row]) -> list[Row]:
    """NumPy writes "# " before any header. It holds labels if it has one for each column."""
    comments = list(takewhile(lambda row: row[1][0].partition(" ")[0] == "#", rows))
    body = rows[len(comments) :]
    if not comments or len(body) != max((span(row) for _, row in body), default=None):
        return rows
    at, (first, *rest) = comments[-1]
    names = [name for name in (first[1:].strip(), *rest) if name]
    return [(at, names), *body] if len(names) == len(body) else body


def _trimmed(rows: list[Row]) -> list[Row]:
    """The rows of numbers, with their header, and any rows of blank marks below."""
    numeric = [i for i, (_, row) in enumerate(rows) if _has_number(row)]
    if not numeric:
        raise Misfit("the table has no numbers, but a matrix has probabilities or counts of wins")
    filled = [list(filter(None, row)) for _, row in rows]
    start, end = numeric[0], numeric[-1] + 1
    end += len(list(takewhile(lambda cells: all(map(is_blank, cells)), filled[end:])))
    if filled[start] == [str(end - start - 1)] and start + 1 < end:
        start += 1  # published tables start with their size
    height, width = (table := _cropped(rows[start:end])).shape
    has_header = height > width or (start and height == width and _has_both_margins(table))
    is_full = start and len(filled[start - 1]) >= max(2, *(len(filled[i]) - 1 for i in numeric))
    return rows[start - bool(is_full and not has_header) : end]


def _cropped(rows: list[Row]) -> np.ndarray:
    """The cells without the empty columns on either side."""
    width = max(span(row) for _, row in rows)
    table = np.array([[*row, *[""] * width][:width] for _, row in rows], dtype=object)
    return table[:, (table != "").any(axis=0).argmax() :]


def _has_number(cells: Iterable[str]) -> bool:
    return any(map(is_number, cells))


def _could_be_names(cells: Sequence[str]) -> bool:
    """Numbers pass for labels only if they are whole."""
    are_named = all(cell and (cell.isdecimal() or not is_number(cell)) for cell in cells)
    return are_named and len(set(cells)) == len(cells)


def _counts_up(cells: list[str]) -> bool:
    """Whether these are the row numbers that pandas and R write."""
    return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))
