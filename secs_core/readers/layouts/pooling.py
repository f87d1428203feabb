"""Rule 2: rows are pooled only if they are alike."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats, Ints
from secs_core.maths.upsets import upset
from secs_core.readers.cells.values import mapped, meaning, numbers
from secs_core.readers.layouts.table import FEW
from secs_core.readers.reading import Doubt, Reading
from secs_core.readers.source import quoted, some

_WHO_WON = re.compile(r"(^|[\W_])(winn(er|ing)|loser|won|wins?|best|rank|place)($|[\W_])", re.I)
_UNLIKE = re.compile(r"metric|measure|fail(ed|ure)?|error|timeout|crash(ed)?", re.IGNORECASE)
_MANY = 3 * FEW  # spellings of a few groups, or groups under a heading such as "metric"
# Correlations between a group and the results that are worth a warning without proof.
_CLOSE_ON_BALLOTS, _CLOSE_FOR_A_FLAG, CLOSE = 0.8, 0.4, 0.5


class Pool(NamedTuple):
    """Rows as they were pooled. `wins` counts those of any choice of the rows."""

    labels: list[str]
    wins: Callable[[Any], Floats]
    restates: Callable[[Any], bool]  # whether a column's cells only say who met, or who won
    are_ballots: bool = False  # on which several pairs meet at once


def check_groups(reading: Reading, pool: Pool, ignored: Mapping[str, Any], most: int = FEW) -> None:
    """Name each ignored column whose groups have different leaders. Among scores, refuse."""
    for name, cells in ignored.items():
        if len(pd.unique(cells)) <= _MANY and not _WHO_WON.search(name):
            codes, values = pd.factorize(mapped(cells, meaning))
            limit = _MANY if _UNLIKE.fullmatch(name) else most
            if 1 < len(values) <= limit and not pool.restates(cells):
                groups = [cells[(codes == code).argmax()] for code in range(len(values))]
                _compare(reading, pool, name, groups, codes)


def _compare(reading: Reading, pool: Pool, name: str, groups: list[str], codes: Ints) -> None:
    """Try each group alone, and then all but each."""
    n, kind, whole = len(groups), reading.kind, pool.wins(codes >= 0)
    parts = [[i] for i in range(n)] + [[*range(i), *range(i + 1, n)] for i in range(n) if n > 2]
    tallies = (pool.wins(np.isin(codes, part)) for part in parts)
    upsets = [upset(wins, whole, len(parts), pool.are_ballots) for wins in tallies]
    odd = proved = [i for i, x in enumerate(upsets) if x.is_beyond_chance]
    # Few rows prove nothing, but they warn if their words fit, or go closely with the results.
    if not proved and kind == "scores" and any(map(_UNLIKE.fullmatch, [name, *groups])):
        odd = [i for i, x in enumerate(upsets) if x.has_other_leader]
    elif not proved and not any(numbers(groups) > 2):  # larger numbers are amounts, not flags
        enough = _CLOSE_ON_BALLOTS if pool.are_ballots else _CLOSE_FOR_A_FLAG if n == 2 else CLOSE
        main = range(n) if n == 2 else [int(np.bincount(codes).argmax()), *range(n, 2 * n)]
        odd = [i for i in main if upsets[i].correlation > enough and upsets[i].votes > n]
    if not odd:
        return
    ways = {}
    for i in (odd[0], *range(n)):
        if (best := upsets[i].leader) is not None:
            kept = [groups[j] for j in parts[i]]
            case = f"only the rows with {some(kept)} count, where {quoted(pool.labels[best])} leads"
            ways[case] = {"where": {name: kept}}
    text = f"the column {quoted(name)} splits the rows into groups with different leaders"
    text += ". If they are measures, mind `better=` for each" if kind == "scores" else ""
    doubt = Doubt(text, ways | {"all the rows are alike": {"ignore": [name]}})
    if proved and kind == "scores":
        raise doubt
    reading.doubts.append(doubt)
