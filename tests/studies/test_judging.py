import asyncio
import contextvars
import itertools
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import secs_core as sc
from secs_core.experiments.trials import progress_bar
from secs_core.studies import judging, scheduling
from secs_core.studies.calls import Caller
from secs_core.studies.reservations import of_runs

ITEMS = list("abcdef")
PATIENCE = 120


def new_study(path=None, algorithm=None):
    return sc.Study(ITEMS, algorithm or sc.Betting(), path, seed=0)


def tie(left, right):
    return None


@pytest.fixture
def ctrl_c():
    if os.name != "posix":
        pytest.skip("needs SIGINT")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    signal.signal(signal.SIGINT, before)


def test_every_worker_has_a_call_out_at_once_and_the_budget_caps_the_calls():
    together, calls = threading.Barrier(32, timeout=PATIENCE), []

    def judge(left, right):
        calls.append(together.wait())

    result = new_study().run(judge, 96, workers=32)
    assert len(calls) == result.duels == 96 and "budget of 96 comparisons ran out" in result.summary


def test_an_async_judge_works_inside_a_running_loop_and_keeps_its_own_between_runs():
    study, together, loops = new_study(), asyncio.Barrier(8), set()

    async def judge(left, right):
        loops.add(asyncio.get_running_loop())
        await asyncio.wait_for(together.wait(), PATIENCE)

    async def cell():
        return [study.run(judge, 16, workers=8), study.run(lambda *p: judge(*p), 32, workers=8)]

    with ThreadPoolExecutor(1) as pool:  # this thread may have a browser's loop
        results = pool.submit(asyncio.run, cell()).result()
    assert [result.duels for result in results] == [16, 32] and len(loops) == 1


def test_an_async_judge_that_exits_spoils_no_later_run():
    async def judge(left, right):
        if next(calls) == 0:
            raise SystemExit
        return min(left, right)

    study, calls = new_study(), itertools.count()
    with pytest.raises(SystemExit):
        study.run(judge)
    assert study.run(judge) == new_study().run(min)


def test_one_worker_is_the_callers_own_thread():
    threads = set()
    new_study().run(lambda *_: threads.add(threading.get_ident()), 5)
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("shared", ["study", "file"])
def test_runs_in_many_threads_share_the_questions_and_the_budget(tmp_path, shared):
    first, calls = new_study(tmp_path / "s.db"), []
    together = threading.Barrier(10, timeout=PATIENCE)

    def run(_):
        study = first if shared == "study" else sc.Study.open(tmp_path / "s.db")
        return study.run(lambda *_: calls.append(together.wait()), 100, progress=False).duels

    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(run, range(10))) == {100}
    assert len(calls) == 100


@pytest.mark.parametrize(
    "algorithm",
    [sc.BordaReduction(), sc.SECS(k=1), sc.TopTwo(), sc.baselines.uniform(50)],
    ids=repr,
)
def test_algorithms_that_need_whole_rounds_end_as_with_one_worker(algorithm):
    many = new_study(algorithm=algorithm).run(min, 300, workers=8)
    assert many == new_study(algorithm=algorithm).run(min, 300)


def test_a_whole_round_is_out_at_once():
    study = new_study(algorithm=sc.baselines.uniform(12))
    together = threading.Barrier(12, timeout=PATIENCE)
    assert study.run(lambda left, right: tie(together.wait(), right), workers=32).duels == 12


def test_answers_that_were_out_at_the_end_are_kept_and_the_file_replays(tmp_path):
    study, calls = new_study(tmp_path / "s.db"), []
    result = study.run(lambda *pair: calls.append(pair) or min(pair), workers=16)
    assert (result.label, result.duels) == ("a", len(calls))
    assert sc.Study.open(tmp_path / "s.db").run(max) == result


@pytest.mark.parametrize("workers", [1, 4])
def test_a_question_is_retried_as_often_as_asked(workers):
    tries = threading.local()

    def flaky(left, right):
        tries.count = getattr(tries, "count", 0) + 1
        if tries.count % 3 == 1:
            raise TimeoutError
        return "no idea" if tries.count % 3 == 2 else left

    assert new_study().run(flaky, 20, workers, retries=2, retry_wait=0).duels == 20
    with pytest.raises((ValueError, TimeoutError)):
        new_study().run(flaky, 20, workers, retries=1, retry_wait=0)


def test_the_wait_between_retries_doubles_up_to_a_minute():
    waits, caller = [], Caller(lambda *_: 1 / 0, sc.Betting(), 4, 20, threading.Event())
    caller.stopping.wait = waits.append
    run = judging.Judging(new_study()._state, caller, 1, None)
    with pytest.raises(ZeroDivisionError):
        run.run(10, progress_bar(False))
    assert waits == [20, 40, 60, 60]


