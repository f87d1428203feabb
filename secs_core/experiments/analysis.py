"""A leaderboard from votes or scores that already exist."""

from dataclasses import dataclass

from secs_core.experiments.board import Board
from secs_core.experiments.verdict import sample_verdict
from secs_core.markup import verdict_html
from secs_core.maths import differences
from secs_core.maths.checks import error_probability
from secs_core.maths.fixed_sample import SampleBounds, sample_bounds
from secs_core.maths.matrix import Floats, MatrixLike, as_matrix
from secs_core.maths.winners import borda_scores


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Board):
    """What `analyse` found. `bounds`, `order`, `estimates` and `summary` are as on a `Result`."""

    labels: tuple[str, ...]
    order: tuple[int, ...]
    estimates: tuple[float, ...]
    delta: float
    basis: SampleBounds

    @property
    def bounds(self) -> Floats:
        return self.basis.bounds

    @property
    def summary(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        """The summary in parts: the lead, how sure it is, and then what it rests on."""
        return sample_verdict(self.labels, self.order, self.estimates, self.basis, self.delta)

    def _checked_bounds(self, method: str) -> Floats:
        return self.bounds

    def _score_ranges(self, bounds: Floats) -> tuple[Floats, Floats]:
        return self.basis.low, self.basis.high

    def __repr__(self) -> str:
        return "\n".join(self.sentences())

    def _repr_html_(self) -> str:
        return verdict_html(self.sentences())


def analyse(P: MatrixLike, delta: float = 0.05) -> Analysis:
    """A leaderboard from any reader's result, or from a matrix with counts.

    It allows for one voter's, input's or ballot's votes being alike, if the reader knew of them.
    It is an approximation for a sample whose size was fixed beforehand. To look as you go, use
    `Survey`.

    Parameters
    ----------
    P
        A pair whose count is 0 may go either way, unless the reader had `fill="bradley-terry"`.
    delta
        The allowed chance that any of the `bounds` is false, and so any range of ranks or answer
        of `beats`. It is also the chance that one given item's score is outside its interval.
    """
    P, delta = as_matrix(P), error_probability(delta)
    if P.counts is None:
        raise ValueError(
            "analyse needs the number of votes behind each entry, and this matrix has no counts. "
            "Read the votes, scores or counts of wins themselves, or give "
            "sc.PreferenceMatrix(P, counts=...)"
        )
    basis, scores = sample_bounds(P, P.counts, delta), borda_scores(P)
    order = differences.best_order(basis.bounds, scores, 0.0)
    return Analysis(P.labels, order, tuple(scores.tolist()), delta, basis)
