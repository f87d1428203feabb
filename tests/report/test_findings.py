"""The findings, and the tables and figures behind them, on ordinary and awkward matrices."""

import re

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core import report
from secs_core.experiments import trials
from secs_core.plots.style import to_png
from secs_core.report import Forecast, load_evidence, ranking_figure, readable, sparsity_by_k
from secs_core.report.evidence import Evidence

FORECAST = Forecast.of("1e-1", "[0.2]", 5, 3, 50_000, 0)


def verdict(P):
    return report.short_answer(Evidence(P, "file", "votes", {})).paragraphs[0]


def test_the_verdict_follows_the_evidence():
    truth = sc.bradley_terry([3, 2, 1], list("abc"))
    few, many = (sc.PreferenceMatrix(truth, counts=np.full((3, 3), n)) for n in (10, 1000))
    assert verdict(few) == "'a' leads, but that may be luck."
    assert verdict(many) == "'a' is the best item."
    assert verdict(truth) == "'a' leads."
    assert verdict(sc.bradley_terry([2, 2, 1])) == "There is a tie at the top."


def test_both_winners_are_named_where_they_differ():
    text = repr(report.head_to_head(load_evidence("dublin_north").P))
    assert text.startswith("'Michael Kennedy F.F.' beats every") and "Yet 'Trevor Sargent" in text


def test_the_assumption_holds_on_p1_and_fails_on_the_decoy():
    def finding(P):
        return repr(report.assumption(P, sparsity_by_k(P), 1))

    assert "holds at k = 1" in finding(sc.p1(20)) and "wrong" not in finding(sc.p1(20))
    assert "does not hold" in finding(sc.decoy()) and "pick the wrong item" in finding(sc.decoy())
    assert "at least three" in finding(sc.bradley_terry([2, 1]))
    assert "a single best" in finding(sc.bradley_terry([2, 2, 1]))


def test_costs_are_those_of_the_simulator():
    P = sc.bradley_terry([3, 1])
    costs = FORECAST.votes_needed(P)
    assert costs.index.tolist() == ["Betting", "Betting", "TopTwo", "BR"]
    runs = sc.run_trials(P, sc.BordaReduction(), trials=3, progress=False)
    assert costs.loc["BR", "votes"] == round(runs["duels"].mean())


def test_no_trial_is_run_twice(monkeypatch):
    seen, real = [], trials.run_trial

    def run_trial(P, algorithm, seed, trial, *rest):
        seen.append((algorithm, trial))
        return real(P, algorithm, seed, trial, *rest)

    monkeypatch.setattr(trials, "run_trial", run_trial)
    costs = FORECAST.votes_needed(sc.bradley_terry([3, 1]), n_jobs=2)
    assert len(seen) == len(set(seen)) == costs["trials"].sum() == 12


@pytest.mark.parametrize(
    ("second", "note", "opening"),
    [(2, "a tie", "With a tie"), (1.9999, "unfinished", "Betting did not")],
)
def test_a_tie_or_a_spent_budget_is_never_shown_as_a_cost(second, note, opening):
    P = sc.bradley_terry([2, second, 1])
    costs = Forecast.of(1e-3, [0.2], 5, 3, 50_000, 0).votes_needed(P)
    exact = costs[(costs["tolerance"] == 0) & (costs.index != "SECS")]
    assert exact["votes"].isna().all() and exact["note"].str.contains(note).all()
    assert costs["votes"].iloc[0] > 0
    assert repr(report.price(costs, FORECAST, P)).startswith(opening)


def test_labels_stay_text():
    P = sc.bradley_terry([3, 2, 1], ["<b>x</b>", r"$5 or \oops $6", "_z"])
    html = report.short_answer(Evidence(P, "<i>.csv", "matrix", {}))._repr_html_()
    assert "&lt;b&gt;x" in html and "<i>" not in html and "mathjax_ignore" in html
    assert to_png(ranking_figure(Evidence(P, "file", "matrix", {}).ranking())).startswith(
        b"\x89PNG"
    )


def answer(rows, **options):
    P = sc.read_votes(pd.DataFrame(rows, columns=["left", "right", "winner", "count"]), **options)
    return report.short_answer(Evidence(P, "v.csv", "votes", options))


def test_a_liking_for_one_side_is_noted_and_can_overrule_the_verdict():
    blind = answer([("a", "b", "left", 60)])
    assert "left side won 60 of 60" in repr(blind) and "is the best item" not in repr(blind)
    fixed = answer([("b", "a", "right", 80), ("b", "a", "left", 20)])
    assert fixed.paragraphs[0] == "'a' leads, but perhaps only because of its side."
    rows = [("a", "b", "left", 95), ("a", "b", "right", 5), ("b", "a", "left", 50)]
    shuffled = answer([*rows, ("b", "a", "right", 50)])
    assert shuffled.paragraphs[0] == "'a' is the best item." and "145 of 200" in repr(shuffled)
    assert "side won" not in repr(answer([("a", "b", "left", 90), ("b", "a", "right", 80)]))


def test_the_answer_ends_with_a_next_step_that_suits_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settled = answer([("a", "b", "left", 90), ("b", "a", "right", 80)])
    assert settled.paragraphs[-1].startswith("Next: use 'a'")
    P = sc.load_dataset("football")
    unsettled = report.short_answer(load_evidence("football"), 0.2)
    assert unsettled.paragraphs[-1].startswith("Next: run a survey")
    exec(repr(unsettled).splitlines()[-1].strip(), scope := {"sc": sc, "P": P})
    assert scope["study"].algorithm == sc.Survey(0.2, 0.1, top=1)


