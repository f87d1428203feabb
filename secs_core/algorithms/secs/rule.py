"""Algorithm 1, compiled. It removes the same arms in the same rounds as `plain.py`.

Both conditions are multiplied through so that they compare counts of wins. Testing
condition 1 on every pair would cost |A|² n a round, so a *screen* lists the few pairs that
could fire before any opponent is drawn `slack` more times, and only those are watched.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from secs_core.algorithms.active_set import ActiveSet, ActiveSetRun, all_arms, remove_marked
from secs_core.algorithms.compiled import ARM, Arms, Records, compiled, inlined, records
from secs_core.maths.matrix import Floats, Ints

CONDITION_1, CONDITION_2 = 1, 2


@dataclass
class Scalars:
    t0: float
    constant: float
    log_delta: float
    lead: float = 0.0  # `lead_needed`, when it was last worked out
    slack: int = -1  # the screen holds until an opponent has more `visits` than this
    watching: int = 0  # how many rows of `watched` are in use


class State(NamedTuple):
    active: ActiveSet
    scalars: Records[Scalars]  # just one
    wins: Floats  # wins[j, ω]: j's wins in its own duels with ω
    totals: Floats  # j's wins against all opponents; BR reads only these
    latest: Floats  # j's score in the last round
    visits: Ints  # times each opponent was drawn since the screen
    watched: Arms  # rows (i, j): might i remove j?
    cutoffs: Floats  # each watched pair's k-th largest discrepancy
    row: Floats  # room for one difference of two rows of `wins`
    largest: Floats  # room for its k largest discrepancies
    strays: Floats  # how far each arm is above the average row, how far below, and that row


class SecsRule(ActiveSetRun):
    """SECS or BR in progress."""

    reasons = ("condition 1", "condition 2")

    def __init__(self, n: int, k: int, t0: float, constant: float, delta: float) -> None:
        self.active = all_arms(n)
        self.state = State(
            self.active,
            records(**vars(Scalars(float(t0), constant, math.log(delta)))),
            wins=np.zeros((n, n)),
            totals=np.zeros(n),
            latest=np.zeros(n),
            visits=np.zeros(n, np.int64),
            watched=np.empty((n * n, 2), ARM),
            cutoffs=np.empty(n * n),
            row=np.empty(n),
            largest=np.empty(k),
            strays=np.empty((3, n)),
        )

    @property
    def estimates(self) -> Floats:
        n = len(self.state.totals)
        played = np.where(self.active.marks == 0, self.rounds, self.active.exits[:, 0])
        return n / (n - 1) * self.state.totals / np.where(played > 0, played, np.nan)

    def pairs(self, draw: float) -> Ints:
        opponent = int(draw * len(self.state.totals))
        return np.array([(arm, opponent) for arm in self.survivors if arm != opponent])

    def update(self, draw: float, scores: Floats) -> None:
        opponent = int(draw * len(self.state.totals))
        duelling = np.array(self.survivors) != opponent
        row = np.zeros(len(duelling))
        row[duelling] = scores
        play(self.state, np.array([opponent], ARM), row, np.iinfo(np.int64).max)


@inlined
def lead_needed(s: State, t: int) -> float:
    """Condition 2 as a count: j goes if another arm has this many more wins in all."""
    n = len(s.totals)
    return math.sqrt(2 * t * (math.log(4.0 * n * t * t) - s.scalars[0].log_delta))


@inlined
def _bar(s: State) -> float:
    """Condition 1 as a count: j goes if some arm's `partial_lead` over it exceeds this."""
    n, k, t = len(s.totals), len(s.largest), s.active.progress[0].rounds
    log = math.log(4.0 * n * n * t * t) - s.scalars[0].log_delta
    return t / n + s.scalars[0].constant * (k + 1) * (math.sqrt(2 * log * t / n) + 2 * log / 3)


@inlined
def _sum_of_largest(values: Floats, largest: Floats) -> float:
    """Fill `largest` with the values of greatest size, the earliest among equals."""
    largest[:] = 0
    cutoff = total = 0.0
    for value in values:
        if abs(value) > cutoff:
            total += value - largest[-1]
            place = len(largest) - 1
            while place > 0 and abs(largest[place - 1]) < abs(value):
                largest[place] = largest[place - 1]
                place -= 1
            largest[place] = value
            cutoff = abs(largest[-1])
    return total


@inlined
def partial_lead(s: State, i: int, j: int, rise: float) -> float:
    """Twice i's wins over j, plus its lead on Ω, after each of these counts gains `rise`.

    The result never falls when one count rises, even if Ω changes: an entry that leaves or
    joins Ω is swapped for one at least as high. So `rise` gives the worst case.
    """
    wins, row = s.wins, s.row
    for opponent in range(len(row)):
        row[opponent] = wins[i, opponent] - wins[j, opponent] + rise
    row[i] = row[j] = 0
    return 2 * (wins[i, j] + rise) + _sum_of_largest(row, s.largest)


