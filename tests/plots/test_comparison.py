from io import BytesIO

import pandas as pd
import pytest
from own_algorithms import typed

import secs_core as sc
from secs_core import plots

P, knockout = sc.borda_vs_condorcet(5, 0.1), typed()
ALGORITHMS = [sc.Betting(), knockout(5), knockout(9), sc.baselines.savage()]


@pytest.fixture(scope="module")
def table():
    return sc.sweep({r"$\oops$": P}, ALGORITHMS, 10, max_duels=[100, 30_000], progress=False)


def test_errors_against_budget_judge_each_by_its_own_winner(table, caplog):
    figure = plots.budget_figure(table)
    lines = {line.get_label(): line for line in figure.axes[0].lines}
    assert list(lines)[1:3] == ["knockout(repeats=5) (Borda)", "knockout(repeats=9) (Borda)"]
    savage = table[table["algorithm"] == "savage"].groupby("max_duels")["leader"]
    expected = savage.apply(lambda leaders: (leaders != 1).mean())
    assert list(lines["savage (Condorcet)"].get_ydata()) == list(expected) != [0, 0]
    assert len({line.get_color() for line in lines.values()}) == 3
    figure.suptitle(r"$\mathcal{O}(n) \star$")
    figure.savefig(pdf := BytesIO(), format="pdf")
    assert not caplog.records
    assert b"/Type3" not in pdf.getvalue() and b"/FontFile2" in pdf.getvalue()


def test_the_other_comparisons_take_any_algorithm(table):
    summary = table.groupby(["matrix", "settings"])[list(table)].apply(sc.summarise)
    name = table["matrix"][0]
    costs = plots.comparison_figure(summary, pd.Series({name: 100.0}), 0.1)
    edges = plots.edge_figure(summary, {name: ("toy", 5, 0.1)}, ALGORITHMS)
    for figure in costs, edges:
        drawn = [bars.lines[0] for bars in figure.axes[0].containers]
        assert len(drawn) == 4 and len({line.get_color() for line in drawn}) == 3
        assert plots.style.to_png(figure).startswith(b"\x89PNG")


def test_trials_can_have_any_label():
    trials = sc.run_trials(sc.p1(4), typed()(), 3, progress=False)
    figure = plots.trials_figure({"knockout": trials, "$5 or $6": trials})
    names = [tick.get_text().splitlines()[0] for tick in figure.axes[0].get_yticklabels()]
    assert names == ["knockout", r"\$5 or \$6"]


def test_runs_that_were_cut_off_are_neither_cheap_nor_right():
    summaries = pd.DataFrame(
        [[30, 500, 500, 500, 0, 30], [30, 200, 150, 250, 5, 10], [30, 100, 90, 110, 0, 0]],
        pd.MultiIndex.from_product([["teas"], ["SECS", "BR", "Betting"]]),
        ["trials", "duels", "low", "high", "wrong", "unfinished"],
    )
    cost, errors = plots.comparison_figure(summaries, pd.Series({"teas": 100}), 0.1).axes
    notes = {note.get_text(): note.xy[0] for note in cost.texts}
    assert notes == {"30/30 out of budget": 5, "10/30 out of budget": 2}
    rates = [line.get_xdata()[0] for line in errors.lines[:3]]
    assert rates == pytest.approx([float("nan"), 5 / 20, 0], nan_ok=True)
    highs = [bars.get_segments()[0][1, 0] for bars in errors.collections]
    assert highs == pytest.approx([1, 0.687, 0.116], abs=0.001)


def test_the_courses_other_figures_of_costs_mark_runs_that_were_cut_off():
    trials = sc.run_trials(P, sc.Betting(), 4, max_duels=5, progress=False)
    study = plots.study_figure(P, sc.simulate(P, sc.Betting(), max_duels=5), trials)
    keys = {key.get_text() for key in study.legends[0].get_texts()}
    assert {"4 out of budget", "this study, cut off"} <= keys

    costs = pd.DataFrame({(name, 5): sc.summarise(trials) for name in ("BR", "SECS")}).T
    figure = plots.logarithms_figure(costs, pd.DataFrame({"BR": 9, "SECS": 9}, [5]))
    assert [note.get_text() for axes in figure.axes for note in axes.texts] == ["4/4", "4/4"]