def test_the_advised_survey_is_counted_in_people_and_is_given_no_history():
    found = report.short_answer(load_evidence("football"), report_dir="out")
    assert re.search(r"roughly \d+ people", found.paragraphs[-1])
    assert found.command.startswith("secs vote") and "--history" not in found.command


def test_more_items_than_a_survey_takes_get_a_study_of_duels():
    P = sc.PreferenceMatrix(sc.bradley_terry(range(1, 202)), counts=np.ones((201, 201)))
    command = report.short_answer(Evidence(P, "v.csv", "votes", {}), report_dir="out").command
    assert "--history" in command


@pytest.mark.parametrize("name", ["tshirts", "dublin_north", "football"])
def test_the_people_forecast_are_near_those_that_a_survey_needs(name):
    P, survey = sc.load_dataset(name), sc.Survey(tolerance=0.1, top=1)
    needed = sc.run_trials(P, survey, trials=5, progress=False)["rounds"].mean()
    advice = repr(report.short_answer(report.load_evidence(name)))
    said = int(re.search(r"roughly ([0-9,]+) people", advice)[1].replace(",", ""))
    assert needed / 2 < said < 2 * needed


def of_scores(rows, better="higher"):
    P = sc.read_scores(pd.DataFrame(rows, columns=["tea", "milk"]), better=better)
    return Evidence(P, "s.csv", "scores", {"better": better})


def test_scores_are_told_of_inputs_and_how_many_would_settle_the_lead():
    rows = [(0.9, 0.8)] * 60 + [(0.7, 0.75)] * 40
    found = report.short_answer(evidence := of_scores(rows[::2]), report_dir="out")
    assert not found.command and "vote" not in f"{found} {report.legend(evidence)}"
    assert "means disagree" not in repr(found)
    more = int(re.search(r"about (\d+) more would settle", repr(found))[1])
    assert 50 < more < 75  # 60 to 40 is on the very edge of the sign test
    assert "No more inputs" in repr(report.short_answer(of_scores(rows * 2)))
    assert "too few" in report.short_answer(of_scores(rows[:3])).paragraphs[-1]
    assert "stay level" in repr(report.short_answer(of_scores(rows[20:])))


@pytest.mark.parametrize(("better", "by_mean"), [("higher", "'milk'"), ("lower", "'tea'")])
def test_a_mean_that_names_another_leader_is_pointed_out(better, by_mean):
    evidence = of_scores([(0.6, 0.5)] * 3 + [(0.2, 0.9)], better)
    assert f"The means disagree: {by_mean} has the best" in repr(report.short_answer(evidence))
    shown = readable(evidence.ranking()).set_index("item")
    assert shown["mean"].to_dict() == pytest.approx({"tea": 0.5, "milk": 0.6})


def test_a_doubt_comes_before_the_verdict_and_weakens_it(tmp_path):
    (tmp_path / "v.csv").write_text("winner,loser,x\n" + "a,b,1\n" * 50 + "b,a,0\n" * 5)
    text = repr(report.short_answer(load_evidence(tmp_path / "v.csv"), report_dir="out"))
    assert text.index("--ties x=1") < text.index("Check the warning") < text.index("best item")


@pytest.mark.parametrize("unmet", [0, np.nan], ids=["counts", "probabilities"])
def test_no_condorcet_winner_rests_on_a_pair_that_never_met(unmet):
    win, loss = (8, 2) if unmet == 0 else (0.8, 0.2)
    P = sc.read_matrix([[0, win, unmet], [loss, 0, win], [unmet, loss, 0]], fill="bradley-terry")
    assert sc.condorcet_winner(P) == 0
    assert repr(report.head_to_head(P)).startswith("The data cannot say whether")


def test_of_several_that_never_lost_the_best_is_named():
    votes = [("new", "good")] + [("old", x) for x in "xy"] * 2 + [("good", x) for x in "xy"] * 9
    P = sc.read_votes(votes + [(x, "old") for x in "xy"], fill="bradley-terry")
    assert "'new' won against each of the 1 that it met" in repr(report.head_to_head(P))


def test_three_votes_give_no_forecast_in_bold():
    P = sc.read_votes([("a", "b"), ("a", "b"), ("b", "a")])
    assert (
        report.price(FORECAST.votes_needed(P), FORECAST, P)
        .paragraphs[0]
        .startswith("There are too few")
    )


def test_a_large_field_gets_fewer_trials_and_no_top_two():
    costs = Forecast.of(0.1, [], 5, 4, 10**6, 0).votes_needed(sc.bradley_terry([99] + [1] * 299), 2)
    assert costs["trials"].to_dict() == {"Betting": 1, "BR": 1, "SECS": 1}


@pytest.mark.filterwarnings("error")
def test_the_chart_tells_long_labels_apart_and_needs_no_font():
    labels = ["x" * 60 + "-405B", "x" * 60 + "-70B", "文心一言", "通义千问"]
    P = sc.bradley_terry([4, 5, 3, 2], labels[::-1])
    figure = ranking_figure(Evidence(P, "file", "matrix", {}).ranking())
    ticks = [tick.get_text() for tick in figure.axes[0].get_yticklabels()]
    assert ticks[:2] == ["(row 1 of the table)", "(row 2 of the table)"]
    assert ticks[2].endswith("-70B") and ticks[3].endswith("-405B")
    assert to_png(figure)