@compiled
def _measure_strays(s: State) -> None:
    """Sum each row's k largest excesses over the average row, and its k largest shortfalls.

    Arm i's excesses plus arm j's shortfalls bound i's lead over j on Ω, at little cost.
    """
    wins, row, average, n = s.wins, s.row, s.strays[2], len(s.row)
    active = s.active.arms[: s.active.progress[0].count]
    average[:] = 0
    for i in active:
        for opponent in range(n):
            average[opponent] += wins[i, opponent] * (1 / len(active))
    for i in active:
        for side, sign in enumerate((1, -1)):
            for opponent in range(n):
                row[opponent] = max(0.0, sign * (wins[i, opponent] - average[opponent]))
            row[i] = 0
            s.strays[side, i] = _sum_of_largest(row, s.largest)


@inlined
def _could_pass(s: State, i: int, j: int, rise: float, bar: float) -> bool:
    rough_lead = 2 * s.wins[i, j] + s.strays[0, i] + s.strays[1, j] + (len(s.largest) + 2) * rise
    # The allowance covers rounding in the average.
    return rough_lead + 0.01 > bar and i != j and partial_lead(s, i, j, rise) > bar


@compiled
def could_fire(s: State, rise: float) -> bool:
    """Whether condition 1 could hold for some pair, if no count gained more than `rise`."""
    _measure_strays(s)
    active, bar = s.active.arms[: s.active.progress[0].count], _bar(s)
    for i in active:
        for j in active:
            if _could_pass(s, i, j, rise, bar):
                return True
    return False


@compiled
def _test_pair(s: State, pair: int) -> bool:
    i, j = s.watched[pair, 0], s.watched[pair, 1]
    fires = partial_lead(s, i, j, 0.0) > _bar(s)
    s.cutoffs[pair] = abs(s.largest[-1])
    if fires:
        s.active.marks[j] = CONDITION_1
    return fires


@compiled
def _screen(s: State) -> bool:
    """List afresh the pairs to watch, and test each. True if one fires."""
    scalars, run, bar = s.scalars[0], s.active.progress[0], _bar(s)
    # A quarter of the margin keeps both the list short and the screens rare.
    scalars.slack = int(min((bar - run.rounds / len(s.row)) / (4 * (len(s.largest) + 2)), 1e9))
    scalars.watching, fired = 0, False
    s.visits[:] = 0
    _measure_strays(s)
    for i in s.active.arms[: run.count]:
        for j in s.active.arms[: run.count]:
            if not s.active.marks[j] and _could_pass(s, i, j, float(scalars.slack), bar):
                s.watched[scalars.watching, 0], s.watched[scalars.watching, 1] = i, j
                fired |= _test_pair(s, scalars.watching)
                scalars.watching += 1
    return fired


@compiled
def _eliminate(s: State, floor: float) -> None:
    """Remove the arms marked by condition 1, and those with fewer than `floor` wins."""
    marks, scalars = s.active.marks, s.scalars[0]
    active = s.active.arms[: s.active.progress[0].count]
    for j in active:
        if s.totals[j] < floor:
            marks[j] = CONDITION_2
    remove_marked(s.active, s.totals)
    kept = 0
    for pair in range(scalars.watching):
        i, j = s.watched[pair, 0], s.watched[pair, 1]
        if not (marks[i] or marks[j]):
            s.watched[kept, 0], s.watched[kept, 1], s.cutoffs[kept] = i, j, s.cutoffs[pair]
            kept += 1
    scalars.watching = kept


@compiled
def play(s: State, opponents: Arms, scores: Floats, max_duels: int) -> bool:
    """Play rounds until one removes an arm. False means that the budget stopped them.

    In round r the a-th active arm scores `scores[r * count + a]` against `opponents[r]`.
    """
    run, scalars, marks, active = s.active.progress[0], s.scalars[0], s.active.marks, s.active.arms
    wins, totals, visits, watched, cutoffs = s.wins, s.totals, s.visits, s.watched, s.cutoffs
    count, latest = run.count, s.latest
    for r in range(len(opponents)):
        opponent = opponents[r]
        cost = count - 1 if marks[opponent] == 0 else count  # no arm duels itself
        if run.duels + cost > max_duels:
            return False
        run.duels += cost
        run.rounds += 1
        most, fewest = -math.inf, math.inf
        for a in range(count):
            j = active[a]
            latest[j] = score = scores[r * count + a] if j != opponent else 0.0
            wins[j, opponent] += score
            totals[j] += score
            most, fewest = max(most, totals[j]), min(fewest, totals[j])

        # Both bars only rise, so a statistic needs a new test only when it has changed.
        if most - fewest > scalars.lead:
            scalars.lead = lead_needed(s, run.rounds)
        fired = most - fewest > scalars.lead
        if run.rounds > scalars.t0:
            visits[opponent] += 1
            if visits[opponent] > scalars.slack:
                fired |= _screen(s)
            else:
                for pair in range(scalars.watching):
                    i, j = watched[pair, 0], watched[pair, 1]
                    reach = abs(wins[i, opponent] - wins[j, opponent]) + 1
                    if opponent == j or (latest[i] != latest[j] and reach >= cutoffs[pair]):
                        fired |= _test_pair(s, pair)
        if fired:
            _eliminate(s, most - scalars.lead)
            break
    return True
