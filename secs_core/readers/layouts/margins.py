"""Rows and columns of a square table that total the others, and are no items."""

from collections.abc import Sequence

import numpy as np

from secs_core.maths.matrix import Floats
from secs_core.readers.cells.values import is_summary
from secs_core.readers.reading import Doubt, Options, Reading
from secs_core.readers.source import one_or_more, quoted, recipe


def without_margins(
    table: Floats, labels: Sequence[str], options: Options, reading: Reading
) -> list[int]:
    """The rows that may be items. A margin stands last or first, or is named as one."""
    kept, subset = list(range(len(labels))), list(map(str, one_or_more(options.get("subset"))))
    for i in reversed(range(len(labels))):
        others, is_named = [j for j in kept if j != i], is_summary(labels[i])
        if labels[i] in subset or len(others) < 2 or not (is_named or i in (0, kept[-1])):
            continue
        found = f"the row and column {quoted(labels[i])}, which seem to hold totals or means"
        inner = [j for j in others if not is_summary(labels[j])] or others
        # An average item, or the middle one of three, can look like a margin by chance.
        usual = (table + table.T)[inner[0], inner[-1]]
        is_ordinary = np.allclose((table + table.T)[i, inner], usual, 0.02)
        fits = len(inner) > 1 and _sums_up(table, i, inner)
        is_odd = table[i, i] > max(0.5, usual / 2) or (len(inner) > 2 and not is_ordinary)
        if fits and (is_named or is_odd):
            kept.remove(i)
            reading.warnings.append(f"left out {found}. If they are an item, list it in `subset=`")
        elif (is_named and not is_ordinary) or (fits and (len(inner) > 2 or usual not in (1, 100))):
            way = {"they are no item": {"ignore": [labels[i]]}}
            reading.doubts.append(Doubt(f"kept {found}", way))
    return kept


def margin_labels(wins: Floats, labels: Sequence[str]) -> list[str]:
    """Those that are named as totals, and the busiest if it adds up the others."""
    *others, busiest = np.argsort((wins + wins.T).sum(axis=1)).tolist()
    adds_up = len(others) > 2 and _sums_up(wins, busiest, others)
    return [x for i, x in enumerate(labels) if is_summary(x) or (adds_up and i == busiest)]


def _sums_up(table: Floats, i: int, others: list[int]) -> bool:
    """Whether column i holds the others' sums or means, and row i does likewise."""
    inner = np.nan_to_num(table[np.ix_(others, others)])
    own, n = inner.diagonal(), len(inner)
    wins, losses = inner.sum(axis=1) - own, inner.sum(axis=0) - own
    column, row = table[others, i], table[i, others]
    both = np.r_[column, row]
    unit = last_digit(both, 0 if n > 2 and both.max() > 10 else 2).min()
    if not np.ptp(both) > (4 * unit if both.max() <= 1 else 0):  # an even table fits anything
        return bool(both.min() > 1 and np.allclose(column, wins + losses))

    def fits(margin: Floats, sums: Floats) -> bool:
        totals = (sums, sums + own)
        means = (sums / (n - 1), (sums + own) / n) if np.ptp(both) > 15 * unit else ()
        return any(np.allclose(margin, x, 0.02 if n > 2 else 0) for x in totals) or any(
            np.allclose(margin, x, 0, 0.51 * unit) for x in means
        )

    ways = [(wins, losses)]
    if both.max() > 1:
        ways += [(wins, wins), (wins + losses, wins + losses)]
    return any(fits(column, across) and fits(row, down) for across, down in ways)


def even_wins(wins: Floats) -> list[Doubt]:
    """Totals that are the same both ways, though they differ from pair to pair."""
    if len(set(wins[wins > 0])) < 2 or (wins != wins.T).any():
        return []
    text = "found the same wins both ways for every pair. They may be games played"
    return [Doubt(f"{text}. {recipe('Games played, and not won')}")]


def last_digit(values: Floats, fewest: int = 2) -> Floats:
    """The unit in which each value was rounded, taken to have from `fewest` to 6 decimals."""
    exact = [np.abs(values - values.round(digits)) < 1e-7 for digits in range(fewest, 6)]
    return np.select(exact, [10.0**-digits for digits in range(fewest, 6)], 1e-6)
