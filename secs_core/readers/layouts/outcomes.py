"""What each row of a log says: how many votes went to either item."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats
from secs_core.maths.sample import share_won
from secs_core.readers.cells import values as cell
from secs_core.readers.cells.values import is_blank, is_no_result, mapped, meaning, plain
from secs_core.readers.layouts.columns import Layout, item_roles, side_words
from secs_core.readers.layouts.table import Table
from secs_core.readers.reading import Doubt, Options, Ways, option
from secs_core.readers.source import RECIPES, quoted, recipe, some

SHARES = {"left": 1.0, "right": 0.0, "tie": 0.5}
NUMERIC = ("left_score", "right_score", "count", "ties")


def check_options(layout: Layout, options: Options) -> None:
    outcomes, scores = options.get("outcomes"), options.get("scores")
    if isinstance(outcomes, Mapping):
        for code, side in outcomes.items():
            if str(side).casefold() not in SHARES:
                raise ValueError(f"{code!r} must mean left, right or tie, not {side!r}")
        if "left" not in layout or "winner" not in layout:
            raise ValueError("codes need the columns `left=`, `right=` and `winner=`")
    elif outcomes not in (None, "sides", "names"):
        raise ValueError(
            f'use `outcomes="sides"`, `outcomes="names"` or codes such as '
            f'`outcomes={{"1": "left", "0": "right"}}`, not {outcomes!r}'
        )
    has_rest = scores == "shares" or (scores == "wins" and "count" in layout)
    if (not has_rest and "right_score" not in layout) if "left_score" in layout else scores:
        raise ValueError(
            'name both `left_score="..."` and `right_score="..."`. With only the first, use '
            '`scores="shares"`, or `scores="wins"` and `count="..."` for the games played'
        )


def votes_in(
    table: Table, rows: pd.DataFrame, layout: Layout, values: dict[str, Floats], tied: Any
) -> Floats:
    """The votes for either item, or NaN, and the ties. `values` has the rows' numbers by role."""
    scores = table.options.get("scores")
    x, y, count = values.get("left_score"), values.get("right_score"), values.get("count", 1.0)
    if x is None:
        share = np.ones(len(rows)) if "loser" in layout else _share(table, rows, layout)
    elif scores == "wins":
        has_ties = "ties" in values and ~mapped(rows["ties"], is_blank, bool)
        ties = np.where(has_ties, values.get("ties", 0), np.zeros(len(rows)))
        y = count - x - ties if y is None else y
        ties = count - x - y if "count" in values else ties
        is_valid = (x >= 0) & (y >= 0) & (ties >= 0) & (x + y + ties < 1e15)
        return np.where(is_valid, [x + ties / 2, y + ties / 2, ties], np.nan)
    elif scores == "shares":
        total = _whole(table, np.nan_to_num(x + (0 if y is None else y)))
        y = total - x if y is None else y
        is_valid = (x >= 0) & (y >= 0) & (x + y <= 1.02 * total)
        share = np.where(is_valid, 0.5 + (x - y) / (2 * np.fmax(total, x + y)), np.nan)
    else:
        y = values["right_score"]
        share = np.where(np.isnan(x) | np.isnan(y), np.nan, share_won(x, y))
    share = np.where(tied, 0.5, share)
    is_mean = scores == "shares" and "count" in values  # perhaps of wins and losses alone
    count = np.where((count >= 0) & (count < 1e15), count, np.nan)
    return np.array([share, 1 - share, 4 * share * (1 - share) * (not is_mean)]) * count


def _whole(table: Table, shares: Floats) -> int:
    """What all of a vote comes to: 1, or 100."""
    if not shares.any() or np.median(shares[shares != 0]) <= 1.02:
        return 1
    if shares.max() <= 10:
        raise ValueError(
            f"the shares run from {shares.min():g} to {shares.max():g}, which looks like a rating "
            f"scale. A share runs from 0 to 1, or to 100. {recipe('A preference on a scale')}"
        )
    table.reading.notes.append("The shares were taken for percentages.")
    return 100


