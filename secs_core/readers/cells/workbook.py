"""One sheet of an xlsx workbook."""

import re
import warnings
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from secs_core.readers.cells.values import UNCALCULATED
from secs_core.readers.source import HEAD, MAX_WHOLE, checked_file, some

WORKBOOKS = (".xlsx", ".xlsm")


def read_sheet(source: str | Path, sheet: str | None, most: int | None) -> pd.DataFrame:
    """The named sheet, or the only one that holds a table, as text by row number."""
    path = checked_file(source, MAX_WHOLE)
    try:
        with warnings.catch_warnings(action="ignore"), _opened(path, values=False) as book:
            names = [page.title for page in book.worksheets]
            fits = [name for name in names if (name == sheet if sheet else _has_table(book[name]))]
            fits = fits if fits or sheet else names[:1]
            if len(fits) == 1:
                rows = _texts(path, book[fits[0]], most)
                cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).fillna("")
                return _unmerged(cells, path, fits[0])
    except Exception as error:  # openpyxl has no one class for a damaged file
        raise ValueError(
            f"{path.name} cannot be opened as an xlsx workbook, or is damaged: {error}"
        ) from None
    if not names:
        raise ValueError(
            f"{path.name} has no sheet that can be read. If it is in the format Strict Open XML, "
            f"save it as an ordinary Excel workbook, or as CSV"
        )
    raise ValueError(f'{path.name} has the sheets {some(names)}: choose one with `sheet="..."`')


def _opened(path: Path, values: bool) -> Any:
    from openpyxl import load_workbook

    return closing(load_workbook(path, read_only=True, data_only=values))


def _rows(page: Any) -> Any:
    page.reset_dimensions()  # some programs record a wrong size
    return page.iter_rows()


def _has_table(page: Any) -> bool:
    filled = (sum(cell.value is not None for cell in row) for row in _rows(page))
    return sum(cells > 1 for cells in islice(filter(None, filled), HEAD)) > 1


def _texts(path: Path, page: Any, most: int | None) -> list[list[str]]:
    """The cells, with each formula's saved value in its place."""
    rows, formulas = [], []
    for i, row in enumerate(islice(_rows(page), most)):
        rows.append(["" if cell.value is None else str(cell.value) for cell in row])
        formulas += [(i, j) for j, cell in enumerate(row) if cell.data_type == "f"]
    if not formulas:
        return rows
    with _opened(path, values=True) as book, ZipFile(path) as parts:
        saved = list(_rows(book[page.title]))
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', parts.read("xl/workbook.xml"))
    # XlsxWriter saves 0 for every formula, and asks for them to be calculated on opening.
    all_unknown = is_stale and not any(saved[i][j].value for i, j in formulas)
    for i, j in formulas:
        value, is_number = saved[i][j].value, saved[i][j].data_type == "n"
        unknown = all_unknown or (value is None and is_number)
        rows[i][j] = UNCALCULATED if unknown else "" if value is None else str(value)
    return rows


def _unmerged(cells: pd.DataFrame, path: Path, sheet: str) -> pd.DataFrame:
    """A cell that is merged down several rows holds for each of them."""
    from openpyxl import load_workbook

    with ZipFile(path) as parts:  # only the slow way of opening a workbook shows what is merged
        if not any(b"mergeCell " in parts.read(x) for x in parts.namelist() if "sheets/" in x):
            return cells
    texts = cells.to_numpy(copy=True)
    for merged in load_workbook(path)[sheet].merged_cells.ranges:
        column = texts[merged.min_row - 1 : merged.max_row, merged.min_col - 1 : merged.min_col]
        column[1:] = column[:1]
    return pd.DataFrame(texts, cells.index, dtype=object)
