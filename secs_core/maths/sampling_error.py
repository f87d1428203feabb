"""How far a matrix's Borda scores would move if its units were drawn afresh.

Each vote has a *surprise*: its result, less what the other units would lead one to expect. The
surprise moves the scores. The moves within a unit add up, and the units are independent.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from secs_core.maths.matrix import Floats, PreferenceMatrix
from secs_core.maths.sample import Meetings, Sample, Units
from secs_core.maths.strengths import fitted_chances, information

IMAGINED = 2  # votes at the model's chance, which stand in for the other units of a thin pair
UNSEEN = 0.5  # over units², the variance of a taste too rare to be in the sample
WELL_TRIED = 30  # units, beyond which a pair has no more say in how badly the model fits


class Spread(NamedTuple):
    """How far the scores may be off, by one kind of unit."""

    covariance: Floats
    worth: Floats  # how many equal units each item's own are worth
    units: int  # that have a vote in the matrix


class SamplingError:
    """What all kinds of unit share: the votes on each pair, and a model of them."""

    def __init__(self, P: PreferenceMatrix, counts: Floats, sample: Sample) -> None:
        self.n, self.p, self.counts, self.sample = len(P), np.asarray(P), counts, sample
        self.position = pd.Index(P.labels).get_indexer(sample.labels)
        self.filled = (counts == 0) & ~np.eye(self.n, dtype=bool) & sample.is_fitted
        self.fit = fitted_chances(self.p, counts)
        inverse = np.linalg.inv(information(self.fit, counts)).astype(float)
        self.leverage = self.fit * self.fit.T * variance_of_differences(inverse)

    def single_votes(self) -> Units:
        """Each vote as a unit. Only a pair's mean and variance matter, so two shares will do."""
        kept, ties = np.flatnonzero(self.position >= 0), self.sample.ties
        first, second = (kept[side] for side in np.triu_indices(len(kept), 1))
        met = self.counts[self.position[first], self.position[second]] > 0
        first, second = np.tile(first[met], 2), np.tile(second[met], 2)
        p, counts = (x[self.position[first], self.position[second]] for x in (self.p, self.counts))
        tied = 0 if ties is None else ties[first, second] / counts
        deviation = np.sqrt(np.fmax(p * (1 - p) - tied / 4, 0)) * np.repeat([1, -1], met.sum())
        rows = Meetings(np.arange(len(p)), first, second, p + deviation, np.ones(len(p)))
        return Units("comparison", counts / 2, lambda: [rows])

    def spread(self, units: Units) -> Spread:
        from scipy.sparse import csr_array

        n, shape = self.n, (len(units.copies), self.n)
        moves, pushes, weights = (csr_array(shape) for _ in range(3))
        by_pair = np.zeros((3, n * n))
        for unit, i, j, share, votes in self._totals(units):
            surprise = votes * (share - self._expected(i, j, share, votes))
            per_vote = 1 / (self.counts[i, j] * (n - 1))
            at = np.r_[unit, unit], np.r_[i, j]
            moves += csr_array((np.r_[surprise * per_vote, -surprise * per_vote], at), shape)
            weights += csr_array((np.tile(votes * per_vote, 2), at), shape)
            if self.filled.any():
                pushes += csr_array((np.r_[surprise, -surprise], at), shape)
            terms = np.ones(len(unit)), votes**2, (votes * (share - self.fit[i, j])) ** 2
            for total, term in zip(by_pair, terms, strict=True):
                np.add.at(total, i * n + j, units.copies[unit] * term)
        on_pair, *squares = (x + x.T for x in by_pair.reshape(3, n, n))

        def products(a: Any, b: Any) -> Floats:
            return (a.T @ b.multiply(units.copies[:, None])).toarray()

        covariance = products(moves, moves)
        if self.filled.any():
            through_fit, imagined = self._through_fit(on_pair)
            mixed = through_fit @ products(pushes, moves)
            covariance += mixed + mixed.T
            covariance += through_fit @ (products(pushes, pushes) + imagined) @ through_fit.T

        on_item = units.copies @ (weights > 0)
        of_pairs = _ratio(UNSEEN * (on_pair > 1), on_pair**2)
        of_pairs += self.filled * self._misfit(on_pair, *squares)
        covariance += _over_pairs(of_pairs) / (n - 1) ** 2 + np.diag(_ratio(UNSEEN, on_item**2))
        # Kish's effective number, which is lower where a few units cast most of the votes.
        worth = _ratio((units.copies @ weights) ** 2, units.copies @ weights.power(2))
        return Spread(covariance, worth, round(units.copies @ (weights.sum(axis=1) > 0)))

    def _through_fit(self, on_pair: Floats) -> tuple[Floats, Floats]:
        """How a push on two strengths moves the filled pairs' scores, and some imagined pushes.

        The plain fit takes an unbeaten item to be sure of every pair, so no surprise would move it.
        As in Firth (1993), each pair gets its leverage in imagined units, half for either side.
        """
        from scipy.special import expit, logit

        imagined, votes_each = self.counts * self.leverage, _ratio(self.counts, on_pair)
        counts = self.counts + imagined * votes_each
        shares = _ratio(self.counts * self.p + imagined * votes_each / 2, counts)
        fit = fitted_chances(shares, counts)
        # The model's curve is flat at its ends, so take its slope a standard error further in.
        doubt = np.linalg.inv(information(fit, on_pair + imagined)).astype(float)
        inner = expit(np.fmax(np.abs(logit(fit)) - np.sqrt(variance_of_differences(doubt)), 0))
        slopes = _over_pairs(self.filled * inner * (1 - inner)) / (self.n - 1)
        squared_pushes = imagined * votes_each**2 * (fit**2 + fit.T**2) / 2
        return slopes @ np.linalg.inv(information(fit, counts)), _over_pairs(squared_pushes)

    def _totals(self, units: Units) -> Iterator[Meetings]:
        """One row for each unit and pair that the matrix counts, by the matrix's positions."""
        n = self.n
        for unit, first, second, share, votes in units.batches():
            a, b = self.position[first], self.position[second]
            counted = (a >= 0) & (b >= 0) & (self.counts[a, b] > 0) & (votes > 0)
            row, keys = pd.factorize(((unit * n + np.fmin(a, b)) * n + np.fmax(a, b))[counted])
            wins = votes * np.where(a < b, share, 1 - share)
            won, cast = (np.bincount(row, x[counted]).astype(float) for x in (wins, votes))
            yield Meetings(keys // n**2, keys // n % n, keys % n, won / cast, cast)

    def _expected(self, i: Any, j: Any, share: Floats, votes: Floats) -> Floats:
        """The pair's mean without this unit, whose pull on the model is taken back too."""
        fit, pull = self.fit[i, j], np.fmin(votes * self.leverage[i, j], 0.99)
        model = np.clip(fit - (share - fit) * pull / (1 - pull), 0, 1)
        others = np.fmax(self.counts[i, j] - votes, 0)
        their_wins = (self.counts[i, j] * self.p[i, j] - votes * share) * (others > 0)
        return (their_wins + IMAGINED * model) / (others + IMAGINED)

    def _misfit(self, on_pair: Floats, squared_votes: Floats, squared_errors: Floats) -> float:
        """The variance by which pairs truly miss the model: what different units' errors share."""
        shared = (self.counts * (self.p - self.fit)) ** 2 - squared_errors
        say = np.clip(on_pair - 1, 0, WELL_TRIED)
        misses = _ratio(shared, self.counts**2 - squared_votes)
        return max(0.0, float(np.average(misses, weights=say))) if say.any() else 0.0


def variance_of_differences(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    return np.fmax(own[:, None] + own - 2 * covariance, 0)


def _over_pairs(amounts: Floats) -> Floats:
    """The sum, over pairs, of each one's amount times (e_i - e_j)(e_i - e_j)ᵀ."""
    return np.diag(amounts.sum(axis=1)) - amounts


def _ratio(top: Any, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(bottom), where=bottom > 0)
