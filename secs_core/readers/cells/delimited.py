"""Text whose cells are parted by commas, semicolons, tabs, bars or spaces, or a Markdown table."""

import re
from collections import Counter
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from secs_core.maths.matrix import MAX_ARMS
from secs_core.readers.source import HEAD, read_blocks

MAX_COLUMNS = MAX_ARMS + HEAD
_QUOTED = re.compile(rb'(?<![^,;|\s])"(?:[^"]++|"")*+(?:"(?![^,;|\s])|\Z)')
_ROW = re.compile(rb'((?:[^"\r\n]++|%b|")*+)(?:\r\n?|\n|\Z)' % _QUOTED.pattern)
_DECIMAL_COMMAS = re.compile(rb"\d,\d+%?\s+-?\d+,\d")
_RULE = re.compile(rb"(?=.*\|)(?=.*-)[-|:+ \t]+")  # under a Markdown header
_EMPHASIS = re.compile(rb"(?<![^|]) *(\*{1,3}|_{1,2}|`)([^|*`]*[^\W\d_][^|*`]*?)\1 *(?![^|])")


def read_delimited(
    path: str | Path, encoding: str | None, most: int | None
) -> tuple[pd.DataFrame, dict[int, int]]:
    """The cells by row number, and how many each of the first rows has."""
    text = b"".join(map(str.encode, islice(read_blocks(path, encoding), 1 if most else None)))
    head = _first_rows(text)
    how: Any = {"header": None, "dtype": object, "na_filter": False, "skip_blank_lines": False}
    if any(map(_RULE.fullmatch, head[: 2 * HEAD])):
        text = b"\n".join(map(_without_markdown, text.splitlines()))
        head, delimiter, how["escapechar"] = _first_rows(text), "|", "\\"
    else:
        delimiter = max("\t;|, ", key=lambda x: _fit(head, x))
    widths = {at: _width(row, delimiter) for at, row in enumerate(head, 1)}
    if wide := [at for at, row in enumerate(head, 1) if widths[at] > MAX_COLUMNS and _filled(row)]:
        raise ValueError(f"row {wide[0]} has columns for more than the limit of {MAX_ARMS:,}")
    how |= {"sep": r"\s+" if delimiter == " " else delimiter, "skipinitialspace": True}
    # The spare column shows up a later row that is too long, where pandas would cut it short.
    columns = range(max(widths.values()) + 1)
    try:
        frame = pd.read_csv(BytesIO(text), names=columns, index_col=False, nrows=most, **how)
    except pd.errors.ParserError as error:
        _check_quotes(text, delimiter)
        raise ValueError(f"a row has more cells than those above it: {error}".strip()) from None
    if b'"' in text and not most and text.count(b"\n", 0, -1) >= len(frame):
        _check_quotes(text, delimiter)  # since some cell holds a line break
    return frame.set_axis(range(1, len(frame) + 1)), widths


def _first_rows(text: bytes) -> list[bytes]:
    """As many rows as a matrix may have, with a letter in place of each quoted cell."""
    return [_QUOTED.sub(b"q", row[1]) for row in islice(_ROW.finditer(text), MAX_COLUMNS)]


def _without_markdown(line: bytes) -> bytes:
    """A row without its outer bars and the emphasis on its words. Other lines become empty."""
    if b"|" not in line or _RULE.fullmatch(line):
        return b""
    return _EMPHASIS.sub(rb"\2", line.strip().removeprefix(b"|").removesuffix(b"|"))


def _filled(row: bytes) -> bytes:
    return row.strip(b" \t,;|")


def _width(row: bytes, delimiter: str) -> int:
    return len(row.split(None if delimiter == " " else delimiter.encode()))


def _fit(head: list[bytes], delimiter: str) -> tuple[bool, float]:
    """How well a delimiter cuts the first rows to one width. Spaces are the last resort."""
    rows = list(islice(filter(_filled, head), 2 * HEAD))
    rows = [x.replace(b",", b".") if _DECIMAL_COMMAS.search(x[:200]) else x for x in rows]
    widths = Counter(_width(row, delimiter) for row in rows)
    agreeing = max((times for width, times in widths.items() if width > 1), default=0)
    return agreeing > 1 and delimiter != " ", agreeing / max(len(rows), 1)


def _check_quotes(text: bytes, delimiter: str) -> None:
    """pandas takes a stray quotation mark for the start of a long cell, and loses rows in it."""
    inner = rb"[^%b\r\n]" % delimiter.encode()
    for cell in re.finditer(rb'(?<!%b) *"(?:[^"]++|"")*+("(?! *%b))?' % (inner, inner), text):
        if not cell[1] and (b"\n" in cell[0] or cell.end() == len(text)):
            row = text.count(b"\n", 0, cell.start()) + 1
            raise ValueError(f"row {row} has a quotation mark that is not closed in its cell")
