"""What a run found, and what it cost."""

from dataclasses import dataclass

from secs_core.algorithms.interface import Algorithm, Run
from secs_core.experiments.board import Board
from secs_core.experiments.outcome import Outcome
from secs_core.experiments.verdict import verdict
from secs_core.markup import verdict_html
from secs_core.maths.matrix import Floats


@dataclass(frozen=True, repr=False)
class Result(Outcome, Board):
    """The outcome of `simulate` or of a `Study`.

    Attributes
    ----------
    ended
        Whether the run has its answer: a winner, a top k or an order.
    winner, label
        The index and name of the arm that was shown to be the best, or good enough, or else None.
    leader, survivors
        The best guess at the winner, and the arms still in the running for it.
    order, estimates
        All the arms, best first, and each arm's estimated Borda score. Unless the algorithm seeks
        an order or a top k, the order below the leader is no ranking.
    bounds
        An array in which [i, j] is at most i's score less j's. `Ranking` keeps one, and so does
        `Survey` unless `top` is 1. Otherwise it is None.
    margin
        The leader's Borda score is within this of the best, under the same `guarantee`, however
        often you look. It is None for an algorithm that proves nothing of its leader.
    summary
        The outcome, how sure it is, and what it rests on, in plain words.
    duels, rounds
        What was spent.
    calls
        How many of the `duels` a judge or a voter was asked for. The rest reused a stored verdict.
    sources
        How many inputs have an answer, or else how many people have voted. None if neither.
    counted, waiting
        How many of the `duels` the outcome rests on, and how many more await other answers.
    eliminations
        A table of who went when, and by which rule.
    trace
        If `simulate` was asked for it, a row for each duel: round, left, right and left's score.
    seeks, guarantee
        Which winner was sought, "Borda" or "Condorcet", and what is proven, if anything. Without
        a guarantee, the margin and the bounds prove nothing either.
    algorithm, seed, max_duels
        What made the run. `max_duels` is None if it had no budget.
    """

    @classmethod
    def of(
        cls,
        run: Run,
        labels: tuple[str, ...],
        algorithm: Algorithm,
        seed: int,
        max_duels: int | None,
    ) -> Result:
        """A snapshot of a run."""
        standing = run.duels, run.rounds, run.leader, run.survivors, run.ended, run.margin
        return cls(
            *(labels, algorithm, seed, max_duels, *standing, run.eliminations),
            order=run.order,
            estimates=tuple(run.estimates.tolist()),
            bounds=run.bounds,
        )

    @property
    def summary(self) -> str:
        return " ".join(verdict(self))

    def _checked_bounds(self, method: str) -> Floats:
        if self.bounds is None:
            raise ValueError(
                f"{method} needs a bound on every difference of scores, which "
                f"{self.algorithm} does not keep. Use sc.Ranking(), or sc.Survey() without top=1"
            )
        return self.bounds

    def _lines(self) -> list[str]:
        return [*verdict(self), f"{self.algorithm}, seed {self.seed}, rounds: {self.rounds:,}"]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return verdict_html(self._lines())
