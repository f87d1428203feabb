"""From what a file says of an algorithm back to the algorithm."""

import warnings
from typing import Any, cast

from secs_core.algorithms import baselines
from secs_core.algorithms.betting import Betting
from secs_core.algorithms.betting.plain import plain_betting
from secs_core.algorithms.generator import GeneratorAlgorithm
from secs_core.algorithms.generator.fingerprint import LEAST
from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.ranking import Ranking
from secs_core.algorithms.retired import Betting1
from secs_core.algorithms.secs import SECS, BordaReduction
from secs_core.algorithms.secs.plain import algorithm_1
from secs_core.algorithms.survey import Survey
from secs_core.algorithms.top_two import TopTwo

_GENERATORS = [plain_betting, algorithm_1, *filter(callable, vars(baselines).values())]
SHIPPED: dict[str, Any] = {
    **{kind.name: kind for kind in (SECS, BordaReduction, TopTwo, Betting, Ranking, Survey)},
    **{generator.__name__: generator for generator in _GENERATORS},
}
RETIRED = {(Betting1.name, Betting1.version): Betting1}


def restore(name: str, version: int, settings: dict[str, Any], given: Any = None) -> Algorithm:
    """The stored algorithm. A user's own must be `given`, with or without its settings."""
    stored = f"{name}({', '.join(f'{key}={value!r}' for key, value in settings.items())})"
    if given is None and version >= LEAST:
        raise ValueError(
            f"it runs {stored}, whose code is not in the file. "
            f"Define that function, and call Study.open(path, {name})."
        )
    unknown = f"it uses version {version} of {name}, which this release does not have. "
    maker = SHIPPED.get(name) if given is None else given
    if maker is None:
        raise ValueError(unknown + "Upgrade secs-core.")
    try:
        algorithm = maker if isinstance(maker, Algorithm) else maker(**settings)
    except (TypeError, ValueError) as error:
        fault = "its settings are damaged" if given is None else f"it runs {stored}"
        raise ValueError(f"{fault}: {error}") from error
    if not isinstance(algorithm, Algorithm):
        raise TypeError(f"{name} must be marked @sc.algorithm")
    if algorithm.needs_budget and settings.get("max_duels") is not None:
        algorithm = algorithm.with_budget(settings["max_duels"])
    if given is not None and not (
        algorithm.name == name and settings.items() <= algorithm.settings.items()
    ):
        raise ValueError(f"it runs {stored}, and not {algorithm!r}")
    if algorithm.version == version:
        return algorithm
    if (name, version) in RETIRED:
        return RETIRED[name, version](**settings)
    if min(version, algorithm.version) < LEAST:
        raise ValueError(unknown + ("Upgrade secs-core." if given is None else "Give none."))
    # Refusing would lock a study away after an upgrade. The replay checks every question.
    warnings.warn(
        f"{name} is not as it was when the study began: it was edited, lacks a setting that is not "
        "a number or text, or was compiled otherwise, as by another Python. It may name another "
        "winner, and carries no guarantee.",
        stacklevel=2,
    )
    return cast(GeneratorAlgorithm, algorithm).unproven()  # no other has a fingerprint
