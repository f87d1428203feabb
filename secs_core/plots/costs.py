"""Mean duels with their intervals, against n or k (Figures 3 and 4).

A *summary* is a row from `summarise`. A cheap wrong answer is no saving, and a run that hit its
budget understates the cost, so points with either kind of run are always marked.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, LogLocator, NullFormatter, NullLocator

from secs_core.plots.style import COLOURS, INK, algorithm_styles, label_styles, literal

ARMS = "number of arms $n$"
FAULTS: dict[str, dict[str, Any]] = {
    "wrong": {"marker": "x", "s": 75, "color": INK},
    "unfinished": {"marker": "^", "s": 150, "edgecolor": INK, "facecolor": "none"},
}
FAULT_LABELS = {"wrong": "wrong runs", "unfinished": "runs out of budget"}


def draw_costs(
    axes: Axes, summaries: pd.DataFrame, name: str, label: str | None = None, **style: Any
) -> None:
    """One algorithm's mean duels and 95% intervals, on a logarithmic axis.

    `summaries` has a summary for each x, which is its index. `name` is the algorithm's, and
    picks the colour and marker; `style` goes to `Axes.errorbar` and may override them.
    """
    summaries = summaries.astype(float)
    x, mean = summaries.index.to_numpy(), summaries["duels"]
    # An interval that reaches 0 runs off the foot of the logarithmic axis.
    reach = [mean - summaries["low"], summaries["high"] - mean]
    line: dict[str, Any] = _style_on(axes, name) | {"markersize": 5, "capsize": 3}
    line |= normalize_kwargs(style, Line2D)
    axes.errorbar(x, mean, np.nan_to_num(reach, posinf=0), label=literal(label or name), **line)
    mark_faults(axes, summaries)
    _duels_axis(axes)


def mark_faults(axes: Axes, summaries: pd.DataFrame) -> None:
    """Mark each mean that has wrong or unfinished runs behind it, and say how many."""
    for fault, mark in FAULTS.items():
        hit = summaries[summaries[fault] > 0]
        if len(hit):
            known = FAULT_LABELS[fault] in axes.get_legend_handles_labels()[1]
            key = None if known else FAULT_LABELS[fault]
            axes.scatter(hit.index, hit["duels"], linewidths=1.3, zorder=4, label=key, **mark)
        for at, row in hit.iterrows():
            tally = f"{row[fault]:.0f}/{row['trials']:.0f}"
            if fault == "wrong":
                _note(axes, tally, (at, np.fmax(row["duels"], row["high"])), 7)
            else:
                _note(axes, tally, (at, row["duels"]), -17)


def draw_level(
    axes: Axes, summary: pd.Series, name: str, label: str | None = None, **style: Any
) -> None:
    """A cost that does not depend on x, such as BR's against k: a line and its 95% band."""
    line: dict[str, Any] = _style_on(axes, name) | {"marker": "", "linewidth": 1.6}
    line |= normalize_kwargs(style, Line2D)
    axes.axhline(summary["duels"], label=literal(label or name), **line)
    if faults := [f"{summary[fault]:.0f} {fault}" for fault in FAULTS if summary[fault]]:
        note, at = f"{name}: {', '.join(faults)}", (0.5, summary["duels"])
        _note(axes, note, at, 7, xycoords=axes.get_yaxis_transform(), color=line["color"])
    if np.isfinite(summary["high"]):
        axes.axhspan(summary["low"], summary["high"], color=line["color"], alpha=0.18, linewidth=0)
    _duels_axis(axes)


def draw_costs_by_k(axes: Axes, br: pd.Series, secs: pd.DataFrame) -> None:
    """A panel of Figure 4: SECS at each k in the index of `secs`, beside BR's level.

    A point that is clearly below that level is labelled with how many times fewer duels it took.
    """
    draw_level(axes, br, "BR")
    draw_costs(axes, secs, "SECS")
    for k, row in secs[secs["high"] < br["low"] / 1.2].iterrows():
        saving = br["duels"] / row["duels"]
        at = k, row["low"] or row["duels"]
        _note(
            axes,
            f"{saving:.{1 if saving < 10 else 0}f}×",
            at,
            -14,
            color=COLOURS["SECS"],
            weight="bold",
        )
    log_x(axes, secs.index, "sparsity level $k$")
    axes.set_xmargin(0.1)
    # A span of at least 4 times keeps sampling noise from looking like a difference.
    low, high = axes.get_ylim()
    axes.set_ylim(min(low * (low / high) ** 0.13, high / 3), high * max(1.4, (high / low) ** 0.07))


def log_x(axes: Axes, values: Any, label: str) -> None:
    """A logarithmic x axis with a plain tick at each of `values` that there is room for."""
    axes.set_xscale("log")
    axes.set_xticks(list(values))  # this also widens the axis to hold them all
    axes.xaxis.set_major_locator(SpacedTicks(sorted(values)))
    axes.xaxis.set_major_formatter(short_count)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)


def short_count(count: float, _position: object = None) -> str:
    """A tick label such as 500, 20 k, 1 M or 5 bn."""
    for size, unit in [(1e9, " bn"), (1e6, " M"), (1e3, " k")]:
        if count >= size:
            return f"{count / size:,g}{unit}"
    return f"{count:g}"


class SpacedTicks(FixedLocator):
    """The given ticks of an x axis, less each whose label would run into the one before it."""

    def __call__(self) -> Any:
        axis: Any = self.axis
        digit_width = 0.64 * axis.majorTicks[0].label1.get_size() * axis.figure.dpi / 72
        kept, free_from = [], -np.inf
        for value in super().__call__():
            middle = axis.axes.get_xaxis_transform().transform((value, 0))[0]
            half = digit_width * (len(short_count(value)) + 0.5) / 2
            if middle - half >= free_from:
                kept.append(value)
                free_from = middle + half
        return kept


class CountTicks(LogLocator):
    """Powers of ten, with more between them the shorter the axis is."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        span = vmax / vmin
        self.set_params(
            subs=(1, 1.5, 2, 3, 5, 7) if span < 10 else (1, 2, 5) if span < 300 else (1,)
        )
        return super().tick_values(vmin, vmax)


def _style_on(axes: Axes, name: str) -> dict[str, Any]:
    """An algorithm's style beside those already drawn, whose lines carry their names."""
    drawn = [gid for line in axes.lines if (gid := line.get_gid())]
    return algorithm_styles([*drawn, name])[name] | {"gid": name}


def _duels_axis(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(CountTicks())
    axes.yaxis.set_major_formatter(short_count)
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel("mean duels")


def _note(axes: Axes, text: str, point: tuple[float, float], rise: float, **style: Any) -> None:
    axes.annotate(
        text, point, (0, rise), textcoords="offset points", ha="center", size="small", **style
    )


def draw_costs_by_n(axes: Axes, costs: pd.DataFrame) -> None:
    """A line for each label, from summaries indexed by (label, n)."""
    for place, (label, style) in enumerate(label_styles(costs.index.unique(0)).items()):
        size = 5 if place else 9  # so that a line on top of the first cannot hide it
        draw_costs(axes, costs.loc[label], label, markersize=size, **style)
    log_x(axes, costs.index.unique(1), ARMS)
    axes.set_ylabel("mean duels, with 95% intervals")
