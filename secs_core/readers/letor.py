"""Learning-to-rank files, in which each feature is a ranker (§5.2 of the paper)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import pandas as pd

from secs_core.maths.checks import whole_number
from secs_core.maths.generators import monte_carlo
from secs_core.maths.matrix import Floats, Ints, check_arm_count
from secs_core.readers.cells.frames import as_frame, as_text, is_numbered
from secs_core.readers.layouts.columns import position
from secs_core.readers.missing_pairs import Subset
from secs_core.readers.pipeline import given_options, matrix_of
from secs_core.readers.reading import Reading, ReadMatrix
from secs_core.readers.source import Source, is_path, quoted, read_lines, some
from secs_core.readers.two_readings import settled

MAX_DOCUMENTS = 100_000  # of one query

DOCUMENT = re.compile(r"\s*([-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?)\s+qid:(\S+)", re.IGNORECASE)
_FEATURE = re.compile(r"\d+:(null|[-+]?(inf|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?))", re.IGNORECASE)


class _Document(NamedTuple):
    line: int
    relevance: float
    query: str
    features: str


def read_letor(
    path: Source,
    *,
    unjudged: str | None = None,
    draws: int | None = None,
    seed: int = 0,
    subset: Subset = None,
    encoding: str | None = None,
) -> ReadMatrix:
    """The duels between the features of a LETOR file, labelled by their numbers in it.

    A duel draws two documents of one query that differ in relevance, all such pairs being
    equally likely. A feature is right if it is strictly larger on the more relevant one.
    If just one of the two features is right it wins; otherwise a coin decides.

    An omitted feature is 0, and NULL is minus infinity, as LETOR defines it. One query is
    in memory at a time, unless the file scatters a query's rows.

    Parameters
    ----------
    path
        A file, or a list of its lines. Or an array of relevance, query and then the features,
        or a DataFrame with the columns "relevance" and "qid" beside its features.
    unjudged
        Whether to "skip" rows of relevance -1, or to take that for a "grade".
    draws, seed
        None computes each probability exactly. A number estimates it from that many random
        duels, as the paper did, and becomes the matrix's `counts`.
    subset, encoding
        As for `read_votes`. All features meet, so there is never a pair to fill.
    """
    options = given_options(locals())
    if draws is not None:
        draws, seed = whole_number("draws", draws, 1, 10**18), whole_number("seed", seed, 0)
    lines, names = ([], {}) if is_path(path) else _as_lines(path)
    grades = Counter[float]()

    def documents() -> Iterator[_Document]:
        grades.clear()
        for row in _documents(read_lines(path, encoding) if is_path(path) else lines):
            grades[row.relevance] += 1
            # With only one other grade, -1 must be a grade too.
            if not unjudged and -1 in grades and len(grades) > 2:
                raise ValueError(
                    "some rows have the relevance -1, which in LETOR's files marks unjudged rows. "
                    'To leave them out, use `unjudged="skip"`. If -1 is a grade, use '
                    '`unjudged="grade"`'
                )
            if row.relevance != -1 or unjudged != "skip":
                yield row

    totals = _totals(documents()) or _totals(sorted(documents(), key=attrgetter("query")))
    assert totals is not None
    pairs, right = totals
    if not pairs:
        raise ValueError("no query in the data has two documents of different relevance")
    features = sorted(right)
    hits = np.array([right[feature] for feature in features])
    # P(only i is right) - P(only j is right) is the difference of their accuracies.
    exact = (pairs + hits[:, None] - hits) / (2 * pairs)
    reading = Reading("letor", [f"It has {grades.total():,} rows. The items are its features."])
    reading.met = np.ones(exact.shape, dtype=bool)
    P = matrix_of(([names.get(x, str(x)) for x in features], exact), options, reading)
    if draws is not None:
        P = ReadMatrix(monte_carlo(P, draws, seed))
        P.reading = reading
    if names:
        reading.notes.append(f"Those are the columns {some(names.values())}.")
    if unjudged == "skip" and grades[-1]:
        reading.left_out.append(f"{grades[-1]:,} unjudged")
    return settled(lambda _: P, options)


def _as_lines(source: Source) -> tuple[list[str], dict[int, str]]:
    """A table in memory as the lines of a file, and the names of its features."""
    table = as_frame(source)
    assert table is not None
    header, cells = list(map(str, table.columns)), as_text(table)
    if len(header) < 2:
        return cells.to_numpy().ravel().tolist(), {}
    named = not is_numbered(table.columns)
    start = [position(name, header) for name in ("relevance", "qid")] if named else [0, 1]
    features = dict(enumerate((i for i in range(len(header)) if i not in start), 1))
    lines = [
        f"{row[start[0]]} qid:{quote(row[start[1]])} "
        + " ".join(f"{feature}:{row[i]}" for feature, i in features.items())
        for row in cells.to_numpy()
    ]
    return lines, {feature: header[i] for feature, i in features.items() if named}


def _documents(lines: Iterable[str]) -> Iterator[_Document]:
    for at, line in enumerate(lines, 1):
        line = line.partition("#")[0]
        if start := DOCUMENT.match(line):
            yield _Document(at, float(start[1]), start[2], line[start.end() :])
        elif line.strip():
            raise ValueError(
                f"line {at} is not like '2 qid:7 1:0.5 2:13' (relevance, query, features): "
                f"{quoted(line.strip())}. A comment starts with #"
            )


def _totals(documents: Iterable[_Document]) -> tuple[int, Counter[int]] | None:
    """The number of pairs, and how many each feature gets right. None if a query comes back."""
    pairs, right, done = 0, Counter[int](), set()
    for query, group in groupby(documents, key=attrgetter("query")):
        if query in done:
            return None
        done.add(query)
        rows = list(islice(group, MAX_DOCUMENTS + 1))
        if len(rows) > MAX_DOCUMENTS:
            raise ValueError(
                f"query {quoted(query)} has more documents than the limit of {MAX_DOCUMENTS:,}"
            )
        rows.sort(key=attrgetter("relevance"), reverse=True)
        features, values = _values(rows)
        _, levels, sizes = np.unique(
            [row.relevance for row in rows], return_inverse=True, return_counts=True
        )
        pairs += (len(rows) ** 2 - int(sizes @ sizes)) // 2
        right.update(dict(zip(features, _right_pairs(levels, values).tolist(), strict=True)))
        check_arm_count(max(2, len(right)))
    return pairs, right


def _values(rows: list[_Document]) -> tuple[list[int], Floats]:
    """The features that these rows name, and a column of values for each."""
    sizes = [row.features.count(":") for row in rows]
    text = " ".join(row.features.strip() for row in rows).upper().replace("NULL", "-inf")
    try:
        flat = np.loadtxt([text.replace(":", " ")]) if text.strip() else np.zeros(0)
        names, given = flat.reshape(sum(sizes), 2).T
        if np.isnan(given).any() or (names % 1).any():
            raise ValueError
    except ValueError:
        wrong = ((x.line, y) for x in rows for y in x.features.split() if not _FEATURE.fullmatch(y))
        at, token = min(wrong)
        raise ValueError(f"line {at} has {quoted(token)} for a feature such as 12:0.5") from None
    (column, features), row = pd.factorize(names.astype(int)), np.repeat(range(len(rows)), sizes)
    check_arm_count(max(2, len(features)))
    if (again := np.bincount(cell := row * len(features) + column)[cell] > 1).any():
        raise ValueError(f"line {rows[row[again][0]].line} gives feature {names[again][0]:g} twice")
    values = np.zeros((len(rows), len(features)))
    values[row, column] = given
    return features.tolist(), values


def _right_pairs(levels: Ints, values: Floats) -> Ints:
    """For each column, the pairs of rows in which the higher level has the larger value.

    The rows come in falling order of level. Sorted by value, a right pair is then a lower
    level before a higher one. Each pair is counted at the first binary digit in which its
    levels differ, so m rows cost a few sorts instead of m² comparisons.
    """
    top = int(levels.max())
    ordered = levels.astype(np.min_scalar_type(top))[np.argsort(values.T, kind="stable")]
    right = np.zeros(len(ordered), dtype=np.int64)
    for digit in reversed(range(top.bit_length())):
        # Here `ordered` is grouped by the higher digits, and by value within each group.
        leading = ordered >> digit
        high = (leading & 1).astype(bool)
        right += (np.cumsum(~high, axis=1) * high).sum(axis=1)
        lows, highs = (
            np.bincount(levels >> digit, minlength=(top >> digit | 1) + 1).reshape(-1, 2).T
        )
        right -= highs @ (lows.cumsum() - lows)  # pairs across groups, counted at a higher digit
        ordered = np.take_along_axis(ordered, np.argsort(leading, kind="stable"), axis=1)
    return right
