"""Files that release 0.3.0 (commit 1bf455a) stored on Python 3.15 give the results that it gave.

Never regenerate the files or their expected values: a failure here means that users' files broke.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from release_fixtures import FINISHERS, define_algorithm, describe_study, run_sweep

import secs_core as sc

FIXTURES = Path(__file__).parent / "fixtures" / "release_0_3"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text("utf-8"))
FLOAT_FIELDS = {"margin", "estimates", "bounds"}  # their last digits may depend on the processor

# A changed fingerprint, or a saved trial that no longer repeats, is reported as a warning.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def open_study(name, path):
    return sc.Study.open(path, define_algorithm() if name == "own_algorithm" else None)


def restore_study(name, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((FIXTURES / f"{name}.sql").read_text("utf-8"))
    return open_study(name, path)


def assert_matches(study, expected):
    actual = describe_study(study)
    assert actual.keys() == expected.keys()
    for name, value in expected.items():
        if name in FLOAT_FIELDS and value is not None:
            value = pytest.approx(value, rel=1e-9)
        assert actual[name] == value, name


@pytest.mark.parametrize("name", FINISHERS)
def test_study_opens_with_the_same_result_and_guarantee(tmp_path, name):
    with restore_study(name, tmp_path / "study.db") as study:
        assert study.result().guarantee
        assert_matches(study, EXPECTED[name]["stored"])


@pytest.mark.parametrize("name", FINISHERS)
def test_study_continues_to_the_same_result(tmp_path, name):
    with restore_study(name, tmp_path / "study.db") as study:
        FINISHERS[name](study)
        assert_matches(study, EXPECTED[name]["finished"])
    with open_study(name, tmp_path / "study.db") as reopened:
        assert_matches(reopened, EXPECTED[name]["finished"])


@pytest.mark.parametrize(
    ("voter", "vote_count", "total", "was_replaced"),
    [
        ("voter 0", 6, 6, False),
        ("replaced", 2, 2, True),
        ("replacement", 4, 4, False),
        ("unfinished", 3, 6, False),
        ("expired", 4, 6, False),
    ],
)
def test_survey_keeps_each_voters_progress(tmp_path, voter, vote_count, total, was_replaced):
    with restore_study("survey_of_people", tmp_path / "study.db") as study:
        progress = study.progress(voter)
    assert len(progress.votes) == vote_count
    assert progress.total == total
    assert progress.was_replaced == was_replaced


def test_sweep_recomputes_nothing(tmp_path):
    path = shutil.copy(FIXTURES / "sweep.db", tmp_path)
    table = run_sweep(path)
    assert table.attrs["computed"] == 0
    table.to_csv(tmp_path / "actual.csv", index=False)
    actual = pd.read_csv(tmp_path / "actual.csv")
    expected = pd.read_csv(FIXTURES / "expected_sweep.csv")
    pd.testing.assert_frame_equal(actual, expected, check_like=True, rtol=1e-9)
    assert run_sweep(path).attrs["computed"] == 0
