"""One question put to a judge: a plain or async function, with retries."""

import asyncio
import contextvars
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache
from typing import Any, NamedTuple

from secs_core.algorithms.interface import Algorithm
from secs_core.studies.question import Question, verdict_of
from secs_core.studies.rows import Verdict

type Judge = Callable[..., str | float | Awaitable[str | float | None] | None]

LONGEST_RETRY_WAIT = 60
_LOOP_LOCK = threading.Lock()


class Caller(NamedTuple):
    """How a run calls its judge."""

    judge: Judge
    algorithm: Algorithm
    retries: int
    retry_wait: float
    stopping: threading.Event  # once it is set, nothing is tried again


class Call(Future[Verdict]):
    """Make it in the thread whose `contextvars` the judge needs."""

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question, self.context = question, contextvars.copy_context()
        self.began: float | None = None  # when the try that is now with the judge began
        self.seconds = 0.0  # of the try that gave the verdict
        self._awaited: Future[Any] | None = None

    def make(self, caller: Caller) -> None:
        """Ask the judge, unless the call has been cancelled."""
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(self._verdict(caller))
            except BaseException as error:
                caller.stopping.set()
                self.set_exception(error)

    def abandon(self) -> None:
        """Cancel an async judge's task. Python cannot stop a plain function."""
        if self._awaited:
            self._awaited.cancel()

    def __str__(self) -> str:
        return f"judge({', '.join(f'{label!r:.80}' for label in self._arguments)})"

    @property
    def _arguments(self) -> list[str]:
        q = self.question
        return [q.left, q.right] if q.input is None else [q.left, q.right, q.input]

    def _verdict(self, caller: Caller) -> Verdict:
        pause, retries = caller.retry_wait, caller.retries
        while True:
            self.began = began = time.monotonic()
            try:
                winner = caller.judge(*self._arguments)
                if inspect.isawaitable(winner):
                    winner = self._wait_for(winner)
                self.seconds = time.monotonic() - began
                return verdict_of(self.question, winner, caller.algorithm)
            except Exception:
                self.began = None
                if not retries or caller.stopping.wait(pause):
                    raise
                pause, retries = min(2 * pause, max(pause, LONGEST_RETRY_WAIT)), retries - 1

    def _wait_for(self, winner: Awaitable[Any]) -> Any:
        async def outcome() -> tuple[Any, BaseException | None]:
            try:
                return await winner, None
            except (KeyboardInterrupt, SystemExit) as error:  # these would stop the loop for good
                return None, error

        with _LOOP_LOCK:
            loop = _loop(os.getpid())
        self._awaited = awaited = asyncio.run_coroutine_threadsafe(outcome(), loop)
        try:
            label, error = awaited.result()
        finally:
            awaited.cancel()  # if Ctrl-C ended the wait
        if error:
            raise error
        return label


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for all of a process's async judges, whose clients stay bound to it between runs.

    It has its own thread, since a notebook's loop is busy with the cell that called `run`.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
