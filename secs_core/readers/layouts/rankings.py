"""The layouts with one person's ranking a row: a column for each item, or for each place."""

import re
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats
from secs_core.readers.cells import Cells
from secs_core.readers.cells.values import MEMBER, damage, mapped, members, numbers, plain
from secs_core.readers.layouts import signs
from secs_core.readers.layouts.ballots import Ballots
from secs_core.readers.layouts.columns import AS_SCORES, position
from secs_core.readers.layouts.log import ROLES
from secs_core.readers.layouts.pooling import check_groups
from secs_core.readers.layouts.table import Table
from secs_core.readers.layouts.wide import items_of, no_choices, number_columns, sharing_names
from secs_core.readers.reading import Doubt, Misfit, Options, Reading, Results, Ways
from secs_core.readers.source import quoted, some

_WORDED_RANK = r"^(?:(\d+)[^\d%]+|(?:#|[Rr]ank |[Cc]hoice )(\d+))$"  # 1 Best, #1, Rank 1
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def ranking_results(cells: Cells, options: Options, reading: Reading) -> Results:
    if unfit := options.keys() & {*ROLES, "ties", "outcomes", "scores", "listed"} - {"count"}:
        raise ValueError(f"`{min(unfit)}=` does not apply to rankings")
    table = Table(cells, options, reading, lambda _: False)
    counts = [i for i, name in enumerate(table.usable_header()) if plain(name) == "count"]
    counts = [position(options["count"], table.names)] if "count" in options else counts
    uses = dict.fromkeys(counts, "count") | table.unit_columns(counts)
    free = [i for i in table.free_columns() if i not in uses]
    rows = table.rows([*free, *uses])
    voters = rows["times"].to_numpy(float)
    if counts:
        voters = voters * table.numbers(rows[counts[0]].to_numpy())
    if (uncounted := ~(voters >= 0)).any():
        table.leave_out(rows, uncounted, "has no number as its count", {})
    read = _by_ranks if options["rankings"] == "ranks" else _by_names
    ballots, ignored = read(table, rows[~uncounted], voters[~uncounted], free, uses)
    ballots = ballots.ranked(options, reading)
    pool = ballots.pool(table, ballots.ballot)
    check_groups(reading, pool, ignored)
    if not counts:
        is_tally = not rows.duplicated([i for i in free if table.names[i] not in ignored]).any()
        reading.forks += signs.counts(pool, ignored, is_tally)
    return ballots.results(reading)


def _by_ranks(
    table: Table, rows: pd.DataFrame, voters: Floats, free: list[int], uses: dict[int, str]
) -> tuple[Ballots, dict[str, Any]]:
    cells = table.blanked(rows[free], rows).replace(_WORDED_RANK, r"\1\2", regex=True)
    found = {i: numbers(cells[i]) for i in number_columns(table, cells)}
    # A column that counts the rows is no item if it runs higher than a rank can.
    ids = [i for i, x in found.items() if (np.diff(x) == 1).all() and x[-1] > max(2, len(found))]
    labels, ranks, ignored = items_of(table, rows, cells[[i for i in found if i not in ids]], uses)
    ballots = Ballots.of_table(labels, voters, -_ranked(table, labels, ranks))
    return replace(ballots, units=table.units(rows, uses)), ignored


def _ranked(table: Table, labels: list[str], ranks: Floats) -> Floats:
    """The ranks, with NaN for an item that is not ranked. Those that tie may share 2.5."""
    most, reading = len(table.names if table.subset else labels), table.reading
    odd = (ranks == 0.5) | (ranks > most) | (ranks % 0.5 > 0)
    if names := [label for label, cells in zip(labels, odd.T, strict=True) if cells.any()]:
        text = f"the column {quoted(names[0])} has {ranks.T[odd.T][0]:g}, which is no rank"
        ways: Ways = {"it is no item": {"ignore": names}, "it counts voters": {"count": names[0]}}
        raise Misfit(text, AS_SCORES if len(labels) - len(names) < 2 else ways)
    if (ranks == 0).any() and not (ranks > 1).any():
        raise Misfit("the columns hold only 0 and 1, which look like scores", AS_SCORES)
    if from_zero := ((ranks == 0).sum(axis=1) == 1).all():
        text = "took 0 for the best rank, since each row has one"
        reading.doubts.append(Misfit(text, {"it marks no choice": {"missing": [0]}} | AS_SCORES))
    elif (ranks <= 0).any():
        reading.warnings.append("took 0 and negative numbers to mean that an item was not ranked")
    ranks = np.where(ranks >= 0 if from_zero else ranks > 0, ranks, np.nan)
    if (np.diff(np.sort(ranks)) == 0).any(axis=1).mean() > 0.5 and not table.subset:
        text = 'found equal ranks in most rows. Name the items with `subset=["...", "..."]`'
        reading.doubts.append(Misfit(text, AS_SCORES))
    return ranks


