"""The layout with a row and a column for each item: probabilities, or counts of wins."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from secs_core.maths.matrix import ROUNDING, Floats, arm_labels
from secs_core.readers.cells import Cells
from secs_core.readers.cells.values import damage, is_blank, is_number, is_summary, mapped, parsed
from secs_core.readers.layouts.grid import as_in_r, find_grid
from secs_core.readers.layouts.margins import even_wins, last_digit, without_margins
from secs_core.readers.reading import Doubt, Misfit, Options, Reading, Results
from secs_core.readers.source import RECIPES, loosely, one_or_more, quoted, some

_SHARES = {"they are percentages": {"values": "percentages"}}
_VALUES = _SHARES | {"they are counts": {"values": "counts"}}
# The cells cannot show who beat whom, so here alone a word must. A corner reads "rows \ columns".
_LOSERS = re.compile(r"(?<![a-z])(los(er|t|s|ing)|beaten|defeated|rejected|worse|verlier|perd)")
_WINNERS = re.compile(r"[\s_]*(winner|chosen|preferred|better|gewinner|sieger)")


def square_results(cells: Cells, options: Options, reading: Reading) -> Results:
    values, winners, ties = (options.get(name) for name in ("values", "winners", "ties"))
    if ties not in (None, "rest"):
        raise ValueError(f'for a matrix, use `ties="rest"`, not {ties!r}')
    grid, said_counts = find_grid(cells, options), values == "counts"
    labels, entries = _matched(grid, options, reading)
    is_text = entries.dtype == object
    table = parsed(entries, options.get("decimal"), reading) if is_text else entries
    _check_entries(labels, entries, table)
    kept = without_margins(table, labels, options, reading)
    table, names = table[np.ix_(kept, kept)], tuple(labels[i] for i in kept)
    corner = str(grid.index.name)
    if not winners:
        _refuse_a_doubtful_direction(cells, corner)
    if is_text and any(text.endswith("%") for text in entries.ravel()):
        if said_counts:
            raise ValueError('the table has % signs, so it cannot be read with `values="counts"`')
        values = "probabilities"  # `parsed` has divided by 100
    values = values or _kind_of_values(table, bool(ties))
    if reading.forks and values in ("counts", None):  # only counts run to thousands
        raise reading.forks[0]
    reading.forks.clear()
    if values is None:
        text = "the entries are not clearly probabilities (a pair sums to 1), percentages or counts"
        raise Doubt(text, _VALUES)
    beats = "the column beats the row" if winners == "columns" else "the row beats the column"
    corner = f" Its corner says {quoted(corner)}." if corner else ""
    reading.notes.insert(0, f"Its entries are {values}, and {beats}.{corner}")
    if names == tuple(map(str, range(len(names)))):
        reading.notes.append("The items are its rows, counted from 0.")
    if values == "counts":
        if ties:
            raise ValueError('the entries count wins, so `ties="rest"` cannot apply')
        wins = _wins(table, names, said_counts)
        reading.doubts += even_wins(wins)
    else:
        wins = _probabilities(table, names, 100 if values == "percentages" else 1, bool(ties))
        reading.met = ~np.isnan(wins)
    return names, wins.T if winners == "columns" else wins


def _matched(
    grid: pd.DataFrame, options: Options, reading: Reading
) -> tuple[tuple[str, ...], np.ndarray]:
    """The items, and their entries. Other rows and columns are notes or totals, or an error."""
    side, top = list(filter(None, grid.index)), list(filter(None, grid.columns))
    keys: list[Callable[[str], str]] = [str, loosely, as_in_r]
    # Labels are compared in the way that matches most of them, and keeps them apart.
    apart = [key for key in keys if len(set(map(key, top))) == len(set(top))]
    key = max(apart, key=lambda key: len({*map(key, top)} & {*map(key, side)}))
    spelling = {key(label): label for label in side}
    grid = grid.rename(columns=lambda label: spelling.get(key(label), label))
    shared, is_text = set(side) & set(grid.columns), grid.to_numpy().dtype == object
    inside = grid.index.isin(shared), grid.columns.isin(shared)
    has_digits = any(re.search(r"\d", str(x)) for x in grid.loc[inside].to_numpy().flat)
    if not has_digits or inside[0].sum() > len(shared) + 1:
        raise Misfit("a matrix has a row and a column for each item, and a number in each cell")
    numeric = mapped(grid, is_number, bool) if is_text else grid.notna().to_numpy()
    grid = grid.loc[inside[0] | numeric.any(axis=1), inside[1] | numeric.any(axis=0)]
    names = list(dict.fromkeys([*(x for x in grid.columns if x not in shared), *grid.index]))
    unwanted = {loosely(str(name)) for name in one_or_more(options.get("ignore"))}
    if unknown := unwanted - set(map(loosely, names + top + side)):
        raise ValueError(f"there is no row or column {quoted(min(unknown))} to ignore")
    ignored = [x for x in names if loosely(x) in unwanted or (is_summary(x) and x not in shared)]
    if ignored:
        reading.notes.append(f"Rows and columns ignored: {some(ignored)}.")
    grid = grid.drop(index=ignored, columns=ignored, errors="ignore")
    if lonely := [x for x in names if x not in shared and x not in ignored]:
        if options.get("values") != "counts":
            ways: dict[str, Options] = {"that is no item": {"ignore": lonely}}
            ways["it is an item that never won or never lost"] = {"values": "counts"}
            raise Doubt(f"{some(lonely)} must have both a row and a column", ways)
        reading.warnings.append(f"took {some(lonely)} for items that never won or never lost")
    labels = arm_labels([*(x for x in lonely if x not in grid.index), *grid.index])
    arm_labels([*grid.columns, *(x for x in lonely if x not in grid.columns)])  # none is repeated
    return labels, grid.reindex(labels, columns=labels, fill_value="0" if is_text else 0).to_numpy()


def _refuse_a_doubtful_direction(cells: Cells, corner: str) -> None:
    rows, *columns = re.split(r"[/\\]", corner.casefold())
    ways = {f"the winners are the {x}": {"winners": x} for x in ("columns", "rows")}
    if cells.origin == "dict":
        raise Doubt("pandas takes the outer keys of a dict for the columns", ways)
    if (_LOSERS.search(rows) and "win" not in rows) or any(map(_WINNERS.match, columns)):
        raise Doubt(f"the corner says {quoted(corner)}, so the rows may be the losers", ways)


def _entry(labels: tuple[str, ...], wrong: np.ndarray, table: np.ndarray) -> str:
    """The first of the entries that are wrong, in words."""
    i, j = np.argwhere(wrong)[0]
    cell = table[i, j]
    shown = damage(cell) or quoted(cell) if isinstance(cell, str) else f"{cell:g}"
    return f"the entry for {quoted(labels[i])} against {quoted(labels[j])} is {shown}"


def _check_entries(labels: tuple[str, ...], entries: np.ndarray, table: Floats) -> None:
    wrong = np.isnan(table) & ~np.eye(len(table), dtype=bool)
    wrong[wrong] = ~mapped(entries[wrong].astype(str), is_blank, bool)
    if (wrong := wrong | (table < 0) | np.isinf(table)).any():
        raise ValueError(
            f"{_entry(labels, wrong, entries)}: not a probability or a count, such as 0.62, 62% "
            f"or 1500. {RECIPES}"
        )


def _is_one_triangle(table: Floats) -> bool:
    """Whether one side of the diagonal is all zeros, as np.triu leaves it."""
    upper = np.triu_indices(len(table), 1)
    return len(table) > 2 and any((side[upper] == 0).all() for side in (table, table.T))


def _kind_of_values(table: Floats, with_ties: bool) -> str | None:
    sums = (table + table.T)[np.triu_indices(len(table), 1)]
    sums, diagonal = sums[sums > 0], table.diagonal()
    known = table[~np.isnan(table)]
    if (diagonal == 0.5).any():
        return "probabilities"
    hundreds = np.abs(sums - 100) <= 1
    if (
        (diagonal == 50).any()
        or (with_ties and (known > 10).any())
        or (len(sums) and hundreds.all())
    ):
        return "percentages"
    if (known <= 1).all() and not ((diagonal == 0).all() and (known % 1 == 0).all()):
        return "probabilities"
    if _is_one_triangle(table) and 10 < known.max() <= 100:
        text = "one side of the diagonal is all zeros, and the other holds percentages or counts"
        raise Doubt(text, _VALUES)
    if (known % 0.5 == 0).all() and hundreds.sum() <= len(sums) / 2:
        return "counts"
    return "probabilities" if (np.abs(sums - 1) <= 0.02).sum() > len(sums) / 2 else None


def _wins(table: Floats, labels: tuple[str, ...], sure: bool) -> Floats:
    if (wrong := np.diag(table.diagonal() > 0)).any():
        text = "among counts of wins the diagonal must be 0 or blank"
        raise ValueError(f"{_entry(labels, wrong, table)}, but {text}")
    if not sure and (wrong := (table > 0) & np.isnan(table.T)).any():
        text = f"{_entry(labels, wrong, table)}, but the reverse is blank, so write 0 for none"
        raise Doubt(text, {"a blank means none": {"values": "counts"}} | _SHARES)
    return np.nan_to_num(table)


def _probabilities(table: Floats, labels: tuple[str, ...], total: int, ties: bool) -> Floats:
    p = table / total
    if (p > 1).any():
        raise ValueError(f"{_entry(labels, p > 1, table)}, outside [0, {total}]")
    if (wrong := np.diag((p.diagonal() > 0) & (np.abs(p.diagonal() - 0.5) > ROUNDING))).any():
        text = f"the diagonal must be {total / 2:g}, 0 or blank"
        raise ValueError(f"{_entry(labels, wrong, table)}, but {text}")
    if _is_one_triangle(p) and not ties:
        p[p == 0] = np.nan
    np.fill_diagonal(p, 0.5)
    p = np.where(np.isnan(p), 1 - p.T, p)
    if ties:
        p = np.where(p + p.T > 0, p + np.fmax(1 - p - p.T, 0) / 2, p)
    sums, slack = p + p.T, np.fmax(last_digit(p), last_digit(p.T)) + 2e-7
    if (wrong := (sums > 0) & (np.abs(sums - 1) > slack)).any():
        raise Doubt(
            f"{_entry(labels, wrong, table)} and the reverse is {table.T[wrong][0]:g}. "
            f"They must sum to {total}, not {total * sums[wrong][0]:.6g}",
            {"ties make up the rest": {"ties": "rest"}} if sums[wrong][0] < 1 else {},
        )
    scaled = np.divide(p, sums, out=np.full_like(p, np.nan), where=sums > 0)
    return np.where(np.abs(sums - 1) < 1e-12, p, scaled)
