"""Rule 1: if two ordinary readings give different leaders, refuse and ask."""

import warnings
from collections.abc import Callable

import numpy as np

from secs_core.maths.winners import TIE, borda_gaps
from secs_core.readers.reading import Doubt, Options, ReadMatrix, example, joined
from secs_core.readers.source import some

# By the option that gives the other reading: what that means, and what the first reading means.
READINGS = {
    "unranked": ("the items left out come last", "a ballot says nothing of them"),
    "scores": ("they count each side's wins", "the scores are one game's points"),
    "count": ("that column says how many votes a row stands for", "it does not"),
    "listed": ("each game is listed from both sides", "each row is a game of its own"),
    "missing": ("it marks no result", "it is a real score"),
    "subset": ("it is no item", "it is one"),
    "decimal": ("its mark counts thousands", "it is a decimal mark"),
}

Read = Callable[[Options], ReadMatrix]


def fork(sign: str, other: Options, first: Options, is_quiet: bool = False) -> Doubt:
    """A sign of a second reading. A quiet one is mentioned only if the leaders differ."""
    return Doubt(sign, dict(zip(READINGS[min(other)], (other, first), strict=True)), is_quiet)


def settled(read: Read, options: Options) -> ReadMatrix:
    """What `read` gives, with a refusal or a warning for each doubt that matters."""
    try:
        P = read(options)
    except Doubt as refusal:
        raise ValueError(refusal.message(options)) from None
    reading = P.reading
    reading.warnings += filter(None, (_compared(P, x, read, options) for x in reading.forks))
    reading.warnings += (doubt.message(options) for doubt in reading.doubts)
    reading.notes += [f"Rows left out: {'; '.join(reading.left_out) or 'none'}.", example(P)]
    for warning in reading.warnings:
        # The warning points at the user's line, and a table takes one more call to get here.
        warnings.warn(warning, stacklevel=3 + ("kind" in options))
    return P


def _compared(P: ReadMatrix, doubt: Doubt, read: Read, options: Options) -> str:
    """Refuse if the other reading has another leader. Otherwise give the warning, if any."""
    (other, _), warning = doubt.ways.values(), doubt.message(options)
    try:
        Q = read(joined({"fill": 0.5} | options | {"subset": P.labels}, other))
    except ValueError:
        return warning
    assert P.counts is not None and Q.counts is not None
    if P.labels == Q.labels and np.allclose(P, Q) and np.allclose(P.counts, Q.counts):
        return ""
    leaders = [np.array(X.labels, dtype=object)[borda_gaps(X) <= TIE] for X in (Q, P)]
    # A number that is wrong by a factor of 1,000 is never left to a warning.
    if {*leaders[0]} & {*leaders[1]} and "decimal" not in other:
        return "" if doubt.is_quiet else warning
    cases = zip(doubt.ways.items(), leaders, strict=True)
    doubt.ways = {f"{case}, which puts {some(x, 3)} first": way for (case, way), x in cases}
    raise ValueError(doubt.message(options))
