"""The layouts with a score for each item on each input: wide, and long."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats
from secs_core.readers.cells import Cells
from secs_core.readers.cells.values import damage, is_no_result, is_summary, mapped, plain
from secs_core.readers.layouts import columns, wide
from secs_core.readers.layouts.ballots import Ballots
from secs_core.readers.layouts.columns import REPEATS
from secs_core.readers.layouts.pooling import check_groups
from secs_core.readers.layouts.scales import are_rankings, no_items
from secs_core.readers.layouts.signs import failure_marks
from secs_core.readers.layouts.table import Table
from secs_core.readers.reading import Doubt, Options, Reading, Results
from secs_core.readers.source import one_or_more, quoted, recipe, some

_INPUTS = (*columns.INPUTS, "", "benchmark", "data", "instance", "env")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)\b")
_BESIDE_MEANS = ("std", "stdev", "stddev", "sd", "min", "max", "wins", "rank")


def score_results(cells: Cells, options: Options, reading: Reading) -> Results:
    named = columns.named_columns(options, ("input", "item", "score"))
    usual = product(columns.INPUTS, columns.ITEMS)
    layouts = [{"input": x, "item": y, "score": "score"} | named for x, y in usual]
    table = Table(cells, options, reading, lambda row: columns.find_columns(row, layouts))
    given = [columns.position(name, table.names) for name in one_or_more(options.get("input"))]
    if roles := columns.find_columns(table.usable_header(), layouts):
        inputs = _long(table, given or [roles["input"]], roles["item"], roles["score"])
    elif named.keys() - {"input"}:
        raise columns.no_layout(table.header, named)
    else:
        inputs = _wide(table, given)
    sign, labels, rows = _direction(table, inputs), inputs.labels, inputs.voters[inputs.ballot]
    reading.forks += failure_marks(sign * inputs.merit, options)
    times = np.bincount(inputs.item, rows, len(labels)).astype(float)
    totals = np.bincount(inputs.item, rows * sign * inputs.merit, len(labels))
    reading.means = dict(zip(labels, totals / np.where(times > 0, times, np.nan), strict=True))
    reading.notes += _coverage(inputs, times, options["better"])
    # Ballots may come as scores: places from 1 down, with a first on each.
    are_ranks = sign < 0 and np.isin(-inputs.merit, range(1, len(labels) + 1)).all()
    are_ranks = are_ranks and np.isin(inputs.ballot, inputs.ballot[inputs.merit == -1]).all()
    if are_ranks or "unranked" in options:
        inputs = inputs.ranked(options, reading)
    return inputs.results(reading)


def _direction(table: Table, inputs: Ballots, are_ranks: bool = False) -> int:
    """1 if the higher score is the better, and -1 if the lower is."""
    if "better" in table.options:
        return 1 if table.options["better"] == "higher" else -1
    text = f"this looks like a table of scores, for the items {some(inputs.labels, 6)}"
    ways = {f"{x} is better": {"better": x} for x in ("higher", "lower")}
    raise Doubt(text, columns.AS_RANKS | ways if are_ranks else ways)


def _coverage(inputs: Ballots, times: Floats, better: str) -> Iterator[str]:
    """How many inputs there are, and which items have scores on only some of them."""
    rows = inputs.voters[np.unique(inputs.ballot)].sum()
    count = len(set(inputs.units["input"])) if inputs.units else rows
    within, noun = (f", in {rows:,.0f} rows", "rows") if count < rows else ("", "inputs")
    yield f"There are {count:,.0f} inputs{within}. On each, the {better} score wins."
    if fewer := [i for i in np.argsort(times, kind="stable") if times[i] < rows]:
        parts = [f"{quoted(inputs.labels[i])} has scores on {times[i]:,.0f}" for i in fewer[:5]]
        more = f" Another {len(fewer) - 5:,} item(s) also lack some." if fewer[5:] else ""
        yield f"{', and '.join(parts)} of the {rows:,.0f} {noun}.{more}"


def _long(table: Table, given: list[int], item: int, score: int) -> Ballots:
    uses = dict.fromkeys(given, "input") | {item: "item", score: "score"}
    runs = [i for i in table.free_columns() if plain(table.header[i]) in REPEATS and i not in uses]
    uses |= dict.fromkeys(runs, "run") if "input" in table.options else {}
    rows = _without_totals(table, table.rows(list(uses)), given)
    marked = table.is_missing(rows[item], are_names=True)
    rows = table.without(rows, marked, "that `missing=` marks")
    if (nameless := mapped(rows[[*given, item]], lambda x: not x or bool(damage(x)), bool)).any():
        text = f"row {rows.index[nameless.any(axis=1)][0]} does not name both an input and an item"
        ways = {"an empty place holds no choice": {"missing": [""]}}
        raise Doubt(text, ways if nameless[:, -1].any() else {})
    scores = wide.values_of(table, rows, table.blanked(rows[[score]], rows))[:, 0]
    rows, scores = rows[~np.isnan(scores)], scores[~np.isnan(scores)]
    if rows.empty:
        raise ValueError("the table has a header but no scores")
    ignored, keys = table.note_columns(rows, uses), [i for i in uses if i not in (item, score)]
    items, labels = pd.factorize(rows[item].to_numpy(), sort=True)
    marks = wide.no_choices(table, labels, [])
    table.reading.forks += no_items(table, list(filter(is_summary, labels)), list(labels))
    apart = _telling_apart(rows, [*keys, item], [score])
    ballot = rows.groupby([*keys, *apart], sort=False).ngroup().to_numpy()
    units = table.units(rows.iloc[np.unique(ballot, return_index=True)[1]], uses)
    inputs = Ballots(list(labels), np.ones(ballot.max() + 1), ballot, items, scores, units)
    inputs = replace(inputs, merit=scores * _direction(table, inputs))
    check_groups(table.reading, inputs.pool(table, np.arange(len(rows))), ignored)
    if (again := rows.duplicated([*keys, item]) | (rows["times"] > 1)).any():
        name, on = rows[[item, given[0]]][again].iloc[0]
        text = f"{quoted(name)} has several scores on the input {quoted(on)}"
        if marks and is_no_result(name):
            raise Doubt(text, marks)
        raise _which_inputs(table, text, rows, given, apart, may_group=bool(runs))
    return inputs


def _wide(table: Table, given: list[int]) -> Ballots:
    free, uses = table.free_columns(), dict.fromkeys(given, "input")
    rows = _without_totals(table, table.rows([*free, *uses]), [*free[:1], *given])
    cells = table.blanked(rows[free], rows)
    found = [i for i in wide.number_columns(table, cells) if i not in given]
    labels, scores, ignored = wide.items_of(table, rows, cells[found], uses)
    inputs = Ballots.of_table(labels, rows["times"].to_numpy(), scores)
    if table.options.get("better") != "lower" and any(map(_ORDINAL.match, cells[found].iloc[0])):
        raise Doubt("the cells are ranks, such as 1st", columns.AS_RANKS)
    sign = _direction(table, inputs, are_rankings(scores))
    inputs = replace(inputs, merit=inputs.merit * sign, units=table.units(rows, uses))
    repeating = [] if given else _repeating_inputs(rows, ignored)[:1]
    others = {name: cells for name, cells in ignored.items() if name not in repeating}
    check_groups(table.reading, inputs.pool(table, inputs.ballot), others)
    for name in repeating:
        keys, text = [table.names.index(name)], f"inputs repeat in the column {quoted(name)}"
        doubt = _which_inputs(table, text, rows, keys, _telling_apart(rows, keys, found), True)
        raise Doubt(str(doubt), doubt.ways | {"that column names no input": {"ignore": [name]}})
    return inputs


def _repeating_inputs(rows: pd.DataFrame, ignored: dict[str, Any]) -> list[str]:
    """The columns that repeat, and name inputs by their heading or by standing beside folds."""
    runs = [name for name in ignored if plain(name) in REPEATS]
    named = [name for name in ignored if plain(name).removesuffix("id") in _INPUTS]
    distinct = {name: len({*cells} - {""}) for name, cells in ignored.items()}
    naming_rows = [name for name in ignored if distinct[name] == rows["times"].sum()]
    if not runs and {*named} & {*naming_rows}:
        return []
    ids = [] if naming_rows else list(filter(wide.ID.fullmatch, ignored))
    suspects = [*named, *ids, *(name for name in ignored if runs and name not in runs)]
    return [x for x in suspects if 1 < distinct[x] < rows["times"][ignored[x] != ""].sum()]


def _telling_apart(rows: pd.DataFrame, keys: list[int], scores: list[int]) -> list[int]:
    """The further columns that it takes to tell rows apart, those with the fewest values first."""
    found: list[int] = []
    others = set(rows) - {*keys, *scores, "times", "group"}
    for i in sorted(others, key=lambda i: (rows[i].nunique(), i)):
        left = rows.duplicated([*keys, *found]).sum()
        found += [i] if left and rows.duplicated([*keys, *found, i]).sum() < left else []
    return found


def _which_inputs(
    table: Table, text: str, rows: pd.DataFrame, keys: list[int], apart: list[int], may_group: bool
) -> Doubt:
    """Rows that share an input may be runs on it, measures of it, or inputs of their own."""
    names, ways = [table.names[i] for i in keys], dict[str, Options]()
    text += f". {recipe('Two headers')}" if table.is_joined else ""
    others = [i for i in apart if plain(table.names[i]) not in REPEATS]
    if others and 2 * rows[others[0]].nunique() <= len(rows):
        name, measures = table.names[others[0]], rows[others[0]].unique()
        case = f"{quoted(name)} names different measures ({some(measures, 5)}), and one counts"
        ways[case] = {"where": {name: [measures[0]]}}
    if may_group:
        case = "the rows of one input are its folds or seeds"
        ways[case] = {"input": names if len(names) > 1 else names[0]}
    else:
        text += f". {recipe('Several scores for one item on one input')}"
    if others:
        ways["each row is an input"] = {"input": names + [table.names[i] for i in others]}
    return Doubt(text, ways)


def _without_totals(table: Table, rows: pd.DataFrame, naming: list[int]) -> pd.DataFrame:
    """Rows such as "mean" or "all". Sorting may have put them anywhere among the inputs."""
    for i in naming:
        names = rows[i].unique()
        means = [x for x in names if is_summary(x.partition("(")[0])]
        totals = means + [x for x in names if plain(x) in _BESIDE_MEANS]
        if means and len(names) > len(totals):
            table.reading.warnings.append(f"left out {some(totals)}, as no input")
            rows = table.without(rows, rows[i].isin(totals).to_numpy(), "that sum up the others")
    return rows
