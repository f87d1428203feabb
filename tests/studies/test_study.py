import dataclasses
import json
import math
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import secs_core as sc
from secs_core.algorithms.secs.recording import plain_secs

ITEMS = ["a", "b", "c", "d"]
ALGORITHMS = [sc.Betting(), sc.BordaReduction(), sc.SECS(k=1)]
each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS, ids=lambda a: a.name)


def new_study(path=None, seed=0):
    return sc.Study(ITEMS, sc.BordaReduction(), path, seed)


def answer(study, count, judge=min):
    """Answer some questions, and return them."""
    asked = []
    for _ in range(count):
        asked.append(q := study.ask())
        assert study.tell(q, judge(q.left, q.right))
    return asked


def noisy_judge(P, seed):
    rng = random.Random(seed)
    return lambda a, b: a if rng.random() < P[P.index(a), P.index(b)] else b


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, sc.Survey(top=1)], ids=lambda a: a.name)
def test_a_study_finds_the_best_item_and_then_asks_nothing(algorithm):
    study = sc.Study(["c", "a", "d", "b"], algorithm, seed=0)
    result = study.run(min)
    assert (result.winner, result.label) == (1, "a")
    assert result.duels == len(study.votes())
    assert study.ask() is None and study.ask_round() == []
    assert study.run(max) == result


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:], ids=lambda a: a.name)
def test_the_votes_lead_plain_algorithm_1_to_the_same_end(algorithm):
    P = sc.PreferenceMatrix(
        [[0.5, 0.9, 0.9, 0.9], [0.1, 0.5, 0.7, 0.8], [0.1, 0.3, 0.5, 0.6], [0.1, 0.2, 0.4, 0.5]]
    )
    study = sc.Study(P.labels, algorithm, seed=3)
    result = study.run(noisy_judge(P, 1))

    def rounds():
        query = "SELECT draw FROM rounds ORDER BY round"
        draws = study._state.storage._db.execute(query).fetchall()
        for (draw,), (_, votes) in zip(draws, study.votes().groupby("round"), strict=True):
            scores = np.zeros(4)
            for left, right, winner, _ in votes.itertuples(index=False):
                scores[int(left if winner == "left" else right)] = 1
            yield int(draw * 4), scores

    *_, last = plain_secs(4, algorithm, rounds())
    assert (last.t, last.duels, last.active) == (result.rounds, result.duels, result.survivors)


def test_a_tie_is_half_a_win_so_equal_items_end_within_a_tolerance():
    study = sc.Study(ITEMS, sc.Betting(tolerance=0.2), seed=0)
    assert study.run(lambda left, right: None).winner is not None
    assert study.standings()["estimate"].to_numpy() == pytest.approx(0.5, abs=0.1)


def test_sides_and_order_are_random_so_a_judge_who_likes_the_left_favours_nobody():
    study = new_study()
    assert len(study.run(lambda left, right: left, max_duels=3000).survivors) == 4
    assert study.standings()["estimate"].to_numpy() == pytest.approx(0.5, abs=0.07)
    first = study.votes().groupby("round").head(1)
    seen = Counter([*first["left"], *first["right"]])
    assert [seen[item] for item in ITEMS] == pytest.approx([500] * 4, abs=60)


def test_the_seed_fixes_the_questions():
    def votes(seed):
        study = new_study(seed=seed)
        study.run(min, 30)
        return study.votes()

    assert votes(1).equals(votes(1)) and not votes(1).equals(votes(2))


@each_algorithm
def test_order_and_skips_within_a_round_change_nothing(algorithm):
    straight, shuffled = sc.Study(ITEMS, algorithm, seed=0), sc.Study(ITEMS, algorithm, seed=0)
    rng = random.Random(0)
    while questions := shuffled.ask_round():
        shuffled.skip(rng.choice(questions))
        assert set(shuffled.ask_round()) == set(questions)
        q = rng.choice(questions)
        shuffled.tell(q, min(q.left, q.right))
    assert shuffled.run(min) == straight.run(min)


def test_a_skipped_question_comes_back_last_and_holds_up_its_round():
    study = new_study()
    first, *others = study.ask_round()
    study.skip(first)
    assert study.result().duels == 0
    assert answer(study, 2) == others
    study.skip(first)
    assert study.ask() == first and study.result().rounds == 0


def test_a_repeated_or_late_answer_is_refused_and_the_first_stands():
    study = new_study()
    q = study.ask()
    assert study.ask() == q
    assert study.tell(q, q.left) is True
    assert study.tell(q, q.right) is False
    answer(study, 10)
    assert study.tell(q, None) is False
    study.skip(q)
    assert study.result().duels == 11 and study.votes()["winner"][0] == "left"


