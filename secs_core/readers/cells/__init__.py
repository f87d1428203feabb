"""Step 1: any source becomes one DataFrame of cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import pandas as pd

from secs_core.readers.cells.delimited import read_delimited
from secs_core.readers.cells.frames import Coded, as_frame, as_text, coded, is_numbered, with_fields
from secs_core.readers.cells.records import JSON_TYPES, read_records
from secs_core.readers.cells.values import mapped
from secs_core.readers.cells.workbook import WORKBOOKS, read_sheet
from secs_core.readers.source import file_type, tidy
from secs_core.readers.spreadsheet import unguard

# A row's number, as a spreadsheet shows it, and its cells.
type Row = tuple[int, list[str]]


@dataclass
class Cells:
    """A table as it came. Its cells become tidy text only when a layout asks for them."""

    frame: pd.DataFrame
    origin: str  # "text" or "sheet", whose header is among the rows; or "dict" or "frame"
    widths: Mapping[int, int] = field(default_factory=dict)  # of a text file's first rows
    _columns: dict[int, Coded] = field(default_factory=dict)

    @property
    def is_typed(self) -> bool:
        """Whether titles and notes may stand around the table."""
        return self.origin in ("text", "sheet")

    @cached_property
    def records(self) -> pd.DataFrame:
        """The table with a column for each named level of its index, and for each inner field."""
        if self.is_typed:
            return self.frame
        levels = [name for name in self.frame.index.names if name and name not in self.frame]
        return with_fields(self.frame.reset_index(levels) if levels else self.frame)

    @property
    def heading(self) -> list[str]:
        """The names that the columns came with, if any."""
        names = self.records.columns
        return [] if is_numbered(names) else [tidy(str(name)) for name in names]

    def column(self, position: int) -> Coded:
        if position not in self._columns:
            codes, texts = coded(self.records.iloc[:, position])
            self._columns[position] = Coded(codes, mapped(texts, self._clean))
        return self._columns[position]

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty."""
        clean = cache(self._clean)
        for start in range(0, len(self.records), 500):
            block = self.records.iloc[start : start + 500]
            texts = block.to_numpy() if self.is_typed else as_text(block).to_numpy()
            for at, cells in zip(block.index, texts.tolist(), strict=True):
                if any(row := list(map(clean, cells))):
                    yield at, row

    def _clean(self, text: str) -> str:
        return unguard(tidy(text)) if self.origin == "text" else tidy(text)


def read_cells(
    source: Any, sheet: str | None = None, encoding: str | None = None, most: int | None = None
) -> Cells:
    """All of the source, or `most` rows of a sheet or of delimited text."""
    if isinstance(source, Cells):
        return source
    if file_type(source) in WORKBOOKS:
        return Cells(read_sheet(source, sheet, most), "sheet")
    if sheet:
        raise ValueError("`sheet=` is for xlsx workbooks, and this is not one")
    if file_type(source) in JSON_TYPES:
        return Cells(read_records(source, encoding), "frame")
    if (frame := as_frame(source)) is not None:
        return Cells(frame, "dict" if isinstance(source, Mapping) else "frame")
    frame, widths = read_delimited(source, encoding, most)
    return Cells(frame, "text", widths)
