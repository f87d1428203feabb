"""Which reader a file needs."""

import inspect
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from secs_core.readers.cells import Cells, read_cells
from secs_core.readers.cells.frames import FRAME_TYPES
from secs_core.readers.cells.records import JSON_TYPES
from secs_core.readers.cells.values import is_number, is_text
from secs_core.readers.cells.workbook import WORKBOOKS
from secs_core.readers.layouts.columns import find_columns, vote_layouts
from secs_core.readers.layouts.table import IsHeader, find_header
from secs_core.readers.letor import DOCUMENT, read_letor
from secs_core.readers.matrix import read_matrix
from secs_core.readers.pipeline import LAYOUTS
from secs_core.readers.preflib import ORDINAL, read_preflib
from secs_core.readers.reading import DESCRIPTIONS, Misfit, Reading, ReadMatrix
from secs_core.readers.scores import read_scores
from secs_core.readers.source import HEAD, file_type, read_lines
from secs_core.readers.votes import read_votes

READERS: dict[str, Callable[..., ReadMatrix]] = {
    "votes": read_votes,
    "matrix": read_matrix,
    "scores": read_scores,
    "preflib": read_preflib,
    "letor": read_letor,
}


def read_any(
    path: str | Path, kind: str = "", options: Mapping[str, Any] | None = None, seed: int = 0
) -> ReadMatrix:
    """Read a file with the reader of its `kind`, which by default its contents choose."""
    options = dict(options or {})
    source: str | Path | Cells = path
    if kind and kind not in READERS:
        raise ValueError(f"kind must be one of {', '.join(READERS)}, not {kind!r}")
    kind = kind or _kind_of_text(path, options.get("encoding")) or _kind_of_options(options)
    if not kind:
        source = read_cells(path, options.get("sheet"), options.get("encoding"))
        kind = _kind_of_table(source, options)
    if unknown := options.keys() - _option_names(kind):
        raise ValueError(f"`{min(unknown)}=` does not apply to {DESCRIPTIONS[kind]}")
    # Without `better`, the reader names the items that it found, and asks.
    defaults: Any = {"letor": {"seed": seed}, "scores": {"better": None}}.get(kind, {})
    return READERS[kind](source, **defaults | options)


def header_of(
    path: str | Path, is_header: IsHeader, sheet: str | None, encoding: str | None
) -> list[str]:
    """A table's header, without reading the rest."""
    return find_header(read_cells(path, sheet, encoding, most=10 * HEAD), is_header)[1]


def _option_names(kind: str) -> set[str]:
    return set(list(inspect.signature(READERS[kind]).parameters)[1:])


def _kind_of_text(path: str | Path, encoding: str | None) -> str:
    """The two formats that are not tables."""
    if file_type(path)[1:] in (*ORDINAL, "cat", "wmd"):
        return "preflib"
    if file_type(path) not in (*JSON_TYPES, *WORKBOOKS, *FRAME_TYPES):
        for line in islice(read_lines(path, encoding), 10 * HEAD):
            if DOCUMENT.match(line):
                return "letor"
            if line.lstrip().startswith("#") and "ALTERNATIVE NAME" in line.upper():
                return "preflib"
    return ""


def _kind_of_options(options: Mapping[str, Any]) -> str:
    """The one reader of tables that takes one of these options."""
    kinds = ("scores", "votes", "matrix")
    for kind in kinds:
        shared = set[str]().union(*(_option_names(other) for other in kinds if other != kind))
        if options.keys() & (_option_names(kind) - shared):
            return kind
    return ""


def _kind_of_table(cells: Cells, options: Mapping[str, Any]) -> str:
    """The first layout that does not disown the table, though it may find fault with it."""
    layouts = vote_layouts({})
    header = options.get("columns") or find_header(cells, lambda x: find_columns(x, layouts))[1]
    may_be_matrix = options.keys() <= {*_option_names("matrix"), "unranked"}
    is_log = find_columns(header, layouts)
    # A crosstab of items called A and B also has the header of a log.
    is_only_log = is_log and len({row[0] for _, row in islice(cells.rows(), HEAD)} & {*header}) < 3
    if may_be_matrix and not is_only_log and _fits("matrix", cells, options):
        return "matrix"
    if is_log or any(map(is_text, header)):
        return "scores" if not is_log and _fits("scores", cells, options) else "votes"
    return "matrix" if may_be_matrix and any(map(is_number, header)) else "votes"


def _fits(kind: str, cells: Cells, options: Mapping[str, Any]) -> bool:
    try:
        LAYOUTS[kind](cells, dict(options), Reading(kind))
    except ValueError as error:
        return not isinstance(error, Misfit)
    return True
