"""Drive a generator a round at a time, and refuse what it should not yield or return."""

import operator
import reprlib
from collections.abc import Generator, Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.interface import Elimination, order_of_exit
from secs_core.maths.matrix import Floats, Ints

MAX_EMPTY_ROUNDS = 10_000
# An iterator that gives more than this is taken to be endless. Every pair of 2,000 arms fits.
MAX_FROM_ITERATOR = 5_000_000


class Duels(NamedTuple):
    """One round, as an algorithm yields it.

    Parameters
    ----------
    pairs
        Pairs (arm, opponent) of different arms, as a list or an integer array of two columns.
    leader
        The best guess so far, which is reported if the budget ends here. By default it is the
        survivor with the best mean share of wins against the opponents.
    survivors
        The arms still in the running, if it puts any out. They stand until it names others.
    """

    pairs: Any
    leader: Any = None
    survivors: Iterable[Any] | None = None


class AlgorithmError(ValueError):
    """An algorithm raised an exception, or broke the rules of the interface."""


class GeneratorRun:
    """A generator as a `Rule`. Its chance comes from its own `rng`, so it ignores the draws.

    `steps` is None while the algorithm waits to be told its budget. One that ranks must return a
    list of at least `least_listed` arms, and any other a single arm.
    """

    margin = bounds = None

    def __init__(
        self,
        name: str,
        n: int,
        steps: Generator[Duels, Any, Any] | None,
        least_listed: int | None = None,
    ) -> None:
        self._least_listed, self._answer = least_listed, list[int]()
        self.rounds = self.duels = 0
        self.survivors = tuple(range(n))
        self._name, self._n, self._steps = name, n, steps
        self._wins = np.zeros((n, n))
        self._exits: dict[int, Elimination] = {}
        self._leader: int | None = None
        self._pairs: Ints | None = None
        if steps is not None:
            self._resume(None)

    @property
    def estimates(self) -> Floats:
        """Mean shares of wins, in which a pair that has not met counts as even."""
        if not self.rounds:
            return np.full(self._n, np.nan)
        met = self._wins + self._wins.T
        shares = np.divide(self._wins, met, out=np.full_like(met, 0.5), where=met > 0)
        return (shares.sum(axis=1) - 0.5) / (self._n - 1)

    @property
    def leader(self) -> int:
        if self._leader is not None:
            return self._leader
        return self.survivors[self.estimates[list(self.survivors)].argmax()]

    @property
    def ended(self) -> bool:
        return bool(self._answer)

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys([*self._answer, *order_of_exit(self)]))

    @property
    def eliminations(self) -> tuple[Elimination, ...]:
        return tuple(self._exits.values())

    def pairs(self, draw: float) -> Ints:
        if self._pairs is None:
            raise ValueError(
                f"{self._name} plans for a budget, and has none: start the study with "
                f"{self._name}(max_duels=...), or call run(judge, max_duels=...)"
            )
        return self._pairs

    def update(self, draw: float, scores: Floats) -> None:
        _count_wins(self._wins, self.pairs(draw), scores)
        self.rounds += 1
        self.duels += len(scores)
        self._resume(scores)

    def play_round(self, p: Floats, rng: np.random.Generator, max_duels: int) -> bool:
        """Draw the next round's outcomes from p. False means that the run is over."""
        if self._pairs is None or self.duels + len(self._pairs) > max_duels:
            return False
        scores = rng.random(len(self._pairs))
        _decide(p, self._pairs, scores)
        self.update(0.0, scores)
        return True

    def _resume(self, scores: Floats | None) -> None:
        """Run the generator until it asks for a duel or returns."""
        assert self._steps is not None
        for _ in range(MAX_EMPTY_ROUNDS):
            try:
                asked = self._steps.send(scores)
                if isinstance(asked, Duels):  # reading an iterator runs more of the user's code
                    asked = Duels(_listed(asked.pairs), asked.leader, _listed(asked.survivors))
            except StopIteration as end:
                return self._finish(end.value)
            except Exception as error:
                raise self._fault(f"raised {type(error).__name__}: {error}") from error
            if not isinstance(asked, Duels):
                raise self._fault(f"yielded {reprlib.repr(asked)}, and not sc.Duels(pairs)")
            self._pairs = self._checked_pairs(asked.pairs)
            if asked.survivors is not None:
                self._declare(asked.survivors)
            self._leader = None if asked.leader is None else self._arm(asked.leader, "led with")
            if self._leader in self._exits:
                raise self._fault(f"led with arm {self._leader}, which is not among its survivors")
            if len(self._pairs):
                return None
            scores = np.empty(0)
        raise self._fault(
            f"yielded {MAX_EMPTY_ROUNDS:,} empty rounds in a row, so it may never end. "
            "Return the winner when there is nothing left to ask"
        )

    def _finish(self, returned: Any) -> None:
        if self._least_listed is None:
            answer = [self._arm(returned, "returned")]
        else:
            is_list = isinstance(returned, Iterable)
            answer = [self._arm(arm, "returned") for arm in _listed(returned)] if is_list else []
            if not self._least_listed <= len(answer) == len(set(answer)):
                raise self._fault(
                    f"returned {reprlib.repr(returned)}, but its answer must be a list of at least "
                    f"{self._least_listed} different arms, best first"
                )
        self._answer, self._leader, self._pairs = answer, answer[0], None
        self._keep(answer[: self._least_listed], "not chosen")

    def _checked_pairs(self, given: Any) -> Ints:
        try:
            pairs = _as_pairs(given)
        except TypeError, ValueError, OverflowError:
            raise self._fault(
                f"asked for {reprlib.repr(given)}, but pairs must be a list of (arm, opponent), "
                "each a whole number"
            ) from None
        if (bad := _first_bad(pairs, self._n)) >= 0:
            raise self._fault(
                f"asked for the pair {tuple(pairs[bad].tolist())}, but a pair is two different "
                f"arms from 0 to {self._n - 1}"
            )
        return pairs

    def _arm(self, value: Any, deed: str) -> int:
        if (type(value) is int or isinstance(value, np.integer)) and 0 <= value < self._n:
            return int(value)
        raise self._fault(
            f"{deed} {reprlib.repr(value)}, but a winner, leader or survivor must be an arm: "
            f"a whole number from 0 to {self._n - 1}"
        )

    def _declare(self, survivors: Any) -> None:
        declared = survivors if isinstance(survivors, Iterable) else [survivors]
        arms = [self._arm(arm, "kept") for arm in declared]
        if tuple(arms) != self.survivors:
            self._keep(arms, "dropped")
        if len(self.survivors) < 2:
            raise self._fault("asked for duels with fewer than two survivors: return the winner")

    def _keep(self, arms: list[int], reason: str) -> None:
        kept = set(arms)
        self._exits = {arm: exit for arm, exit in self._exits.items() if arm not in kept}
        for arm in self.survivors:
            if arm not in kept:
                self._exits[arm] = Elimination(arm, self.rounds, self.duels, reason)
        self.survivors = tuple(sorted(kept))

    def _fault(self, cause: str) -> AlgorithmError:
        return AlgorithmError(
            f"{self._name}, after {self.duels:,} duels on {self._n} arms, {cause}"
        )


