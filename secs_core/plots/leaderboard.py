"""Scores with their intervals, best first."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from secs_core.markup import rank_range, short_labels
from secs_core.plots.style import GREY, WINNER, has_font, literal, new_figure

SHOWN = 40


def leaderboard_figure(table: pd.DataFrame) -> Figure:
    """Each item's score, its interval and its range of ranks, from a result's `leaderboard()`."""
    top = table.head(SHOWN)
    alt = "The Borda scores of the top items, best first, with any intervals and ranges of ranks."
    figure, axes = new_figure(size=(7, 1.4 + 0.21 * len(top)), alt=alt)
    draw_leaderboard(axes, top)
    if len(table) > SHOWN:
        axes.set_xlabel(f"{axes.get_xlabel()}; the top {SHOWN} of {len(table):,}")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def draw_leaderboard(axes: Axes, table: pd.DataFrame) -> None:
    """The same on axes of your own. Only the columns `item` and `estimate` are needed."""
    rows = np.arange(len(table))
    if "best_rank" in table:
        table = table.assign(**{"could be best": table["best_rank"] == 1})
        ranks = axes.secondary_yaxis("right")
        rank_labels = map(rank_range, table["best_rank"], table["worst_rank"], strict=True)
        ranks.set_yticks(rows, list(rank_labels))
        ranks.set_ylabel("possible ranks")
    if "could be best" in table:
        ahead, names = table["could be best"].to_numpy(bool), ("could be best", "ruled out")
    else:
        ahead, names = (
            np.isclose(table["estimate"], table["estimate"].max(), 0, 1e-12),
            ("best", "the rest"),
        )
    for chosen, colour, marker, name in zip(
        (ahead, ~ahead), (WINNER, GREY), "Do", names, strict=True
    ):
        if chosen.any():
            part = table[chosen]
            axes.plot(part["estimate"], rows[chosen], marker, color=colour, ms=5, label=name)
            if "low" in table:
                axes.hlines(rows[chosen], part["low"], part["high"], color=colour, lw=1.4)
    axes.axvline(0.5, color=GREY, lw=0.8, zorder=1)
    labels = enumerate(short_labels(list(table["item"]), 46).values(), 1)
    axes.set_yticks(
        rows, [literal(x) if has_font(x) else f"(row {i} of the table)" for i, x in labels]
    )
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel="Borda score")
