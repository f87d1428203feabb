"""The course's experiments on cost, among them the paper's Figures 3 and 4."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from secs_core.maths.intervals import error_interval, fitted_slope
from secs_core.plots.costs import (
    ARMS,
    draw_costs,
    draw_costs_by_k,
    draw_costs_by_n,
    log_x,
    mark_faults,
)
from secs_core.plots.style import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    NAMESAKES,
    new_figure,
    one_legend,
    panel_grid,
    short_label,
)


def growth_figure(br: pd.DataFrame, secs: pd.DataFrame, title: str) -> Figure:
    """Figure 3, from summaries indexed by n: both costs, their slopes and the saving."""
    alt = "Mean duels of BR and SECS against the number of arms, on logarithmic axes."
    figure, axes = new_figure(size=(7.5, 4.8), alt=alt)
    ns = br.index.to_numpy()
    for name, rows, power, ideal in [("BR", br, 2, "$n^2$"), ("SECS", secs, 1, "$n$")]:
        full_name = "Borda reduction (BR)" if name == "BR" else name
        slope = f": slope {fitted_slope(rows['duels']):.2f}" if len(ns) > 1 else ""
        tally = f"{rows['wrong'].sum():.0f} of {rows['trials'].sum():.0f} runs wrong"
        draw_costs(axes, rows, name, f"{full_name}{slope}, {tally}", linewidth=2)
        guide = rows["duels"].iloc[0] * (ns / ns[0]) ** power
        axes.plot(ns, guide, color=COLOURS[name], linestyle=":", linewidth=1.2)
        _beside(axes, f"∝ {ideal}", (ns[-1], guide[-1]), color=COLOURS[name], va="top")
    ends = br["duels"].iloc[-1], secs["duels"].iloc[-1]
    if ends[0] > 2 * ends[1]:
        arrow = {"arrowstyle": "<->", "color": INK, "shrinkA": 7, "shrinkB": 7}
        axes.annotate("", (ns[-1], ends[0]), (ns[-1], ends[1]), arrowprops=arrow)
        saving = f"{ends[0] / ends[1]:.0f} times\nfewer"
        _beside(axes, saving, (ns[-1], math.sqrt(math.prod(ends))), va="center", weight="bold")
    log_x(axes, ns, ARMS)
    axes.set(
        title=title, xlim=(ns[0] / 1.08, ns[-1] * 1.4), ylabel="mean duels, with 95% intervals"
    )
    axes.set_ylim(top=1.6 * axes.get_ylim()[1])
    axes.legend(loc="upper left")
    return figure


def sparsity_figure(costs: Mapping[str, tuple[pd.Series, pd.DataFrame]], title: str) -> Figure:
    """Figure 4: a panel for each table, from BR's summary and SECS's summaries by k."""
    alt = "For each table, SECS's mean duels against k, beside a level line for BR's."
    figure, panels = panel_grid(len(costs), 3, height=3.0, alt=alt)
    for axes, (name, (br, secs)) in zip(panels, costs.items(), strict=True):
        draw_costs_by_k(axes, br, secs)
        axes.set_title(short_label(name))
    figure.suptitle(title)
    one_legend(figure)
    return figure


def copies_figure(costs: pd.DataFrame) -> Figure:
    """Exact tables beside estimates of them, from summaries indexed by (table, matrix, k).

    BR has k = 0, and each table's first matrix is the exact one.
    """
    tables = costs.index.unique("table")
    alt = "Mean duels of BR and SECS on each exact table, and on its Monte Carlo copies."
    figure, panels = panel_grid(len(tables), 2, height=3.9, alt=alt)
    for axes, table in zip(panels, tables, strict=True):
        matrices, ks = costs.loc[table].index.unique("matrix"), costs.loc[table].index.unique("k")
        for place, k in enumerate(ks):
            rows = costs.loc[table].xs(k, level="k").loc[matrices]
            rows.index = np.arange(len(rows)) + 0.7 * ((place + 0.5) / len(ks) - 0.5)
            style = {} if place < 2 else {"mfc": "white", "marker": "sDv"[(place - 2) % 3]}
            name, label = ("SECS", f"SECS, k = {k}") if k else ("BR", "BR")
            draw_costs(axes, rows, name, label, linestyle="", **style)
        axes.axvspan(-0.5, 0.5, color=GREY, alpha=0.15, linewidth=0)
        axes.set_xticks(range(len(matrices)), list(matrices))
        axes.set_xticks(np.arange(len(matrices)) + 0.5, minor=True)
        axes.grid(axis="x", visible=False)
        axes.grid(axis="x", which="minor")
        axes.set(title=short_label(table), xlim=(-0.5, len(matrices) - 0.5))
        axes.set(xlabel="the exact table, then each Monte Carlo copy", ymargin=0.12)
    one_legend(figure)
    return figure


def _beside(axes: Any, text: str, point: tuple[float, float], **style: Any) -> None:
    axes.annotate(text, point, (8, 0), textcoords="offset points", **style)


def two_stage_figure(
    br: pd.DataFrame, duels: pd.Series, wrong: pd.DataFrame, trials: int, delta: float
) -> Figure:
    """BR's costs and the two-stage procedure's `duels` by n, and its errors on each matrix."""
    alt = "Duels of BR and the two-stage procedure, and the latter's errors, by the number of arms."
    figure, (left, right) = new_figure(1, 2, size=(10, 4), alt=alt, width_ratios=[3, 2])
    draw_costs_by_n(left, br)
    pen = {"color": COLOURS["Two-stage"], "marker": MARKERS["Two-stage"]}
    left.plot(duels, label="two-stage, on either", **pen)
    for name, dashes in zip(wrong, NAMESAKES, strict=False):
        low, high = np.transpose([error_interval(count, trials) for count in wrong[name]])
        right.plot(wrong[name] / trials, label=f"two-stage on {name}", **pen, **dashes)
        right.fill_between(wrong.index, low, high, color=pen["color"], alpha=0.2, lw=0)
    right.axhline(delta, color=INK, linestyle=":", label="δ")
    right.set(ylabel="share of trials wrong (95% band)", ylim=(-0.02, 0.8))
    log_x(right, wrong.index, ARMS)
    for axes in left, right:
        axes.legend(loc="upper left")
    return figure


def logarithms_figure(costs: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    """BR's costs over n² and SECS's over n, beside a column of `predicted` costs for each."""
    alt = "BR's duels over n squared and SECS's over n, as measured and as predicted, against n."
    figure, panels = new_figure(1, 2, size=(10, 3.4), alt=alt)
    ns = predicted.index.to_numpy()
    for axes, name, power, unit in zip(panels, ("BR", "SECS"), (2, 1), ("n^2", "n"), strict=True):
        rows = costs.loc[name].astype(float)
        rows[["duels", "high"]] = rows[["duels", "high"]].div(ns**power, axis=0)
        pen = {"color": COLOURS[name], "fmt": MARKERS[name], "capsize": 3}
        axes.errorbar(ns, rows["duels"], rows["high"] - rows["duels"], label="measured", **pen)
        mark_faults(axes, rows)
        axes.plot(predicted[name] / ns**power, "--", color=INK, label="without noise")
        log_x(axes, ns, ARMS)
        axes.set(title=name, ylabel=f"mean duels / ${unit}$", ylim=(0, 1.15 * axes.get_ylim()[1]))
        axes.legend(loc="lower right")
    return figure