def _listed(given: Any) -> Any:
    """What an iterator holds, as a list. Anything else is returned as it is."""
    if isinstance(given, list | tuple | np.ndarray) or not isinstance(given, Iterable):
        return given
    items = list(islice(given, MAX_FROM_ITERATOR + 1))
    if len(items) > MAX_FROM_ITERATOR:
        raise ValueError(
            f"an iterator in sc.Duels gave more than {MAX_FROM_ITERATOR:,} items, so it may never "
            "end. A round must be finite: yield again to ask for more"
        )
    return items


def _as_pairs(given: Any) -> Ints:
    """An array of two columns, which the algorithm cannot change afterwards."""
    if len(given) == 0:
        return np.empty((0, 2), np.int64)
    if isinstance(given, np.ndarray):
        if given.shape[1:] != (2,) or given.dtype.kind not in "iu":
            raise ValueError
        return np.array(given, np.int64, order="C")
    # The commonest long list is `[pair] * repeats`, and converting that pair once is far quicker.
    first = given[0]
    repeated = type(first) is tuple and first is given[-1] and given.count(first) == len(given)
    if repeated and len(given) > 1:
        return _as_pairs([first]).repeat(len(given), axis=0)
    # operator.index refuses all but whole numbers, where NumPy would cut 1.5 down to 1.
    arms = [operator.index(arm) for a, b in given for arm in (a, b)]
    return np.array(arms, np.int64).reshape(-1, 2)


@compiled
def _first_bad(pairs: Ints, n: int) -> int:
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if a == b or min(a, b) < 0 or max(a, b) >= n:
            return row
    return -1


@compiled
def _decide(p: Floats, pairs: Ints, uniforms: Floats) -> None:
    """Turn each uniform number into its pair's score."""
    for row in range(len(pairs)):
        uniforms[row] = uniforms[row] < p[pairs[row, 0], pairs[row, 1]]


@compiled
def _count_wins(wins: Floats, pairs: Ints, scores: Floats) -> None:
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        wins[a, b] += scores[row]
        wins[b, a] += 1 - scores[row]
