"""What tables of ranks and of scores share: a column of numbers for each item."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats
from secs_core.readers.cells import values as cell
from secs_core.readers.cells.values import is_blank, is_no_result, is_truth, mapped, plain
from secs_core.readers.layouts.columns import INPUTS, ITEMS, REPEATS
from secs_core.readers.layouts.scales import are_rankings, check_scales
from secs_core.readers.layouts.table import Table
from secs_core.readers.reading import Doubt, Misfit, Ways
from secs_core.readers.source import quoted, recipe, some

_WORDS = recipe("Letter grades, and other words for scores")
_PAIRS = recipe("A column for each pair")
_TURN = f"Is each row an item? {recipe('The items in rows, and the voters or inputs in columns')}"
_ONE_HEADER = f"A header is one row, with the same names each time. {recipe('Two headers')}"
_LONG = 'A table with one score a row needs `read_scores` `input="..."` `item="..."` `score="..."`'
ID = re.compile(r"(.*[\W_])?(id|idx|index)|respondent|participant|subject|Unnamed: 0", re.I)
_NAMES_ITEMS = re.compile(rf"({'|'.join(ITEMS)})(s|name)?|runname|params")
_MEASURE = re.compile(r"(?<![a-z])(acc|accuracy|loss|f1|auc|precision|recall|rmse|(?:run)?time)$")
_VERSUS = re.compile(r".+[\W_](vs?|versus|or)[\W_].+", re.IGNORECASE)


def number_columns(table: Table, cells: pd.DataFrame) -> list[int]:
    """The columns that have more numbers than different words, and are no ids."""
    blank = mapped(cells, is_blank, bool)
    numeric = mapped(cells, _is_meant_as_number, bool) & ~blank
    no_result = mapped(cells.mask(numeric, ""), is_no_result, bool)  # slow, so not for numbers
    words = cells.mask(numeric | blank | no_result).nunique()
    found = list(cells.columns[numeric.sum(axis=0) > words])
    # Only the rows' own numbers, before the first heading, may go without one.
    start = next((i for i, name in enumerate(table.header) if name), None)
    if start is not None and (unnamed := [i for i in found if i > start and not table.header[i]]):
        raise Misfit(f"column {unnamed[0] + 1} has numbers but no heading. {_ONE_HEADER}")
    return [i for i in found if i >= (start or 0) and not _is_id(table, table.header[i], cells[i])]


def _is_id(table: Table, name: str, cells: pd.Series) -> bool:
    """Whether a column names the rows: by its heading, its long numbers, or being an index."""
    is_input = table.reading.kind == "scores" and plain(name) in (*INPUTS, *REPEATS)
    is_long = all(x.isdecimal() and len(x) > 15 for x in cells)
    is_index = name in table.cells.frame.index.names
    return name not in table.subset and bool(ID.fullmatch(name) or is_input or is_long or is_index)


def _is_meant_as_number(text: str) -> bool:
    """Also true of "0.81 s", ">100" and #DIV/0!, which must be refused, and not passed over."""
    is_damaged = bool(cell.damage(text)) and cell.NESTED not in text
    is_measured = bool(re.match(r"-?\d*[.,]\d+($|[^\d.,])|[<>≤≥~≈] ?\d|\d+ (m?s|min)$", text))
    return is_measured or is_damaged or cell.is_number(cell.bare(text)) or is_truth(text)


def values_of(table: Table, rows: pd.DataFrame, cells: pd.DataFrame) -> Floats:
    """The cells' numbers. A blank is NaN, and so is a row that is left out for a word in it."""
    values, texts = table.numbers(cells.to_numpy()), cells.to_numpy()
    percent = mapped(texts, lambda x: "%" in x and cell.bare(x).endswith("%"), bool)
    if (mixed := percent.any(axis=0) & (~percent & (np.abs(values) > 1)).any(axis=0)).any():
        name = quoted(table.names[cells.columns[mixed.argmax()]])
        raise ValueError(f"only some numbers in the column {name} have a % sign: give all or none")
    words = np.isnan(values)
    words[words] = ~mapped(texts[words], is_blank, bool)
    if words.any():
        (at, column), marks = np.argwhere(words)[0], list(pd.unique(texts[words]))
        what, name = cell.damage(marks[0]) or quoted(marks[0]), table.names[cells.columns[column]]
        fault, ways = f"has {what} in the column {quoted(name)}, where a number should be", {}
        are_names = (x and not (is_no_result(x) or x[0].isdigit()) for x in texts[at])
        if (len(texts[at]) > 1 and words[at].all() and all(are_names)) or marks[0] in table.header:
            fault += f". {_ONE_HEADER}"
        elif np.isfinite(values).any() and len(marks) <= 5 and all(map(cell.is_remark, marks)):
            ways = {"such cells hold no result": {"missing": marks}}
        else:
            fault += f". {_WORDS}"
        table.leave_out(rows, words.any(axis=1), fault, ways)
        values[words.any(axis=1)] = np.nan
    return values


