"""`@algorithm`: an algorithm as a generator, which yields duels and is sent their scores."""

import inspect
from collections.abc import Callable, Generator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any, NamedTuple, Self, overload

import numpy as np

from secs_core.algorithms.generator.fingerprint import fingerprint, packages_of
from secs_core.algorithms.generator.run import Duels, GeneratorRun
from secs_core.algorithms.goal import Goal
from secs_core.algorithms.interface import Algorithm, Simulator, checked_setting, error_bound
from secs_core.maths.checks import whole_number
from secs_core.maths.matrix import Floats, PreferenceMatrix

# Not a `type` statement: users' modules import it, and their stored fingerprints hash the value.
Steps = Generator[Duels, Floats, Any]  # it returns the winner, or else an order
type Maker = Callable[..., GeneratorAlgorithm]
PLAIN = bool | int | float | str | None


class Claims(NamedTuple):
    """The decorator's arguments."""

    seeks: str
    guarantee: bool
    assumes: str
    version: int
    ranks: bool = False


@overload
def algorithm(function: Callable[..., Steps], /) -> Maker: ...
@overload
def algorithm(
    *,
    seeks: str = ...,
    guarantee: bool = ...,
    assumes: str = ...,
    version: int = ...,
    ranks: bool = ...,
) -> Callable[[Callable[..., Steps]], Maker]: ...
def algorithm(
    function: Any = None,
    /,
    *,
    seeks: str = "Borda",
    guarantee: bool = False,
    assumes: str = "",
    version: int = 1,
    ranks: bool = False,
) -> Any:
    """Turn a generator function `f(n, rng, ...)` into an algorithm that works wherever ours do.

    It yields `Duels`, is sent an array of 1, 0 or 1/2 for the first arm of each pair, and
    returns the winner. All its chance must come from `rng`. Its other arguments are settings,
    given as in `f(repeats=500)`. Three of their names have a meaning: `max_duels` receives the
    run's budget, `delta` is the allowed chance of an error, and an answer within `tolerance`
    of the winner is right.

    Parameters
    ----------
    seeks
        "Borda" or "Condorcet": the winner by which its answers are judged.
    guarantee
        True declares a proof that it errs with probability at most its `delta`.
    assumes
        What that proof needs of the matrix, such as "a Condorcet winner exists".
    version
        Edits to the code are noticed. Raise this after another kind of change, such as one to
        a file that it reads, so that saved trials are not reused.
    ranks
        True declares that it returns a list of arms, best first. Its setting `top` says how many
        of the best it seeks. If that is None or absent, it seeks the whole order.
    """
    if function is None:
        return partial(
            algorithm,
            seeks=seeks,
            guarantee=guarantee,
            assumes=assumes,
            version=version,
            ranks=ranks,
        )
    version = whole_number("version", version, 1)
    claims = Claims(str(seeks).title(), guarantee, assumes, version, bool(ranks))
    signature = _settings_signature(function, claims)

    @wraps(function)
    def make(*args: Any, **kwargs: Any) -> GeneratorAlgorithm:
        try:
            given = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}{signature}: {error}") from None
        given.apply_defaults()
        arguments = {name: checked_setting(name, value) for name, value in given.arguments.items()}
        return GeneratorAlgorithm(make, claims, arguments)

    make.__signature__ = signature  # type: ignore[attr-defined]
    return make


