"""The three steps from a table to its matrix."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from secs_core.readers.cells import read_cells
from secs_core.readers.layouts.log import log_results
from secs_core.readers.layouts.rankings import ranking_results
from secs_core.readers.layouts.scores import score_results
from secs_core.readers.layouts.square import square_results
from secs_core.readers.missing_pairs import MissingPairs
from secs_core.readers.reading import Options, Reading, ReadMatrix, Results, option
from secs_core.readers.source import loosely, recipe, some
from secs_core.readers.two_readings import settled

LAYOUTS = {
    "votes": log_results,
    "preflib": ranking_results,
    "scores": score_results,
    "matrix": square_results,
}
CHOICES = {
    "better": ("higher", "lower"),
    "decimal": (".", ","),
    "labels": ("both", "none"),
    "listed": ("once", "twice"),
    "rankings": ("ranks", "names"),
    "scores": ("points", "wins", "shares"),
    "unjudged": ("skip", "grade"),
    "unranked": ("ignore", "last"),
    "values": ("probabilities", "percentages", "counts"),
    "winners": ("rows", "columns"),
}


def read_table(kind: str, arguments: Mapping[str, Any]) -> ReadMatrix:
    """The matrix for a reader's arguments."""
    options = given_options(arguments)
    source = arguments["path" if "path" in arguments else "source"]
    cells = read_cells(source, options.get("sheet"), options.get("encoding"))

    def read(options: Options) -> ReadMatrix:
        reading = Reading("preflib" if "rankings" in options else kind)
        return matrix_of(LAYOUTS[reading.kind](cells, options, reading), options, reading)

    return settled(read, options | {"kind": kind})


def matrix_of(results: Results, options: Options, reading: Reading) -> ReadMatrix:
    """Step 3: the wins, in which every layout ends, become the matrix."""
    labels, wins = results
    gaps = MissingPairs.of(options.get("fill"), options.get("subset"), options.get("min_votes"))
    advice = [] if reading.is_export else _spelt_twice(results)
    reading.warnings += advice
    advice += (doubt.message(options) for doubt in reading.doubts)  # each may explain a gap
    if reading.kind == "preflib" and options.get("unranked") != "last":
        advice.append('`unranked="last"` puts the items that a ballot omits in its last place')
    gaps = replace(gaps, own_ways_out=tuple(f"  {line};" for line in advice))
    P = ReadMatrix(gaps.from_wins(wins, labels, are_votes=reading.met is None))
    if reading.met is not None:
        kept = pd.Index(labels).get_indexer(P.labels)
        reading.met = reading.met[np.ix_(kept, kept)]
    P.reading, P.sample = reading, reading.sample
    P.sample.labels, P.sample.is_fitted = list(labels), gaps.fill == "bradley-terry"
    return P


def _spelt_twice(results: Results) -> list[str]:
    """A warning if names that never met differ only in case or spaces."""
    (labels, wins), first = results, dict[str, int]()
    pairs = [(first.setdefault(loosely(label), i), i) for i, label in enumerate(labels)]
    twins = [labels[k] for i, j in pairs if i != j and not wins[i, j] + wins[j, i] for k in (i, j)]
    text = f"{some(dict.fromkeys(twins))} differ only in case or spaces, and were kept apart"
    return [f"{text}. {recipe('One item under several spellings')}"] if twins else []


def given_options(arguments: Mapping[str, Any]) -> Options:
    """The options that a reader was given, checked before any file is read."""
    options: Options = {}
    for name, value in arguments.items():
        if name in ("source", "path") or value is None or (name in CHOICES and value == ""):
            continue
        if name in CHOICES and value not in CHOICES[name]:
            choices = " or ".join(option(name, choice) for choice in CHOICES[name])
            raise ValueError(f"use {choices}, not {value!r}")
        # A second reading goes through the options again.
        is_sequence = isinstance(value, Iterator | np.ndarray | pd.Index | pd.Series)
        options[name] = list(value) if is_sequence else value
    MissingPairs.of(options.get("fill"), options.get("subset"), options.get("min_votes"))
    return options
