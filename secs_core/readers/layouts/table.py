"""Cells as records under a header, with the options that choose among them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from secs_core.maths.matrix import Floats
from secs_core.readers.cells import Cells, Row
from secs_core.readers.cells.frames import as_text, coded
from secs_core.readers.cells.values import is_number, is_text, mapped, meaning, parsed, plain, span
from secs_core.readers.layouts.columns import UNITS, position
from secs_core.readers.reading import Doubt, Options, Reading, Ways
from secs_core.readers.source import HEAD, one_or_more, quoted, recipe, some, tidy

FEW = 10  # a column with no more values than this may split the rows into groups
LONG = 50_000  # rows

IsHeader = Callable[[list[str]], object]


def find_header(cells: Cells, is_header: IsHeader) -> tuple[int | None, list[str]]:
    """The number of the row that holds the header, if one does, and the header."""
    if cells.heading:
        return None, cells.heading
    head, width = list(islice(cells.rows(), HEAD)), cells.records.shape[1]
    if cells.is_typed:
        head = [(at, _as_header(row[: cells.widths.get(at)], at, head)) for at, row in head]
        usual = median_low([span(row) for _, row in head] or [0])
        full = [(at, row) for at, row in head if span(row) >= usual]  # unlike a title
        return next((x for x in head if is_header(x[1])), full[0] if full else (0, []))
    if is_header(positions := list(map(str, range(width)))):
        return None, positions
    counts = [sum(map(is_number, row)) for _, row in head[:2]]
    is_above_numbers = len(counts) == 2 and counts[0] == 0 and counts[1] > 1
    if head and (is_header(head[0][1]) or is_above_numbers):
        return head[0]
    return None, [""] * width


def _as_header(row: list[str], at: int, head: list[Row]) -> list[str]:
    """R's write.table numbers the rows, and leaves no room for that in the header."""
    below = [cells for number, cells in head if number > at]
    is_from_r = all(x[0] == str(i) and span(x) == len(row) + 1 for i, x in enumerate(below, 1))
    return ["", *row] if below and is_from_r else row


