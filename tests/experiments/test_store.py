import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import secs_core as sc
from secs_core.algorithms.retired import Betting1

P = {"P": [[0.5, 0.75, 0.875], [0.25, 0.5, 0.5], [0.125, 0.5, 0.5]]}


def sweep(path, trials=2):
    return sc.sweep(P, [sc.BordaReduction(), sc.SECS(k=1)], trials=trials, path=path)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


def pragma(path, name):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"PRAGMA {name}").fetchone()[0]


def test_format_1_still_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(sc.BordaReduction, "version", 1)
    monkeypatch.setattr(sc.SECS, "version", 1)
    table = sweep(shutil.copy(Path(__file__).parents[1] / "fixtures" / "sweep_v1.db", tmp_path))
    assert table.attrs["computed"] == 0
    assert list(table["duels"]) == [647, 533, 328, 214]
    assert list(table["winner"]) == [0] * 4 and table["correct"].all()


def test_format_1_gains_margins_with_its_first_new_trial_and_keeps_the_old_ones(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / "sweep_v1.db", tmp_path))
    old = sweep(path)
    assert pragma(path, "user_version") == 1 and old["margin"].isna().all()
    new, again = (sc.sweep(P, sc.Betting(), 3, max_duels=30, path=path) for _ in range(2))
    assert again.equals(new) and again.attrs["computed"] == 0 and new["margin"].notna().all()
    assert sweep(path).equals(old) and sweep(path).attrs["computed"] == 0


def test_format_2_opens_whole_and_gains_a_column_with_its_first_new_trial(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "sweep_v2.db", tmp_path)
    for algorithm, computed in (sc.Betting(), 0), (sc.Ranking(top=1), 4), (sc.Betting(), 0):
        table = sc.sweep(P, algorithm, 2, max_duels=[5, 10**5], path=path)
        assert table.attrs["computed"] == computed and table["margin"].notna().all()
        assert list(table["ended"]) == list(table["correct"]) == [False, False, True, True]


@pytest.mark.parametrize("algorithm", [sc.Ranking(), sc.baselines.savage()], ids=repr)
def test_format_3_opens_whole(tmp_path, algorithm):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "sweep_v3.db", tmp_path)
    call = {"trials": 8, "max_duels": [20, 500]}
    saved = sc.sweep(P, algorithm, **call, path=path)
    assert saved.attrs["computed"] == 0
    pd.testing.assert_frame_equal(saved, sc.sweep(P, algorithm, **call))


def test_saved_trials_of_bettings_first_version_are_found_under_its_own_class(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "sweep_v1_betting.db", tmp_path)
    saved = sc.sweep(P, Betting1(), 3, path=path)
    assert saved.attrs["computed"] == 0 and saved.equals(sc.sweep(P, Betting1(), 3))
    assert sc.sweep(P, sc.Betting(), 3, path=path).attrs["computed"] == 3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("left,right,winner\n" * 99), "not a sweep file"),
        (lambda path: path.write_text("x"), "not a sweep file"),
        (lambda path: execute(path, "CREATE TABLE trials (mine)"), "not a sweep file"),
        (lambda path: (sweep(path), execute(path, "PRAGMA user_version = 4")), "version 4"),
        (lambda path: (sweep(path), path.write_bytes(path.read_bytes()[:5000])), "damaged"),
    ],
    ids=["text", "one byte", "another database", "a later format", "cut short"],
)
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, make, message):
    path = tmp_path / "file"
    make(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        sweep(path, trials=3)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(IsADirectoryError, match="name a file"):
        sweep(tmp_path)


def test_an_empty_file_is_taken_over(tmp_path):
    (tmp_path / "s.db").touch()
    assert [sweep(tmp_path / "s.db").attrs["computed"] for _ in range(2)] == [4, 0]


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(tmp_path):
    path = tmp_path / "s.db"
    saved, size = sweep(path), path.stat().st_size
    dying_writer = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.executemany("INSERT INTO trials VALUES (1, ?, 2, 0, 0, 0, 0, 0, 0, 1)", zip(range(2,9999)))
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", dying_writer, path], check=True)
    assert path.stat().st_size > size
    table = sweep(path, trials=3)
    assert table.attrs["computed"] == 2
    assert list(table[table["trial"] < 2]["duels"]) == list(saved["duels"])
