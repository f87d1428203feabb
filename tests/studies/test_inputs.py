"""A study on a test set uses each input once."""

import random
import threading
import time
from collections import Counter

import pandas as pd
import pytest

import secs_core as sc
from secs_core.algorithms.catalogue import SHIPPED
from secs_core.report import load_evidence
from secs_core.report.answer import short_answer

ITEMS, INPUTS = list("abcd"), [f"q{i}" for i in range(30)]


class Judge:
    """Has a fixed verdict on each pair and input, and notes what it is asked."""

    def __init__(self, seconds=0.0):
        self.asked, self.seconds = [], seconds

    def __call__(self, left, right, input):
        self.asked.append(subject := (*sorted([left, right]), input))
        time.sleep(self.seconds)
        return random.Random(str(subject)).choice([*sorted([left, right]), None])

    @property
    def repeats(self):
        return len(self.asked) - len(set(self.asked))


def new_study(algorithm=None, path=None, seed=0, **options):
    return sc.Study(ITEMS, algorithm, path, seed, **{"inputs": INPUTS} | options)


@pytest.mark.parametrize("workers", [1, 8])
@pytest.mark.parametrize("name", SHIPPED)
def test_each_input_serves_one_bet_even_across_a_restart(name, workers, tmp_path):
    settings = {"k": 1} if name in ("SECS", "algorithm_1") else {}
    settings |= {"max_duels": 300} if SHIPPED[name]().needs_budget else {}
    judge, path = Judge(0.001), tmp_path / "s.db"
    assert new_study(SHIPPED[name](**settings), path).run(judge, 10, workers).duels == 10
    result = (study := sc.Study.open(path)).run(judge, 300, workers)
    each = 6 if name == "Survey" else 1
    assert Counter(about for *_, about in judge.asked) == dict.fromkeys(INPUTS, each)
    assert (result.calls, result.sources) == (30 * each, 30) and judge.repeats == 0
    assert study.ask() is study.ask("ann") is None and study.ask_many(5) == [] and not study.ended
    assert result.summary.startswith("The inputs ran out") and "like them" in result.summary


def test_the_default_is_a_survey_whose_inputs_are_shuffled_by_the_seed():
    def order(seed):
        return [q.input for q in new_study(seed=seed).ask_many(1000)][::6]

    assert new_study().algorithm == sc.Survey(top=1)
    assert order(1) == order(1) != order(2) != INPUTS and sorted(order(2)) == sorted(INPUTS)
    assert sc.Study(range(201), inputs=INPUTS).algorithm == sc.Betting()


def test_history_is_left_out_of_the_default_survey_with_a_warning():
    (old := sc.Study(ITEMS)).run(min, 5)
    with pytest.warns(UserWarning, match="history cannot help"):
        new_study(history=old)


def test_the_last_inputs_count_though_they_do_not_fill_a_round():
    result = sc.Study(range(40), sc.Ranking(), inputs=INPUTS[:7]).run(Judge())
    assert result.counted == 7


def test_runs_on_two_handles_share_the_inputs(tmp_path):
    new_study(path=tmp_path / "s.db")
    judge, handles = Judge(0.005), [sc.Study.open(tmp_path / "s.db") for _ in range(2)]
    runs = [threading.Thread(target=study.run, args=(judge, 500, 4)) for study in handles]
    for action in threading.Thread.start, threading.Thread.join:
        list(map(action, runs))
    assert judge.repeats == 0 and handles[0].result().duels == 180


@pytest.mark.parametrize("algorithm", [sc.Survey(), sc.Betting(), sc.BordaReduction()], ids=repr)
def test_a_batch_holds_what_is_owed_and_then_new_questions(algorithm):
    study = new_study(algorithm)
    batch = study.ask_many(20)
    assert len(batch) == (3 if algorithm.name == "BR" else 20) and study.ask_many(20) == batch
    assert all(study.tell(q, None) for q in batch[2:])
    assert study.ask_many(5)[:2] == batch[:2] and study.ask_many(0) == []
    with pytest.raises(ValueError, match="count must be"):
        study.ask_many(10**9)


