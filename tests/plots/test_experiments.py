import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.plots import experiments
from secs_core.plots.alpha import curves_figure, draw_alpha_curves
from secs_core.plots.style import to_png


def summaries(index, duels, wrong=0):
    duels = np.asarray(duels, dtype=float)
    columns = {"duels": duels, "low": 0.9 * duels, "high": 1.1 * duels}
    return pd.DataFrame({"trials": 10, **columns, "wrong": wrong, "unfinished": 0}, index=index)


def test_figure_3_states_the_slopes_errors_and_saving_of_its_data():
    ns = np.array([10, 20, 40])
    figure = experiments.growth_figure(summaries(ns, ns**2.5), summaries(ns, ns**1.5, 1), "")
    axes = figure.axes[0]
    keys = [text.get_text() for text in axes.get_legend().get_texts()]
    assert "Borda reduction (BR): slope 2.50, 0 of 30 runs wrong" in keys
    assert "SECS: slope 1.50, 3 of 30 runs wrong" in keys
    assert "40 times\nfewer" in [text.get_text() for text in axes.texts]


def test_one_size_has_no_slope():
    assert np.isnan(experiments.fitted_slope(pd.Series({10: 5.0})))


def test_figure_4_has_a_panel_for_each_table_under_its_literal_name():
    panel = summaries([0], [100]).loc[0], summaries([1, 2], [50, 100])
    figure = experiments.sparsity_figure(dict.fromkeys(["a", "b", "c", r"$\no$"], panel), "")
    assert [axes.get_title() for axes in figure.axes] == ["a", "b", "c", r"\$\no\$"]
    assert to_png(figure)


def test_copies_keep_their_order():
    versions = ["exact", "2", "10"]
    index = pd.MultiIndex.from_product([["t"], versions, [0, 1]], names=["table", "matrix", "k"])
    axes = experiments.copies_figure(summaries(index, range(1, 7))).axes[0]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == versions
    assert [list(bars[0].get_ydata()) for bars in axes.containers] == [[1, 3, 5], [2, 4, 6]]


def test_curves_show_a_sample_and_need_a_table():
    figure = curves_figure(draw_alpha_curves, {"P1": sc.p1(50)}, rivals=7)
    assert len(figure.axes[0].collections[0].get_segments()) == 7
    with pytest.raises(ValueError, match="at least one table"):
        curves_figure(draw_alpha_curves, {})
