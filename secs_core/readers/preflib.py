"""Ranked ballots in PrefLib's soc, soi, toc and toi formats."""

import re
from pathlib import Path

import numpy as np

from secs_core.readers.cells import read_cells
from secs_core.readers.layouts.ballots import Ballots
from secs_core.readers.missing_pairs import Fill, Subset
from secs_core.readers.pipeline import given_options, matrix_of, read_table
from secs_core.readers.reading import Options, Reading, ReadMatrix
from secs_core.readers.source import MAX_WHOLE, Source, is_path, quoted, read_lines, tidy
from secs_core.readers.two_readings import settled

ORDINAL = ("soc", "soi", "toc", "toi")

_PLACE = r"(?:\d+|\{\s*(?:\d+(?:\s*,\s*\d+)*\s*)?\})"
_BALLOT = re.compile(rf"(\d{{1,15}})\s*:\s*({_PLACE}(?:\s*,\s*{_PLACE})*)?")
_NAME = re.compile(r"ALTERNATIVE NAME (\d+)")


def read_preflib(
    path: Source,
    *,
    unranked: str | None = None,
    rankings: str | None = None,
    fill: Fill = None,
    subset: Subset = None,
    min_votes: int | None = None,
    encoding: str | None = None,
) -> ReadMatrix:
    """The share of ballots that rank one candidate above another. A tie is half a win each.

    Parameters
    ----------
    path
        A PrefLib file; or a list, array or DataFrame in which each row names its candidates
        from the best down.
    unranked
        With "ignore", a ballot counts for a pair only if it ranks both. With "last", the
        candidates that it leaves out share its last place. The default is "ignore", unless the two
        give different leaders.
    rankings, fill, subset, min_votes, encoding
        As for `read_votes`.
    """
    options = given_options(locals())
    if rankings or not is_path(path):
        cells = read_cells(path, encoding=encoding)
        if cells.heading and not rankings:
            raise ValueError(
                'say what the columns are: `rankings="ranks"` for items, or `rankings="names"` '
                "for places"
            )
        return read_table("votes", {"source": cells, "rankings": "names"} | options)
    ballots = _parse(path, encoding)

    def read(options: Options) -> ReadMatrix:
        reading = Reading("preflib")
        return matrix_of(ballots.ranked(options, reading).results(reading), options, reading)

    return settled(read, options)


def _parse(path: str | Path, encoding: str | None) -> Ballots:
    lines = list(enumerate(map(tidy, read_lines(path, encoding, MAX_WHOLE)), 1))
    fields = (line[1:].partition(":") for _, line in lines if line.startswith("#"))
    header = {" ".join(key.upper().split()): value.strip() for key, _, value in fields}
    names = {int(x[1]): header[x[0]] or x[1] for x in map(_NAME.fullmatch, header) if x}
    if (kind := header.get("DATA TYPE", "soc").lower()) not in ORDINAL:
        raise ValueError(f"PrefLib's {kind!r} files hold no rankings: use {', '.join(ORDINAL)}")
    if not names:
        raise ValueError(
            "there is no line such as '# ALTERNATIVE NAME 1: ...'. Header lines start with #. "
            "A file in PrefLib's older layout must be downloaded afresh"
        )
    _check_total(header, "NUMBER ALTERNATIVES", len(names))
    position = {candidate: i for i, candidate in enumerate(names)}
    ballots = [_ballot(at, line, position) for at, line in lines if line and line[0] != "#"]
    if not ballots:
        raise ValueError(f"{Path(path).name} has no ballots")
    _check_total(header, "NUMBER VOTERS", sum(times for times, _ in ballots))
    entries = [(i, *entry) for i, (_, places) in enumerate(ballots) for entry in places.items()]
    ballot, item, place = np.array(entries, dtype=np.int64).reshape(-1, 3).T
    times = np.array([times for times, _ in ballots], dtype=float)
    return Ballots(list(names.values()), times, ballot, item, -place.astype(float))


def _check_total(header: dict[str, str], key: str, found: int) -> None:
    if (stated := header.get(key, "")).isdecimal() and int(stated) != found:
        raise ValueError(
            f"the header says {key}: {stated}, but the file has {found}. "
            f"If the file is whole, correct that line or delete it"
        )


def _ballot(at: int, line: str, position: dict[int, int]) -> tuple[int, dict[int, int]]:
    ballot = _BALLOT.fullmatch(line)
    if not ballot:
        raise ValueError(f"line {at} is not a ballot such as '12: 3,{{1,4}},2': {quoted(line)}")
    places: dict[int, int] = {}
    for place, group in enumerate(re.findall(_PLACE, ballot[2] or "")):
        for candidate in map(int, re.findall(r"\d+", group)):
            if candidate not in position:
                raise ValueError(f"line {at} ranks {candidate}, which the header does not name")
            if position[candidate] in places:
                raise ValueError(f"line {at} ranks candidate {candidate} twice")
            places[position[candidate]] = place
    return int(ballot[1]), places