def test_a_few_batches_end_a_survey():
    study, trips = sc.Study(ITEMS, inputs=range(1000), seed=0), 0
    while batch := study.ask_many(100):
        trips += all(study.tell(q, min(q.left, q.right)) for q in reversed(batch))
    assert study.result().label == "a" and trips <= 3


def test_a_study_without_inputs_has_none():
    study = sc.Study(ITEMS)
    assert study.ask().input is None and "input" not in study.votes()
    assert (study.run(min, 9).calls, study.result().sources) == (9, None)


@pytest.mark.parametrize("algorithm", [sc.Survey(), sc.Betting()], ids=repr)
def test_an_undo_asks_the_same_input_again(algorithm):
    study = new_study(algorithm)
    study.run(Judge())
    last = study.votes()["input"].iloc[-1]
    assert study.undo().input == last == study.ask().input and study.run(Judge()).guarantee


@pytest.mark.parametrize("form", ["study", "file", "export", "votes", "labels", "swapped"])
def test_a_fifth_item_costs_only_its_own_pairs(tmp_path, form):
    old, judge = new_study(sc.Survey(1e-9), tmp_path / "old.db"), Judge()
    old.run(judge, workers=32)  # many answers to a commit
    old.export(tmp_path / "old.csv")
    votes = old.votes()
    labels = votes.assign(winner=[getattr(v, v.winner, "tie") for v in votes.itertuples()])
    reuse = {
        "study": old,
        "file": tmp_path / "old.db",
        "export": str(tmp_path / "old.csv"),
        "votes": votes,
        "labels": labels[["input", "left", "right", "winner"]].rename(columns=str.title),
        "swapped": labels.drop(columns="round").rename(columns={"left": "right", "right": "left"}),
    }[form]
    wider, fresh = (
        sc.Study(list("edcba"), sc.Survey(1e-9), seed=1, inputs=INPUTS[::-1], reuse=each)
        for each in (reuse, None)
    )
    assert wider.result().duels == 0
    result = wider.run(judge, workers=3)
    assert (result.calls, result.duels, judge.repeats) == (120, 300, 0)
    assert result.bounds == pytest.approx(fresh.run(Judge()).bounds)
    assert sc.Study(list("abcde"), inputs=INPUTS, reuse=wider).run(judge).calls == 0


def verdicts(left="a", right="b", **columns):
    return pd.DataFrame({"left": left, "right": right, "input": INPUTS[:1], **columns})


@pytest.mark.parametrize("column, share", [("share", 0.75), ("winner", 0.75), ("share", "0,75")])
def test_a_graded_verdict_is_reused_on_either_side_and_only_by_a_survey(column, share):
    for seed in range(4):
        study = sc.Study(["a", "b"], seed=seed, inputs=["q0"], reuse=verdicts(**{column: share}))
        assert study.run(Judge()).estimates == (0.75, 0.25)
    with pytest.raises(ValueError, match=r"sc\.Survey"):
        new_study(sc.Betting(), reuse=verdicts(**{column: share}))


def test_reused_verdicts_whose_sides_were_fixed_are_said_to_be():
    table = pd.DataFrame({"left": "a", "right": "b", "input": INPUTS, "winner": "a"})
    fixed = sc.Study(["a", "b"], inputs=INPUTS, reuse=table).run(Judge())
    table.loc[::2, ["left", "right"]] = "b", "a"
    mixed = sc.Study(["a", "b"], inputs=INPUTS, reuse=table).run(Judge())
    assert "'a' mostly on one side" in fixed.summary and "one side" not in mixed.summary
    assert "6 came from `reuse`" in mixed.summary


def test_a_liking_for_a_side_is_still_told_when_its_verdicts_are_reused():
    def judge(left, right, about):
        return None if int(about) % 2 else left

    first = sc.Study(["a", "b"], seed=0, inputs=range(100))
    results = [first.run(judge)]
    results.append(sc.Study(["a", "b"], seed=1, inputs=range(100), reuse=first).run(judge))
    assert results[1].calls == 0
    assert all("The left side took 100% of the wins" in result.summary for result in results)


