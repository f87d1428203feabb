import dataclasses
import heapq
import random
import time

import pandas as pd
import pytest
from error_rates import fails_at_most
from hypothesis import given, settings
from hypothesis import strategies as st

import secs_core as sc

ITEMS = list("abcd")


def new_study(path=None, algorithm=None, seed=0):
    return sc.Study(ITEMS, algorithm or sc.Betting(), path, seed)


def better(q):
    return min(q.left, q.right)


def test_each_voter_keeps_a_question_of_their_own_across_handles(tmp_path):
    here, there = new_study(tmp_path / "s.db"), sc.Study.open(tmp_path / "s.db")
    held = [(here if voter % 2 else there).ask(voter) for voter in range(30)]
    assert len(set(held)) == 30
    assert [here.ask(voter) for voter in range(30)] == held and here.ask() == held[0]
    assert all(there.tell(q, None) for q in reversed(held))
    assert list(here.votes()["voter"]) == [str(voter) for voter in reversed(range(30))]


def test_an_abandoned_question_holds_nobody_up_and_then_goes_to_another(monkeypatch):
    study, now = new_study(), time.time()
    abandoned = study.ask("gone")
    for voter in range(20):
        assert (q := study.ask(voter)) != abandoned and study.tell(q, better(q))
    assert study.result().rounds == 0 and "Another 20 cannot count" in study.result().summary
    monkeypatch.setattr(time, "time", lambda: now + 1000)
    assert study.result().rounds == 0 and (q := study.ask("here")) == abandoned
    assert not study.tell(abandoned, None) and study.tell(q, better(q))
    assert study.result().rounds > 5 and not study.has_answered(abandoned)


def test_a_voter_waits_if_others_hold_the_rest_of_a_whole_round():
    study = new_study(algorithm=sc.BordaReduction())
    held = [study.ask(voter) for voter in "xyz"]
    assert study.ask("late") is None and not study.ended
    for q in held:
        study.tell(q, None)
    assert study.ask("late").round == 2


def test_the_order_of_arrival_changes_nothing():
    def standing(arrival):
        study, rng = new_study(), random.Random(0)
        for _ in range(3):
            answers = [(q := study.ask(v), rng.choice([q.left, q.right, None])) for v in range(40)]
            for answer in arrival(answers):
                study.tell(*answer)
        return study.result(), study.standings().to_dict()

    assert standing(list) == standing(reversed)
    assert standing(list) == standing(lambda answers: sorted(answers, key=lambda a: a[1] != "d"))


def test_answers_past_a_gap_do_not_count_yet_and_those_before_it_do():
    study = sc.Study(range(40), seed=0)
    first, *rest = study.ask_round()
    before = study.standings()["estimate"]
    for q in rest[:-1]:
        study.tell(q, q.left)
    assert study.standings()["estimate"].equals(before)
    study.tell(first, first.left)
    assert study.result().rounds == 0 and study.standings()["estimate"].nunique() > 1
    assert study.standings().index[0] == study.labels[study.result().leader]


@pytest.mark.slow
def test_a_judge_who_is_quick_when_the_worse_item_wins_keeps_errors_within_delta():
    def is_wrong(seed):
        study, rng, out = (
            sc.Study(["best", "other"], sc.Betting(0.2), seed=seed),
            random.Random(seed),
            [],
        )

        def start(now, voter):
            if (q := study.ask(voter)) and study._state.catch_up().answers < 150:
                winner = "best" if rng.random() < 0.51 else "other"
                heapq.heappush(out, (now + (50 if winner == "best" else 1), voter, q, winner))

        for voter in range(32):
            start(0, voter)
        while out:
            now, voter, q, winner = heapq.heappop(out)
            study.tell(q, winner)
            start(now, voter)
        result = study.result()
        return 0 not in result.survivors or result.margin < 0.02 * result.leader

    assert fails_at_most(0.2, is_wrong, runs=60)


