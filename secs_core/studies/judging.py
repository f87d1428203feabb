"""Calls a judge for a study, on as many questions at once as there are workers."""

import inspect
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from queue import SimpleQueue

from tqdm import tqdm

from secs_core.experiments.result import Result
from secs_core.studies.answers import add_answer
from secs_core.studies.calls import Call, Caller
from secs_core.studies.replay import Replay
from secs_core.studies.reservations import RUNNING, release
from secs_core.studies.scheduling import for_run
from secs_core.studies.state import State

MOST_WORKERS = 1000
POLL_SECONDS = 0.05  # for changes that others make to the file
GRACE_SECONDS = 5  # the least wait for the calls that are out at Ctrl-C
# A call hangs once it has taken this many times the longest that has finished, and at least the
# first of these seconds. The second is for when none has finished.
HUNG_FACTOR, HUNG_SECONDS, FIRST_HUNG_SECONDS = 10, 10, 60


class Judging:
    """One call of `Study.run`.

    Workers only call the judge. The caller's thread asks and stores, a batch to a commit. It
    takes a few spare questions, so that on a slow disk no worker waits for those commits.
    """

    def __init__(
        self, state: State, caller: Caller, workers: int, until: Callable[[Result], object] | None
    ) -> None:
        self._state, self._caller, self._workers, self._until = state, caller, workers, until
        # Where the study stood when `until` was last asked, and what it said.
        self._is_satisfied: tuple[object, bool] = None, False
        self._name = f"run {uuid.uuid4().hex}"
        self._out: list[Call] = []
        self._hung: set[Call] = set()
        self._jobs: SimpleQueue[Call | None] = SimpleQueue()
        self._over = threading.Event()
        self._failures: list[BaseException] = []
        self._longest_call, self._spare = 0.0, 0
        # A lone worker is the caller's thread, which a plain judge may need.
        self._threads = workers if workers > 1 or inspect.iscoroutinefunction(caller.judge) else 0

    def run(self, budget: int, bar: tqdm) -> None:
        try:
            RUNNING.add(self._name)
            for job in [self._watch] + [self._work] * self._threads:
                # Daemons, so that a call that hangs cannot keep Python from exiting.
                threading.Thread(target=job, daemon=True).start()
            while self._step(budget, bar):
                pass
            self._report_failure()
        finally:
            self._over.set()
            self._caller.stopping.set()
            for _ in range(self._threads):
                self._jobs.put(None)
            self._wind_up()

    def _is_done(self, replay: Replay) -> bool:
        if self._until is None:
            return replay.ended
        if self._is_satisfied[0] != replay.bookmark:
            self._is_satisfied = replay.bookmark, bool(self._until(replay.result()))
        # Sheets can go on past the algorithm's own end, to settle the user's question.
        return self._is_satisfied[1] or (replay.ended and not self._caller.algorithm.uses_sheets)

    def _step(self, budget: int, bar: tqdm) -> bool:
        """Fill the idle workers, and store what comes back. False means that the run is over."""
        with self._state.lock:
            replay = self._state.catch_up()
            answers, is_done, ran_out = replay.answers, self._is_done(replay), replay.ran_out
            if bar.update(answers - bar.n):  # it was drawn
                bar.set_postfix_str(f"could be best: {len(replay.rule.survivors)}", refresh=False)
        if is_done or ran_out or answers >= budget or self._failures:
            self._out = [call for call in self._out if not call.cancel()]  # those not yet begun
            if all(is_done and call in self._hung for call in self._out):
                return False
        elif (wanted := self._workers + self._spare - len(self._out)) > 0:
            self._ask(wanted, budget)
        if self._out:
            wait(self._out, POLL_SECONDS, FIRST_COMPLETED)
            self._store_finished()
        elif replay.answers == answers:  # and not if stored verdicts have moved the study on
            time.sleep(POLL_SECONDS)
        return True

    def _ask(self, wanted: int, budget: int) -> None:
        out = [(call.question.round, call.question.position) for call in self._out]
        for question in for_run(self._state, self._name, wanted, out, budget, self._is_done):
            self._out.append(call := Call(question))
            if self._threads:
                self._jobs.put(call)
            else:
                call.make(self._caller)

    def _store_finished(self) -> None:
        finished = [call for call in self._out if call.done() and not call.cancelled()]
        key, header = self._state.key, self._state.header
        if answers := [(key(c.question), c.result()) for c in finished if c.exception() is None]:
            self._state.storage.write(
                lambda db: [add_answer(db, header, *answer, None) for answer in answers]
            )
        # Only now: if Ctrl-C lands above, they are stored again, which counts nothing twice.
        for call in finished:
            self._out.remove(call)
            self._longest_call = max(self._longest_call, call.seconds)
            if (error := call.exception()) is not None:
                self._failures.append(error)
        # About as many again will finish during each of the next step's two commits.
        self._spare = min(2 * (len(answers) - 1), self._workers) if answers else 0

    def _report_failure(self) -> None:
        with self._state.lock:
            is_done = self._is_done(self._state.catch_up())
        for error in self._failures:
            if not is_done or not isinstance(error, Exception):
                raise error
        if self._failures:
            warnings.warn(f"a call that was not needed failed: {self._failures[0]!r}", stacklevel=4)

    def _wind_up(self) -> None:
        try:
            self._store_finished()
            grace = max(GRACE_SECONDS, 2 * self._longest_call) if self._threads else 0
            wait([call for call in self._out if call.running() and call not in self._hung], grace)
        finally:
            try:
                self._store_finished()
            finally:
                RUNNING.discard(self._name)
                self._let_go()

    def _let_go(self) -> None:
        abandoned = [call for call in self._out if call.running() and self._threads]
        for call in abandoned:
            call.abandon()
        # If this fails the reservations lapse, and the first error is the one to see.
        with suppress(OSError):
            if self._threads or self._failures or self._out:
                self._state.storage.write(lambda db: release(db, self._name))
        if abandoned:
            warnings.warn(
                f"{len(abandoned)} slow call(s) were abandoned, such as {abandoned[0]}. Asking "
                "them again voids the guarantee if the judge is slower when one side wins",
                stacklevel=5,
            )

    def _work(self) -> None:
        while (call := self._jobs.get()) and not self._caller.stopping.is_set():
            call.context.run(call.make, self._caller)

    def _watch(self) -> None:
        """Name each call that hangs. It needs a thread, since the caller's may be in the call."""
        while not self._over.wait(HUNG_SECONDS / 10):
            longest = self._longest_call
            limit = max(HUNG_SECONDS, HUNG_FACTOR * longest) if longest else FIRST_HUNG_SECONDS
            for call in set(self._out) - self._hung:
                if call.running() and (began := call.began) and time.monotonic() - began > limit:
                    self._hung.add(call)
                    warnings.warn(
                        f"{call} has not returned after {limit:.0f} s, and the study may wait "
                        "for it. Give the judge a time limit, and `run` some retries",
                        stacklevel=1,
                    )