def test_after_a_failure_the_calls_that_are_out_are_kept_and_none_is_begun():
    study, together, failed = new_study(), threading.Barrier(8, timeout=PATIENCE), threading.Event()

    def judge(left, right):
        if together.wait() == 0:
            threading.Timer(0.2, failed.set).start()
            raise TimeoutError("quota")
        failed.wait()

    with pytest.raises(TimeoutError, match="quota"):
        study.run(judge, workers=8)
    assert study.result().duels == 7 and study._state.storage.read(of_runs) == []


def test_ctrl_c_keeps_finished_answers_and_does_not_wait_for_a_hung_call(monkeypatch, ctrl_c):
    monkeypatch.setattr(judging, "GRACE_SECONDS", 0.1)
    study, count, hang = new_study(), itertools.count(1), threading.Event()

    def judge(left, right):
        if (call := next(count)) == 24:
            ctrl_c()
        if call > 20:
            hang.wait()

    with pytest.warns(UserWarning, match="4 slow call"), pytest.raises(KeyboardInterrupt):
        study.run(judge, workers=4, progress=False)
    hang.set()
    assert study.result().duels == 20
    assert study.run(tie, 30).duels == 30


def test_ctrl_c_waits_for_a_call_that_is_about_to_finish(monkeypatch, ctrl_c):
    monkeypatch.setattr(judging, "GRACE_SECONDS", PATIENCE)

    async def judge(left, right):
        ctrl_c()
        await asyncio.sleep(0.2)

    with pytest.raises(KeyboardInterrupt):
        (study := new_study()).run(judge, progress=False)
    assert study.result().duels == 1


@pytest.mark.parametrize("workers", [1, 3])
def test_a_call_that_hangs_is_named(monkeypatch, workers):
    monkeypatch.setattr(judging, "HUNG_SECONDS", 0.1)
    count, named, hung = itertools.count(), threading.Event(), []
    monkeypatch.setattr(warnings, "warn", lambda text, **_: (hung.append(text), named.set()))

    def judge(left, right):
        if next(count) == 5:
            hung.append(f"judge({left!r}, {right!r}) has not returned")
            assert named.wait(PATIENCE)

    assert new_study().run(judge, 9, workers).duels == 9
    assert any(text.startswith(hung[0]) for text in hung[1:])


@pytest.mark.parametrize("workers", [1, 3])
def test_an_abandoned_async_call_is_cancelled(monkeypatch, ctrl_c, workers):
    monkeypatch.setattr(judging, "GRACE_SECONDS", 0.1)
    cancelled = threading.Event()

    async def judge(left, right):
        ctrl_c()
        try:
            await asyncio.sleep(10 * PATIENCE)
        finally:
            cancelled.set()

    with pytest.warns(UserWarning, match="such as judge"), pytest.raises(KeyboardInterrupt):
        new_study().run(judge, 1, workers, progress=False)
    assert cancelled.wait(PATIENCE)


@pytest.mark.parametrize("workers", [1, 3])
def test_judges_see_the_callers_context(workers):
    account, seen = contextvars.ContextVar("account"), set()

    def plain(left, right):
        seen.add(account.get(None))

    async def awaited(left, right):
        plain(left, right)

    for judge in plain, awaited:
        account.set(judge.__name__)
        new_study().run(judge, 9, workers)
    assert seen == {"plain", "awaited"}


def test_spare_questions_never_make_more_calls_at_once_than_there_are_workers():
    inside, counts = [], []

    def judge(left, right):
        inside.append(1)
        counts.append(len(inside))
        time.sleep(0.002)
        inside.pop()

    study = new_study()
    assert study.run(judge, 400, 8).duels == len(counts) == 400 and max(counts) <= 8
    assert study._state.storage.read(of_runs) == []


def test_a_failure_after_the_end_does_not_cost_the_result():
    study = new_study()

    def judge(left, right):
        while q := study.ask():
            study.tell(q, min(q.left, q.right))
        raise TimeoutError

    with pytest.warns(UserWarning, match="not needed"):
        assert study.run(judge).label == "a"


def test_a_stuck_call_cannot_let_the_budget_go_on_a_stale_design(monkeypatch):
    monkeypatch.setattr(scheduling, "MOST_AHEAD", 5)
    study = new_study()

    def ask(most, out):
        return scheduling.for_run(study._state, "run", most, out, 1000, lambda _: False)

    stuck, *others = ask(2, [])
    while others:
        assert all(study.tell(q, None) for q in others)
        others = ask(1, [(stuck.round, stuck.position)])
    assert 10 <= study.result().duels <= 14


def test_a_run_does_not_wait_for_a_voter():
    study = new_study(algorithm=sc.BordaReduction())
    study.ask("gone", patience=1e9)
    assert study.run(tie, 20).duels == 20


def test_progress_is_shown_when_asked(capsys):
    new_study().run(tie, 7, progress=True)
    assert "7/7" in capsys.readouterr().err
    new_study().run(tie, 7, progress=False)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    "bad", [{"workers": 0}, {"workers": 10**6}, {"retries": -1}, {"retry_wait": "1"}], ids=str
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        new_study().run(tie, **bad)