@dataclass(frozen=True, eq=False, repr=False)
class GeneratorAlgorithm(Algorithm):
    """A generator function with its settings, which are also its attributes."""

    maker: Any  # what `@algorithm` returned, which pickle can find by name; it wraps the function
    claims: Claims
    arguments: dict[str, Any]

    releases_gil = False

    def __post_init__(self) -> None:
        tolerance = self.arguments.get("tolerance", 0.0)
        self._set(name=self.maker.__name__, seeks=self.claims.seeks, tolerance=tolerance)

    @property
    def version(self) -> int:
        """A fingerprint, but for the library's own, whose versions outlive a change of Python."""
        code = {name: value for name, value in self.arguments.items() if not _is_plain(value)}
        if not code and packages_of(self.maker) == {"secs_core"}:
            return self.claims.version
        seeks = "an order" if self.claims.ranks else self.seeks
        return fingerprint(self.maker.__wrapped__, code, seeks, self.claims.version)

    @property
    def stated_goal(self) -> Goal:
        top = self.arguments.get("top") if self.claims.ranks else 1
        return Goal(self.seeks, self.tolerance, top and whole_number("top", top, 1))

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.arguments.items() if _is_plain(value)}

    @property
    def shown_settings(self) -> dict[str, str]:
        shown = {name: _shown(value) for name, value in self.arguments.items()}
        if self.needs_budget:
            del shown["max_duels"]
        return shown

    @property
    def confidence(self) -> None:
        """A declared guarantee covers the final answer alone."""

    @property
    def guarantee(self) -> str | None:
        if not self.claims.guarantee:
            return None
        proviso = f" This assumes that {self.claims.assumes}." if self.claims.assumes else ""
        return error_bound(self.stated_goal.fault, self.arguments["delta"]) + proviso

    @property
    def needs_budget(self) -> bool:
        return self.arguments.get("max_duels", 0) is None

    def with_budget(self, max_duels: int) -> Self:
        if not self.needs_budget and self.arguments.get("max_duels", 0) <= max_duels:
            return self
        return replace(self, arguments=self.arguments | {"max_duels": max_duels})

    def unproven(self) -> Self:
        return replace(self, claims=self.claims._replace(guarantee=False))

    def start(self, n: int, seed: int | np.random.Generator = 0) -> GeneratorRun:
        rng, function = np.random.default_rng(seed), self.maker.__wrapped__
        settings = {name: _own_copy(value) for name, value in self.arguments.items()}
        least_listed = (self.stated_goal.top or n) if self.claims.ranks else None
        steps = None if self.needs_budget else function(n, rng, **settings)
        return GeneratorRun(self.name, n, steps, least_listed)

    def simulator(self, P: PreferenceMatrix, rng: np.random.Generator, max_duels: int) -> Simulator:
        run = self.with_budget(max_duels).start(len(P), rng)
        return run, partial(run.play_round, np.asarray(P), rng, max_duels)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("arguments", ()):
            raise AttributeError(f"this algorithm has no setting {name!r}")
        return self.arguments[name]

    def __repr__(self) -> str:
        shown = [f"{name}={text}" for name, text in self.shown_settings.items()]
        return f"{self.name}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return getattr(other, "maker", None) is self.maker and repr(other) == repr(self)

    def __hash__(self) -> int:
        return hash(self.maker)


def _settings_signature(function: Any, claims: Claims) -> inspect.Signature:
    name = getattr(function, "__name__", repr(function))
    if not inspect.isgeneratorfunction(function):
        raise TypeError(f"{name} must be a generator function: it has no `yield sc.Duels(...)`")
    parameters = list(inspect.signature(function).parameters.values())
    starred = any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters)
    if starred or len(parameters) < 2 or parameters[1].default is not parameters[1].empty:
        raise TypeError(f"{name} must take n, rng, and then each of its settings by name")
    if claims.seeks not in ("Borda", "Condorcet"):
        raise ValueError(f'seeks must be "Borda" or "Condorcet", not {claims.seeks!r}')
    if claims.ranks and claims.seeks != "Borda":
        raise ValueError('an order goes by Borda score, so ranks=True needs seeks="Borda"')
    if not isinstance(claims.guarantee, bool):
        raise TypeError("guarantee must be True or False; put its conditions in `assumes`")
    settings = {p.name: p for p in parameters[2:]}
    if claims.guarantee and "delta" not in settings:
        raise TypeError(f"{name} declares a guarantee, so it needs a setting called delta")
    if (budget := settings.get("max_duels")) and budget.default is budget.empty:
        # It becomes optional, which Python allows only if the rest are given by name.
        for later in list(settings)[list(settings).index("max_duels") + 1 :]:
            settings[later] = settings[later].replace(kind=budget.KEYWORD_ONLY)
        settings["max_duels"] = budget.replace(default=None)
    return inspect.Signature(list(settings.values()))


def _own_copy(setting: Any) -> Any:
    """A copy for one run, so that a run that changes a list or an array affects no other run."""
    if type(setting) is object:  # a marker, which is recognised by `is`
        return setting
    try:
        return deepcopy(setting)
    except Exception:  # an open file, a lock or a connection can only be shared
        return setting


def _is_plain(value: object) -> bool:
    return isinstance(value, PLAIN)


def _shown(value: Any) -> str:
    """Text that differs for different values, which the repr of an array or a lambda may not."""
    if _is_plain(value) or (isinstance(value, list | tuple) and all(map(_is_plain, value))):
        return repr(value)
    name = getattr(value, "__name__", type(value).__name__).strip("<>")
    return f"<{name} {fingerprint(value) % 16**6:06x}>"
