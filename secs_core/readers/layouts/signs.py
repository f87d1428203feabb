"""Signs that a table means something else: a second reading to try, or draws that go unseen."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats
from secs_core.maths.upsets import upset
from secs_core.readers.cells.values import is_tie_word, meaning, numbers
from secs_core.readers.layouts.pooling import CLOSE, Pool
from secs_core.readers.layouts.table import FEW
from secs_core.readers.layouts.tally import Votes
from secs_core.readers.reading import Doubt, Options, Ways
from secs_core.readers.source import quoted, some
from secs_core.readers.two_readings import fork

_COUNT = re.compile(r"n|(.*[\W_])?(counts?|freq(uency)?|votes|voters|times|weight)", re.IGNORECASE)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_FAR = 5  # the factor by which a score must beat all others to be too good to be true
_ALONE = 3  # the usual steps between scores, by which a mark stands apart from the next
_MANY_POINTS, _FEW_ROWS = 10, 12  # in a row, and for a pair: together they suggest totals

Columns = Mapping[str, Any]  # the cells of each ignored column, by its name


def failure_marks(scores: Floats, options: Options) -> Iterator[Doubt]:
    """The lowest or highest score, if it is a usual code, or is repeated apart from the rest."""
    values, times = np.unique(scores[np.isfinite(scores)], return_counts=True)
    if len(values) < 3 or "missing" in options or values.tolist() == [-1, 0, 1]:
        return
    for end, rest, best in ((0, values[1:], "lower"), (-1, values[:-1], "higher")):
        value, would_win = values[end], options.get("better") == best
        gap, middle = np.abs(rest - value).min(), np.ptp(np.percentile(rest, [25, 75]))
        is_low_code = value in (-1, -9, -99, -999, -9999) and rest.min() >= 0
        is_high_code = value in (99, 999, 9999, 99999) and value > 4 * rest.max()  # no real score
        is_code = is_low_code or is_high_code
        # A bad score other than 0 loses, as a failure should, and so needs no second reading.
        is_far = would_win and (_FAR * value < rest.min() > 0 or value > _FAR * rest.max() > 0)
        is_alone = times[end] > 1 and gap > _ALONE * np.median(np.diff(rest))
        is_clear = is_code or (is_alone and (value == 0 or is_far) and gap > middle / 2)
        if is_clear or (is_alone and value == 0 and would_win):
            mark = int(value) if value % 1 == 0 else float(value)
            sign = f"took {mark} for a score {times[end]:,} time(s), though it stands apart"
            yield fork(sign, {"missing": [mark]}, {"missing": []}, is_quiet=not is_clear)


def counts(pool: Pool, ignored: Columns, is_tally: bool) -> Iterator[Doubt]:
    """Columns headed like a count, or beside distinct rows, or whose size goes with the results."""
    amounts = {name: x for name, x in amounts_among(ignored).items() if x.max() > max(1, x.min())}
    whole = {name: x for name, x in amounts.items() if (x % 0.5 == 0).all()}
    suspects = [name for name in amounts if _COUNT.fullmatch(name)]
    if not suspects and is_tally:
        suspects = list(whole or amounts)
    elif not suspects and len(whole) == 1:
        [(name, x)] = whole.items()
        found = upset(pool.wins(x > x.mean()), pool.wins(x >= 0), 2, pool.are_ballots)
        suspects = [name] if found.is_beyond_chance or found.correlation > CLOSE else []
    for name in suspects[:3]:
        sign = f"took each row for one vote, and ignored the column {quoted(name)}"
        yield fork(sign, {"count": name}, {"ignore": suspects})


def amounts_among(ignored: Columns) -> dict[str, Floats]:
    """The columns of numbers, but for serial numbers, years and times."""
    found = {}
    for name, cells in ignored.items():
        if np.isnan(numbers(cells[:20], ".")).all():
            continue
        x = numbers(cells, ".")
        steps, is_full, x = np.diff(x), np.isnan(x).mean() < 0.5, np.nan_to_num(x, nan=1)
        serial = x[0] <= 1 and (steps == 1).any() and np.isin(steps, (0, 1)).all()
        serial = serial or (len(x) > 3 and (steps == 1).all())
        dated = (x.min() >= 1850 and x.max() <= 2100) or x.min() >= 19_000_000  # as 20240131
        if is_full and x.min() >= 0 and not serial and not dated:
            found[name] = x
    return found


def looks_like_totals(votes: Votes, ignored: Columns, sided: bool) -> bool:
    """Whether a quarter of the pairs have several rows, all different, as after a groupby."""
    if votes.times.max() > 1 or not (amounts := amounts_among(ignored)):
        return False
    groupings = [cells for name, cells in ignored.items() if name not in amounts]
    pair = [votes.first, votes.second] if sided else np.sort([votes.first, votes.second], axis=0)
    result = pd.Series(votes.share if sided else votes.first)
    groups = (result.groupby([*pair, *by], sort=False) for by in ([], groupings))
    return any((x.size() > 1).mean() >= 0.25 and x.size().equals(x.nunique()) for x in groups)


def mirrored_games(votes: Votes) -> Iterator[Doubt]:
    """A log of four or more votes in which every row has a mirror image."""
    x, y = votes.points if len(votes.points) == 2 else (votes.won, votes.lost)
    both = np.isin(votes.second, votes.first)  # a team that has no rows of its own is listed once
    rows = votes.times[both]
    if (votes.won + votes.lost)[both] @ rows < 4 or rows.sum() < votes.times.sum() / 2:
        return
    keys = [key[both] for key in (votes.first, votes.second, x, y, votes.won + votes.lost)]
    keys = [np.r_[keys[i], keys[j]] for i, j in enumerate((1, 0, 3, 2, 4))]  # and then mirrored
    kinds = pd.Series(keys[0]).groupby(keys, sort=False).ngroup().to_numpy()
    ours, theirs = (np.bincount(half, rows, kinds.max() + 1) for half in np.split(kinds, 2))
    # Among more than 8 kinds of row, a tenth may be lost and leave the rest too even for chance,
    # which would leave about 0.8 of a square root unmatched in each kind.
    allowed = min(0.15 * np.sqrt(ours + theirs).sum(), 0.1 * rows.sum())
    if np.abs(ours - theirs).sum() <= allowed * bool(len(ours) > 8 or votes.points):
        sign = "found every game again with its sides swapped, and counted both"
        yield fork(sign, {"listed": "twice"}, {"listed": "once"})


def scores_as_wins(votes: Votes, ignored: Columns) -> Iterator[Doubt]:
    """Scores whose sum is fixed, or those of a few rows a pair with no dates, as in a summary."""
    x, y = votes.points
    if min(x.min(), y.min()) < 0 or np.isinf(total := x + y).any() or np.isin(x, (0, 0.5, 1)).all():
        return
    rows = pd.Series(votes.times).groupby([votes.first, votes.second]).sum().max()
    is_dated = any(all(map(_DATE.match, cells[:5])) for cells in ignored.values())
    took, points = "took each row for one game", {"scores": "points"}
    usual, is_large = total[0].round(), total.mean() >= _MANY_POINTS
    # Rounding moves a sum of shares by up to 1%. Five games may have one sum by chance.
    if np.allclose(total, usual, rtol=0.011) and (usual in (1, 100) or len(total) > 5):
        other = {"scores": "shares" if usual == 1 else "wins"}
        yield fork(f"{took}, though the two scores always add up to {usual:g}", other, points)
    elif not is_dated and (rows == 1 or (rows <= _FEW_ROWS and is_large)):
        sign = f"{took}, though no pair has more than {rows:g} row(s)"
        yield fork(sign, {"scores": "wins"}, points, is_quiet=rows > 1 or not is_large)


def draws_beside_a_winner(ignored: Columns, winner: str, loser: str) -> Iterator[Doubt]:
    """A flag, a word for a draw, or two scores that are sometimes level."""
    for name, cells in ignored.items():
        values = distinct if len(distinct := pd.unique(cells)) <= FEW else []
        is_flag = set(map(meaning, values)) <= {0, 1, ""} and (len(values) > 1 or is_tie_word(name))
        if draws := [x for x in values if is_tie_word(x) or (is_flag and meaning(x) == 1)]:
            ways: Ways = {"it marks draws": {"ties": {name: draws[0]}}, "not": {"ignore": [name]}}
            yield Doubt(f"ignored the column {quoted(name)}, which holds {some(values)}", ways)
    whole = {name: x for name, x in amounts_among(ignored).items() if (x % 1 == 0).all()}
    for (more, x), (less, y) in permutations(whole.items(), 2):
        if (x >= y).all() and 0 < (x == y).sum() < len(x):
            way: Options = {"left": winner, "right": loser, "left_score": more, "right_score": less}
            way |= {"scores": "points", "winner": None, "loser": None}
            text = f"took each row for a win, though {some([more, less])} are sometimes level"
            yield Doubt(text, {"they are the scores": way, "not": {"ignore": [more, less]}})
            return


def draws_beside_wins(votes: Votes, ignored: Columns) -> Iterator[Doubt]:
    """Columns that may count two sides' draws, or all their games."""
    for name, x in amounts_among(ignored).items():
        if (x % 1 == 0).all() and x.any() and (x != votes.won + votes.lost).any():
            ways: Ways = {"it counts draws": {"ties": name}, "it counts all games": {"count": name}}
            yield Doubt(f"ignored the column {quoted(name)}", {**ways, "not": {"ignore": [name]}})