class Table:
    """Columns go by their positions. The table tells the reading what it leaves out."""

    def __init__(
        self, cells: Cells, options: Options, reading: Reading, is_header: IsHeader
    ) -> None:
        self.cells, self.options, self.reading = cells, options, reading
        if "columns" not in options:
            self.top, self.header = find_header(cells, is_header)
        elif isinstance(given := options["columns"], str):
            raise ValueError(f"columns must be a list of names, not the single text {given!r}")
        else:
            self.top, self.header = None, list(map(str, given))
            if not cells.is_typed and len(given) != (width := cells.records.shape[1]):
                raise ValueError(f"`columns=` has {len(given)} names for {width} columns")
        self.names = [name or f"column {i + 1}" for i, name in enumerate(self.header)]
        self.where, self.is_joined = self.condition("where"), False
        self.ignored = {position(name, self.names) for name in one_or_more(options.get("ignore"))}
        listed = options.get("subset", "auto")
        self.subset = [] if listed == "auto" else [tidy(str(label)) for label in listed]

    def condition(self, name: str) -> dict[int, Any]:
        """The cell or cells that the option `name` asks for in each column."""
        if not isinstance(given := self.options.get(name, {}), Mapping):
            raise ValueError(f'{name} must be like `{name}={{"column": "value"}}`, not {given!r}')
        return {position(column, self.names): cells for column, cells in given.items()}

    def usable_header(self) -> list[str]:
        return ["" if i in self.ignored else name for i, name in enumerate(self.header)]

    def free_columns(self) -> list[int]:
        return [i for i in range(len(self.names)) if i not in {*self.ignored, *self.where}]

    def unit_columns(self, taken: Collection[int]) -> dict[int, str]:
        """The columns that say who voted, and on what: as given, or else by a usual name."""
        given = ((x, noun) for noun in UNITS for x in one_or_more(self.options.get(noun)))
        found = {position(name, self.names): noun for name, noun in given}
        width = self.cells.records.shape[1]  # `columns=` may name more than there are
        header = enumerate(self.usable_header()[:width])
        free = {plain(name): i for i, name in header if i not in {*taken, *found}}
        for noun, words in UNITS.items():
            usual = [free[x] for word in words for x in (f"{word}id", word) if x in free]
            if usual and noun not in self.options:
                found[next(filter(self._varies, usual), usual[0])] = noun
        return {i: noun for i, noun in found.items() if i < width}

    def _varies(self, column: int) -> bool:
        codes, texts = self.cells.column(column)
        return len({*texts[pd.unique(codes[self._start :])]} - {"", self.header[column]}) > 1

    @property
    def _start(self) -> int:
        """The position of the first row below the header."""
        return 0 if self.top is None else int((self.cells.records.index == self.top).argmax()) + 1

    def units(self, rows: pd.DataFrame, uses: Mapping[int, str]) -> dict[str, Any]:
        """Each row's voter and input. Several columns may name one together."""
        found: dict[str, Any] = {}
        for i, noun in ((i, noun) for i, noun in uses.items() if noun in UNITS):
            names = rows[i].to_numpy()
            found[noun] = found[noun] + " / " + names if noun in found else names
        for noun, names in found.items():
            if 0 < (blank := rows["times"][names == ""].sum()) < rows["times"].sum():
                self.reading.notes.append(f"{blank:,} row(s) name no {noun}, and count as one's.")
        return found

    def rows(self, used: Sequence[int]) -> pd.DataFrame:
        """The distinct rows that meet `where`, as text. Each is a "group" that came "times"."""
        used, start = [*used, *self.where], self._start
        self._refuse_long_rows(start)
        cells = self._under_one_header(start, used)
        present = [i for i in self._worth_keeping(used) if i < cells.records.shape[1]]
        codes = pd.DataFrame({i: cells.column(i).codes[start:] for i in present})
        group = codes.groupby(present, sort=False).ngroup().to_numpy()
        first = np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))  # of each group
        texts = {i: cells.column(i).texts[codes[i].to_numpy()[first]] for i in present}
        rows = pd.DataFrame(dict.fromkeys(used, "") | texts, dtype=object)
        rows = rows.assign(times=np.bincount(group), group=np.arange(len(first)))
        rows = rows.set_axis(cells.records.index[start:][first])
        self._grouped = cells, group
        rows = rows[(rows[used].to_numpy() != "").any(axis=1)]
        if rows.empty:
            raise ValueError("the table has a header but no votes, scores or rankings")
        if not (chosen := meets(rows, self.where)).any():
            held = [f"{quoted(self.names[i])} has {some(rows[i].unique())}" for i in self.where]
            raise ValueError(f"`where=` keeps no row: {'; '.join(held)}")
        return self.without(rows, ~chosen, "that `where=` does not keep")

    def ungrouped(self, rows: pd.DataFrame, columns: Collection[int]) -> pd.DataFrame:
        """These columns of every row in the groups. The index has its group's place in `rows`."""
        cells, group = self._grouped
        places = pd.Index(rows["group"]).get_indexer(group)
        kept = np.flatnonzero(places >= 0)
        texts = {
            i: cells.column(i).texts[cells.column(i).codes[self._start + kept]] for i in columns
        }
        return pd.DataFrame(texts, places[kept], dtype=object).assign(times=1)

    def _under_one_header(self, start: int, used: Sequence[int]) -> Cells:
        """Joined files repeat the header, and each part may have its own order of columns."""
        frame, names = self.cells.records, [name.casefold() for name in self.header]
        if not (used and any(map(is_text, names)) and len(names) <= frame.shape[1]):
            return self.cells
        codes, texts = self.cells.column(used[0])
        is_name = mapped(texts, lambda x: x.casefold() in names, bool)
        suspects = start + np.flatnonzero(is_name[codes[start:]])
        rows = mapped(as_text(frame.iloc[suspects]), lambda x: tidy(x).casefold())
        is_header = np.all([(rows == names[i]).any(axis=1) for i in used], axis=0)
        if not 0 < 2 * is_header.sum() <= len(frame) - start:  # more are ballots with no header
            return self.cells
        table, starts = frame.to_numpy(object, copy=True), suspects[is_header]
        for at, end, row in zip(starts, [*starts[1:], None], rows[is_header].tolist(), strict=True):
            order = [row.index(x) if x in row and row[i] != x else i for i, x in enumerate(names)]
            table[at:end, : len(names)], table[at] = table[at:end, order], ""
        self.is_joined = True
        self.reading.notes.append(f"The header comes again in row {frame.index[starts[0]]}.")
        return Cells(pd.DataFrame(table, frame.index, dtype=object), self.cells.origin)

    def _refuse_long_rows(self, start: int) -> None:
        if self.cells.origin != "text":
            return
        beyond = self.cells.records.iloc[start:, len(self.header) :]
        for at, cells in beyond[beyond.to_numpy().astype(bool).any(axis=1)].iterrows():
            if extra := span(list(cells)):
                raise ValueError(
                    f"row {at} has {len(self.header) + extra} cells, but the header has "
                    f"{len(self.header)}. A name that holds the separator needs quotes. "
                    f'A table with no header needs `columns=["...", "..."]`. '
                    f"Or does another table start there? {recipe('Two headers')}"
                )

    def _worth_keeping(self, used: Sequence[int]) -> Sequence[int]:
        """All columns, for the doubts. Of a long log, only those that may be flags or counts."""
        columns, frame = range(len(self.header)), self.cells.records
        if len(frame) <= LONG or {*columns} <= {*used}:
            return columns
        sample = pd.DataFrame({i: coded(frame.iloc[:LONG, i]).codes for i in columns})
        if sample[used].duplicated().sum() <= HEAD:  # a table of totals
            return columns
        return [i for i in columns if i in used or sample[i].nunique() <= FEW]

    def without(self, rows: pd.DataFrame, unwanted: Any, why: str) -> pd.DataFrame:
        if times := rows["times"][unwanted].sum():
            self.reading.left_out.append(f"{times:,} {why}")
        return rows[~unwanted]

    def is_missing(self, cells: Any, are_names: bool = False) -> NDArray[np.bool_]:
        """The cells that `missing` lists. Among numbered items, 0 is an item all the same."""
        markers = set(map(meaning, one_or_more(self.options.get("missing"))))
        if not markers:
            return np.zeros(cells.shape, dtype=bool)
        missing = mapped(cells, lambda cell: meaning(cell) in markers, bool)
        if are_names and mapped(cells, is_number, bool)[~missing].all():
            missing &= ~mapped(cells, str.isdecimal, bool)
        return missing

    def blanked(self, cells: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        """These cells of the rows, with a blank for each that is missing."""
        missing = self.is_missing(cells)
        if count := rows["times"].to_numpy() @ missing.sum(axis=1):
            self.reading.notes.append(f"Cells left out by `missing=`: {count:,}.")
        return cells.mask(missing, "")

    def numbers(self, cells: NDArray[Any]) -> Floats:
        """The cells' values, or NaN."""
        return parsed(cells, self.options.get("decimal"), self.reading, self.cells.is_typed)

    def leave_out(self, rows: pd.DataFrame, faulty: Any, fault: str, ways: Ways) -> None:
        """Refuse rows that cannot be read, or count them. `fault` is that of the first."""
        times, first = rows["times"][faulty].sum(), f"row {rows.index[faulty.argmax()]} {fault}"
        if faulty.all() or not self.options.get("skip_unreadable"):
            raise Doubt(first, ways)
        self.without(rows, faulty, "with no result")
        self.reading.warnings.append(f"left out {times:,} row(s) with no result: {first}")

    def note_columns(self, rows: pd.DataFrame, uses: Mapping[int, str]) -> dict[str, Any]:
        """Say what each column was used for. Return the cells of others that may matter."""
        uses = {**dict.fromkeys(self.where, "rows to keep"), **uses}
        rest = [i for i in range(len(self.names)) if i not in uses]
        rest = [i for i in rest if i not in rows or self.header[i] or any(rows[i])]
        used = [
            f"{some(self.names[i] for i in uses if uses[i] == use)} ({use})"
            for use in dict.fromkeys(uses[i] for i in sorted(uses))
        ]
        ignored = some(self.names[i] for i in rest) or "none"
        self.reading.notes.append(f"Columns used: {', '.join(used)}. Ignored: {ignored}.")
        unexplained = [i for i in rest if i in rows and i not in self.ignored]
        return {self.names[i]: rows[i].to_numpy() for i in unexplained}


def meets(rows: pd.DataFrame, condition: Mapping[int, Any]) -> NDArray[np.bool_]:
    result = np.ones(len(rows), dtype=bool)
    for column, cells in condition.items():
        wanted = set(map(meaning, one_or_more(cells) or [""]))
        result &= mapped(mapped(rows[column], meaning), wanted.__contains__, bool)
    return result
