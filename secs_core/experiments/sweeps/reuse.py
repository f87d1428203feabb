"""Which saved trials are still those that today's code would give.

A point's key holds a fingerprint of its code, so an edit makes a new point. But an upgrade changes
the fingerprint too. So where another release saved the trials, a few are run again and compared.
"""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import numpy as np

from secs_core.experiments.sweeps.grid import RELEASE, Finished, Point
from secs_core.experiments.sweeps.store import Store
from secs_core.experiments.trials import COLUMNS, MAX_TRIALS, Row

CHECKED = 5  # of a point's trials: the cheapest


def reusable_trials(
    store: Store,
    points: Mapping[str, Point],
    trials: int,
    run: Callable[[list[tuple[Point, int]]], Iterable[Finished]],
) -> dict[str, dict[int, Row]]:
    """Each point's saved trials, by its key and then by their number."""
    earlier = _keys_of_other_releases(store, points)
    samples = {key: _cheapest(store.load(old, MAX_TRIALS)) for key, old in earlier.items()}
    tasks = [(points[key], trial) for key, sample in samples.items() for trial in sample]
    # A change need not show in every sample, so one difference counts against all of an algorithm.
    changed = {
        points[key].algorithm.name
        for key, trial, row in (run(tasks) if tasks else [])
        if not _agree(row, samples[key][trial])
    }
    for name in sorted(changed):
        warnings.warn(
            f"{name} no longer gives the trials that were saved before an upgrade, so they are "
            "computed afresh. The old ones stay in the file",
            stacklevel=3,
        )
    passed = {key: old for key, old in earlier.items() if points[key].algorithm.name not in changed}
    rows = {key: store.load(passed.get(key, key), trials) for key in points}
    if passed:
        with suppress(OSError):  # a read-only file still serves, and is checked again next time
            store.rename({old: key for key, old in passed.items()})
    return rows


def _keys_of_other_releases(store: Store, points: Iterable[str]) -> dict[str, str]:
    """For each key that the file lacks, the newest under which another release ran that point."""
    saved = store.keys()
    others = {_experiment(key): key for key in saved if json.loads(key).get("release") != RELEASE}
    lacking = {key: _experiment(key) for key in set(points).difference(saved)}
    return {key: others[experiment] for key, experiment in lacking.items() if experiment in others}


def _experiment(key: str) -> str:
    """A key without its code and release, which the keys of 0.2.0 lack."""
    return json.dumps(json.loads(key) | {"code": None, "release": None}, sort_keys=True)


def _cheapest(rows: dict[int, Row]) -> dict[int, Row]:
    duels = list(COLUMNS).index("duels")
    return dict(sorted(rows.items(), key=lambda saved: saved[1][duels])[:CHECKED])


def _agree(row: Row, saved: Row) -> bool:
    """As floats, None is NaN. A margin's last digits may differ from one machine to another."""
    new, old = np.array([row, saved], dtype=float)
    return np.allclose(new, old, rtol=0, atol=1e-9, equal_nan=True)
