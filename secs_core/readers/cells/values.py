"""What the text in a cell stands for."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from secs_core.readers.reading import Reading
from secs_core.readers.source import quoted, tidy
from secs_core.readers.two_readings import fork

BLANKS = {*"-–—.x×*/\\", "", "--", "na", "n/a", "#n/a", "nan", "null", "none"}
# These stand in for cells that hold no text.
UNCALCULATED, NESTED = "#formula with no value!", "#list or object!"
_ERRORS = "#N/A #NV #REF! #DIV/0! #VALUE! #NAME? #NUM! #NULL! #SPILL! #CALC!"
_BROKEN = {
    UNCALCULATED: "a formula with no value (a spreadsheet calculates it on saving the file)",
    NESTED: "a list or an object",
    **{error: f"the spreadsheet error {error}" for error in _ERRORS.split()},
}
# In the text of a list, this comes before each of its members.
MEMBER = "\N{SYMBOL FOR UNIT SEPARATOR}"

_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,3})?)\s*(%?)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ROUNDED = re.compile(r"\d[.,]\d{4,}[eE]\+\d\d")
_INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
# Emphasis around a number; and after it a spread, a remark, a footnote or an ordinal.
_EMPHASIS = re.compile(r"[*_`${}^]|\\?(text|math)(bf|it)|</?\w+>")
_DECORATED = re.compile(
    r"([-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?\s?%?)"
    r"(?:[\s†‡§↑↓¹²³ᵃᵇᶜ]|(?:±|\+/?-|\\?pm)\s*[\d.,eE+%-]++|\([^()]*\)|\[[^][]*])*+"
    r"(?:(?:st|nd|rd|th)(?: [A-Za-z]+)?)?"
)
TIES = ("tie", "draw", "equal", "tiebothbad", "bothbad")
_NO_RESULT = re.compile(
    r"(und|ov)ervote|skip(ped)?|blank|exhausted|no(ne|choice|result|answer|vote)|fail(ed|ure)"
    r"|error|timeout|oom|crash(ed)?|dnf|invalid|missing|abstain(ed)?|cancell?ed|[-–]+"
)
_SUMMARY = re.compile(
    r"(grand|macro|micro|geo)?(totals?|sum|all|mean|average|avg|median|overall)(rank|score)?"
)
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def number(cell: str, decimal: str | None = None) -> float | None:
    """The value of a cell such as 0.62, 0,62, 62% or 1,200.5, or None if it holds no number.

    The mark in 1,500 or 1.500 counts thousands only if `decimal` is the other mark.
    """
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if decimal and (grouped := _GROUPED.fullmatch(cell)) and grouped[1] != decimal:
        cell = cell.replace(grouped[1], "")
    if match := _NUMBER.fullmatch(cell):
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    return float(cell.replace("∞", "inf")) if _INFINITE.fullmatch(cell) else None


def bare(cell: str) -> str:
    """The number in a cell such as **71.2**, 0.83*, 71.2 ± 0.4 or 2nd. Other cells stay whole."""
    if _NUMBER.fullmatch(cell):
        return cell
    match = _DECORATED.fullmatch(_EMPHASIS.sub(" ", cell).strip())
    return match[1].strip() if match and is_number(match[1].strip()) else cell


def parsed(
    cells: NDArray[Any], decimal: str | None, reading: Reading, is_typed: bool = True
) -> NDArray[np.float64]:
    """The cells' numbers, or NaN. The reading learns of marks left off, and of a doubtful one."""
    plainer = mapped(cells, bare)
    if len(changed := pd.unique(cells[cells != plainer])):
        examples = ", ".join(f"{quoted(x)} as {bare(x)}" for x in changed[:3])
        reading.notes.append(f"Marks around numbers were left off, so as to read {examples}.")
    marked = [x for x in pd.unique(plainer.ravel()) if ("." in x or "," in x) and is_number(x)]
    if marked and not decimal:
        cell = next((x for x in marked if not _EITHER.fullmatch(x)), marked[0])
        decimal, other = sorted(".,", key=lambda x: (number(cell, x) is None, x not in cell))
        # Python and JSON write no thousands with a point.
        if _EITHER.fullmatch(cell) and (is_typed or any("," in x for x in marked)):
            sign = f"{cell} could have a thousands separator or a decimal mark"
            reading.forks.append(fork(sign, {"decimal": other}, {"decimal": decimal}))
    return numbers(plainer, decimal or ".")


def plain(name: str) -> str:
    """A column's name without differences of case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", tidy(name).casefold()) or name.strip()


def meaning(cell: object) -> float | str:
    """A code apart from its spelling, so that 1, 1.0, TRUE and yes are all alike."""
    text = "" if cell is None else tidy(str(cell)).casefold()
    value = _TRUTH.get(text, number(text))
    return text if value is None or abs(value) > 2**53 else value


def numbers(cells: Any, decimal: str | None = None) -> NDArray[np.float64]:
    """The value of each cell, or NaN. True and false are 1 and 0."""
    return mapped(cells, lambda x: _TRUTH.get(x.casefold(), number(x, decimal)), float)


def mapped(cells: Any, function: Callable[[str], object], dtype: type = object) -> NDArray[Any]:
    """A function of each cell, worked out once for each distinct text."""
    cells = np.asarray(cells, dtype=object)
    codes, texts = pd.factorize(cells.ravel())
    return np.fromiter(map(function, texts), dtype, len(texts))[codes].reshape(cells.shape)


def damage(cell: str) -> str:
    """What a cell holds in place of a name or a number, if it is damaged."""
    if _ROUNDED.fullmatch(cell):
        return f"a long number that has lost digits ({cell}; save such ids as text)"
    return _BROKEN.get(cell.partition(MEMBER)[0], "")


def members(cell: str) -> list[str]:
    """The names in a list, or in text such as "tea;milk;juice;", as some forms write."""
    return list(map(tidy, cell.split(MEMBER)[1:] if MEMBER in cell else cell.split(";")))


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or holds one of the marks that people put for nothing."""
    return cell.casefold() in BLANKS


def is_no_result(cell: str) -> bool:
    """Whether a cell is a spreadsheet's error, or one of the usual words for having no result."""
    return cell in _ERRORS.split() or bool(_NO_RESULT.fullmatch(plain(cell)))


def is_remark(cell: str) -> bool:
    """Whether a cell among numbers is in words, and so holds no result that failed to parse."""
    return is_no_result(cell) or bool(re.fullmatch(r"[^\W\d]{3}\D*", cell))


def is_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(plain(name)))


def is_tie_word(text: str) -> bool:
    return plain(text).removeprefix("is").removesuffix("s") in (*TIES, "tied")


def is_number(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def is_truth(cell: str) -> bool:
    return cell.casefold() in _TRUTH


def is_text(cell: str) -> bool:
    return not is_blank(cell) and not is_number(cell)


def span(cells: list[str]) -> int:
    """The length of a row without its empty end."""
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i].strip()), 0)
