"""A sweep reuses no trial that today's code would not give, and every trial that it would."""

import os
import sqlite3
import subprocess
import sys

import pytest
from own_algorithms import KNOCKOUT, typed
from pandas.testing import assert_frame_equal

import secs_core as sc
from secs_core.algorithms.catalogue import SHIPPED
from secs_core.algorithms.generator.fingerprint import full_fingerprint
from secs_core.experiments.sweeps import grid, reuse

MATRICES = {"P": sc.bradley_terry([9, 3, 1])}
STRIDE = "secs_core.algorithms.baselines.sampling.LONGEST_ROUND"


@pytest.fixture
def computed(tmp_path):
    """Sweep into one file, check the table against a fresh one, and say what was computed."""

    def sweep(algorithm, trials=8, **options):
        table = sc.sweep(MATRICES, algorithm, trials, path=tmp_path / "s.db", **options)
        assert_frame_equal(table, sc.sweep(MATRICES, algorithm, trials, **options))
        return table.attrs["computed"]

    return sweep


@pytest.fixture
def upgrade(monkeypatch):
    def to(release):
        for module in grid, reuse:
            monkeypatch.setattr(module, "RELEASE", release)

    return to


def knockout_with(statement, bar):
    source = KNOCKOUT.replace("    best = 0\n", f"    {statement}\n    best = 0\n")
    return typed(source.replace("< BAR", f"< {bar}"))(5)


@pytest.mark.parametrize(
    "statement, bar",
    [
        ("import my_package.bars", "my_package.bars.bar()"),
        ("from my_package import bars", "bars.bar()"),
        ("from my_package.bars import bar", "bar()"),
    ],
)
def test_an_edit_to_a_module_that_is_imported_in_the_body(computed, write_package, statement, bar):
    def after(source):
        write_package(bars=source)
        return computed(knockout_with(statement, bar))

    first = "def bar():\n    return 0.5\n"
    # With five duels a pair, 0.51 changes no trial, so no rerun could tell.
    edits = [first, f"# a comment\n{first}", first.replace("0.5", "0.51"), first]
    assert list(map(after, edits)) == [8, 0, 8, 0]


def test_an_import_that_fails_or_is_a_librarys_does_no_harm(computed):
    knockout = knockout_with("import scipy.special\n    if n < 0: import no_such_module", "BAR")
    assert [computed(knockout), computed(knockout)] == [8, 0]


def test_an_edit_to_the_library_concerns_only_the_algorithms_that_use_it(computed, monkeypatch):
    mine = typed(
        "import inspect, secs_core as sc\n@sc.algorithm\ndef knockout(n, rng):\n"
        "    return (yield from inspect.unwrap(sc.baselines.savage)(n, rng))"
    )
    algorithms = [sc.baselines.savage(), mine(), sc.Betting(), typed()()]
    assert list(map(computed, algorithms)) == [8] * 4
    monkeypatch.setattr(STRIDE, 3)
    assert list(map(computed, algorithms)) == [8, 8, 0, 0]
    monkeypatch.undo()
    assert list(map(computed, algorithms)) == [0] * 4


@pytest.mark.parametrize(
    "algorithm, constant",
    [
        (sc.SECS(), "secs.skipping.WORTH_SKIPPING"),
        (sc.BordaReduction(), "secs.rule.CONDITION_2"),
        (sc.TopTwo(), "top_two.PATIENCE"),
        (sc.Betting(), "betting.strategy.BOLDNESS"),
        (sc.Ranking(), "betting.predictions.SURE"),
        (sc.Survey(), "survey.MOST_ITEMS"),
    ],
    ids=str,
)
def test_the_fingerprint_reaches_compiled_code(algorithm, constant, monkeypatch):
    before = full_fingerprint(algorithm)
    monkeypatch.setattr(f"secs_core.algorithms.{constant}", 7)
    assert full_fingerprint(algorithm) != before


def test_a_new_process_gives_the_same_fingerprints():
    script = """
from secs_core.algorithms.catalogue import SHIPPED
from secs_core.algorithms.generator.fingerprint import full_fingerprint
print([full_fingerprint(make()) for make in SHIPPED.values()])
"""
    environment = os.environ | {"PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str([full_fingerprint(make()) for make in SHIPPED.values()])


def test_after_an_upgrade_the_cheapest_trials_are_run_again_once(tmp_path, upgrade, monkeypatch):
    def sweep(trials):
        return sc.sweep(MATRICES, sc.Betting(), trials, path=tmp_path / "s.db")

    before, ran, real = sweep(20), [], grid.run_trial
    monkeypatch.setattr(grid, "run_trial", lambda *given: ran.append(given[3]) or real(*given))
    upgrade("a later one")
    assert [sweep(trials).attrs["computed"] for trials in (2, 20)] == [0, 0]
    assert sorted(ran) == sorted(before["duels"].nsmallest(5).index)
    assert_frame_equal(sweep(20), before)


def test_an_edit_along_with_an_upgrade_is_found_by_running(computed, upgrade, monkeypatch):
    algorithms = [sc.baselines.savage(), sc.Betting()]
    assert computed(algorithms, max_duels=[3, 10**6]) == 32
    upgrade("a later one")
    with monkeypatch.context() as edit, pytest.warns(UserWarning, match="savage no longer gives"):
        edit.setattr(sys.modules[sc.baselines.savage.__module__], "stride", lambda *_: 2)
        assert computed(algorithms, max_duels=[3, 10**6]) == 16
    assert computed(algorithms, max_duels=[3, 10**6]) == 0  # the old trials are still there


def test_trials_that_passed_the_check_serve_no_later_edit(computed, upgrade, monkeypatch):
    computed(sc.baselines.savage())
    upgrade("a later one")
    assert computed(sc.baselines.savage()) == 0
    monkeypatch.setattr(STRIDE, 9_999)  # which changes none of these trials
    assert computed(sc.baselines.savage()) == 8


def test_a_read_only_file_serves_after_an_upgrade(computed, upgrade, monkeypatch):
    computed(sc.Betting())
    upgrade("a later one")
    connect = sqlite3.connect

    def read_only(path, **options):  # permissions would not stop root
        address = path if path == ":memory:" else f"{path.as_uri()}?mode=ro"
        return connect(address, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert computed(sc.Betting()) == 0
