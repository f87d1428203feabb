"""All that a simulation, a sweep or a live study knows of an algorithm."""

import warnings
from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from secs_core.algorithms.goal import Goal
from secs_core.maths.checks import error_probability, real_number, whole_number
from secs_core.maths.matrix import Floats, Ints, PreferenceMatrix


class Elimination(NamedTuple):
    """An arm's exit: after which round, after how many duels in all, and by which rule."""

    arm: int
    round: int
    duels: int
    rule: str


class Run(Protocol):
    """The state of one run."""

    @property
    def ended(self) -> bool:
        """Whether it has its answer, and will ask nothing more."""

    @property
    def order(self) -> tuple[int, ...]:
        """Its answer so far: all the arms, best first."""

    @property
    def bounds(self) -> Floats | None:
        """Proven lower bounds on the differences between scores, s[i] - s[j], if it has any."""

    @property
    def rounds(self) -> int: ...

    @property
    def duels(self) -> int: ...

    @property
    def survivors(self) -> tuple[int, ...]:
        """The arms in the running for first place. A lone survivor is the winner."""

    @property
    def leader(self) -> int:
        """The best-looking survivor."""

    @property
    def margin(self) -> float | None:
        """A proven bound on how far the leader's score is below the best, if there is one."""

    @property
    def estimates(self) -> Floats:
        """Each arm's estimated Borda score, frozen once it goes; NaN before the first round."""

    @property
    def eliminations(self) -> tuple[Elimination, ...]: ...


def order_of_exit(run: Run) -> tuple[int, ...]:
    """The leader, the other survivors by estimate, then the rest from last out to first."""
    exits = {gone.arm: gone.round for gone in run.eliminations}
    leader, estimates = run.leader, run.estimates.tolist()

    def place(arm: int) -> tuple[bool, float, float]:
        return arm != leader, -exits.get(arm, np.inf), -estimates[arm]

    return tuple(sorted(range(len(estimates)), key=place))


class Rule(Run, Protocol):
    """A run that takes its outcomes from outside, a round at a time.

    Its only chance comes from its seed and from each round's `draw`, uniform on [0, 1), so
    the same draws and scores always rebuild the same state.
    """

    def pairs(self, draw: float) -> Ints:
        """The next round's duels, as one or more rows (arm, opponent). Changes nothing."""

    def update(self, draw: float, scores: Floats) -> None:
        """Finish that round, given each row's score for `arm`: 1, 0, or 1/2 for a tie."""


class Steerable(Protocol):
    def steer(self, wins: Floats) -> None:
        """Before the first round, take `wins[a, b]` old votes for a over b, as advice only."""

    def advise(self, a: int, b: int, score: float) -> None:
        """Take one more such vote, a's score against b. Study files of format 3 can hold them."""


class Overlapping(Protocol):
    """A rule that draws each question alone, so a round may start before the last one ends."""

    @property
    def design(self) -> Floats:
        """A copy of the chances from which `pairs` now draws."""

    def settle(self, pairs: Ints, scores: Floats, design: Floats | None = None) -> None:
        """Finish a round, or its first few questions. Give the `design` if it is an earlier one."""


class Sheets(Protocol):
    """A rule whose rounds are sheets. They depend on no answer, so any number may be open."""

    def begin(self, pairs: Ints) -> int:
        """Start a sheet of these `pairs`, with every answer owed. Returns its number, from 0."""

    def answer(self, sheet: int, duels: Ints, scores: Floats) -> None:
        """Take the scores, each from 0 to 1, of these rows of a sheet's pairs."""

    def sheets_needed(self) -> float:
        """A guess at how many more sheets would end it. It may be infinite."""


# A run, and a function that plays on for a few milliseconds and says whether there is more.
type Simulator = tuple[Run, Callable[[], bool]]