def test_a_skip_gives_the_voter_another_question_and_the_first_comes_back():
    study = sc.Study(["a", "b"], seed=0)
    skipped = study.ask("me")
    assert study.skip(skipped) and study.ask("me") != skipped
    study.tell(study.ask("me"), None)
    assert study.ask("me") == skipped
    study.tell(skipped, None)
    assert not study.skip(skipped)


def test_undo_takes_back_only_the_voters_own_answer():
    study = new_study()
    mine = study.ask("me", patience=0)
    study.tell(yours := study.ask("you"), None)
    assert mine == yours and study.undo(mine) is None
    assert study.undo(yours) == yours == study.ask("you") != study.ask("me")


def test_undo_never_withdraws_a_question_that_someone_else_holds():
    study = sc.Study(["a", "b"], seed=0)
    study.tell(mine := study.ask("me"), None)
    study.ask("me")
    assert study.undo(mine) == mine
    study.tell(mine, None)
    yours = study.ask("you")
    assert study.undo(mine) is None and study.undo() is None and study.tell(yours, None)


@pytest.mark.parametrize(
    "algorithm", [sc.Betting(0.5, 0.4), sc.BordaReduction(), sc.Survey(size=5)], ids=repr
)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("AVVVVTSUZ"), st.integers(0, 3)), max_size=120))
def test_any_mix_of_voters_moves_keeps_exactly_the_answers_that_stand(algorithm, moves):
    study, kept = new_study(algorithm=algorithm), []
    for move, voter in moves:
        q = study.ask(voter, patience=0 if move == "Z" else 1e6)
        own = [old for old in kept if old.voter == str(voter)]
        if move == "U" and own and study.undo(own[-1]):
            kept.remove(own[-1])
        elif move == "S" and q:
            assert study.skip(q)
        elif move in "VT" and q:
            assert study.tell(q, better(q) if move == "V" else None)
            kept.append(q)
    stored = [(vote.left, vote.right, vote.voter) for vote in study._state.storage.votes()]
    assert stored == [(q.left, q.right, q.voter) for q in kept]
    live = study.result(), study.standings()
    study._state._replay = None
    assert study.result() == live[0] and study.standings().equals(live[1])


def test_a_question_keeps_its_voter_or_its_lack_of_one_through_a_table():
    study = new_study()
    asked = [study.ask("ann"), study.ask_round()[1]]
    table = pd.DataFrame(map(dataclasses.asdict, asked))
    assert [sc.Question(**row).voter for _, row in table.iterrows()] == ["ann", None]


def test_the_default_seed_is_fresh_and_stored(tmp_path):
    seeds = [sc.Study(ITEMS, path=tmp_path / name).result().seed for name in "xy"]
    assert seeds[0] != seeds[1] == sc.Study.open(tmp_path / "y").result().seed


def test_a_vote_after_the_end_leaves_the_verdict_as_it_was():
    study = sc.Study(["a", "b"], seed=0)
    out = [study.ask(voter) for voter in range(60)]
    while not study.ended:
        study.tell(out.pop(0), "a")
    summary = study.result().summary
    assert study.tell(out.pop(), None) and study.result().summary == summary


@pytest.mark.parametrize(
    "voters, words",
    [
        ([0] * 40, "1 person voted, so the result speaks for that person alone."),
        (range(40), "40 people voted, and the result speaks for others like them."),
        ([0] + [None] * 39, "1 person voted, and 39 comparisons came from no named voter."),
        ([0, *range(39)], "someone voted more than once. For a crowd, use sc.Survey."),
    ],
)
def test_the_verdict_says_whom_it_speaks_for(voters, words):
    study = sc.Study(["a", "b"], sc.Ranking(), seed=0)
    for voter in voters:
        study.tell(study.ask(voter), None)
    result = study.result()
    assert words in result.summary and "100% were ties" in result.summary
    assert (result.guarantee is None) == ("Survey" in words)


def test_a_keen_few_end_a_study_with_no_claim():
    study = new_study()
    while q := study.ask(study.result().duels % 3):
        study.tell(q, better(q))
    result = study.result()
    assert result.summary.startswith("Betting chose 'a' as the winner. That carries no guarantee")
    assert result.sources == 3 and study.standings()["rank"]["a"] == "chosen"
