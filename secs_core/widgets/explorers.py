"""The course's explorers, in the order of the notebooks: each a figure with its controls."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from secs_core.algorithms.secs import SECS, BordaReduction
from secs_core.algorithms.secs.recording import History
from secs_core.experiments.trials import run_trials
from secs_core.maths.bounds import alternative_matrix, evidence_needed, kl
from secs_core.maths.generators import p1, p2
from secs_core.maths.guarantee import theorem2_conditions
from secs_core.maths.matrix import MatrixLike, PreferenceMatrix, as_matrix
from secs_core.maths.sparsity import alpha_curves
from secs_core.maths.winners import TIE, borda_gaps, borda_scores, borda_winner
from secs_core.plots.alpha import draw_alpha_curves, ranked_rivals
from secs_core.plots.bounds import alternative_figure
from secs_core.plots.comparison import trials_figure
from secs_core.plots.matrices import matrix_figure
from secs_core.plots.runs import FIRST_SHOWN, run_figure, wealth_figure
from secs_core.plots.style import GREY, INK, RIVAL, new_figure, short_label
from secs_core.readers.datasets import load_dataset
from secs_core.widgets.live import Explorer

FAMILIES = {"P1": p1, "P2": p2}
STEPS = 30
MILLISECONDS_A_STEP = 800  # longer than a redraw, so that frames never queue up
LARGEST_K = 8
GATES = {"0": 0, **{f"{10**power:,}": 10**power for power in range(3, 8)}, "never": math.inf}
CONSTANTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 2, 4, 6)


def matrix_explorer() -> Explorer:
    """Choose P1 or P2, the number of arms, and the winner's edge."""
    return Explorer(
        "P1 and P2",
        _family_figure,
        family=widgets.Dropdown(options=list(FAMILIES), description="matrix"),
        n=widgets.IntSlider(8, 3, 60, description="arms, n"),
        eps=widgets.FloatSlider(0.2, min=0, max=0.25, step=0.01, description="edge, ε"),
    )


def _family_figure(family: str, n: int, eps: float) -> Figure:
    P = FAMILIES[family](n, eps)
    gap, difference = borda_gaps(P)[1], np.abs(P[0, 2:] - P[1, 2:]).max()
    verdict = f"Borda gap {gap:.4f}, largest difference against one opponent {difference:.4f}"
    return matrix_figure(P, f"{family}, arms 0 and 1: {verdict if gap > TIE else 'exactly tied'}")


def alternative_explorer(P: MatrixLike, delta: float = 0.1) -> Explorer:
    """Lift any rival past the winner, and see how many duels it takes to notice."""
    P, needed = as_matrix(P), evidence_needed(delta)
    ranking = np.argsort(-borda_scores(P), kind="stable")

    def draw(place: int, margin: float) -> Figure:
        rival = int(ranking[place - 1])
        figure = alternative_figure(P, rival, margin)
        most = kl(P[rival], alternative_matrix(P, rival, margin)[rival]).max()
        figure.suptitle(
            f"One duel gives evidence of at most {most:.2g}, so ruling out $P'$ at δ = {delta:g} "
            f"takes at least {needed // most:,.0f} of the framed duels"
        )
        return figure

    return Explorer(
        "alternative matrix",
        draw,
        place=widgets.IntSlider(2, 2, len(P), description="rival's place"),
        margin=widgets.FloatSlider(0, min=0, max=0.3, step=0.01, description="margin"),
    )


def alpha_explorer(matrices: Mapping[str, MatrixLike]) -> Explorer:
    """One rival's curve among the rest, and the opponents that make it up."""
    tables = {name: as_matrix(P) for name, P in matrices.items()}
    data = widgets.Dropdown(options=list(tables), description="data set")
    place = widgets.IntSlider(2, 2, 2, description="rival's place")
    k = widgets.IntSlider(1, 1, 1, description="k")

    def fit_sliders(_change: object = None) -> None:
        n = len(tables[data.value])
        place.max, k.max = n, max(1, n - 2)

    def draw(data: str, place: int, k: int) -> Figure:
        # While the sliders are being refitted, one may still be past the new table's end.
        P = tables[data]
        return rival_figure(P, ranked_rivals(P)[min(place, len(P)) - 2], min(k, len(P) - 2))

    fit_sliders()
    data.observe(fit_sliders, names="value")
    return Explorer("alpha curves", draw, data=data, place=place, k=k)


