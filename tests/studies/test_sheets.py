"""A study under `Survey`: each person answers one sheet."""

import dataclasses
import math
import random
import re
import time

import numpy as np
import pytest

import secs_core as sc

ITEMS = list("abcd")


@pytest.fixture
def clock(monkeypatch):
    now = [1e9]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def new_study(path=None, **settings):
    return sc.Study(ITEMS, sc.Survey(**settings), path, seed=0)


def vote(study, voter, times=math.inf):
    asked = []
    while len(asked) < times and (q := study.ask(voter)):
        assert study.tell(q, min(q.left, q.right))
        asked.append(q)
    return asked


def test_each_person_gets_one_sheet_with_no_pair_twice(tmp_path):
    study = new_study(tmp_path / "s.db", size=5)
    ann, bob = vote(study, "ann", 2), vote(study, "bob")
    assert study.progress("ann").total == 5 and not study.progress("cy").has_begun
    assert "2 people voted (1 finished, 1 part way)" in study.result().summary
    tomorrow = sc.Study.open(tmp_path / "s.db")
    ann += vote(tomorrow, "ann")
    for sheet in ann, bob:
        assert len({frozenset([q.left, q.right]) for q in sheet}) == len(sheet) == 5
    assert study.ask("ann") is tomorrow.ask("bob") is None and study.result().sources == 2


def test_a_silent_persons_sheet_goes_to_the_next_newcomer(clock):
    study = new_study()
    [first], _ = vote(study, "ann", 1), vote(study, "done")
    clock[0] += 299
    assert vote(study, "early", 1)[0].round == 3
    clock[0] += 2
    vote(study, "ann", 1)  # nobody has come, so she goes on, and her time starts anew
    assert vote(study, "later")[0].round == 4
    vote(study, "early")
    pending = study.ask("ann")
    clock[0] += 301
    assert study.ask("done") is None and study.ask("bob") == pending
    assert not study.tell(pending, None) and study.ask("ann") is None and not study.undo(first)
    assert study.progress("ann").was_replaced and len(vote(study, "bob")) == 4
    assert study.result().rounds == 4


def test_a_result_depends_on_the_answers_alone_and_reading_it_writes_nothing(clock, tmp_path):
    study = new_study(path := tmp_path / "s.db")
    vote(study, "gone", 2)
    for voter in range(12):
        vote(study, voter)
    before, stored = study.result(), path.read_bytes()
    clock[0] += 10**6
    for handle in study, sc.Study.open(path):
        assert not handle.ended and len(handle.standings()) == 4
        assert (handle.result().bounds == before.bounds).all()
    assert path.read_bytes() == stored and before.counted == before.duels == 74
    study.ask_many(500)
    assert study.result().summary == before.summary


def test_the_order_of_arrival_changes_nothing():
    def outcome(seed):
        batch = (study := new_study(delta=1e-6)).ask_many(500)
        for q in random.Random(seed).sample(batch[1:], 499):
            study.tell(q, random.Random(str(q)).random())
            assert not study.ended
        return study.result().bounds

    assert outcome(1) == pytest.approx(outcome(2))


def test_an_undo_needs_nobody_elses_vote():
    study = new_study()
    slip, *_ = vote(study, "ann")
    for voter in range(5):
        vote(study, voter)
    assert study.undo(slip) == slip == study.ask("ann") and study.result().duels == 35
    assert vote(study, "newcomer")[0].round == 7 and vote(study, "ann") == [slip]


def test_naming_the_voters_of_a_batch_gives_nobody_a_second_sheet():
    study = new_study(size=2)
    batch = [dataclasses.replace(q, voter="ann") for q in study.ask_many(4)]
    assert [study.tell(q, None) for q in batch] == [True, True, False, False]


def test_a_skip_stays_within_the_sheet():
    study = new_study(size=2)
    assert study.skip(hard := study.ask("ann")) and vote(study, "ann")[1:] == [hard]


