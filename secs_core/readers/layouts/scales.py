"""Rule 3: the items are on one scale."""

import re

import numpy as np

from secs_core.maths.matrix import Floats, Ints
from secs_core.readers.cells.values import is_summary, plain
from secs_core.readers.layouts.table import Table
from secs_core.readers.reading import Doubt, Options
from secs_core.readers.source import some
from secs_core.readers.two_readings import fork

_NO_ITEM = re.compile(
    r"(?i)n|count|size|length|step|year|age|runtime|best|oracle|worst|min|max"
    r"|(.*[\W_])?(std(d?ev|err)?|sem|ci)"
)
_SPREAD = re.compile(r"(?<![a-z])(std|sd|se|var|err)(?![a-z])", re.IGNORECASE)
_GAP, _RATIO = 2, 5  # far apart: this factor between the ranges, and this between the medians
_ENOUGH = 8  # scores, which would not all be whole by chance
_DIVERGED = 1e15  # a loss beyond this is a bad score, and says nothing of the scale


def check_scales(labels: list[str], values: Floats, flags: list[bool], table: Table) -> None:
    """Refuse columns that lie far apart, or `flags` of true and false among numbers."""
    columns = [x[np.abs(x) < _DIVERGED] for x in values.T]
    fractional = sum(2 * (x % 1 > 0).sum() > len(x) for x in columns) > 1
    whole = [fractional and len(x) >= _ENOUGH and x.any() and not (x % 1).any() for x in columns]
    if table.reading.kind == "scores":
        headings = set(map(plain, labels))
        odd = [x for i, x in enumerate(labels) if whole[i] or _is_odd(x, columns[i], headings)]
    else:
        odd = [x for i, x in enumerate(labels) if _spoils_rankings(values, i)]
    binary = [is_whole and {*x} == {0, 1} for is_whole, x in zip(whole, columns, strict=True)]
    scales = np.where(np.logical_or(flags, binary), -1, _scales(columns))
    if len(set(scales)) == 1:
        table.reading.forks += no_items(table, odd, labels)
        return
    groups: dict[tuple[bool, int], list[str]] = {}
    for label, scale in zip(labels, scales, strict=True):
        groups.setdefault((label in odd, scale), []).append(label)
    shown, ways = [], dict[str, Options]()
    for (is_odd, scale), names in sorted(groups.items(), key=lambda x: (x[0][0], -len(x[1]))):
        own = values[:, np.isin(labels, names)]
        span = "true and false" if scale < 0 else f"{np.nanmin(own):.4g} to {np.nanmax(own):.4g}"
        shown.append(f"{span} in {some(names, 6)}")
        if len(names) > 1 and not (is_odd and ways):
            ways[f"the items are {some(names, 3)}"] = {"subset": names}
    ways["all the columns are items"] = {"subset": labels}
    raise Doubt(f"the columns are not on one scale: {'; '.join(shown)}", ways)


def no_items(table: Table, odd: list[str], labels: list[str]) -> list[Doubt]:
    """The second reading of a table in which some names only look odd."""
    sign = f"took {some(odd)} for an item, though it may be an id, a size or a summary"
    rest = [label for label in labels if label not in odd]
    return [fork(sign, {"subset": rest}, {"subset": labels})] if odd and not table.subset else []


def _scales(columns: list[Floats]) -> Ints:
    """A number for each column, which it shares with those that do not lie far from it."""
    sizes = [np.abs(x[x != 0]) for x in columns]
    known = {
        i: np.percentile(x, [10, 50, 90], method="nearest")
        for i, x in enumerate(sizes)
        if len(x) > 2
    }
    # A column with too few numbers to tell goes with the middle one.
    usual = sorted(known.values(), key=lambda x: x[1])[len(known) // 2] if known else np.ones(3)
    ranges = np.array([known.get(i, usual) for i in range(len(sizes))])
    low, middle, high = ranges[order := np.argsort(ranges[:, 1])].T
    below, above = np.maximum.accumulate(high)[:-1], np.minimum.accumulate(low[::-1])[-2::-1]
    is_far = (above >= _GAP * below) & (middle[1:] >= _RATIO * middle[:-1])
    # If most columns hold shares, one that runs from 1 to 2 or more is far enough.
    are_shares = (below <= 1) & (np.arange(1, len(sizes)) > len(sizes) / 2)
    is_far |= are_shares & (above >= 1) & (above > below) & (high[1:] >= 2)
    return np.r_[0, np.cumsum(is_far)][np.argsort(order)]


def _is_odd(label: str, column: Floats, headings: set[str]) -> bool:
    """Whether a column is headed like a size, a summary or another's spread, or counts the rows."""
    others = {plain(_SPREAD.sub(word, label)) for word in ("", "mean", "avg")} - {plain(label)}
    values, times = np.unique(column, return_counts=True)
    is_serial = len(values) > 3 and (np.diff(values) == 1).all() and np.ptp(times) == 0
    return bool(is_serial or is_summary(label) or _NO_ITEM.fullmatch(label) or others & headings)


def _spoils_rankings(values: Floats, i: int) -> bool:
    """Whether a column has only a code or two, and the rows are all rankings only without it."""
    is_code = values.shape[1] > 2 and len(np.unique(values[:, i])) <= 2
    return is_code and not are_rankings(values) and are_rankings(np.delete(values, i, 1), 0.99)


def are_rankings(rows: Floats, share: float = 0.5) -> bool:
    """Whether more than this share of the rows count 1, 2, 3 and so on, in some order."""
    counted = (np.sort(rows) == np.arange(1, rows.shape[1] + 1)) | np.isnan(np.sort(rows))
    return bool(counted.all(axis=1).mean() > share)
