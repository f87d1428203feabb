"""Estimates and their noise: averages, polls, records, evidence, and error bars put to the test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from secs_core.maths.bounds import evidence_needed, kl
from secs_core.maths.intervals import error_interval
from secs_core.maths.matrix import Floats, PreferenceMatrix
from secs_core.maths.winners import borda_gaps, borda_scores
from secs_core.plots.style import (
    BLUE,
    GREY,
    INK,
    RIVAL,
    WINNER,
    new_figure,
    one_legend,
    short_label,
)


def settling_figure(P: PreferenceMatrix, rng: np.random.Generator) -> Figure:
    """The running share of wins of the best, the second and the worst arm, with 95% bands."""
    scores, gaps = borda_scores(P), borda_gaps(P)
    winner, runner_up, worst = np.argsort(gaps)[[0, 1, -1]]
    t = np.arange(1, int(np.clip(20 / gaps[runner_up] ** 2, 100, 10**6)))
    alt = "Three arms' shares of duels won settle on their scores. The best two are slow to part."
    figure, axes = new_figure(size=(8, 3.6), alt=alt)
    for arm, colour in (winner, WINNER), (runner_up, RIVAL), (worst, GREY):
        score, name = scores[arm], short_label(P.labels[arm], P.labels)
        estimate = (rng.random(len(t)) < score).cumsum() / t
        spread = 2 * np.sqrt(score * (1 - score) / t[9::10])
        axes.plot(t[9:], estimate[9:], color=colour, label=f" {name}")  # " " keeps a leading "_"
        axes.plot(t[9::10], np.c_[score - spread, score + spread], "--", color=colour, lw=1)
    axes.axvline(gaps[runner_up] ** -2, color=INK, linestyle=":", label="1 / gap² of the runner-up")
    axes.set(xscale="log", xlabel="duels for each arm, $t$", ylabel="share won", ylim=(0, 1))
    one_legend(figure)
    return figure


def polls_figure(hits: Mapping[str, pd.DataFrame], polls: int) -> Figure:
    """For each matrix, the share of polls that find each kind of winner, by the poll's size."""
    alt = "For each matrix, how often a poll finds the Borda and the Condorcet winner, by its size."
    figure, panels = new_figure(1, len(hits), size=(10.5, 3.4), alt=alt, sharey=True)
    for axes, (name, counts) in zip(panels, hits.items(), strict=True):
        for kind, colour, marker in ("Borda", WINNER, "o"), ("Condorcet", INK, "s"):
            low, high = np.transpose([error_interval(count, polls) for count in counts[kind]])
            share = counts[kind] / polls
            axes.plot(share, color=colour, marker=marker, ms=4, label=f"{kind} winner")
            axes.fill_between(counts.index, low, high, color=colour, alpha=0.2, lw=0)
        axes.set(title=name, xscale="log", xlabel="votes on each pair, $m$")
    panels[0].set(ylabel="share of polls that find it (95% band)", ylim=(0, 1.03))
    one_legend(figure)
    return figure


def records_figure(records: Mapping[str, Floats], halfway: float) -> Figure:
    """For each matrix, the shares that arms 0 and 1 won against arms 2 and up."""
    alt = "For each matrix, the share of duels that each finalist won against each opponent."
    figure, panels = new_figure(1, len(records), size=(10, 3.3), alt=alt, sharey=True)
    for axes, (name, (first, second)) in zip(panels, records.items(), strict=True):
        opponents = 2 + np.arange(len(first))
        axes.plot(opponents, first, "o", color=WINNER, ms=5, label="arm 0, the winner")
        axes.plot(opponents, second, "x", color=RIVAL, mew=2, label="arm 1")
        axes.axhline(halfway, color=INK, linestyle=":", label="halfway mark")
        axes.set(title=name, xlabel="opponent")
    panels[0].set_ylabel("share of duels won")
    one_legend(figure)
    return figure


def tosses_figure(evidence: Floats, p: float, q: float, delta: float) -> Figure:
    """The total evidence for a coin p against q, with a row of `evidence` for each run."""
    tosses = 1 + np.arange(evidence.shape[1])
    alt = "Total evidence against the number of tosses. Each run wanders about a rising line."
    figure, axes = new_figure(size=(8, 3.4), alt=alt)
    runs = axes.plot(tosses, evidence.T, color=GREY, linewidth=0.7, alpha=0.6)
    runs[0].set_label(f"{len(runs)} runs of tosses")
    axes.plot(tosses, tosses * kl(p, q), color=BLUE, lw=2.5, label="the mean: tosses × $d(p, q)$")
    needed = f"needed for δ = {delta:g}, by Lemma 1"
    axes.axhline(evidence_needed(delta), color=INK, linestyle="--", label=needed)
    axes.set(xlabel="tosses", ylabel=f"evidence for {p:g} against {q:g}")
    axes.legend(loc="upper left")
    return figure


def coverage_figure(errors: Floats, widths: Floats, worst: Floats) -> Figure:
    """One run's errors by round, within ± `widths`, and the `worst` error of each of many runs."""
    rounds = 1 + np.arange(len(widths))
    alt = "Every entry's error in one run with its error bar, and a histogram of the worst errors."
    figure, (left, right) = new_figure(1, 2, size=(10, 3.4), alt=alt)
    left.plot(rounds, errors.T, color=GREY, linewidth=0.4)
    left.plot(rounds, np.c_[widths, -widths], color=INK, linestyle="--")
    left.set(xlabel="round $t$", ylabel=r"error $\hat p - p$", ylim=(-1.5, 1.5))
    left.set_title(r"Every entry in one run, and $\pm C_t$")
    right.hist(worst, bins=np.arange(0, max(1.1, worst.max() + 0.03), 0.025), color=GREY)
    right.axvline(1, color=INK, linestyle="--")
    right.set(xlabel="worst error, as a share of $C_t$", ylabel="runs", title="All runs")
    return figure


def gamblers_figure(wealths: Mapping[str, Floats], goal: float) -> Figure:
    """A panel for each coin, with a line for each row of wealths. It ends at the goal."""
    alt = "For each coin, many gamblers' wealths against the tosses, and the goal that they seek."
    figure, panels = new_figure(1, len(wealths), size=(10, 3.4), alt=alt, sharey=True)
    for axes, (title, rows) in zip(panels, wealths.items(), strict=True):
        for wealth in rows:
            reached = np.flatnonzero(wealth >= goal)
            shown = wealth[: reached[0] + 1] if len(reached) else wealth
            pen = {"color": BLUE, "zorder": 3} if len(reached) else {"color": GREY}
            axes.plot(1 + np.arange(len(shown)), shown, lw=0.7, **pen)
        axes.axhline(goal, color=INK, linestyle="--", label="the goal, 1/δ")
        axes.set(title=title, xlabel="tosses", xlim=(0, rows.shape[1]), yscale="log")
        axes.yaxis.set_major_formatter("{x:g}")
    panels[0].set(ylabel="wealth", ylim=(0.01, 2 * goal))
    panels[-1].legend(loc="lower right")
    return figure
