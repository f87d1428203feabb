"""Sparsity diagnostics against k, a curve for each rival of the Borda winner (Figures 1 and 2).

Each `draw_` function draws on the axes that it is given. `rivals` are the labels to show (by
default all), and `highlight` is the rival to draw in bold and name (by default the runner-up).
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from secs_core.maths.checks import whole_number
from secs_core.maths.guarantee import GAMMA
from secs_core.maths.matrix import MatrixLike, PreferenceMatrix, as_matrix
from secs_core.maths.sparsity import alpha_curves, sorted_discrepancies, sparsity_gamma
from secs_core.maths.winners import TIE, borda_gaps, borda_winner
from secs_core.plots.style import GREY, INK, RIVAL, new_figure, panel_grid, short_label


def ranked_rivals(P: MatrixLike) -> list[str]:
    """The labels of all arms but the winner, from the runner-up to the last."""
    P = as_matrix(P)
    return [P.labels[i] for i in np.argsort(borda_gaps(P).round(12), kind="stable")[1:]]


def sample_rivals(P: MatrixLike, count: int = 30, seed: int = 0) -> list[str]:
    """Up to `count` rivals at random, as the paper's figures show."""
    rivals = ranked_rivals(P)
    order = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(rivals))
    return [rivals[i] for i in order[: whole_number("the number of rivals", count, 1)]]


def draw_alpha_curves(
    axes: Axes, P: MatrixLike, rivals: Iterable[str] | None = None, highlight: str | None = None
) -> None:
    """α_i(k). Below the zero line, the k most telling opponents favour the wrong arm."""
    bold = _draw_curves(axes, P, alpha_curves(P), rivals, highlight)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="opponents counted, $k$", ylabel=r"partial gap $\alpha_i(k)$")
    _make_room_for(axes, bold)
    axes.legend(loc="upper left")


def draw_discrepancies(
    axes: Axes, P: MatrixLike, rivals: Iterable[str] | None = None, highlight: str | None = None
) -> None:
    """Each rival's discrepancies, largest first. Sparsity shows as a steep early fall."""
    bold = _draw_curves(axes, P, sorted_discrepancies(P), rivals, highlight)
    top = max(axes.dataLim.y1, 1e-3)
    axes.set(xlabel="rank of the opponent", ylabel="discrepancy", ylim=(-0.03 * top, 1.25 * top))
    _make_room_for(axes, bold)
    axes.legend(loc="upper right")


def draw_gamma(
    axes: Axes, P: MatrixLike, rivals: Iterable[str] | None = None, highlight: str | None = None
) -> None:
    """Definition 3's γ and Theorem 2's 1/3. Anything above 2, or infinite, is drawn at 2."""
    _draw_curves(axes, P, sparsity_gamma(P).clip(upper=2), rivals, highlight)
    axes.axhline(GAMMA, color=INK, linewidth=1, linestyle="--", label="most that Theorem 2 allows")
    axes.set_yticks([0, GAMMA, 1, 2], ["0", "1/3", "1", "≥ 2"])
    axes.set(xlabel="opponents counted, $k$", ylabel=r"least $\gamma$", ylim=(-0.06, 2.8))
    axes.legend(loc="upper right")


def _draw_curves(
    axes: Axes,
    P: MatrixLike,
    curves: pd.DataFrame,
    rivals: Iterable[str] | None,
    highlight: str | None,
) -> pd.Series:
    """Draw the curves, and return the one in bold."""
    runner_up = ranked_rivals(P)[0]
    bold = runner_up if highlight is None else highlight
    shown = list(curves.index if rivals is None else rivals)
    for label in [*shown, bold]:
        if label not in curves.index:
            raise ValueError(f"{label!r} is not the label of a rival of the Borda winner")
    ks, others = curves.columns.to_numpy(), curves.loc[shown].to_numpy()
    lines = [np.column_stack([ks, curve]) for curve in others]
    axes.add_collection(LineCollection(lines, colors=GREY, linewidths=0.8, alpha=0.7))
    if len(ks) == 1:  # three arms: each curve is one point
        axes.scatter(np.ones(len(others)), others[:, 0], color=GREY, s=12)
    # The prefix also keeps a label that starts with "_" in the legend.
    name = (
        f"{'runner-up' if bold == runner_up else 'rival'}: {short_label(bold, as_matrix(P).labels)}"
    )
    marker = "o" if len(ks) <= 25 else ""
    axes.plot(ks, curves.loc[bold], color=RIVAL, lw=2.6, marker=marker, ms=4, label=name, zorder=3)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    return curves.loc[bold]


