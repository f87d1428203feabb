"""Old votes that steer a study, and never count as evidence."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from secs_core.algorithms.interface import Algorithm
from secs_core.databases import is_database
from secs_core.experiments.simulation import old_wins
from secs_core.maths.matrix import Floats, PreferenceMatrix
from secs_core.readers.missing_pairs import MissingPairs
from secs_core.readers.source import loosely, quoted, tidy
from secs_core.readers.votes import read_votes
from secs_core.studies.header import read_items
from secs_core.studies.rows import Verdict, Vote
from secs_core.studies.storage import Storage


def matched_history(history: object, labels: Sequence[str], algorithm: Algorithm) -> Floats | None:
    """Entry [a, b] counts the old votes for a over b, from a matrix, votes or a study's storage."""
    if isinstance(history, str | Path) and is_database(path := Path(history).expanduser()):
        history = Storage.open(path.resolve())
    if isinstance(history, Storage):
        old_labels, wins = history.read(read_items)
        history = vote_matrix(history.votes(), old_labels, wins)
    elif isinstance(history, str | Path | pd.DataFrame):
        history = read_votes(history, fill=0.5)
    # Readers tidy their labels, and a study keeps its own as they were given.
    tidied = [tidy(label) for label in labels]
    if isinstance(history, PreferenceMatrix):
        history = PreferenceMatrix(history, map(tidy, history.labels), counts=history.counts)
        _warn_of_near_misses(history.labels, tidied)
    return old_wins(history, tidied, algorithm)


def vote_matrix(
    votes: Iterable[Vote], labels: Sequence[str], earlier: Floats | None = None
) -> PreferenceMatrix:
    """The shares of a study's votes, on top of `earlier` wins. Pairs that never met are even."""
    arms = {label: arm for arm, label in enumerate(labels)}
    wins = np.zeros((len(labels), len(labels))) if earlier is None else earlier.copy()
    for vote in votes:
        score = Verdict(vote.winner, vote.share).score
        wins[arms[vote.left], arms[vote.right]] += score
        wins[arms[vote.right], arms[vote.left]] += 1 - score
    if not wins.any():
        raise ValueError("that study has no votes yet")
    return MissingPairs.of(0.5, None, None).from_wins(wins, labels)


def _warn_of_near_misses(old: Sequence[str], new: Sequence[str]) -> None:
    unmatched = {loosely(label): label for label in set(old) - set(new)}
    for label in sorted(set(new) - set(old)):
        if twin := unmatched.get(loosely(label)):
            warnings.warn(
                f"the old votes on {quoted(twin)} are not used for {quoted(label)}. "
                "If they are one item, spell it one way",
                stacklevel=4,
            )