def _by_names(
    table: Table, rows: pd.DataFrame, voters: Floats, free: list[int], uses: dict[int, str]
) -> tuple[Ballots, dict[str, Any]]:
    lists = _list_columns(table, rows[free])
    columns = lists or _place_columns(table, rows[free])
    if len(columns) < 2 and not lists:
        raise Misfit("fewer than two columns hold names")
    ignored = table.note_columns(rows, dict.fromkeys(columns, "places") | uses)
    places = rows[columns]
    if lists:
        places = pd.DataFrame(zip_longest(*map(members, rows[lists[0]]), fillvalue="")).T
    elif ignored and len(columns) in (2, len(signs.amounts_among(ignored))):
        text = f"ignored {some(ignored)}, which may rank the names beside them, or say who won"
        table.reading.doubts.append(Misfit(text))
    cells = table.blanked(places.astype(object), rows).to_numpy()
    item, names = pd.factorize(pd.Series(cells.ravel()).replace("", None).to_numpy(), sort=True)
    item = item.reshape(cells.shape)
    if {table.names[i] for i in columns} <= set(names):
        headings = {"columns": [f"place {i + 1}" for i in range(len(table.names))]}
        raise Doubt("the first row looks like a ranking", {"there is no header": headings})
    good = _sound_ballots(table, rows, item, names)
    ballot, place = np.nonzero(item[good] >= 0)
    item, kept = pd.factorize(item[good][ballot, place], sort=True)
    units, merit = table.units(rows[good], uses), -place.astype(float)
    ballots = Ballots(list(names[kept]), voters[good], ballot, item, merit, units)
    return ballots, {name: cells[good] for name, cells in ignored.items()}


def _sound_ballots(table: Table, rows: pd.DataFrame, item: Any, names: Any) -> Any:
    """Which ballots name each item at most once. `item` has -1 for an empty place."""
    ordered = np.sort(item)
    again = np.where(np.diff(ordered) == 0, ordered[:, 1:], -1)
    repeats, uses = (np.bincount(x[x >= 0], minlength=len(names)) for x in (again, item))
    fillers = names[(3 * repeats > uses) & ~np.isin(range(len(names)), item[:, 0])]
    ways = no_choices(table, names, list(fillers))
    damaged = np.isin(item, np.flatnonzero(mapped(names, damage, bool))).any(axis=1)
    if (faulty := damaged | (again >= 0).any(axis=1)).any():
        fault = "has several items, or an error, in one place"
        if (twice := again[faulty.argmax()].max(initial=-1)) >= 0:
            fault = f"names {quoted(names[twice])} twice"
        table.leave_out(rows, faulty, fault if ways else f"{fault}. Correct it", ways)
    return ~faulty


def _list_columns(table: Table, rows: pd.DataFrame) -> list[int]:
    """The column with a whole ranking in each cell, if any. Places side by side come first."""
    lists = [i for i in rows if (table.header[i] or rows.shape[1] == 1) and _holds_lists(rows[i])]
    if len(sharing_names({i: rows[i] for i in rows if i not in lists})) > 1:
        lists = [i for i in lists if not any(MEMBER in cell for cell in rows[i])]
    if len(names := [table.names[i] for i in lists]) > 1:
        ways = {f"it is {quoted(x)}": {"ignore": [y for y in names if y != x]} for x in names}
        raise Doubt(f"{some(names)} could each be the ranking", ways)
    return lists


def _holds_lists(cells: pd.Series) -> bool:
    """Text such as "tea;milk" passes for a list only if most rows have the same names."""
    lists = [{*members(cell)} - {""} for cell in cells if cell]
    are_alike = 2 * sum(len(x) > 1 and x == lists[0] for x in lists) > len(cells)
    return are_alike or any(MEMBER in cell for cell in cells)


def _place_columns(table: Table, rows: pd.DataFrame) -> list[int]:
    """The columns that share their names with others. All, if there is no header."""
    if not any(table.header) or len(rows) == 1:
        return list(rows)
    named = {i: rows[i] for i in rows if table.header[i] and any(rows[i])}
    # Beside columns of names, those of numbers are ranks, scores or ids.
    words = {i: x for i, x in named.items() if np.isnan(numbers(x[x != ""])).any()}
    named = words if len(sharing_names(words)) > 1 else named
    places = sharing_names(named)
    # An item that everyone puts in one place shares its name with no other column.
    are_numbered = bool(places) and all(_ordinal(table.header[i]) for i in places)
    for i in named.keys() - set(places):
        may_be_place = _ordinal(table.header[i]) or not are_numbered
        if may_be_place and len(set(named[i]) - {""}) < min(3, len(rows)):
            name = table.names[i]
            text = f"took the column {quoted(name)} for a place, though no other names its items"
            table.reading.doubts.append(Doubt(text, {"it is none": {"ignore": [name]}}))
            places.append(i)
    ordinals = [_ordinal(table.header[i]) for i in places]
    return sorted(places, key=lambda i: (_ordinal(table.header[i]) if all(ordinals) else 0, i))


def _ordinal(heading: str) -> int:
    """The place that a heading such as "Choice 2" or "second" names, or 0."""
    words = [at for at, word in enumerate(_ORDINALS, 1) if word in heading.casefold()]
    digits = re.findall(r"\d+", heading)
    return words[0] if words else int(digits[0]) if len(digits) == 1 else 0
