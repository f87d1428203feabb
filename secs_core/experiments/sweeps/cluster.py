"""A sweep's trials on a Dask cluster, whose scheduler reruns whatever a lost worker held."""

import pickle
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from functools import lru_cache
from itertools import islice
from typing import Any
from uuid import uuid4

from secs_core.algorithms.generator.fingerprint import full_fingerprint
from secs_core.experiments.sweeps.grid import Finished, Point

# Trials on the scheduler at once, which bounds its memory however large the sweep is.
WINDOW = 4_000


def run_on_dask(tasks: Iterator[tuple[Point, int]], scheduler: str) -> Generator[list[Finished]]:
    """Yield trials in batches as they finish. Closing the generator withdraws the others."""
    try:
        import cloudpickle
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ImportError(
            'a sweep on a scheduler needs the dask extra: pip install ".[dask]" in the checkout'
        ) from None

    with Client(scheduler, set_as_default=False) as client:
        sent: dict[str, Any] = {}
        running = as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for point, trial in islice(tasks, count):
                # A point travels once, as a task: scattered data would die with its worker.
                if point.key not in sent:
                    packed = cloudpickle.dumps(point)
                    sent[point.key] = client.submit(bytes, packed, key=f"point-{uuid4().hex}")
                running.add(client.submit(_run, sent[point.key], trial, key=f"trial-{uuid4().hex}"))

        try:
            submit(WINDOW)
            for batch in running.batches():
                yield client.gather(batch)
                submit(len(batch))
        except KilledWorker:
            raise ChildProcessError(
                "several workers died while running the same trial, so Dask gave up on it. They "
                "may lack memory, or the algorithm may crash them; saved trials are kept"
            ) from None
        except CancelledError as error:
            raise ConnectionError(
                f"the scheduler at {scheduler} stopped or dropped the sweep; saved trials are kept"
            ) from error


def _run(packed: bytes, trial: int) -> Finished:
    point = _unpack(packed)
    return Finished(point.key, trial, point.run(trial))


@lru_cache(maxsize=8)
def _unpack(packed: bytes) -> Point:
    """Imported code is the worker's own copy, so it is checked before any trial runs."""
    point: Point = pickle.loads(packed)
    if full_fingerprint(point.algorithm) != point.code:
        raise RuntimeError(
            f"a worker has another version of {point.algorithm.name}, or of code that it uses: "
            "put the same code on every machine, and restart the workers"
        )
    return point