def test_a_question_from_a_twin_study_is_refused():
    study, twin = new_study(), new_study()
    study.ask()
    for use in (lambda q: study.tell(q, None), study.skip, study.undo):
        with pytest.raises(ValueError, match="another study"):
            use(twin.ask())
    assert study.result().duels == 0


def test_a_question_survives_pickle_and_json_but_not_a_swap_of_sides():
    study = new_study()
    first, second, third = study.ask_round()
    assert study.tell(pickle.loads(pickle.dumps(first)), None)
    assert study.tell(sc.Question(**json.loads(json.dumps(dataclasses.asdict(second)))), None)
    assert not study.tell(dataclasses.replace(third, left=third.right, right=third.left), None)


def test_questions_that_went_through_a_table_are_counted():
    study = sc.Study([1, 2, 3], sc.BordaReduction())
    asked = study.ask_round()
    table = pd.DataFrame(asked).astype({"left": int, "right": int})
    for row in range(len(table)):
        question = sc.Question(**table.iloc[row])
        assert question == asked[row] and study.tell(question, question.left)
    assert study.votes()["left"].tolist() == [question.left for question in asked]


@pytest.mark.parametrize("winner", ["left", "tie", "", 0, True, math.nan, ["a"], np.arange(2)])
def test_a_winner_outside_the_pair_is_refused(winner):
    study = sc.Study(["0", "True"], sc.BordaReduction())
    q = study.ask()
    with pytest.raises(ValueError, match="or None for a tie"):
        study.tell(q, winner)
    assert study.ask() == q and study.result().duels == 0


def test_telling_none_explains_itself():
    with pytest.raises(TypeError, match="once the study has ended"):
        new_study().tell(None, "a")


@pytest.mark.parametrize(
    ("items", "algorithm", "seed", "message"),
    [
        (["a"], sc.BordaReduction(), 0, "at least 2"),
        ("abc", sc.BordaReduction(), 0, "single text"),
        (["a", "b", "a"], sc.BordaReduction(), 0, "distinct"),
        (["a", " "], sc.BordaReduction(), 0, "blank"),
        (["a", "a "], sc.BordaReduction(), 0, "look alike"),
        (ITEMS, sc.SECS(k=5), 0, "at most n - 2"),
        (ITEMS, sc.BordaReduction(), -1, "seed"),
    ],
)
def test_bad_settings_are_refused_before_a_file_is_made(tmp_path, items, algorithm, seed, message):
    with pytest.raises(ValueError, match=message):
        sc.Study(items, algorithm, tmp_path / "study.db", seed)
    assert not list(tmp_path.iterdir())


def test_undo_crosses_a_round_and_the_same_next_round_comes_back():
    study = new_study()
    assert study.undo() is None
    *_, slip = answer(study, 3)
    upcoming = study.ask_round()
    assert study.undo() == slip == study.ask()
    assert (study.result().duels, study.result().rounds) == (2, 0)
    assert not study.tell(upcoming[0], None)
    assert study.tell(slip, max(slip.left, slip.right))
    assert study.ask_round() == upcoming


def test_undo_of_a_given_question_spares_other_answers_and_stops_at_a_later_round():
    study = new_study()
    first, second, third = answer(study, 3)
    assert study.undo(second) == second
    assert study.undo(second) is None
    assert study.ask_round() == [second]
    assert answer(study, 2)[0] == second
    assert study.undo(first) is None and study.undo(third) is None
    assert study.result().duels == 4


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, sc.Survey(top=1)], ids=lambda a: a.name)
def test_undo_reopens_a_study_that_has_ended(algorithm):
    study = sc.Study(ITEMS, algorithm, seed=0)
    ended = study.run(min)
    study.undo()
    assert study.result().winner is None and study.result().duels == ended.duels - 1
    assert study.run(min) == ended


def test_an_answer_to_a_withdrawn_question_never_lands_on_its_successor():
    # Change the answers before an elimination, so that later rounds hold other pairs.
    exit_round = new_study().run(min).eliminations["round"][0]
    study = new_study()
    study.run(min, max_duels=3 * exit_round)
    stale = study.ask_round()
    while study.result().rounds >= exit_round - 5:
        study.undo()
    while study.result().rounds < exit_round:
        answer(study, 1, max)
    fresh = study.ask_round()
    changed = set(stale) - set(fresh)
    assert changed and {q.round for q in stale} == {q.round for q in fresh}
    assert not any(study.tell(q, None) for q in changed)