def rival_figure(P: PreferenceMatrix, rival: str, k: int) -> Figure:
    """The terms of one alpha curve, and the curve, with Definition 3's verdict at k."""
    verdict = theorem2_conditions(P, k).loc[rival]
    winner = borda_winner(P)
    head_to_head = 2 * P[winner, P.index(rival)] - 1
    curve = alpha_curves(P).loc[rival].to_numpy()
    terms = np.diff(curve, prepend=head_to_head)

    alt = "The winner's advantage over one rival against each opponent, and their running total."
    figure, (left, right) = new_figure(1, 2, size=(10, 4.1), alt=alt)
    left.bar(0, head_to_head, color=RIVAL, hatch="///", edgecolor="white", label="head to head")
    groups = [
        (0, k, RIVAL, "in the sum"),
        (k, 2 * k, "#555555", "next $k$"),
        (2 * k, None, GREY, "rest"),
    ]
    for start, stop, colour, name in groups:
        if len(heights := terms[start:stop]):
            edges = start + 0.5 + np.arange(len(heights) + 1)
            left.stairs(
                heights,
                edges,
                fill=True,
                color=colour,
                label=name,
                alpha=0.5 if stop is None else 1,
            )
    left.axhline(0, color=INK, linewidth=0.8)
    left.set(xlabel="opponents, largest discrepancy first", ylabel="the winner's advantage")
    left.locator_params(axis="x", integer=True)
    left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, columnspacing=1)
    draw_alpha_curves(right, P, highlight=rival)
    right.plot(k, verdict["partial_gap"], "o", color=INK, zorder=4)
    # Distant rivals' curves would flatten a close one, so the scale follows the chosen curve.
    top, bottom = 2.5 * np.abs(curve).max(), min(curve.min(), 0)
    right.set(yscale="linear", ylabel=r"partial gap $\alpha_i(k)$")
    right.set_ylim(1.1 * bottom - 0.05 * top, top)
    figure.suptitle(
        f"{short_label(P.labels[winner], P.labels)} against {short_label(rival, P.labels)}\n"
        f"α({k}) = {verdict['partial_gap']:.3g},  γ = {verdict['gamma']:.2f},  "
        f"{'' if verdict['sparse'] else 'not '}sparse enough for Theorem 2"
    )
    return figure


def replay_explorer(history: History) -> Explorer:
    """Estimates, bands and removals. It opens on the last step, and Play starts from the first."""
    last = len(history.rounds) - 1
    first = min(int(np.searchsorted(history.rounds, 2 * FIRST_SHOWN)), last // 2)
    exits = np.searchsorted(history.rounds, [gone.round for gone in history.eliminations])
    frames = np.union1d(np.linspace(first, last, STEPS).round().astype(int), exits)
    end = len(frames) - 1
    step = widgets.IntSlider(end, 0, end, description="step")
    # Its own buttons cannot have labels, so it only keeps time.
    timer = widgets.Play(value=end, max=end, interval=MILLISECONDS_A_STEP)
    timer.layout.display = "none"
    play = widgets.ToggleButton(description="Play", icon="play")
    widgets.link((timer, "value"), (step, "value"))
    widgets.link((timer, "playing"), (play, "value"))
    widgets.dlink((play, "value"), (play, "description"), lambda on: "Pause" if on else "Play")
    widgets.dlink((play, "description"), (play, "icon"), str.lower)
    return Explorer(
        "a run replayed",
        lambda step: run_figure(history, int(frames[step])),
        [timer, play],
        step=step,
    )


def tuning_explorer(
    matrices: Mapping[str, MatrixLike],
    trials: int = 20,
    delta: float = 0.1,
    seed: int = 0,
    n_jobs: int = 1,
) -> Explorer:
    """Fresh trials of SECS at each setting, beside BR's, with Theorem 2's verdict."""
    tables = {name: as_matrix(P) for name, P in matrices.items()}

    @cache
    def runs(matrix: str, algorithm: SECS | BordaReduction) -> pd.DataFrame:
        return run_trials(tables[matrix], algorithm, trials, seed, n_jobs, progress=False)

    def draw(matrix: str, k: int, t0: float, constant: float) -> Figure:
        secs = SECS(k, t0, constant, delta)
        both = {"BR": runs(matrix, BordaReduction(delta)), "SECS": runs(matrix, secs)}
        return trials_figure(both, verdict(tables[matrix], secs))

    return Explorer(
        "tuning SECS",
        draw,
        matrix=widgets.Dropdown(options=list(tables), description="matrix"),
        k=widgets.IntSlider(1, 1, LARGEST_K, description="k"),
        t0=widgets.SelectionSlider(options=list(GATES.items()), description="T0"),
        constant=widgets.SelectionSlider(options=CONSTANTS, value=0.5, description="constant"),
    )


def verdict(P: MatrixLike, secs: SECS) -> str:
    """Whether these settings are proven right on this matrix, and if not, why not."""
    if secs.t0 == math.inf:
        return "Guaranteed: without condition 1, SECS is BR"
    failing = (~theorem2_conditions(P, secs.k, secs.t0, secs.delta)["holds"]).sum()
    reasons = ["the constant is below 6"] if secs.constant < 6 else []
    if failing:
        reasons.append(f"Theorem 2's conditions fail for {failing} of the rivals")
    return f"No guarantee: {', and '.join(reasons)}" if reasons else "Guaranteed by Theorem 2"


def wealth_explorer() -> Explorer:
    """`wealth_figure` by table, δ and seed."""
    load = lru_cache(load_dataset)
    return Explorer(
        "wealths",
        lambda table, delta, seed: wealth_figure(load(table), delta, seed),
        seed=widgets.IntSlider(0, 0, 50, description="seed"),
        delta=widgets.SelectionSlider(
            options=[0.001, 0.01, 0.05, 0.1, 0.2, 0.5], value=0.1, description="δ"
        ),
        table=widgets.Dropdown(
            options=["tshirts", "dublin_north", "arena", "football", "mq2008", "tennis"],
            description="table",
        ),
    )
