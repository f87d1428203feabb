import threading
from contextlib import closing
from itertools import chain, count

import pytest

from secs_core.experiments.trials import run_on_threads


@pytest.mark.parametrize("threads", [1, 3, 50])
def test_every_task_is_done_once(threads):
    batches = run_on_threads(lambda task, stop: 2 * task, iter(range(40)), threads)
    assert sorted(chain.from_iterable(batches)) == list(range(0, 80, 2))


def test_an_error_arrives_after_the_outcomes_before_it():
    seen = []
    with pytest.raises(ZeroDivisionError):
        for batch in run_on_threads(lambda task, stop: 6 // task, iter([3, 2, 0, 1]), 1):
            seen += batch
    assert seen[:2] == [2, 3]


def test_closing_ends_the_workers_without_any_more_help_from_the_caller():
    before = set(threading.enumerate())
    with closing(run_on_threads(lambda task, stop: not task or stop.wait(), count(), 2)) as batches:
        next(batches)
        workers = set(threading.enumerate()) - before
    for worker in workers:
        worker.join(60)
    assert len(workers) == 2 and not any(worker.is_alive() for worker in workers)
