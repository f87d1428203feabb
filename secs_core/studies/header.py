"""What is fixed when a study starts, and how its file holds that."""

import json
import random
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.catalogue import restore
from secs_core.algorithms.interface import Algorithm
from secs_core.databases import format_version
from secs_core.maths.matrix import Floats, Ints, arm_labels, distinct_texts
from secs_core.readers.source import tidy
from secs_core.studies.rows import WHOLE_SHEET, Place

MOST_INPUTS = 1_000_000


class Header(NamedTuple):
    id: str
    labels: tuple[str, ...]
    algorithm: Algorithm
    seed: int
    history: Floats | None = None  # [a, b] counts the old votes for a over b
    inputs: tuple[str, ...] = ()

    def bet_of(self, place: Place) -> Place:
        """What one source serves: this question's whole sheet, or else just the question."""
        return (place[0], WHOLE_SHEET) if self.algorithm.uses_sheets else place


@lru_cache(maxsize=1)
def shuffled_inputs(seed: int, count: int) -> Ints:
    uniform = random.Random(f"study {seed}, inputs").random
    return np.argsort([uniform() for _ in range(count)], kind="stable")


def write_header(db: sqlite3.Connection, header: Header) -> None:
    algorithm = header.algorithm
    settings = algorithm.name, algorithm.version, json.dumps(algorithm.settings)
    db.execute(
        "INSERT INTO study VALUES (?, ?, ?, ?, ?, 0)", (header.id, *settings, str(header.seed))
    )
    db.executemany("INSERT INTO items VALUES (?, ?)", enumerate(header.labels))
    db.executemany("INSERT INTO inputs VALUES (?, ?)", enumerate(header.inputs))
    if (wins := header.history) is not None:
        rows = ((a, b, wins[a, b]) for a, b in np.argwhere(wins).tolist())
        db.executemany("INSERT INTO history VALUES (?, ?, ?)", rows)


def read_header(db: sqlite3.Connection, given: object) -> Header:
    """A user's own algorithm must be `given`."""
    labels, history = read_items(db)
    try:
        [[study_id, name, version, settings, seed, _]] = db.execute("SELECT * FROM study")
        settings, seed = dict(json.loads(settings)), int(seed)
    except (TypeError, ValueError) as error:
        raise ValueError(f"its settings are damaged: {error}") from error
    algorithm = restore(name, version, settings, given)
    return Header(study_id, labels, algorithm, seed, history, read_inputs(db))


def read_items(db: sqlite3.Connection) -> tuple[tuple[str, ...], Floats | None]:
    """The labels, and the old votes if there are any."""
    try:
        labels = arm_labels(x for [x] in db.execute("SELECT label FROM items ORDER BY arm"))
        wins = np.zeros((len(labels), len(labels)))
        if format_version(db) > 1:
            for a, b, votes in db.execute("SELECT * FROM history"):
                wins[a, b] = votes
    except (TypeError, ValueError, IndexError) as error:
        raise ValueError(f"the study's items are damaged: {error}") from error
    return labels, wins if wins.any() else None


def read_inputs(db: sqlite3.Connection) -> tuple[str, ...]:
    if format_version(db) < 3:
        return ()
    return tuple(x for [x] in db.execute("SELECT label FROM inputs ORDER BY input"))


def item_labels(items: Iterable[object]) -> tuple[str, ...]:
    return _unmistakable(arm_labels(items), "item")


def input_labels(inputs: Iterable[object]) -> tuple[str, ...]:
    if isinstance(inputs, str) or not isinstance(inputs, Iterable):
        raise ValueError(f"inputs must be a list of labels, not {inputs!r:.80}")
    given = tuple(islice(inputs, MOST_INPUTS + 1))
    if not 1 <= len(given) <= MOST_INPUTS:
        raise ValueError(f"inputs must hold from 1 to {MOST_INPUTS:,} labels")
    return _unmistakable(distinct_texts(given, "input"), "input")


def _unmistakable(labels: tuple[str, ...], kind: str) -> tuple[str, ...]:
    seen: dict[str, str] = {}
    for label in labels:
        if not (tidied := tidy(label)):
            raise ValueError(f"every {kind} needs a label, but one is blank")
        # A voter could not tell these apart, and `read_votes` would merge them.
        if (twin := seen.setdefault(tidied, label)) != label:
            raise ValueError(f"the labels {twin!a} and {label!a} look alike: rename one")
    return labels
