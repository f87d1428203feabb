"""The points of a sweep's grid, and what makes two of them the same experiment."""

import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from secs_core.algorithms.generator.fingerprint import full_fingerprint
from secs_core.algorithms.interface import Algorithm
from secs_core.experiments.simulation import check_run
from secs_core.experiments.trials import Row, run_trial
from secs_core.maths.matrix import MatrixLike, PreferenceMatrix, as_matrix
from secs_core.version import __version__

# Fingerprints can be compared only if they were taken under the same one of these.
RELEASE = f"secs-core {__version__}, Python {platform.python_version()}, NumPy {np.__version__}"


@dataclass(frozen=True)
class Point:
    """An algorithm, a matrix and a budget. Points with the same `key` give the same trials."""

    name: Any
    matrix: PreferenceMatrix
    algorithm: Algorithm
    seed: int
    max_duels: int
    version: int
    code: int  # the algorithm's full fingerprint
    key: str

    def run(self, trial: int, stop: Event | None = None) -> Row:
        return run_trial(self.matrix, self.algorithm, self.seed, trial, self.max_duels, stop)


class Finished(NamedTuple):
    key: str
    trial: int
    row: Row


def grid(
    matrices: Mapping[Any, MatrixLike],
    algorithms: Iterable[Algorithm] | Algorithm,
    seed: int,
    max_duels: Iterable[int] | int,
    reads_code: bool,
) -> list[Point]:
    """Every algorithm on every matrix, each checked, so that no sweep fails hours in.

    Reading an algorithm's code takes longer than many trials do, so it can be left out.
    """
    if not isinstance(matrices, Mapping):
        raise TypeError('matrices must be a dict of named matrices, such as {"P1": p1(20)}')
    settings, budgets = _listed(algorithms), _listed(max_duels)
    if not (matrices and settings and budgets):
        raise ValueError("a sweep needs at least one matrix, one algorithm and one budget")
    codes = [full_fingerprint(algorithm) if reads_code else 0 for algorithm in settings]
    points = {}
    for name, values in matrices.items():
        place = f"matrix {name!r}"
        try:
            P = as_matrix(values)
            digest = sha256(np.asarray(P, dtype="<f8").tobytes()).hexdigest()
            for (algorithm, code), budget in product(zip(settings, codes, strict=True), budgets):
                place = f"{algorithm!r} on matrix {name!r}"
                seed, budget = check_run(P, algorithm, seed, budget)
                version = algorithm.version
                key = _key(digest, algorithm, version, code, seed, budget)
                points[name, key] = Point(name, P, algorithm, seed, budget, version, code, key)
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
    versions: dict[str, int] = {}
    for point in points.values():
        if versions.setdefault(repr(point.algorithm), point.version) != point.version:
            raise ValueError(f"two different algorithms are both {point.algorithm!r}: rename one")
    return list(points.values())


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _key(
    digest: str, algorithm: Algorithm, version: int, code: int, seed: int, max_duels: int
) -> str:
    identity = {
        "matrix": digest,
        "algorithm": algorithm.name,
        "version": version,
        "settings": {name: repr(value) for name, value in algorithm.settings.items()},
        "seed": seed,
        "max_duels": max_duels,
        "code": code,
        "release": RELEASE,
    }
    return json.dumps(identity, sort_keys=True)