def test_an_export_is_reused_though_an_item_is_called_tie(tmp_path):
    first = sc.Study(["tie", "scarf"], inputs=range(4))
    first.run(lambda *_: None)
    first.export(tmp_path / "votes.csv")
    again = sc.Study(first.labels, inputs=range(4), reuse=tmp_path / "votes.csv").run(min)
    assert (again.calls, again.estimates) == (0, (0.5, 0.5))


def test_fixed_sides_prove_nothing_once_the_judge_is_seen_to_favour_a_side():
    table = pd.DataFrame({"left": "a", "right": "b", "input": INPUTS, "winner": "a"})

    def run(judge):
        study = sc.Study(["a", "b", "c"], sc.Survey(), seed=0, inputs=INPUTS, reuse=table)
        return study.run(judge, until=lambda result: False)

    biased, fair = run(lambda left, right, _: left), run(lambda left, right, _: min(left, right))
    assert biased.guarantee is None and "did not have random sides" in biased.summary
    assert fair.guarantee and fair.label == "a"


def test_reuse_cannot_hide_voters_who_voted_twice():
    study = new_study(sc.Betting())
    for voter in "ann", "bob", "ann":
        study.tell(study.ask(voter), None)
    for source in study, study.votes():
        with pytest.raises(ValueError, match="more than one input"):
            new_study(reuse=source)


@pytest.mark.parametrize(
    "table, message",
    [
        (verdicts(), "needs the columns"),
        (verdicts(winner="c"), "'c' does not say who won"),
        (verdicts(winner=1), "'1' does not say who won"),
        (verdicts(share=70), "'70' does not say who won"),
        (verdicts("right", "a", winner="right"), "'right' does not say who won"),
    ],
)
def test_an_unclear_table_of_verdicts_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        new_study(reuse=table)


@pytest.mark.parametrize(
    "winners, words", [([None], "count as ties"), (["a", "b"], "contradict an earlier one")]
)
def test_a_doubtful_table_of_verdicts_gets_a_warning(winners, words):
    with pytest.warns(UserWarning, match=words):
        new_study(reuse=pd.concat(verdicts(winner=winner) for winner in winners))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"inputs": "q1"}, "a list of labels"),
        ({"inputs": 7}, "a list of labels"),
        ({"inputs": []}, "from 1 to 1,000,000"),
        ({"inputs": iter(int, 1)}, "from 1 to 1,000,000"),
        ({"inputs": [1, "1"]}, "distinct"),
        ({"inputs": ["q", None]}, "every input needs a label"),
        ({"inputs": ["q1", "q1 "]}, "look alike"),
        ({"inputs": None, "reuse": sc.Study(ITEMS, inputs=INPUTS)}, "in both studies"),
        ({"reuse": sc.Study(ITEMS)}, "in both studies"),
    ],
)
def test_bad_inputs_make_no_file(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        new_study(path=tmp_path / "s.db", **options)
    assert not list(tmp_path.iterdir())


def test_reusing_nothing_is_said():
    with pytest.warns(UserWarning, match="no verdict on these items"):
        new_study(reuse=new_study())


def test_the_export_and_the_report_show_the_inputs(tmp_path):
    study = new_study(path=tmp_path / "s.db", inputs=["=1+1", "<b>"])
    study.run(lambda *_: 0.25)
    for _ in range(2):
        study.export(tmp_path / "votes.csv")
    text = (tmp_path / "votes.csv").read_text("utf-8-sig")
    assert text.startswith("left,right,winner,round,input,share") and ",=1+1" not in text
    assert load_evidence(tmp_path / "votes.csv").is_export
    again = new_study(inputs=study.inputs, reuse=tmp_path / "votes.csv").run(Judge())
    assert again.calls == 0 and again.estimates == study.result().estimates
    page = short_answer(load_evidence(tmp_path / "s.db"))._repr_html_()
    assert "cover 2 inputs" in page and "&lt;b&gt;" in page
