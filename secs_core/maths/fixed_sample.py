"""Bounds on Borda scores from a sample of fixed size, by a normal approximation.

The bounds on the differences hold all together, as in Mogstad, Romano, Shaikh and Wilhelm (2023,
doi 10.1093/restud/rdad006). SciPy is slow to import, so each function does so when called.
"""

from dataclasses import dataclass

import numpy as np

from secs_core.maths.matrix import Floats, PreferenceMatrix
from secs_core.maths.sample import Sample
from secs_core.maths.sampling_error import SamplingError, Spread, variance_of_differences

MOST_DRAWS, MOST_DIFFERENCES = 10_000, 10**8  # which limit the time spent on a quantile
TAIL_DRAWS = 100  # the fewest beyond a quantile with which drawing can find it


@dataclass(frozen=True)
class SampleBounds:
    """What a sample shows, and what it is made of."""

    bounds: Floats  # [i, j] is at most i's score less j's
    low: Floats
    high: Floats
    comparisons: float
    units: dict[str, int]  # how many there are of each kind. Empty if each vote is its own
    only: dict[str, str]  # the name of a sole voter or input
    too_few: str  # the kind of unit, if there is one, with which no lead at all could be shown
    unmet: int  # pairs with no votes
    is_fitted: bool  # whether a model stands in for those. If not, they may go either way


def sample_bounds(P: PreferenceMatrix, counts: Floats, delta: float) -> SampleBounds:
    """With several kinds of unit, each bound is the most cautious of theirs."""
    n, sample = len(P), P.sample or Sample(list(P.labels))
    others = ~np.eye(n, dtype=bool)
    error = SamplingError(P, counts := counts * others, sample)
    unmet = others & (counts == 0)
    unknown = unmet & (not sample.is_fitted)
    least = (np.asarray(P) * (others & ~unknown)).sum(axis=1) / (n - 1)
    most = least + unknown.sum(axis=1) / (n - 1)

    spreads = {x.noun: error.spread(x) for x in sample.units or [error.single_votes()]}
    own, joint, too_few = np.zeros(n), np.zeros((n, n)), ""
    for noun, spread in spreads.items():
        of_scores, of_differences = _margins(spread, delta)
        own, joint = np.fmax(own, of_scores), np.fmax(joint, of_differences)
        too_few = noun if (of_differences[others] >= 1).all() else too_few
    skew = _skew((least + most) / 2, np.fmin(own, 1))
    return SampleBounds(
        bounds=np.where(others, np.fmax(least[:, None] - most - joint, -1), 0),
        low=np.fmax(least - own + np.fmin(skew, 0), 0),
        high=np.fmin(most + own + np.fmax(skew, 0), 1),
        comparisons=counts.sum() / 2,
        units={units.noun: spreads[units.noun].units for units in sample.units},
        only=sample.only,
        too_few=too_few,
        unmet=int(unmet.sum()) // 2,
        is_fitted=sample.is_fitted,
    )


def _skew(scores: Floats, margins: Floats) -> Floats:
    """How much further each interval must reach towards 1/2, much as Wilson's does.

    A score that luck has pushed towards 0 or 1 also seems to vary less than it does.
    """
    inner_end = np.fmin(np.fmin(scores, 1 - scores) + margins, 0.5)
    return margins**2 * (0.5 - scores) / (inner_end * (1 - inner_end))


def _margins(spread: Spread, delta: float) -> tuple[Floats, Floats]:
    """The margin of error of each score alone, and of all the differences together."""
    freedom = np.floor(spread.worth - 1 + 1e-6)
    errors = np.sqrt(variance_of_differences(spread.covariance))
    own = _student(np.sqrt(spread.covariance.diagonal()), freedom, delta / 2)
    tail = _tail_for_each(spread.covariance, errors, delta)
    return own, _student(errors, np.fmin(freedom[:, None], freedom), tail)


def _student(errors: Floats, freedom: Floats, tail: float) -> Floats:
    """The margins that are passed with the chance `tail`. One unit alone shows nothing."""
    from scipy.special import stdtrit

    distinct, which = np.unique(np.fmax(freedom, 1).ravel(), return_inverse=True)
    widths = -stdtrit(distinct, tail)[which].reshape(errors.shape)
    return np.where(freedom >= 1, widths * errors, np.inf)


def _tail_for_each(covariance: Floats, errors: Floats, delta: float) -> float:
    """The chance of error that each difference may have, so that all hold but for `delta`."""
    from scipy.special import ndtr

    n = len(covariance)
    even_share, draws = delta / (n * (n - 1)), min(MOST_DRAWS, MOST_DIFFERENCES // n**2)
    if n == 2 or draws * delta < TAIL_DRAWS:
        return even_share
    # The seed is fixed, so that the same data always gives the same bounds.
    noise = np.random.default_rng(0).standard_normal((n, draws))
    variances, directions = np.linalg.eigh(covariance)
    scores = (directions * np.sqrt(np.fmax(variances, 0))) @ directions.T @ noise
    scale, largest = np.where(errors > 0, errors, np.inf), np.zeros(draws)
    for i in range(1, n):
        standardised = np.abs(scores[:i] - scores[i]) / scale[i, :i, None]
        largest = np.fmax(largest, standardised.max(axis=0))
    return max(even_share, float(ndtr(-np.quantile(largest, 1 - delta))))
