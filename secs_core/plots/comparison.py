"""Figures that compare any algorithms, for use on your own results. docs/plots.md has examples.

A *summary* is a row from `summarise`. A *label* starts with its algorithm's name, which picks the
colour and the marker, and may go on with settings: "SECS, k = 1".
"""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from secs_core.algorithms.interface import Algorithm
from secs_core.experiments import distinct_labels
from secs_core.experiments.trials import leader_errors, summarise
from secs_core.maths.intervals import error_interval
from secs_core.plots.costs import (
    FAULTS,
    CountTicks,
    draw_costs,
    draw_costs_by_n,
    log_x,
    short_count,
)
from secs_core.plots.style import (
    INK,
    label_styles,
    literal,
    new_figure,
    one_legend,
    panel_grid,
    short_label,
)


def comparison_figure(summaries: pd.DataFrame, limits: pd.Series, delta: float) -> Figure:
    """Mean duels over the limit, and the error rate, each with its 95% interval.

    `summaries` has a row from `summarise` for each (matrix, label), and `limits` a lower bound
    for each matrix. A run that was cut off makes its mean too low, so that mean is marked. It might
    have ended right or wrong, so the error rate leaves it out, and the interval allows for both.
    """
    matrices, labels = limits.index, summaries.index.unique(1)
    alt = "For each matrix, each algorithm's duels over the limit, and its share of wrong winners."
    height = 0.22 * len(labels) if summaries["unfinished"].any() else 0.55  # room for the notes
    figure, (cost, errors) = new_figure(
        1, 2, size=(9, 1.4 + height * len(matrices)), sharey=True, width_ratios=[2.2, 1], alt=alt
    )
    for place, (label, style) in enumerate(label_styles(labels).items()):
        rows = summaries.xs(label, level=1).reindex(matrices).dropna(subset="trials")
        y = matrices.get_indexer(rows.index) + 0.7 * ((place + 0.5) / len(labels) - 0.5)
        style |= {"linestyle": "", "markersize": 5, "linewidth": 1}
        ratio = rows[["low", "duels", "high"]].div(limits[rows.index], axis=0)
        reach = [ratio["duels"] - ratio["low"], ratio["high"] - ratio["duels"]]
        cost.errorbar(ratio["duels"], y, xerr=reach, label=literal(label), **style)
        errors.plot(rows["wrong"] / (rows["trials"] - rows["unfinished"]), y, **style)
        counts = rows[["trials", "wrong", "unfinished"]].to_numpy(int)
        for x, at, (trials, wrong, cut_off) in zip(ratio["duels"], y, counts, strict=True):
            ends = error_interval(wrong, trials)[0], error_interval(wrong + cut_off, trials)[1]
            errors.hlines(at, *ends, color=style["color"], linewidth=1)
            if cut_off:
                cost.scatter(x, at, **FAULTS["unfinished"])
                note = f"{cut_off}/{trials} out of budget"
                cost.annotate(note, (x, at), (10, -3), textcoords="offset points", size="small")

    cost.axvline(1, color=INK, linewidth=1.2, label="limit")
    errors.axvline(delta, color=INK, linewidth=1, linestyle="--", label=f"δ = {delta:g}")
    cost.set(xscale="log", xlabel="mean duels ÷ instance lower bound")
    cost.xaxis.set_major_locator(CountTicks())
    cost.xaxis.set_major_formatter(short_count)
    cost.xaxis.set_minor_formatter(NullFormatter())
    cost.set_yticks(range(len(matrices)), map(literal, matrices))
    cost.set_ylim(len(matrices) - 0.5, -0.5)
    errors.set(xlim=(-0.04, 1.04), xlabel="share of wrong winners")
    for axes in (cost, errors):
        axes.grid(False, axis="y")
        for band in range(0, len(matrices), 2):
            axes.axhspan(band - 0.5, band + 0.5, color="#f4f4f4", zorder=0, linewidth=0)
    columns = min(len(labels) + 2, max(1, 100 // (5 + max(map(len, labels)))))
    figure.legend(loc="outside upper center", ncols=columns, frameon=False)
    return figure


def budget_figure(table: pd.DataFrame) -> Figure:
    """From a `sweep` over several budgets: how often the leader is wrong when each one ends.

    There is a panel for each matrix and a line for each algorithm, with 95% intervals. Each is
    judged by the winner that it seeks. Where no Condorcet winner exists, any arm that beats the
    most others counts in its place.
    """
    if not {"matrix", "max_duels", "leader_correct"} <= set(table):
        raise ValueError("budget_figure needs a table from `sweep`, with all its columns")
    varies = table.groupby("algorithm")["settings"].transform("nunique") > 1
    names = table["settings"].where(varies, table["algorithm"])
    table = table.assign(label=names + " (" + table["seeks"] + ")")
    matrices, styles = table["matrix"].nunique(), label_styles(table["label"].unique())
    alt = "For each table, each algorithm's share of wrong leaders against its budget of duels."
    figure, panels = panel_grid(matrices, 3, height=3.8, alt=alt)
    for axes, (matrix, runs) in zip(panels, table.groupby("matrix", sort=False), strict=True):
        for label, line in runs.groupby("label", sort=False):
            errors = line.groupby("max_duels")[["leader_correct", "leader_gap"]].apply(
                leader_errors
            )
            axes.plot(errors["error"], label=literal(label), ms=5, **styles[label])
            band = {"color": styles[label]["color"], "alpha": 0.1, "linewidth": 0}
            axes.fill_between(errors.index, errors["low"], errors["high"], **band)
        log_x(axes, np.unique(runs["max_duels"]), "budget, in duels")
        axes.set(
            title=short_label(str(matrix)), ylim=(-0.03, 1.03), ylabel="share of wrong leaders"
        )
    one_legend(figure)
    return figure


def trials_figure(
    runs: Mapping[str, pd.DataFrame], title: str = "", marks: Mapping[str, float] | None = None
) -> Figure:
    """A dot for each trial of each algorithm, over its mean and 95% interval.

    `runs` has a table from `run_trials` under each label. `marks` are named numbers of duels, each
    drawn as a line.
    """
    alt = f"A dot for the duels of each trial, in a row for each of {', '.join(runs)}."
    figure, axes = new_figure(size=(9, 1.8 + 0.7 * len(runs)), alt=alt)
    marks = {name: duels for name, duels in (marks or {}).items() if duels > 0}
    for (name, duels), dashes in zip(marks.items(), cycle(["-", "--"])):
        axes.axvline(duels, color=INK, linestyle=dashes, label=literal(f"{name}: {duels:,.0f}"))
    names, styles = [], label_styles(runs)
    for row, (name, trials) in enumerate(runs.items()):
        summary, y = summarise(trials), row + np.linspace(-0.3, 0.1, len(trials))
        axes.plot(trials["duels"], y, ms=4, alpha=0.7, **styles[name] | {"linestyle": ""})
        unfinished = ~trials["ended"]
        faults = {"wrong": ~trials["correct"] & ~unfinished, "unfinished": unfinished}
        for fault, hit in faults.items():
            if hit.any():
                axes.scatter(trials["duels"][hit], y[hit], label=fault, lw=1, **FAULTS[fault])
        key = None if row else "mean, 95% interval"
        axes.plot(summary[["low", "duels", "high"]], [row + 0.27] * 3, "|-", color=INK, label=key)
        tally = f"{summary['wrong']:.0f} of {len(trials)} wrong"
        names.append(f"{literal(name)}\n{summary['duels']:,.0f} duels\n{tally}")
    # Whole decades keep the axis still under small changes.
    spent = np.log10([*pd.concat(runs.values())["duels"].clip(lower=1), *marks.values()])
    span = 10 ** np.floor(spent.min() - 0.05), 10 ** np.ceil(spent.max() + 0.05)
    axes.set(xscale="log", xlim=span, xlabel="duels in a trial", title=title)
    axes.set(ylim=(len(runs) - 0.5, -0.5), yticks=range(len(runs)), yticklabels=names)
    axes.xaxis.set_major_formatter(short_count)
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.grid(axis="y", visible=False)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def costs_figure(panels: Mapping[str, pd.DataFrame], bound: pd.Series | None = None) -> Figure:
    """A panel under each title, from summaries indexed by (label, n), and any named `bound`.

    A title may hold maths, as in "$P_1$".
    """
    alt = "Mean duels of each algorithm against the number of arms, on logarithmic axes."
    figure, grid = panel_grid(len(panels), 2, height=4, alt=alt)
    for axes, (title, costs) in zip(grid, panels.items(), strict=True):
        draw_costs_by_n(axes, costs)
        if bound is not None:
            axes.plot(bound, color=INK, linestyle=":", label=bound.name)
        axes.set_title(title)
    low, high = np.transpose([axes.get_ylim() for axes in grid])
    for axes in grid:
        axes.set_ylim(low.min(), high.max())
    one_legend(figure)
    return figure


def edge_figure(
    summary: pd.DataFrame,
    recipes: Mapping[str, tuple[str, int, float]],
    algorithms: Sequence[Algorithm],
) -> Figure:
    """A panel for each family and size, with a line for each algorithm.

    `summary` is indexed by matrix and settings. `recipes` gives a matrix's family, n and ε.
    """
    grid = pd.DataFrame(recipes.values(), list(recipes), ["family", "n", "edge"])
    rows, columns = grid["n"].nunique(), grid["family"].nunique()
    size = 4 * columns + 2, 3.6 * rows
    alt = "Mean duels of each algorithm against the winner's edge, on logarithmic axes."
    figure, panels = new_figure(rows, columns, size, sharey=True, squeeze=False, alt=alt)
    labels = distinct_labels(algorithms)
    styles = label_styles(labels.values())
    groups = grid.sort_values("edge").groupby(["n", "family"])
    for axes, ((n, family), group) in zip(panels.flat, groups, strict=True):
        for settings, label in labels.items():
            line = summary.xs(settings, level="settings").loc[group.index]
            draw_costs(axes, line.set_index(group["edge"]), label, **styles[label])
        log_x(axes, group["edge"], "the winner's edge $\\varepsilon$")
        axes.set_title(f"{family.upper()}, $n$ = {n}")
    one_legend(figure)
    return figure
