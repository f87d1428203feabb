"""A survey: each source, a person or an input, answers one sheet, and the sheet is one bet.

One source's answers need not be independent of each other. Only the sources must be. Each ordered
pair (i, j) has a gambler at each stake, who bets sheet by sheet that i's Borda score is the higher.
The symbols are those of notebook 19, which has the proof.
"""

import math
import random
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

import numpy as np

from secs_core.algorithms.goal import Goal
from secs_core.algorithms.interface import Algorithm, Elimination, Simulator, error_bound
from secs_core.maths import differences
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import Floats, Ints, PreferenceMatrix
from secs_core.maths.sampling_error import variance_of_differences

MOST_ITEMS = 200  # a sheet takes n² steps at each stake
STAKES = 10  # each is half the last, and the smallest can prove a lead of about 0.001
BLOCK = 32  # a late answer has the bets paid anew from the start of its block of sheets


@cache
def round_robin(n: int, size: int) -> Ints:
    """The first `size` games of a round robin among n seats, or all of them if there are fewer.

    One seat stays put while the others turn about it. If n is odd, facing it means a rest.
    """
    turning = n - 1 + n % 2
    games = (
        ((turn + k) % turning, (turn - k) % turning if k else turning)
        for turn in range(turning)
        for k in range((turning + 1) // 2)
    )
    return np.array(list(islice((game for game in games if n not in game), size)))


def draw_sheet(n: int, size: int, draw: float) -> Ints:
    """Seat the arms at random, so that every pair has the same chance of each game."""
    # Python promises this stream for ever, so a stored study always replays.
    uniform = random.Random(int(draw * 2**53)).random
    return np.argsort([uniform() for _ in range(n)], kind="stable")[round_robin(n, size)]


def points(n: int, pairs: Ints, scores: Floats) -> Floats:
    """X, as two rows: if each arm loses every game that is owed (NaN), and if it wins them.

    When nothing is owed the rows are equal, and X[i] - X[j] has the mean s[i] - s[j].
    """
    arms, shares = pairs.T.ravel(), np.concatenate([scores, 1 - scores])
    outcomes = (np.where(np.isnan(shares), owed, shares) for owed in (0.0, 1.0))
    weight = n / (2 * len(pairs))
    return weight * np.array([np.bincount(arms, outcome - 0.5, n) for outcome in outcomes])


def stakes(n: int, size: int) -> Floats:
    """λ. No X[i] - X[j] is below -R, so a gambler never loses more than nine tenths."""
    games = round_robin(n, size)
    busiest_two = np.sort(np.bincount(games.ravel()))[-2:].sum()
    reach = n / (2 * len(games)) * busiest_two / 2  # R
    return 0.9 / (reach * 2.0 ** np.arange(STAKES))


def log_goals(n: int, delta: float, top: int | None) -> Floats:
    """g + (k + 1) ln 2. Each pair has an equal share of δ, and stake k has 1 / 2^(k + 1) of that.

    If only the best arm is sought, then only the n - 1 bets against it can mislead. Of two
    arms, both bets can: if the arms are equal, then neither should be called the best.
    """
    pairs = max(n - 1, 2) if top == 1 else n * (n - 1)
    return math.log(pairs) - math.log(delta) + math.log(2) * np.arange(1, STAKES + 1)


def rough_sheets(n: int, survey: Survey, lead: Floats, variance: Floats) -> Floats:
    """The sheets in which the best stake, at its mean growth, settles a pair with such a D."""
    stake = stakes(n, survey.size)
    growth = np.multiply.outer(lead + survey.tolerance, stake)
    growth -= np.multiply.outer(variance, stake**2 / 2)
    with np.errstate(divide="ignore"):
        return (log_goals(n, survey.delta, survey.top) / growth.clip(min=0)).min(axis=-1)


def coin_variance(n: int, size: int) -> float:
    """That of D, if each answer is the toss of a coin."""
    return n**2 / (4 * len(round_robin(n, size)) * (n - 1))


class Bets:
    """The gamblers, and what they prove. Call `pay` with each sheet, in the order begun."""

    def __init__(self, n: int, stakes: Floats, log_goals: Floats) -> None:
        self.stakes, self.log_goals = stakes[:, None, None], log_goals[:, None, None]
        self.sheets = 0  # t
        self.log_wealth = np.zeros((STAKES, n, n))  # W[k, i, j]
        self.bounds = np.eye(n) - 1  # L[i, j] ≤ s[i] - s[j]. No difference is below -1
        self.beaten_at = np.full(n, np.inf)  # the first t at which an arm is proven not the best

    def pay(self, at_worst: Floats, at_best: Floats) -> None:
        """Take one more sheet's `points`."""
        leads = at_worst[:, None] - at_best  # D[i, j], if i loses all that is owed and j wins it
        np.fill_diagonal(leads, 0)
        self.sheets += 1
        # One array serves each step in turn, which halves the time at 200 items.
        work = self.stakes * leads
        self.log_wealth += np.log1p(work, out=work)
        np.subtract(self.log_wealth, self.log_goals, out=work)
        work /= self.stakes * self.sheets
        self.bounds = np.maximum(self.bounds, work.max(axis=0))
        beaten = (self.bounds > 0).any(axis=0)
        self.beaten_at[beaten] = np.minimum(self.beaten_at[beaten], self.sheets)


@dataclass(frozen=True)
class Survey(Algorithm):
    """The best `top` items, or by default the whole order, for a crowd of people or inputs.

    Each source answers one sheet of `size` questions, or of every pair if there are fewer. With
    probability at least 1 - `delta`, no bound on a difference of the crowd's Borda scores is ever
    false. It ends once they show that no item is more than `tolerance` better than one that its
    answer prefers. `top=1` is cheaper, as it proves only which item is best.
    """

    delta: float = 0.1
    tolerance: float = 0.0
    top: int | None = None
    size: int = 10

    name = "Survey"
    version = 1
    uses_sheets = True
    releases_gil = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            top=None if self.top is None else whole_number("top", self.top, 1, MOST_ITEMS - 1),
            size=whole_number("size", self.size, 1, 10**9),
        )

    @property
    def stated_goal(self) -> Goal:
        return Goal(self.seeks, self.tolerance, self.top)

    @property
    def guarantee(self) -> str:
        if self.top == 1:
            return error_bound(self.stated_goal.fault, self.delta)
        return error_bound("any bound on a difference of scores is ever false", self.delta)

    def check_size(self, n: int) -> None:
        if n > MOST_ITEMS:
            raise ValueError(
                f"Survey takes at most {MOST_ITEMS} items, not {n:,}. Betting takes more"
            )
        self.stated_goal.check_size(n)

    def start(self, n: int, seed: int = 0) -> SurveyRule:
        return SurveyRule(n, self)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        rule, p = self.start(len(P)), np.asarray(P)

        def play_sheet() -> bool:
            left, right = rule.pairs(draw := rng.random()).T
            if rule.duels + len(left) > max_duels:
                return False
            rule.update(draw, (rng.random(len(left)) < p[left, right]).astype(np.float64))
            return not rule.ended

        return rule, play_sheet