def test_a_small_room_hears_what_is_proven_and_how_many_more_it_would_take():
    study = new_study(top=1)
    for voter in range(8):
        vote(study, voter)
    summary = study.result().summary
    more = int(summary.partition("take about ")[2].split()[0])
    assert "With 90% confidence" in summary and "speaks for others like them" in summary
    while not study.ended:
        vote(study, study.result().sources)
    assert study.result().sources == pytest.approx(8 + more, abs=1)
    assert list(study.standings()["status"].str[:3]) == ["win", "out", "out", "out"]


@pytest.mark.parametrize("share", [0.0, 0.7, 1.0, np.float32(0.25)])
def test_a_float_is_the_left_sides_share(share, tmp_path):
    study = sc.Study(["a", "b"], sc.Survey(), tmp_path / "s.db")
    assert study.tell(q := study.ask(), share) and study.tell(study.ask(), None)
    again = sc.Study.open(tmp_path / "s.db")
    assert list(again.votes()["share"]) == [share, 0.5]
    assert again.standings()["estimate"][q.left] == pytest.approx((share + 0.5) / 2)
    with pytest.raises(ValueError, match=r"only under sc\.Survey"):
        sc.Study(["a", "b"]).run(lambda *_: share)


@pytest.mark.parametrize("share", [0, 1, True, np.True_, math.nan, 1.5, -0.1, "0.5"])
def test_nothing_else_is_a_share(share):
    study = new_study()
    with pytest.raises(ValueError, match="A float from 0 to 1"):
        study.tell(study.ask(), share)


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize(
    "lead, by, answer", [(0, -0.1, True), (0.4, 0.3, True), (-0.2, -0.1, False)]
)
def test_a_run_stops_on_the_users_own_question(lead, by, answer, workers):
    def judge(left, right, about):
        return 0.5 + (lead if left == "new" else -lead) / 2

    study = sc.Study(["new", "old"], sc.Survey(), seed=0, inputs=range(2000))
    result = study.run(
        judge, workers=workers, until=lambda r: r.beats("new", "old", by) is not None
    )
    assert result.beats("new", "old", by) is answer and result.calls < 200
    assert result.ended or result.summary.startswith("`until` stopped the run")


def test_under_another_algorithm_until_cannot_pass_the_end():
    assert sc.Study(ITEMS).run(min, until=lambda r: False).label == "a"
    assert sc.Study(ITEMS).run(min, until=lambda r: r.calls >= 7).calls == 7


@pytest.mark.parametrize("algorithm", [sc.Survey(tolerance=0.1), sc.Betting(0.1, 0.1)], ids=repr)
def test_a_liking_for_one_side_is_named(algorithm):
    def summary(judge):
        return sc.Study(ITEMS, algorithm, seed=0).run(judge, 500).summary

    assert "The left side took 100% of the wins" in summary(lambda left, right: left)
    assert "side" not in summary(min) + summary(lambda *pair: random.Random(0).choice(sorted(pair)))


def test_a_plain_undo_gives_the_question_back_to_its_voter():
    study = sc.Study(list("abc"), sc.Survey(), seed=0)
    study.tell(question := study.ask("ann"), None)
    assert study.undo() == question and study.progress("ann").total == 3


@pytest.mark.parametrize(("people", "leavers", "votes"), [(20, 3, 2), (20, 5, 0), (30, 30, 5)])
def test_unfinished_sheets_do_not_inflate_the_number_of_people_still_needed(people, leavers, votes):
    study = sc.Study(list("abcdef"), sc.Survey(tolerance=0.1, top=1), seed=1)

    def vote(voter, most=10, patience=300):
        study.ask(voter, patience=patience)
        for _ in range(most):
            if q := study.ask(voter, patience=patience):
                study.tell(q, min(q.left, q.right))

    for voter in range(people):
        study.ask(voter)
    for voter in range(people):
        vote(voter, *(votes, 0) if voter < leavers else ())
    said, took = int(re.search(r"about (\d+) more", study.result().summary)[1]), 0
    while not study.ended:
        vote(f"newcomer {(took := took + 1)}")
    assert took / 2 <= said <= 2 * took