def _make_room_for(axes: Axes, curve: pd.Series) -> None:
    """If far rivals would press a curve onto the axis, make the scale logarithmic above it."""
    size, (lowest, highest) = curve.abs().max(), axes.dataLim.intervaly
    if size <= TIE or highest < 6 * size:
        return
    edge = min(x for x in 10 ** np.floor(np.log10(size)) * np.array([1, 2, 5, 10]) if x >= size)
    axes.set_yscale("symlog", linthresh=edge, linscale=1.2)
    powers = 10.0 ** np.arange(np.ceil(np.log10(3 * edge)), np.log10(highest) + 1)
    axes.set_yticks([*-powers, -edge, 0, edge, *powers])
    axes.set_ylim(min(lowest, 0) * 1.2 - 0.08 * edge, highest * (highest / size) ** 0.35)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylabel(f"{axes.get_ylabel()}\n(log scale above {edge:g})")


def curves_figure(
    draw: Callable[..., None],
    matrices: Mapping[str, MatrixLike],
    columns: int = 2,
    rivals: int = 30,
    seed: int = 0,
) -> Figure:
    """Figures 1 and 2: a panel of `draw` for each matrix, on a sample of its rivals."""
    figure, panels = panel_grid(len(matrices), columns, height=3.0)
    for axes, (name, P) in zip(panels, matrices.items(), strict=True):
        draw(axes, P, sample_rivals(P, rivals, seed))
        axes.set_title(f"{short_label(name)} ({len(as_matrix(P))} arms)")
    up, along = axes.get_ylabel().split(" $")[0], axes.get_xlabel().split(", $")[0]
    figure.set_label(f"For each table, a curve for each rival: {up} against {along}.")
    return figure


def shapes_figure(matrices: Mapping[str, PreferenceMatrix]) -> Figure:
    """A column for each matrix: the runner-up's alpha curve above its discrepancies."""
    alt = f"The runner-up's alpha curve and sorted discrepancies in {', '.join(matrices)}."
    figure, panels = new_figure(2, len(matrices), size=(10.5, 5.4), alt=alt, sharey="row")
    for (top, bottom), (name, P) in zip(panels.T, matrices.items(), strict=True):
        draw_alpha_curves(top, P, rivals=[])
        draw_discrepancies(bottom, P, rivals=[])
        top.set_title(short_label(name))
    for row in panels:
        low, high = np.transpose([axes.dataLim.intervaly for axes in row])
        row[0].set_ylim(min(low.min(), 0) - 0.1 * high.max(), 1.2 * high.max())
    for axes in panels.flat[1:]:
        axes.get_legend().remove()
    for axes in panels[:, 1:].flat:
        axes.set_ylabel("")
    panels[0, 0].legend(loc="lower left")
    return figure


def rivals_figure(matrices: Mapping[str, PreferenceMatrix]) -> Figure:
    """A row for each matrix: every rival's alpha curve beside its discrepancies."""
    alt = f"Every rival's alpha curve and sorted discrepancies in {', '.join(matrices)}."
    rows = len(matrices)
    figure, panels = new_figure(rows, 2, size=(10, 2.5 * rows), alt=alt, squeeze=False)
    for (left, right), (name, P) in zip(panels, matrices.items(), strict=True):
        draw_alpha_curves(left, P)
        draw_discrepancies(right, P)
        left.set_title(f"{short_label(name)}: alpha curves")
        right.set_title(f"{short_label(name)}: discrepancies")
    return figure


def false_decay_figure(exact: PreferenceMatrix, copies: Sequence[PreferenceMatrix]) -> Figure:
    """The discrepancies and alpha curve of a table's top two, exactly and in each noisy copy."""
    w, i = borda_winner(exact), exact.index(ranked_rivals(exact)[0])
    others = np.delete(np.arange(len(exact)), [w, i])
    ks = 1 + np.arange(len(others))
    alt = "The exact discrepancies and alpha curve of two arms, beside those of noisy copies."
    figure, (left, right) = new_figure(1, 2, size=(10, 3.4), alt=alt)
    for place, P in enumerate([exact, *copies]):
        terms = np.array(sorted(P[w, others] - P[i, others], key=abs, reverse=True))
        pen = {"color": GREY, "lw": 1} if place else {"color": RIVAL, "lw": 2.5, "zorder": 3}
        left.plot(ks, abs(terms), label={0: "exact", 1: "Monte Carlo copies"}.get(place), **pen)
        right.plot(ks, 2 * P[w, i] - 1 + terms.cumsum(), **pen)
    left.set(xlabel="rank of the opponent", ylabel="discrepancy")
    right.set(xlabel="opponents counted, $k$", ylabel=r"partial gap $\alpha_i(k)$")
    right.axhline(0, color=INK, linewidth=0.8)
    left.legend()
    return figure
