"""The layout with one comparison a row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import MAX_ARMS
from secs_core.readers.cells import Cells
from secs_core.readers.cells.records import ARENA_COLUMNS
from secs_core.readers.cells.values import damage, mapped, meaning, plain
from secs_core.readers.layouts import columns, outcomes, signs
from secs_core.readers.layouts.columns import Layout, find_columns, item_roles, position
from secs_core.readers.layouts.margins import even_wins, margin_labels
from secs_core.readers.layouts.pooling import Pool, check_groups
from secs_core.readers.layouts.scales import no_items
from secs_core.readers.layouts.table import FEW, Table, meets
from secs_core.readers.layouts.tally import Votes
from secs_core.readers.reading import Doubt, Options, Reading, Results
from secs_core.readers.source import quoted

STUDY_COLUMNS = ["left", "right", "winner", "round"]
ROLES = ("left", "right", "winner", "loser", "left_score", "right_score", "count")
_UNNAMED = {2: ["winner", "loser"], 3: ["left", "right", "winner"]}


def is_study_header(header: list[str]) -> bool:
    """Whether these are the columns that `Study.export` writes."""
    return header[:4] == STUDY_COLUMNS and set(header[4:]) <= {"voter", "input", "kind", "share"}


def log_results(cells: Cells, options: Options, reading: Reading) -> Results:
    if "unranked" in options:
        raise ValueError("`unranked=` does not apply to a log of votes")
    table, roles, draws = _table_and_roles(cells, options, reading)
    if implied := _implied_options(table.header, options):
        return log_results(cells, options | implied, reading)
    units = table.unit_columns([*roles.values(), *draws])
    reading.is_export = is_study_header(table.header)
    layout = {role: table.names[i] for role, i in roles.items()}
    outcomes.check_options(layout, options)

    rows = table.rows([*roles.values(), *draws])  # voters would make every row distinct
    rows = rows.assign(**{role: rows[i] for role, i in roles.items()})
    rows, items = _within_subset(table, _merge_float_twins(rows, layout, reading), layout)
    sides = list(item_roles(layout))
    marked = table.is_missing(rows[list(layout.keys() - {*sides, "ties"})]).any(axis=1)
    marked |= table.is_missing(rows[sides], are_names=True).any(axis=1)
    rows = table.without(rows, marked, "that `missing=` marks")
    votes, rows = _votes(table, rows, items, layout, _drawn(table, rows, draws))

    uses = {i: role.replace("_", " ") for role, i in roles.items()} | dict.fromkeys(draws, "ties")
    ignored = table.note_columns(rows, uses | units)
    twice = options.get("listed") == "twice"
    if not reading.is_export and len(rows):
        _check(table, layout, votes, ignored)
        in_order_shown = options.get("scores") != "wins" and not twice
        if in_order_shown and plain(layout.get("left", "winner")) != "winner":
            reading.sides = votes.by_side()
    if twice:
        reading.notes.append("Each row counts half, since each game is listed twice.")
        votes = replace(votes, won=votes.won / 2, lost=votes.lost / 2, ties=votes.ties / 2)
    reading.sample.ties = votes.ties_by_pair()
    if units:
        every_row = table.ungrouped(rows, units)
        votes.record(reading.sample, every_row.index.to_numpy(), table.units(every_row, units))
    return votes.labels, votes.wins()


def _implied_options(header: list[str], options: Options) -> Options:
    """What the header of a known format says, unless the caller has said how to read it."""
    if options.keys() & {*ROLES, "ties", "scores", "outcomes"}:
        return {}
    if is_study_header(header) and "share" in header:
        return {"left_score": "share", "scores": "shares"}
    return {"ties": ARENA_COLUMNS[-1]} if header == ARENA_COLUMNS else {}


def _table_and_roles(
    cells: Cells, options: Options, reading: Reading
) -> tuple[Table, dict[str, int], dict[int, Any]]:
    """The table, the column for each role, and the cells that mark a draw."""
    named = columns.named_columns(options, ROLES)
    layouts = columns.vote_layouts(named)
    table = Table(cells, options, reading, lambda row: find_columns(row, layouts))
    if not any(table.header) and len(table.header) in _UNNAMED:
        table = Table(cells, options | {"columns": _UNNAMED[len(table.header)]}, reading, bool)
    if not (roles := find_columns(header := table.usable_header(), layouts)):
        raise columns.no_layout(table.header, named)
    if "count" in map(plain, header) and position("count", header) not in roles.values():
        roles.setdefault("count", position("count", header))
    if not isinstance(ties := options.get("ties"), str | int):
        if ties and options.get("scores") == "wins":
            raise ValueError('with `scores="wins"`, `ties=` names the column that counts the draws')
        return table, roles, table.condition("ties")
    if options.get("scores") == "wins":
        return table, roles | {"ties": position(ties, table.names)}, {}
    return table, roles, {position(ties, table.names): True}


def _drawn(table: Table, rows: pd.DataFrame, draws: dict[int, Any]) -> Any:
    """The rows that `ties` marks. A column that it only names must be true or false."""
    for i in () if isinstance(table.options.get("ties"), Mapping) else draws:
        if odd := [x for x in rows[i].unique() if meaning(x) not in (0, 1, "")]:
            text = f"{quoted(table.names[i])} has {quoted(odd[0])}, which is not true or false"
            raise Doubt(text, {"that cell marks a draw": {"ties": {table.names[i]: odd[0]}}})
    return meets(rows, draws) & bool(draws)


def _merge_float_twins(rows: pd.DataFrame, layout: Layout, reading: Reading) -> Any:
    """Names such as 1.0 beside 1. Programs write them so in any column that has a gap."""
    sides = list(item_roles(layout))
    named = list({*sides, "winner"} & layout.keys())
    items = set(pd.unique(rows[sides].to_numpy().ravel()))
    names = pd.unique(rows[named].to_numpy().ravel())
    twins = {x: x[:-2] for x in names if x[:-2].isdecimal() and x[-2:] == ".0" and x[:-2] in items}
    if not twins or reading.is_export:
        return rows
    merged = rows.assign(**{role: mapped(rows[role], lambda x: twins.get(x, x)) for role in named})
    a, b = sides
    if ((merged[a] == merged[b]) & (rows[a] != rows[b])).any():
        return rows  # two that met are two items
    if name := min(items & twins.keys(), default=""):
        reading.warnings.append(f"took {name} and {twins[name]} for one item, and others likewise")
    return merged


def _within_subset(table: Table, rows: pd.DataFrame, layout: Layout) -> tuple[Any, set[str]]:
    """The rows among the items that `subset` lists, and those of them that the log has."""
    names, wanted = rows[list(item_roles(layout))].to_numpy(), set(table.subset)
    items = set(pd.unique(names.ravel())) - {""}
    if not wanted and len(items) > MAX_ARMS:
        raise ValueError(
            f"there are {len(items):,} items, more than the limit of {MAX_ARMS:,}. "
            f'Keep some with `subset=["...", "..."]`'
        )
    inside = mapped(names, {"", *(wanted or items)}.__contains__, bool).all(axis=1)
    return table.without(rows, ~inside, "outside the subset"), wanted & items


def _votes(
    table: Table, rows: pd.DataFrame, items: set[str], layout: Layout, tied: Any
) -> tuple[Votes, pd.DataFrame]:
    """The results, and the rows that have one between two items."""
    reading, numeric = table.reading, [role for role in outcomes.NUMERIC if role in layout]
    values = dict(zip(numeric, table.numbers(rows[numeric].to_numpy()).T, strict=True))
    won, lost, ties = outcomes.votes_in(table, rows, layout, values, tied)
    pair = rows[list(item_roles(layout))].to_numpy()
    nameless = mapped(pair, lambda x: not x or bool(damage(x) and not reading.is_export), bool)
    if (faulty := np.isnan(won + lost) | nameless.any(axis=1)).any():
        table.leave_out(rows, faulty, *outcomes.fault(rows, faulty, layout, table.options))
    times, selves = rows["times"].to_numpy(), (pair[:, 0] == pair[:, 1]) & ~faulty
    if left_out := ((won + lost) * times)[selves].sum():
        what = f"{left_out:,.0f} vote(s) between an item and itself"
        reading.left_out.append(what)
        reading.warnings.append(f"left out {what}, the first in row {rows.index[selves][0]}")
    if not (good := ~faulty & ~selves).any() and not table.subset:
        raise ValueError("the table has a header but no votes between two items")
    names = sorted(items.union(pd.unique(pair[~faulty].ravel())))
    first, second = map(pd.Index(names, dtype=object).get_indexer, pair[good].T)
    points = [values[role][good] for role in ("left_score", "right_score") if role in values]
    votes = Votes(names, first, second, won[good], lost[good], ties[good], times[good], points)
    return votes, rows[good]


def _check(table: Table, layout: Layout, votes: Votes, ignored: Mapping[str, Any]) -> None:
    """Look for what the log's numbers, and its ignored columns, may hide."""
    reading, said, scores = table.reading, {*layout, *table.options}, table.options.get("scores")
    codes = given if isinstance(given := table.options.get("outcomes"), Mapping) else ()
    words = columns.side_words(layout) if "left" in layout else {}
    verdicts = {"", *words, *(plain(str(code)) for code in codes)}
    pool = Pool(votes.labels, votes.wins, partial(votes.are_restated, verdicts))
    # Many groups would each hold only a few rows of totals, which differ whatever the groups are.
    are_totals = scores == "wins" or "count" in said
    check_groups(reading, pool, ignored, FEW // 2 if are_totals else FEW)
    if votes.points:
        reading.forks += signs.failure_marks(np.concatenate(votes.points), table.options)
        reading.forks += () if scores else signs.scores_as_wins(votes, ignored)
    if "left" in layout and "listed" not in said:
        reading.forks += signs.mirrored_games(votes)
    if are_totals:  # which may be games played, or a crosstab in long form with its margins
        reading.doubts += even_wins(votes.wins())
        reading.forks += no_items(table, margin_labels(votes.wins(), votes.labels), votes.labels)
    else:
        is_tally = signs.looks_like_totals(votes, ignored, "left" in layout)
        reading.forks += signs.counts(pool, ignored, is_tally)
    if scores == "wins" and not said & {"ties", "count"}:
        reading.doubts += signs.draws_beside_wins(votes, ignored)
    if "loser" in layout and "ties" not in said:
        reading.doubts += signs.draws_beside_a_winner(ignored, layout["winner"], layout["loser"])