class Algorithm:
    """An algorithm with its settings fixed. `@algorithm` makes one from a generator.

    Attributes
    ----------
    version
        Stored results carry it. It must change when a seed or a list of answers would lead to
        another run than before, and the old rule must stay for the studies that replay with it.
    seeks
        "Borda" or "Condorcet": the winner by which its answers are judged.
    tolerance
        How far short an answer may fall and still be right.
    takes_history, overlaps, uses_sheets
        Whether its runs are `Steerable`, whether they are `Overlapping`, and whether `Sheets`.
    releases_gil
        Whether its trials gain from threads. Plain Python's only slow each other down.
    """

    name: str
    seeks = "Borda"
    tolerance = 0.0
    version: Any = 1
    takes_history = False
    overlaps = False
    uses_sheets = False
    releases_gil = True

    def __post_init__(self) -> None:
        self._set(**{name: checked_setting(name, value) for name, value in self.settings.items()})

    def __init_subclass__(cls) -> None:
        # A subclass of one of our algorithms does not inherit its proof.
        if Algorithm not in cls.__bases__:
            cls.guarantee = None  # type: ignore[assignment, method-assign]

    @property
    def settings(self) -> dict[str, Any]:
        """By name, as they are stored and tabulated: numbers, text or None."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    @property
    def shown_settings(self) -> dict[str, str]:
        """Every setting as text, which differs for different values."""
        return {name: repr(value) for name, value in self.settings.items()}

    @property
    def stated_goal(self) -> Goal:
        """What it is to find, by which its answers are judged."""
        return Goal(self.seeks, self.tolerance)

    @property
    def guarantee(self) -> str | None:
        """What is proven of these settings, as a sentence, or None if nothing is."""
        return None

    @property
    def confidence(self) -> float | None:
        """The proven chance that an unfinished run has kept a best arm, and a true margin."""
        return 1 - self.settings["delta"] if self.guarantee else None

    @property
    def needs_budget(self) -> bool:
        """Whether it plans for a number of duels that it has not yet been told."""
        return False

    def with_budget(self, max_duels: int) -> Self:
        """The same algorithm, knowing that it has at most this many duels."""
        return self

    def check_size(self, n: int) -> None:
        """Raise ValueError if these settings cannot run on n arms."""
        self.stated_goal.check_size(n)

    def start(self, n: int, seed: int = 0) -> Rule:
        """A new run on n arms that takes its outcomes from outside."""
        raise NotImplementedError

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        """A new run on duels drawn from P, distributed as those of `start` are."""
        raise NotImplementedError

    def _set(self, **checked: object) -> None:
        """Store checked values in a frozen dataclass."""
        for field, value in checked.items():
            object.__setattr__(self, field, value)


def checked_setting(name: str, value: Any) -> Any:
    """A setting as it is stored. Three names mean the same in every algorithm."""
    if name == "delta":
        return error_probability(value)
    if name == "tolerance":
        return real_number(name, value, 0, 1, "[)")
    if name == "max_duels" and value is not None:
        return whole_number(name, value, 0)
    return value.item() if isinstance(value, np.generic) else value


def error_bound(fault: str, delta: float) -> str:
    """A guarantee in words."""
    return f"The chance that {fault} is at most {delta:g}."


def check_runnable(algorithm: object, n: int) -> None:
    """Refuse anything but an algorithm that can run on n arms."""
    if not isinstance(algorithm, Algorithm):
        name = getattr(algorithm, "__name__", None)
        raise TypeError(
            "algorithm must be such as Betting(), or a call of a generator function that is "
            f"marked @sc.algorithm, not {f'{name} itself' if name else repr(algorithm)}"
        )
    kind = type(algorithm)
    if Algorithm not in kind.__bases__:
        parent = next(base for base in kind.__mro__ if Algorithm in base.__bases__).__name__
        warnings.warn(
            f"{kind.__name__} is a subclass of {parent}, so it runs {parent}'s compiled rule "
            "under another name, and carries no guarantee. To change a rule, use @sc.algorithm.",
            stacklevel=2,
        )
    algorithm.check_size(n)
