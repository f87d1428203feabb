"""The course of a single run: of SECS, of Betting, or of a study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.betting.simulator import advance
from secs_core.algorithms.secs.recording import History
from secs_core.experiments.result import Result
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import TIE, borda_gaps, borda_scores
from secs_core.plots.costs import CountTicks, short_count
from secs_core.plots.style import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    ROLES,
    WINNER,
    literal,
    new_figure,
    short_label,
)

# Condition 2 is all of BR, and condition 1 is what SECS adds, so they borrow those colours.
OWNERS = {"condition 1": "SECS", "condition 2": "BR"}
FIRST_SHOWN = 20  # before this round, estimates are mostly off the scale
# Keeps a redraw short even if a wrong elimination leaves a near tie behind.
BUDGET = 5_000_000


def run_figure(history: History, frame: int = -1) -> Figure:
    """The run as of one snapshot: the estimates so far, and how near each arm is to removal."""
    alt = "Each arm's estimated score through one run, and bars for how near it is to removal."
    figure, (left, right) = new_figure(1, 2, size=(10.5, 4.2), width_ratios=[1.2, 1], alt=alt)
    frame = range(len(history.rounds))[frame]
    _draw_estimates(left, history, frame)
    _draw_standing(right, history, frame)
    t = history.rounds[frame]
    active = len(history.P) - sum(gone.round <= t for gone in history.eliminations)
    standing = f"{active} arms active" if active > 1 else "one arm left"
    if active > 1 and t == history.rounds[-1]:
        standing += ". The run was cut off here"
    figure.suptitle(f"After round {t:,}: {history.duels[frame]:,} duels, {standing}")
    return figure


def evidence_figure(history: History, arm: int) -> Figure:
    """The evidence against one arm under each condition, and the thresholds that it races."""
    alt = "For each condition, the evidence against one arm and its falling threshold, by round."
    figure, panels = new_figure(1, 2, size=(10, 3.6), sharex=True, sharey=True, alt=alt)
    evidence = history.partial_gaps[:, arm], history.leads[:, arm]
    names = "estimated partial gap", "estimated Borda gap"
    for axes, rule, against, bar, name in zip(
        panels, OWNERS, evidence, history.thresholds, names, strict=True
    ):
        axes.axhline(0, color=INK, linewidth=0.6)
        axes.plot(history.rounds, bar, color=INK, linestyle="--", label="threshold")
        axes.plot(history.rounds, against, color=COLOURS[OWNERS[rule]], lw=1.8, label=name)
        for gone in history.eliminations:
            if (gone.arm, gone.rule) == (arm, rule):
                at = against[history.rounds == gone.round]
                axes.plot(gone.round, at, "o", color=INK, label=f"removed in round {gone.round:,}")
        _rounds_axis(axes, history, first=100)
        axes.set_title(rule.capitalize() + ("" if np.isfinite(bar[-1]) else ": not yet in force"))
        axes.legend(loc="lower right")
    # Both thresholds stay in view for the last part of the run, however high the constant is.
    shown = history.rounds >= panels[0].get_xlim()[0]
    ends = [2.5 * bar[-1] for bar in history.thresholds if np.isfinite(bar[-1])]
    seen = np.nan_to_num(np.array(evidence)[:, shown])
    top = max(0.9, *ends, 1.1 * seen.max())
    panels[0].set_ylim(min(-0.45 * top, 1.1 * seen.min()), top)
    panels[0].set_ylabel(
        f"evidence against arm {short_label(history.P.labels[arm], history.P.labels)}"
    )
    return figure


def _draw_estimates(axes: Axes, history: History, frame: int) -> None:
    t, estimates = history.rounds[: frame + 1], history.estimates[: frame + 1]
    half = history.thresholds[1][: frame + 1] / 2
    ranking = np.argsort(-borda_scores(history.P), kind="stable")
    for place, arm in enumerate(ranking):
        role, colour = ROLES[min(place, 2)]
        name, s_hat = role if place < 3 else None, estimates[:, arm]
        depth = 3 if place < 2 else 2
        axes.plot(
            t, s_hat, color=colour, linewidth=1.6 if place < 2 else 0.9, label=name, zorder=depth
        )
        if place < 2:  # in outline, since filled bands blend where they overlap
            axes.plot(t, np.c_[s_hat - half, s_hat + half], "--", color=colour, lw=1, zorder=depth)
    for gone in history.eliminations:
        if gone.round <= t[-1]:
            at, owner = estimates[t == gone.round, gone.arm], OWNERS[gone.rule]
            axes.plot(
                gone.round, at, MARKERS[owner], color=COLOURS[owner], mec="white", ms=7, zorder=4
            )
    _rounds_axis(axes, history, FIRST_SHOWN)
    axes.set(ylim=(0, 1.1), ylabel="estimated Borda score (dashed: error bars)")
    axes.legend(loc="lower right", ncols=3, columnspacing=1)


def _draw_standing(axes: Axes, history: History, frame: int) -> None:
    n, t = len(history.P), history.rounds[frame]
    # An arm that is gone stays as it was in its last round.
    last = np.isfinite(history.estimates[: frame + 1]).sum(axis=0) - 1
    for rule, against, bar, shift in zip(
        OWNERS,
        (history.partial_gaps, history.leads),
        history.thresholds,
        (-0.19, 0.19),
        strict=True,
    ):
        share = np.clip(against[last, np.arange(n)] / bar[last], 0, 1.05)
        axes.barh(np.arange(n) + shift, share, 0.38, color=COLOURS[OWNERS[rule]], label=rule)
    for gone in history.eliminations:
        if gone.round <= t:
            note = f"{gone.rule}, round {gone.round:,}"
            axes.text(1.08, gone.arm, note, color=COLOURS[OWNERS[gone.rule]], va="center", size=9)
    axes.axvline(1, color=INK, linestyle="--", linewidth=1)
    axes.set_xticks([0, 0.5, 1], ["0", "half way", "removed"])
    axes.set_yticks(range(n), [short_label(x, history.P.labels) for x in history.P.labels])
    axes.set(xlim=(0, 1.95), ylim=(n - 0.4, -0.6), ylabel="arm")
    axes.set_xlabel("evidence against the arm, over its threshold")
    axes.grid(axis="y", visible=False)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderpad=0)


def _rounds_axis(axes: Axes, history: History, first: int) -> None:
    end = history.rounds[-1]
    axes.set(xscale="log", xlim=(min(first, end / 10), 1.3 * end), xlabel="round $t$")
    axes.xaxis.set_major_formatter(short_count)
    axes.tick_params(axis="x", which="minor", labelbottom=False)


def study_figure(P: PreferenceMatrix, result: Result, forecast: pd.DataFrame) -> Figure:
    """How long each item lasted in one study, and its cost among those of simulated studies."""
    scores, lasted = borda_scores(P), np.full(len(P), result.duels)
    lasted[result.eliminations["arm"].to_list()] = result.eliminations["duels"]
    top, green = np.argsort(scores)[-15:], COLOURS["Betting"]
    rows = [f"{short_label(P.labels[arm], P.labels)} ({scores[arm]:.2f})" for arm in top]

    alt = "How long each item lasted in this study, and a histogram of simulated studies' costs."
    figure, (race, cost) = new_figure(1, 2, size=(9, 3.8), alt=alt)
    race.barh(rows, lasted[top], color=[WINNER if i in result.survivors else GREY for i in top])
    race.set(title="This study", xlabel="answers until it went out")
    race.set_ylabel("item (true Borda score)")
    middle = forecast["duels"].quantile([0.1, 0.9])
    cost.axvspan(*middle, color=green, alpha=0.12, label="middle 80%")
    _, bins, _ = cost.hist(forecast["duels"], bins=20, color=green)
    if len(cut_off := forecast["duels"][~forecast["ended"]]):
        cost.hist(cut_off, bins, color=GREY, hatch="//", label=f"{len(cut_off)} out of budget")
    cost.axvline(result.duels, color=INK, label=f"this study{'' if result.ended else ', cut off'}")
    cost.set(title=f"{len(forecast)} simulated studies", xlabel="answers in all", ylabel="studies")
    figure.legend(loc="outside lower right", ncols=3, frameon=False)
    return figure


def wealth_figure(P: PreferenceMatrix, delta: float = 0.1, seed: int = 0) -> Figure:
    """Every arm's wealth against the duels spent, with the two best arms in colour."""
    rule, rng = Betting(delta).start(len(P)), np.random.default_rng(seed)
    duels, wealths, running = [], [], True
    while running:
        running = advance(rule.state, np.asarray(P), 0, rng, BUDGET)
        duels.append(rule.duels)
        wealths.append(rule.wealth)
    spent, history = np.array(duels), np.array(wealths)
    exits = {exit.arm: exit.duels for exit in rule.eliminations}
    gaps = borda_gaps(P)
    ranking = np.argsort(gaps, kind="stable")

    alt = "The wealth of the bet against each arm, through one run. An arm goes at the goal line."
    figure, axes = new_figure(size=(7.5, 4), alt=alt)
    for place, arm in enumerate(ranking):
        role, colour = ROLES[min(place, 2)]
        label = literal(f"{role}: {P.labels[arm]}") if place < 2 else role if place == 2 else None
        end = np.searchsorted(spent, exits.get(arm, spent[-1])) + 1
        style = {"linewidth": 1.6, "zorder": 3} if place < 2 else {"linewidth": 0.7}
        axes.plot(spent[:end], history[:end, arm], color=colour, label=label, **style)
        if arm in exits:
            axes.plot(exits[arm], rule.goal, "o", color=colour, markersize=4, zorder=4)
    axes.axhline(rule.goal, color=INK, linestyle="--", linewidth=1, label="the goal: the arm goes")
    ending = f"{P.labels[rule.leader]} is left" if rule.ended else "No winner"
    axes.set(xscale="log", yscale="log", xlabel="duels spent", ylabel="wealth")
    title = f"{ending} after {rule.duels:,} duels"
    if gaps[list(rule.survivors)].min() > TIE:
        title += f"\nA wrong result: the Borda winner, {P.labels[ranking[0]]}, was removed"
    axes.set_title(literal(title))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if spent[-1] < 1e3 * spent[0] else (1,)))
    axes.yaxis.set_major_locator(CountTicks())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(short_count)
        axis.set_minor_formatter(NullFormatter())
    axes.legend(loc="lower left")
    return figure
