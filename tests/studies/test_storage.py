import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import study_voters

import secs_core as sc
from secs_core import databases

ITEMS = ["a", "b", "c", "d"]
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="the voters are forked")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.db"


def new_study(path=None):
    return sc.Study(ITEMS, sc.BordaReduction(), path, seed=0)


@pytest.fixture(params=[sc.BordaReduction(), sc.Survey(size=3)], ids=lambda a: a.name)
def either(request):
    """Starts a study of rounds, or one of sheets."""
    return lambda path=None: sc.Study(ITEMS, request.param, path, seed=0)


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def check_answers(mode, path):
    """Each acknowledged answer is stored once."""
    command = [sys.executable, study_voters.__file__, mode, path]
    reports = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    acknowledged = [tuple(place) for voter in reports for place in voter]
    stored = sql(path, "SELECT round, position FROM answers")
    assert len(set(acknowledged)) == len(acknowledged) > 100
    assert set(acknowledged) <= set(stored)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    return reports, acknowledged, stored


def check_voters(mode, path):
    """The end is also that of an undisturbed study."""
    reports, acknowledged, stored = check_answers(mode, path)
    resumed, calm = sc.Study.open(path), study_voters.start_or_resume(None)
    resumed._state.storage._db.execute("PRAGMA synchronous = OFF")  # only for speed
    still_owed = len(list(study_voters.vote(resumed)))
    list(study_voters.vote(calm))
    assert resumed.result() == calm.result() and calm.result().winner is not None
    assert resumed.votes().equals(calm.votes())
    return len(reports), len(stored) - len(acknowledged), still_owed


@needs_fork
@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["Betting", "Survey"])
def test_fifty_kills_lose_no_acknowledged_answer(path, algorithm, monkeypatch):
    monkeypatch.setenv("STUDY_ALGORITHM", algorithm)
    voters, unacknowledged, still_owed = check_voters("kill", path)
    assert voters == 50 and unacknowledged <= 50 and still_owed > 0


@needs_fork
@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["Betting", "Ranking", "Survey"])
def test_fifty_kills_with_32_questions_out_lose_no_acknowledged_answer_and_block_no_run(
    path, algorithm, monkeypatch
):
    monkeypatch.setenv("STUDY_ALGORITHM", algorithm)
    reports, _, stored = check_answers("crowd", path)
    assert len(reports) == 50
    assert sql(path, "SELECT count(*) FROM reservations WHERE process")[0][0] > 0
    study = sc.Study.open(path)
    assert study.result().duels == len(stored) and study.run(min, workers=32).label == "a"


@needs_fork
@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["Betting", "Survey"])
def test_three_processes_share_one_study(path, algorithm, monkeypatch):
    monkeypatch.setenv("STUDY_ALGORITHM", algorithm)
    assert check_voters("race", path) == (3, 0, 0)


def test_commits_wait_for_the_disk_which_no_kill_can_show(path):
    for study in (new_study(path), sc.Study.open(path)):
        assert study._state.storage._db.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA


def test_a_copy_of_the_one_file_holds_every_answer_at_once(either, path):
    study = either(path)
    study.run(min, 10)
    assert list(path.parent.iterdir()) == [path]
    copy = sc.Study.open(shutil.copy(path, path.with_name("copy ?#%é.db")))
    assert copy.result() == study.result() and copy.ask() == study.ask()


def test_unusual_settings_are_kept_exactly(path):
    algorithm = sc.SECS(k=1, t0=math.inf, constant=1 / 3, delta=1e-300)
    labels = ("007", "1e3", "a\0b", " x ", "'); DROP TABLE items; --", "🙂")
    sc.Study(labels, algorithm, path, seed=2**100)
    study = sc.Study.open(str(path))
    assert (study.labels, study.algorithm, study.result().seed) == (labels, algorithm, 2**100)


def test_a_second_handle_sees_answers_and_undos(either, path):
    first = either(path)
    second = sc.Study.open(path)
    first.run(min, 3)
    before = second.standings()
    q = first.undo()
    first.tell(q, max(q.left, q.right))  # the same row numbers, with another answer
    assert second.standings().equals(first.standings()) and not second.standings().equals(before)
    assert not second.tell(q, None)