def _share(table: Table, rows: pd.DataFrame, layout: Layout) -> Floats:
    """The left item's share. Each reading marks which of `SHARES` a row could have."""
    said, a, b = (rows[role].to_numpy() for role in ("winner", "left", "right"))
    outcomes = table.options.get("outcomes")
    shares, words = np.array(list(SHARES.values())), side_words(layout)
    by_side = mapped(said, lambda x: words.get(plain(x), np.nan), float)[:, None] == shares
    by_name = np.column_stack([said == a, said == b, by_side[:, 2]])
    loose = np.flatnonzero(~by_name[:, :2].any(axis=1))
    folded = [mapped(cells[loose], str.casefold) for cells in (said, a, b)]
    by_name[loose, 0], by_name[loose, 1] = folded[0] == folded[1], folded[0] == folded[2]
    if outcomes == "names":
        by_name[:, 2] &= ~by_name[:, :2].any(axis=1)
        by_side = by_name
    elif outcomes == "sides" or (table.reading.is_export and by_side.any(axis=1).all()):
        by_name = by_side  # a Study's winners are sides, even between "left" and "right"
    elif isinstance(outcomes, Mapping):
        codes = {meaning(code): SHARES[side.casefold()] for code, side in outcomes.items()}
        coded = mapped(said, lambda x: codes.get(meaning(x), np.nan), float)
        known = ~np.isnan(coded)
        by_side[known] = by_name[known] = coded[known, None] == shares
    elif by_name[:, :2].any() and ({*a, *b} == {"0", "1"} or ({*a, *b} == {"1", "2"} and "2" in a)):
        sides = {"outcomes": {"1": "left", min({*a, *b} - {"1"}): "right"}}
        ways: Ways = {"it is a name": {"outcomes": "names"}, "it means the left item": sides}
        raise Doubt("the items are numbered, so a winner of 1 could be a name or a code", ways)
    # A reading that fits every row is the file's own. Failing that, each row is on its own.
    readable = (by_side | by_name).any(axis=1)
    fitting = [x for x in (by_side, by_name) if x[readable].any(axis=1).all()]
    could_be = np.any(fitting or [by_side, by_name], axis=0)
    if len(ambiguous := np.flatnonzero((could_be.sum(axis=1) > 1) & (a != b))):
        at = ambiguous[0]
        raise Doubt(
            f"row {rows.index[at]} is ambiguous: between {quoted(a[at])} and {quoted(b[at])}, "
            f"its winner could be an item's name or a word for a side or a tie",
            {f"the winners are {x}": {"outcomes": x} for x in ("sides", "names")},
        )
    return np.where(readable, shares[could_be.argmax(axis=1)], np.nan)


def fault(rows: pd.DataFrame, faulty: Any, layout: Layout, options: Options) -> tuple[str, Ways]:
    """What is wrong with the first faulty row. Skipping is offered only if each has a gap."""
    bad, sides = rows[faulty], list(item_roles(layout))
    text, ways = _first_fault(bad, layout, options)
    gaps = mapped(bad[list(layout)], lambda x: not x or is_no_result(x), bool).any(axis=1)
    gaps |= mapped(bad[list(layout.keys() - {*sides, "ties"})], is_blank, bool).any(axis=1)
    if len(bad) > 1 and 4 * (bad[sides[0]] == "").sum() > len(rows):
        text += f". {recipe('Blanks that repeat the cell above')}"
    elif gaps.all() and not faulty.all():
        skip = {"skip_unreadable": True}
        ways = {**ways, f"the {bad['times'].sum():,} row(s) like it have no result": skip}
    return text, ways


def _first_fault(bad: pd.DataFrame, layout: Layout, options: Options) -> tuple[str, Ways]:
    are_points = options.get("scores", "points") == "points"
    for role, text in bad[list(layout)].iloc[0].items():
        if cell.damage(text) or (not text and role in item_roles(layout)):
            return f"has {cell.damage(text) or 'no item'} in the column {quoted(layout[role])}", {}
        value = cell.numbers([cell.bare(text)], ".")[0]
        if role in NUMERIC and not value >= (-np.inf if are_points and role != "count" else 0):
            what = f"has {quoted(text)} as its {role.replace('_', ' ')}"
            if is_blank(text) or cell.is_remark(text) or (value < 0 and "score" in role):
                return what, {"that marks no result": {"missing": [text]}}
            return f"{what}, where a number should be. {RECIPES}", {}
    if "winner" not in layout or "loser" in layout:
        return f"has numbers that add up to more than there can be. {RECIPES}", {}
    unknown = list(bad["winner"].unique())
    what = f"has the unknown outcome {quoted(unknown[0])}"
    what += f" (and others have {some(unknown[1:], 8)})" if unknown[1:] else ""
    codes = {x: "..." for x in unknown if not is_blank(x)}
    if all(map(cell.is_number, unknown)) and (len(codes) > 8 or any(cell.numbers(unknown) % 0.5)):
        share = {"winner": None, "left_score": layout["winner"], "scores": "shares"}
        return what, {"the column holds the left item's share of a vote": share}
    if 0 < len(codes) <= 8:
        what += f". A code needs left, right or tie for the dots in {option('outcomes', codes)}"
    ways: dict[str, Options] = {}
    if any(map(is_no_result, unknown)):
        marks = [x for x in unknown if is_no_result(x) or is_blank(x)]
        ways[f"{some(marks)} marks no result"] = {"missing": marks}
    if draws := unknown if len(unknown) == 1 else list(filter(is_blank, unknown)):
        ways[f"{some(draws)} marks a draw"] = {"outcomes": dict.fromkeys(draws, "tie")}
    return what, ways