@each_algorithm
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("LLRRTSUA"), st.integers(0, 9)), max_size=60))
def test_any_mix_of_moves_counts_exactly_the_answers_that_stand(algorithm, moves):
    study, kept, seen = sc.Study(ITEMS, algorithm, seed=0), {}, []
    for move, pick in moves:
        owed = study.ask_round()
        if not owed:
            break
        seen.append(q := owed[pick % len(owed)])
        if move == "S":
            study.skip(q)
        elif move == "U":
            assert study.undo() == (kept.popitem()[0] if kept else None)
        elif move == "A":  # an old question again
            old = seen[pick % len(seen)]
            assert study.tell(old, None) == (old in owed)
            if old in owed:
                kept[old] = None
        else:
            kept[q] = {"L": q.left, "R": q.right, "T": None}[move]
            assert study.tell(q, kept[q])

    direct = sc.Study(ITEMS, algorithm, seed=0)
    for q, winner in kept.items():
        [same] = [d for d in direct.ask_round() if (d.round, d.position) == (q.round, q.position)]
        assert direct.tell(same, winner)
    assert direct.result() == study.result() and direct.result().duels == len(kept)
    assert direct.votes().equals(study.votes()) and direct.standings().equals(study.standings())


def test_the_budget_is_for_the_whole_study_and_is_met_exactly():
    study, calls = new_study(), []

    def judge(left, right):
        calls.append((left, right))
        return left

    answer(study, 2)
    for budget, total in [(0, 2), (7, 7), (7, 7), (11, 11)]:
        result = study.run(judge, max_duels=budget)
        assert (result.duels, len(calls) + 2, result.winner) == (total, total, None)
    assert "The budget of 11 comparisons ran out" in repr(result)
    with pytest.raises(ValueError, match="max_duels"):
        study.run(judge, max_duels=-1)


@pytest.mark.parametrize("fault", [TimeoutError, KeyboardInterrupt, ValueError])
def test_a_study_goes_on_after_its_judge_fails(fault):
    study, calls = new_study(), []

    def judge(left, right):
        calls.append((left, right))
        if len(calls) % 50:
            return min(left, right)
        if fault is ValueError:
            return "I cannot say"
        raise fault

    for failures in (1, 2):
        with pytest.raises(fault):
            study.run(judge)
        assert study.result().duels == len(calls) - failures
        assert (study.ask().left, study.ask().right) == calls[-1]
    assert study.run(min) == new_study().run(min)


def test_an_interrupt_halfway_through_an_update_leaves_no_trace(monkeypatch):
    study = new_study()
    rule = study._state._replay.rule
    update = rule.update

    def interrupted(draw, scores):
        update(draw, scores)
        raise KeyboardInterrupt

    monkeypatch.setattr(rule, "update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        study.run(min)
    assert study.run(min) == new_study().run(min)


def test_threads_that_race_count_each_answer_once():
    study = new_study()

    def vote(_):
        counted = 0
        while (q := study.ask()) is not None:
            counted += study.tell(q, min(q.left, q.right))
        return counted

    with ThreadPoolExecutor(4) as pool:
        counted = sum(pool.map(vote, range(4)))
    assert counted == study.result().duels
    assert study.run(min) == new_study().run(min)


def test_awkward_labels_go_through_a_file_a_csv_and_read_votes(tmp_path):
    labels = ["tie", "left", "right", "007", "NA", "=1+1", "'=2", "<b>x</b>", 'a, "b"\nc', "é;"]
    study = sc.Study(labels, sc.BordaReduction(), tmp_path / "study.db", 0)
    rng, wins = random.Random(0), np.zeros((10, 10))

    def judge(left, right):
        score = rng.choice([0, 0.5, 1])
        wins[labels.index(left), labels.index(right)] += score
        wins[labels.index(right), labels.index(left)] += 1 - score
        return {0: right, 0.5: None, 1: left}[score]

    study.run(judge, max_duels=400)
    sc.Study.open(tmp_path / "study.db").export(tmp_path / "votes.csv")
    cells = pd.read_csv(tmp_path / "votes.csv", dtype=str, keep_default_na=False)
    assert not cells["left"].str.startswith("=").any()

    P = sc.read_votes(tmp_path / "votes.csv")
    assert sorted(P.labels) == sorted(labels)
    order = np.ix_(*[[P.index(label) for label in labels]] * 2)
    assert (np.asarray(P) * P.counts)[order] == pytest.approx(wins)


@pytest.mark.parametrize("target", ["study.csv", "other.db"])
def test_export_never_writes_over_a_study(tmp_path, target):
    study = new_study(tmp_path / "study.csv")
    new_study(tmp_path / "other.db")
    with pytest.raises(ValueError, match=r"\.csv file other than"):
        study.export(tmp_path / target)
    assert sc.Study.open(tmp_path / target).labels == tuple(ITEMS)
