from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from secs_core.plots.costs import draw_costs, draw_costs_by_k, draw_level, log_x, short_count
from secs_core.plots.style import new_figure, to_png

ROWS = pd.DataFrame(
    [[20, 100, 90, 110, 3, 0], [20, 400, 350, 450, 0, 0], [20, 990, 900, 1080, 0, 7]],
    index=[1, 2, 5],
    columns=["trials", "duels", "low", "high", "wrong", "unfinished"],
)


def texts(axes):
    return [text.get_text() for text in axes.texts]


def test_means_intervals_and_faults_are_drawn_where_they_belong():
    _, axes = new_figure()
    draw_costs(axes, ROWS, "SECS", ms=9)
    line, _, (bars,) = axes.containers[0]
    assert np.array_equal(line.get_xydata(), [[1, 100], [2, 400], [5, 990]])
    assert np.array_equal([bar[:, 1] for bar in bars.get_segments()], ROWS[["low", "high"]])
    marks = {mark.get_label(): mark.get_offsets().tolist() for mark in axes.collections[1:]}
    assert marks == {"wrong runs": [[1, 100]], "runs out of budget": [[5, 990]]}
    assert texts(axes) == ["3/20", "7/20"]


def test_each_fault_has_one_legend_entry_and_labels_stay_text():
    figure, axes = new_figure()
    draw_costs(axes, ROWS, "SECS", r"$\nonsense$")
    draw_costs(axes, ROWS, "BR")
    keys = [text.get_text() for text in axes.legend().get_texts()]
    assert sorted(keys) == ["BR", r"\$\nonsense\$", "runs out of budget", "wrong runs"]
    assert to_png(figure)


def test_a_level_reports_its_faults():
    _, axes = new_figure()
    draw_level(axes, ROWS.loc[5], "BR")
    assert texts(axes) == ["BR: 7 unfinished"]


def test_only_clear_savings_are_labelled():
    _, axes = new_figure()
    draw_costs_by_k(axes, ROWS.loc[5], ROWS)
    assert [text for text in texts(axes) if "×" in text] == ["9.9×", "2.5×"]


@pytest.mark.filterwarnings("error")
def test_one_trial_has_no_interval_but_still_draws():
    rows = ROWS.assign(trials=1, low=np.nan, high=np.nan)
    figure, axes = new_figure()
    draw_costs_by_k(axes, rows.loc[5], rows)
    assert to_png(figure)
    assert axes.get_ylim()[0] < 100 < 990 < axes.get_ylim()[1]


def test_short_counts():
    assert list(map(short_count, [500, 2e4, 1.5e6, 1e12])) == ["500", "20 k", "1.5 M", "1,000 bn"]


def test_a_whisker_reaches_the_whole_way_down():
    summary = {"trials": 3, "duels": 1000, "low": 5, "high": 1995, "wrong": 0, "unfinished": 0}
    _, axes = new_figure()
    draw_costs(axes, pd.DataFrame([summary], [10]), "SECS")
    [whisker] = axes.collections[0].get_segments()
    assert list(whisker[:, 1]) == [5, 1995]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([300, 1000, 3000], ["300", "1 k", "3 k"]),
        ([100, 1000, 1100, 1200, 30_000], ["100", "1 k", "30 k"]),
        ([0.2, 0.05, 0.051], ["0.05", "0.2"]),
    ],
)
def test_only_ticks_that_would_collide_are_left_out(values, names):
    figure, axes = new_figure(size=(3.5, 3))
    log_x(axes, values, "budget")
    figure.draw_without_rendering()
    labels = axes.get_xticklabels()
    assert [label.get_text() for label in labels] == names
    assert all(a.get_window_extent().x1 < b.get_window_extent().x0 for a, b in pairwise(labels))