class SurveyRule:
    """A survey in progress. Its state depends on the answers, and not on when they came."""

    def __init__(self, n: int, survey: Survey) -> None:
        self.rounds = 0  # the sheets that are complete
        self._n, self._survey = n, survey
        self._bets = Bets(n, stakes(n, survey.size), log_goals(n, survey.delta, survey.top))
        self._saved: dict[int, Bets] = {}  # by the number of sheets paid
        self._points: list[Floats] = []  # of each sheet, in the order in which they were begun
        self._open: dict[int, tuple[Ints, Floats]] = {}  # the pairs and scores of unfinished ones
        self._reached = 0  # the sheets up to the last that has an answer
        self._wins, self._games = np.zeros(n), np.zeros(n)
        self._products = np.zeros((n, n))  # the sum of X[i] X[j] over the complete sheets

    def pairs(self, draw: float) -> Ints:
        return draw_sheet(self._n, self._survey.size, draw)

    def update(self, draw: float, scores: Floats) -> None:
        self.answer(self.begin(self.pairs(draw)), np.arange(len(scores)), scores)

    def begin(self, pairs: Ints) -> int:
        sheet, owed = len(self._points), np.full(len(pairs), np.nan)
        self._open[sheet] = pairs, owed
        self._points.append(points(self._n, pairs, owed))
        return sheet

    def answer(self, sheet: int, duels: Ints, scores: Floats) -> None:
        pairs, known = self._open[sheet]
        known[duels] = scores
        self._points[sheet] = points(self._n, pairs, known)
        np.add.at(self._wins, pairs[duels], np.column_stack([scores, 1 - scores]))
        np.add.at(self._games, pairs[duels], 1)
        if not np.isnan(known).any():
            del self._open[sheet]
            self.rounds += 1
            self._products += np.outer(*self._points[sheet])
        self._reached = max(self._reached, sheet + 1)
        if sheet < self._bets.sheets:
            self._saved = {t: bets for t, bets in self._saved.items() if t <= sheet}
            self._bets = deepcopy(self._saved[max(self._saved)])
        for cached in "order", "ended":
            vars(self).pop(cached, None)

    @property
    def bets(self) -> Bets:
        """The bets on every sheet so far.

        A late answer has them paid anew from a copy: that of the first open sheet, or of its block.
        """
        bets = self._bets
        if bets.sheets < self._reached:
            starts = {t - t % BLOCK for t in (*self._open, self._reached)}
            starts.add(min(self._open, default=0))
            self._saved = {t: saved for t, saved in self._saved.items() if t in starts}
            while bets.sheets < self._reached:
                if bets.sheets in starts and bets.sheets not in self._saved:
                    self._saved[bets.sheets] = deepcopy(bets)
                bets.pay(*self._points[bets.sheets])
        return bets

    @cached_property
    def order(self) -> tuple[int, ...]:
        bounds, tolerance, top = self.bets.bounds, self._survey.tolerance, self._survey.top
        order = differences.best_order(bounds, self.estimates, tolerance)
        if top in (None, 1):
            return order
        first = differences.proven_top(bounds, order, tolerance, top)
        return tuple(sorted(order, key=lambda arm: arm not in first))

    @cached_property
    def ended(self) -> bool:
        goal = self._survey.stated_goal
        proven = differences.may_precede(self.bets.bounds, goal.tolerance)
        # An answer's first arm precedes all those outside it. That test spares finding the order.
        has_a_first = proven.sum(axis=1).max() > self._n - (goal.top or 1)
        return bool(has_a_first and goal.compared(proven, self.order).all())

    @property
    def bounds(self) -> Floats | None:
        return None if self._survey.top == 1 else self.bets.bounds.copy()

    @property
    def duels(self) -> int:
        return int(self._games.sum()) // 2

    @property
    def estimates(self) -> Floats:
        """Each arm's share of its games, or a half if it has had none."""
        unplayed = np.full(self._n, 0.5 if self.duels else np.nan)
        return np.divide(self._wins, self._games, out=unplayed, where=self._games > 0)

    @property
    def leader(self) -> int:
        return self.order[0]

    @property
    def margin(self) -> float:
        return differences.margin(self.bets.bounds, self.leader)

    @property
    def survivors(self) -> tuple[int, ...]:
        bounds, leader = self.bets.bounds, self.leader
        if self.ended and differences.may_precede(bounds, self._survey.tolerance)[leader].all():
            return (leader,)
        if len(unbeaten := differences.unbeaten(bounds)) > 1:
            return unbeaten
        # A lone survivor would be the winner, and that takes a proof against every arm.
        return tuple(np.flatnonzero(bounds[leader] <= 0).tolist())

    @property
    def eliminations(self) -> tuple[Elimination, ...]:
        size = len(round_robin(self._n, self._survey.size))
        exits = sorted((t, arm) for arm, t in enumerate(self.bets.beaten_at) if t < np.inf)
        return tuple(Elimination(arm, int(t), int(t) * size, "bet") for t, arm in exits)

    def sheets_needed(self) -> float:
        """A guess at how many more sheets must be completed, if answers go on as they have."""
        n, survey = self._n, self._survey
        # Not from the wealths, in which every answer that is owed counts as a loss.
        squares = variance_of_differences(self._products)
        variance = (coin_variance(n, survey.size) + squares) / (1 + self.rounds)
        sheets = rough_sheets(n, survey, self.estimates[:, None] - self.estimates, variance)
        sheets[differences.may_precede(self.bets.bounds, survey.tolerance)] = 0
        return float(survey.stated_goal.compared(sheets, self.order).max()) - self.rounds
