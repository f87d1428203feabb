"""A run that is played duel by duel through its rule, so that it can be watched."""

from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np
import pandas as pd

from secs_core.algorithms.interface import Algorithm, Overlapping, Rule
from secs_core.maths.matrix import Floats, Ints, PreferenceMatrix

MOST_TRACED = 2_000_000  # duels


def play_rounds(
    P: PreferenceMatrix, algorithm: Algorithm, rule: Rule, seed: int, max_duels: int
) -> Iterator[tuple[Ints, Floats]]:
    """Play a rule that `algorithm` started. After each round, yield its pairs and scores."""
    # Not the seed's own stream, from which a generator draws its pairs.
    p, rng = np.asarray(P), np.random.default_rng(seed).spawn(1)[0]
    while not rule.ended and (left := max_duels - rule.duels):
        pairs = rule.pairs(draw := rng.random())
        if len(pairs) > left and not algorithm.overlaps:
            return
        pairs = pairs[:left]
        scores = (rng.random(len(pairs)) < p[pairs[:, 0], pairs[:, 1]]).astype(np.float64)
        if algorithm.overlaps:
            cast(Overlapping, rule).settle(pairs, scores)
        else:
            rule.update(draw, scores)
        yield pairs, scores


def trace_table(rounds: Iterable[tuple[Ints, Floats]]) -> pd.DataFrame:
    """A row for each duel: its round, from 1, its two arms, and the left arm's score."""
    nothing = np.empty((0, 2), np.int64), np.empty(0)  # as round 0, in case there is no other
    pairs, scores = zip(nothing, *rounds, strict=True)
    left, right = np.concatenate(pairs, dtype=np.int64).T
    numbers = np.repeat(np.arange(len(scores)), [len(each) for each in scores])
    return pd.DataFrame(
        {"round": numbers, "left": left, "right": right, "score": np.concatenate(scores)}
    )