def test_nobody_can_undo_while_a_round_is_planned(path, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_WAIT_SECONDS", 0)
    slow = new_study(path)
    slow.run(min, 3)
    other, replay = sc.Study.open(path), slow._state.catch_up()
    plan_round, planned = replay.plan_round, []

    def interrupted():
        with pytest.raises(OSError, match="locked"):
            other.undo()
        planned.append(plan_round())
        return planned[0]

    monkeypatch.setattr(replay, "plan_round", interrupted)
    assert slow.ask_round() == other.ask_round() and len(planned) == 1


@pytest.mark.parametrize("kind", ["study", "database", "text", "one byte"])
def test_an_existing_file_is_never_touched(path, kind):
    if kind == "study":
        new_study(path).run(min, 5)
    elif kind == "database":
        sql(path, "CREATE TABLE study (notes)")
    else:
        path.write_text("x" if kind == "one byte" else "my thesis\n" * 500)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match=r"Study\.open"):
        new_study(path)
    if kind != "study":
        with pytest.raises(ValueError, match="not a study"):
            sc.Study.open(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_an_empty_file_can_be_started_but_not_opened(path):
    path.touch()
    with pytest.raises(ValueError, match="is empty"):
        sc.Study.open(path)
    new_study(path).run(min, 2)
    assert sc.Study.open(path).result().duels == 2


def test_a_wrong_path_makes_no_file(path):
    with pytest.raises(FileNotFoundError, match="no study file"):
        sc.Study.open(path)
    with pytest.raises(FileNotFoundError, match="no folder"):
        new_study(path / "study.db")
    with pytest.raises(OSError, match="cannot use"):
        new_study(path.parent)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("PRAGMA user_version = 5", "format version 5"),
        ("UPDATE study SET algorithm_version = 99", "version 99 of BR"),
        ("DELETE FROM study", "damaged"),
        ("UPDATE study SET settings = '{\"speed\": 1}'", "damaged"),
    ],
)
def test_a_newer_or_edited_header_is_refused(path, edit, message):
    new_study(path)
    sql(path, edit)
    with pytest.raises(ValueError, match=message):
        sc.Study.open(path)


def test_a_truncated_file_is_called_damaged(path):
    new_study(path).run(min, 5)
    path.write_bytes(path.read_bytes()[:10_000])
    with pytest.raises(ValueError, match="damaged"):
        sc.Study.open(path)


@pytest.mark.parametrize("obstacle", ["BEGIN IMMEDIATE", "BEGIN"])
def test_a_write_that_fails_at_its_start_or_at_its_commit_counts_for_nothing(
    either, path, monkeypatch, obstacle
):
    monkeypatch.setattr(databases, "LOCK_WAIT_SECONDS", 0)
    study = either(path)
    before = study.run(min, 2)
    q = study.ask()  # the last of its round
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute(obstacle)
        other.execute("SELECT * FROM answers").fetchall()
        with pytest.raises(OSError, match="locked"):
            study.tell(q, q.left)
        assert study.run(min, 2) == before and study.ask() == q
    assert study.run(min, 20) == either().run(min, 20)


def test_a_full_disk_loses_no_answer_and_acknowledges_none_falsely(either, path):
    study, acknowledged = either(path), 0
    limit = "PRAGMA max_page_count = {}".format
    study._state.storage.configure(limit(sql(path, "PRAGMA page_count")[0][0]))
    with pytest.raises(OSError, match="full"):
        while True:
            acknowledged += study.tell(study.ask(), None)
    assert sc.Study.open(path).result() == study.result() and study.result().duels == acknowledged
    study._state.storage.configure(limit(10**6))
    assert study.tell(study.ask(), None)


def test_an_answer_to_a_deleted_file_is_not_acknowledged(either, path):
    study = either(path)
    q = study.ask()
    path.unlink()
    with pytest.raises(OSError, match="cannot use"):
        study.tell(q, None)


def test_a_closed_study_says_so(path):
    with new_study(path) as study:
        study.run(min, 2)
    with pytest.raises(ValueError, match="closed"):
        study.ask()
    assert sc.Study.open(path).result().duels == 2


@pytest.mark.parametrize("voter", [None, "ann"])
def test_the_work_of_a_vote_does_not_grow_with_the_study(voter):
    study, steps = new_study(), []

    def work_at(length):
        study.run(lambda left, right: None, length)
        steps.clear()
        study._state.storage._db.set_progress_handler(lambda: steps.append(1), 1)
        for _ in range(30):
            study.tell(study.ask(voter), None)
        study.run(lambda left, right: None, length + 60)
        study._state.storage._db.set_progress_handler(None, 1)
        return len(steps)  # instructions of SQLite's virtual machine

    assert 0 < work_at(30) == pytest.approx(work_at(3000), rel=0.05)


def test_a_study_in_wal_mode_opens_with_its_newest_answers(path):
    new_study(path).close()
    sql(path, "PRAGMA journal_mode = WAL")
    with closing(sqlite3.connect(path, isolation_level=None)) as viewer:
        viewer.execute("CREATE TABLE notes AS SELECT zeroblob(100000)")  # pages only in the log
        with sc.Study.open(path) as study:
            study.tell(study.ask(), None)
            assert sc.Study.open(path).result().duels == 1


def test_reading_a_study_keeps_this_processs_lock_on_it(tmp_path):
    with sc.Study(ITEMS, path=(path := tmp_path / "study.csv")) as study:
        study.tell(study.ask(), None)
    intrude = """
import sqlite3, sys
sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
"""
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        sc.Study(ITEMS, history=str(path))
        for read in sc.read_votes, sc.read_matrix:
            with pytest.raises(ValueError, match="format that is not read"):
                read(path)
        other = subprocess.run([sys.executable, "-c", intrude, path], capture_output=True)
    assert b"database is locked" in other.stderr
