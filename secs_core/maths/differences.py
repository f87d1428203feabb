"""What a matrix of bounds proves. Entry [i, j] is at most arm i's Borda score less arm j's."""

import numpy as np
from numpy.typing import NDArray

from secs_core.maths.matrix import Floats, Ints


def beats(bounds: Floats, i: int, j: int, by: float = 0.0) -> bool | None:
    """Whether i's score is more than `by` above j's, or None if the bounds do not say."""
    if bounds[i, j] > by:
        return True
    # Equal scores are no win for j, so without `by` it takes a proven lead.
    is_refuted = bounds[j, i] >= -by if by else bounds[j, i] > 0
    return False if is_refuted else None


def may_precede(bounds: Floats, tolerance: float) -> NDArray[np.bool_]:
    """Entry [i, j] says that an answer may put i before j, as j is at most `tolerance` better."""
    return (bounds + tolerance > 0) | np.eye(len(bounds), dtype=bool)


def unbeaten(bounds: Floats) -> tuple[int, ...]:
    """The arms that no other is proven to beat."""
    return tuple(np.flatnonzero((bounds <= 0).all(axis=0)).tolist())


def margin(bounds: Floats, arm: int) -> float:
    """The most by which an arm's score can be below the best."""
    return abs(float(bounds[arm].min()))  # the diagonal's 0 is in the row


def rank_ranges(bounds: Floats) -> tuple[Ints, Ints]:
    """The best and the worst rank that each arm can have."""
    return 1 + (bounds > 0).sum(axis=0), len(bounds) - (bounds > 0).sum(axis=1)


def score_ranges(bounds: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest score that each arm can have."""
    # The mean of all the scores is 1/2, so the mean of s[i] - s[j] over j is s[i] - 1/2.
    low, high = np.clip([0.5 + bounds.mean(axis=1), 0.5 - bounds.mean(axis=0)], 0, 1)
    return low, high


def best_order(bounds: Floats, estimates: Floats, tolerance: float) -> tuple[int, ...]:
    """The arms by their estimates, best first, except where the bounds know better.

    Each place goes to an arm that may precede all the rest, or else to one that none of them beats.
    """
    doubted, beaten = ~may_precede(bounds, tolerance), (bounds > 0).T
    doubts, defeats = doubted.sum(axis=1), beaten.sum(axis=1)
    rest, order = np.argsort(-estimates, kind="stable").tolist(), []
    while rest:
        merit = 2 * (doubts[rest] == 0) + (defeats[rest] == 0)
        order.append(arm := rest.pop(merit.argmax()))
        doubts, defeats = doubts - doubted[:, arm], defeats - beaten[:, arm]
    return tuple(order)


def proven_top(bounds: Floats, order: tuple[int, ...], tolerance: float, size: int) -> set[int]:
    """`size` arms that may precede all the rest, or none. Arms early in `order` are tried first."""
    # Entry [i, j] says that a set with i in it must take j too, as j might be much better.
    needs = ~may_precede(bounds, tolerance) | np.eye(len(bounds), dtype=bool)
    for arm in order:
        needs |= needs[:, [arm]] & needs[arm]
    by_size: dict[int, set[int]] = {0: set()}
    for arm in (arm for arm in order if needs[arm].sum() <= size):
        for chosen in list(by_size.values()):
            wider = chosen.union(np.flatnonzero(needs[arm]).tolist())
            by_size.setdefault(len(wider), wider)
    return by_size.get(size, set())
