"""A run of the plain Algorithm 1, recorded so that it can be drawn and replayed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from inspect import unwrap
from itertools import islice, tee
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.generator.run import GeneratorRun
from secs_core.algorithms.interface import Elimination
from secs_core.algorithms.secs import SECS
from secs_core.algorithms.secs.plain import algorithm_1, borda_threshold, entry_width, partial_gap
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import Floats, Ints, MatrixLike, PreferenceMatrix, as_matrix

# Snapshots are this factor apart in t, and so evenly spaced on a logarithmic axis.
SPACING = 1.06


@dataclass(frozen=True)
class History:
    """Snapshots of one run, with every round that removed an arm among them.

    `estimates`, `partial_gaps` and `leads` have a row for each of `rounds` and a column for each
    arm, and are NaN once the arm is gone. The last two are the evidence against the arm under
    conditions 1 and 2: the most by which any other active arm is ahead of it.
    """

    P: PreferenceMatrix
    settings: SECS
    rounds: Ints
    duels: Ints
    estimates: Floats
    partial_gaps: Floats
    leads: Floats
    eliminations: tuple[Elimination, ...]

    @property
    def thresholds(self) -> tuple[Floats, Floats]:
        """What the evidence must exceed at each snapshot. Condition 1's is infinite until T0."""
        n, secs = len(self.P), self.settings
        width = np.array([entry_width(t, n, secs.delta) for t in self.rounds.tolist()])
        first = np.where(self.rounds > secs.t0, secs.constant * (secs.k + 1) * width, np.inf)
        return first, np.array([borda_threshold(t, n, secs.delta) for t in self.rounds.tolist()])


class Round(NamedTuple):
    """Where a run stands after round t."""

    t: int
    duels: int
    active: tuple[int, ...]
    s_hat: Floats  # an eliminated arm keeps its last estimate
    removed: dict[int, str]  # this round's eliminations: "condition 1" or "condition 2"
    wins: Floats  # later rounds change this array


def random_duels(P: MatrixLike, seed: int = 0) -> Iterator[tuple[int, Floats]]:
    """Endless rounds: a uniform opponent I, and every arm's score Z if it duels I."""
    p, rng = np.asarray(as_matrix(P)), np.random.default_rng(seed)
    while True:
        opponent = int(rng.integers(len(p)))
        yield opponent, (rng.random(len(p)) < p[:, opponent]).astype(np.float64)


def plain_secs(n: int, settings: SECS, duels: Iterable[tuple[int, Floats]]) -> Iterator[Round]:
    """Run `algorithm_1` on the given rounds, until they run out or one arm is left."""
    settings.check_size(n)
    rounds, same_rounds = tee(duels)
    # This stands in for the algorithm's rng. It is asked once more after the last round.
    opponents = (opponent for opponent, _ in same_rounds)
    scripted = SimpleNamespace(integers=lambda n: next(opponents, 0))
    run = GeneratorRun("SECS", n, unwrap(algorithm_1)(n, scripted, **settings.settings))
    wins, s_hat = np.zeros((n, n)), np.zeros(n)
    for t, (opponent, Z) in enumerate(rounds, start=1):
        tested, players = list(run.survivors), run.pairs(0)[:, 0]
        wins[players, opponent] += Z[players]
        s_hat[tested] = n / (n - 1) / t * wins[tested].sum(axis=1)
        run.update(0, Z[players])
        behind = s_hat[tested].max() > s_hat + borda_threshold(t, n, settings.delta)
        gone = [j for j in tested if j not in run.survivors]
        removed = {j: "condition 2" if behind[j] else "condition 1" for j in gone}
        yield Round(t, run.duels, run.survivors, s_hat.copy(), removed, wins)
        if len(run.survivors) == 1:
            return


def record_run(P: MatrixLike, settings: SECS, seed: int = 0, max_rounds: int = 50_000) -> History:
    """Play the plain version, which suits a dozen arms or so, for at most `max_rounds`."""
    P, max_rounds = as_matrix(P), whole_number("max_rounds", max_rounds, 1)
    snapshots, exits = [], []
    due = 1.0
    for at in plain_secs(len(P), settings, islice(random_duels(P, seed), max_rounds)):
        exits += [Elimination(arm, at.t, at.duels, rule) for arm, rule in at.removed.items()]
        if at.removed or at.t >= min(due, max_rounds):
            due = at.t * SPACING
            tested, state = [*at.active, *at.removed], np.full((3, len(P)), np.nan)
            for j in tested:
                others = [i for i in tested if i != j]
                against = max(partial_gap(at.wins, at.t, i, j, settings.k) for i in others)
                state[:, j] = at.s_hat[j], against, at.s_hat[others].max() - at.s_hat[j]
            snapshots.append((at.t, at.duels, *state))
    rounds, duels, estimates, partial_gaps, leads = map(np.array, zip(*snapshots, strict=True))
    return History(P, settings, rounds, duels, estimates, partial_gaps, leads, tuple(exits))