def items_of(
    table: Table, rows: pd.DataFrame, cells: pd.DataFrame, uses: Mapping[int, str]
) -> tuple[list[str], Floats, dict[str, Any]]:
    """The items that head these columns of numbers, their values, and the ignored columns."""
    listed = [i for i in cells if (table.header[i] or str(i)) in table.subset]
    if len(listed) == len(table.subset) > 1:
        # A flag may still mark the runs that failed.
        table.ignored |= {i for i in cells if i not in listed and cells[i].nunique() > 2}
        cells = cells[listed]
    labels = [table.header[i] or str(i) for i in cells]
    if not table.subset:
        _refuse_pairs(labels if len(labels) > 1 else table.header)
    if len(set(labels)) < len(labels):
        raise Doubt(f"several columns of numbers have the same heading. {_ONE_HEADER}")
    if len(labels) < 2:
        raise Misfit(f"fewer than two columns hold numbers. {_LONG}. Or are they words? {_WORDS}")
    values = values_of(table, rows, cells)
    ignored = table.note_columns(rows, {**dict.fromkeys(cells, "items"), **uses})
    if doubt := next(_items_elsewhere(labels, values, ignored), None):
        if not listed:
            raise doubt
        table.reading.doubts.append(doubt)
    elif not table.subset:
        flags = [all(is_truth(x) or is_blank(x) for x in cells[i]) for i in cells]
        check_scales(labels, values, flags, table)
    return labels, values, ignored


def _refuse_pairs(labels: list[str]) -> None:
    """Headings such as "tea vs milk", or three or more that name every two of some words."""
    words = (frozenset(re.findall(r"[^\W_]+", label)) for label in labels)
    pairs = {x for x in words if len(x) == 2}
    n, versus = len(frozenset().union(*pairs)), list(filter(_VERSUS.fullmatch, labels))
    are_all_pairs = 2 < len(pairs) == n * (n - 1) // 2
    if 2 * len(pairs if are_all_pairs else versus) > len(labels):
        raise Doubt(f"the columns {some(versus or labels, 4)} seem to be pairs. {_PAIRS}")


def no_choices(table: Table, names: Any, fillers: list[str]) -> Ways:
    """Warn of names that may mark an empty place, and give the option that says so."""
    marks = [name for name in names if name in fillers or is_no_result(name)]
    ways = {f"no choice is marked by {some(marks)}": {"missing": marks}} if marks else {}
    if marks and table.options.get("missing") != []:
        table.reading.doubts.append(Doubt(f"took {some(marks)} for an item", ways))
    return ways


def sharing_names(columns: Mapping[Any, Any]) -> list[Any]:
    """The columns of which most names are also in another."""
    names = {key: set(cells) - {""} for key, cells in columns.items()}
    holders = Counter(name for held in names.values() for name in held)
    shared = {key: sum(holders[name] > 1 for name in held) for key, held in names.items()}
    return [key for key, held in names.items() if held and 2 * shared[key] >= len(held)]


def _items_elsewhere(items: list[str], values: Floats, ignored: Any) -> Iterator[Doubt]:
    """Signs that the columns of numbers are not the items, the surest first."""
    took = f"took the columns {some(items, 4)} for the items"
    texts = {name: x for name, x in ignored.items() if any(map(cell.is_text, x[:100]))}
    slots, are_ranks = sharing_names(texts), are_rankings(values)
    if slots and (pd.DataFrame({x: ignored[x][:100] for x in slots}).nunique(axis=1) > 1).all():
        yield Misfit(f"{took}, though {some(slots, 4)} seem to name them. If not, `ignore=` those")
    if named := [x for x in ignored if _NAMES_ITEMS.fullmatch(plain(x)) and len({*ignored[x]}) > 1]:
        text = f"{took}, though {quoted(named[0])} seems to name them. {_LONG}. {_TURN}"
        yield Doubt(text, {"the columns really are the items": {"ignore": named}})
    if len(values) > 2 and are_rankings(values.T) and not are_ranks:
        yield Doubt(f"{took}, though each of them ranks the rows, as a voter would. {_TURN}")
    if len(items) > 2 and {"left", "winner", "loser"} & {*map(plain, items)} and not are_ranks:
        yield Misfit(f"{took}, though they look like those of a log of votes")
    if len({x for item in items for x in _MEASURE.findall(item.casefold())}) > 1 and not are_ranks:
        yield Doubt(f"{took}, though they look like different measures. {_LONG}. {_TURN}")
