import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import secs_core as sc
from secs_core.algorithms.retired import Betting1

FIXTURES = Path(__file__).parents[1] / "fixtures"
LABELS = ("007", "=1+1", "<b>é</b>", "tie")


def restore(name, path, edit="", version=1):
    with closing(sqlite3.connect(path)) as db:
        db.executescript((FIXTURES / f"study_v{version}_{name}.sql").read_text("utf-8") + edit)
    return path


def judge(left, right):
    return min(left, right, key=LABELS.index)


# Never remake these files or figures: a release that cannot pass has broken users' studies.
# Each holds (answers, rounds, exits) as stored, and again after `judge` has finished the study.
VERSION_1 = {
    "betting": (
        Betting1(delta=0.001, tolerance=0.02),
        (158, 85, [(3, 85)]),
        (258, 144, [(3, 85), (2, 101), (1, 144)]),
    ),
    "br": (
        sc.BordaReduction(delta=0.2),
        (130, 43, [(3, 43)]),
        (826, 495, [(3, 43), (2, 94), (1, 495)]),
    ),
    "secs": (
        sc.SECS(k=1, t0=5, constant=0.25, delta=0.2),
        (19, 6, [(2, 6)]),
        (82, 40, [(2, 6), (3, 22), (1, 40)]),
    ),
}


@pytest.mark.parametrize("name", VERSION_1)
def test_a_version_1_study_opens_whole_and_goes_on(tmp_path, name):
    algorithm, stored, finished = VERSION_1[name]
    study = sc.Study.open(restore(name, tmp_path / "study.db"))

    def standing():
        result = study.result()
        exits = result.eliminations
        return result.duels, result.rounds, list(zip(exits["arm"], exits["round"], strict=True))

    assert (study.labels, study.algorithm, study.result().seed) == (LABELS, algorithm, 7)
    assert standing() == stored and len(study.votes()) == stored[0]
    assert set(study.votes()["winner"]) == {"left", "right", "tie"}
    study._state.storage._db.execute("PRAGMA synchronous = OFF")  # only for speed
    assert study.run(judge).label == "007"
    assert standing() == finished


def test_a_format_1_file_is_read_untouched_and_upgraded_by_its_first_write(tmp_path):
    before = (path := restore("betting", tmp_path / "study.db")).read_bytes()
    study, other = sc.Study.open(path), sc.Study.open(path)
    votes, _ = study.votes(), study.standings()
    assert path.read_bytes() == before
    assert study.tell(study.ask("ann"), None)
    assert other.votes().iloc[:-1, :4].equals(votes) and other.votes()["voter"].iloc[-1] == "ann"
    assert sc.Study.open(path).result() == study.result()


def test_a_format_2_study_with_old_votes_and_overlapping_rounds_opens_whole(tmp_path):
    study = sc.Study.open(restore("betting", tmp_path / "study.db", version=2))
    result = study.result()
    assert (result.duels, result.rounds, result.survivors) == (70, 28, (0, 1, 2))
    assert result.margin == pytest.approx(0.18632726) and study.votes()["voter"].nunique() == 6
    assert (study.run(judge).label, study.result().duels) == ("007", 75)


@pytest.mark.parametrize("lag", ["lag + 1", "-1", "99"])
def test_an_edited_lag_is_refused(tmp_path, lag):
    with pytest.raises(ValueError, match="does not follow"):
        sc.Study.open(restore("betting", tmp_path / "s.db", f"UPDATE rounds SET lag = {lag}", 2))


@pytest.mark.parametrize("given", [sc.Betting, sc.Betting(0.001, 0.02)])
def test_naming_todays_betting_opens_a_study_of_its_first_version(tmp_path, given):
    study = sc.Study.open(restore("betting", tmp_path / "a.db"), given)
    assert study.algorithm == Betting1(0.001, 0.02) and study.result().margin is None


def test_reopening_uses_the_stored_draws_and_not_the_seed(tmp_path):
    original = sc.Study.open(restore("betting", tmp_path / "a.db"))
    reseeded = sc.Study.open(restore("betting", tmp_path / "b.db", "UPDATE study SET seed = '8'"))
    assert reseeded.standings().equals(original.standings())
    assert reseeded.ask_round() == original.ask_round()


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE rounds SET draw = draw + iif(draw < 0.5, 0.5, -0.5) WHERE round = 3",
        "UPDATE rounds SET draw = 7 WHERE round = 3",
        "UPDATE questions SET left_arm = right_arm WHERE round = 3 AND position = 0",
        "UPDATE questions SET duel = 0 WHERE round = 3",
        "DELETE FROM answers WHERE round = 3 AND position = 0",
        "DELETE FROM questions WHERE round = 3 AND position = 0",
        "DELETE FROM rounds WHERE round = 3",
    ],
)
def test_a_history_that_the_rule_would_not_have_led_to_is_refused(tmp_path, edit):
    with pytest.raises(ValueError, match=r"round [34] of this study does not follow"):
        sc.Study.open(restore("br", tmp_path / "study.db", edit))


# Each holds (answers, calls, rounds, survivors) and the margin, as its release gave them.
VERSION_3 = {
    "few_inputs": ((41, 22, 20, (0, 1, 2, 3)), 0.12954391),
    "many_inputs": ((9, 9, 4, (0, 1, 2, 3)), 0.88531183),
    "passed": ((37, 37, 18, (0, 2)), 0.03773449),
}


@pytest.mark.parametrize("name", VERSION_3)
def test_a_format_3_study_opens_whole_and_is_upgraded_by_its_first_write(tmp_path, name):
    before = (path := restore(name, tmp_path / "study.db", version=3)).read_bytes()
    study = sc.Study.open(path)
    result, votes = study.result(), study.votes()
    assert (result.duels, result.calls, result.rounds, result.survivors) == VERSION_3[name][0]
    assert (result.leader, result.margin) == (0, pytest.approx(VERSION_3[name][1]))
    assert len(votes) == result.duels and path.read_bytes() == before
    study.ask("someone new")
    again = sc.Study.open(path)
    assert path.read_bytes() != before and again.votes().equals(votes)
    assert again.result() == result and again.result().summary == result.summary


def test_an_old_study_that_repeated_its_inputs_claims_nothing_and_asks_no_more(tmp_path):
    study = sc.Study.open(restore("few_inputs", tmp_path / "study.db", version=3))
    result = study.run(lambda *_: 1 / 0)
    assert study.ask() is None and result.duels == 41 and result.guarantee is None
    assert "inputs ran out" in result.summary and "confidence" not in result.summary
    fresh = sc.Study(LABELS, inputs=study.inputs, reuse=study)
    assert fresh.run(lambda *_: None).calls < 5 < fresh.result().duels


def test_an_old_study_goes_on_with_unused_inputs(tmp_path):
    study = sc.Study.open(restore("many_inputs", tmp_path / "study.db", version=3))
    sent_out_before = sc.Question("007", "=1+1", 5, 1, study.id, input="in 0")
    assert not study.tell(sent_out_before, None) and study.ask() == sent_out_before
    assert "confidence" in study.run(lambda left, right, _: judge(left, right)).summary
    assert study.votes()["input"].is_unique and study.result().label == "007"


def test_an_old_study_that_passed_a_question_over_goes_on_and_claims_nothing(tmp_path):
    study = sc.Study.open(restore("passed", tmp_path / "study.db", version=3))
    assert study.ask("newcomer", patience=0) and study.progress("thinking").has_begun
    result = study.run(judge)
    assert result.label == "007" and result.counted == result.duels - 1
    assert "went on without an answer" in result.summary and "confidence" not in result.summary
