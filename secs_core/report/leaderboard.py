"""The leaderboard as the page shows it, and how to read it."""

import pandas as pd
from matplotlib.figure import Figure

from secs_core.markup import rank_range
from secs_core.plots.leaderboard import SHOWN, leaderboard_figure
from secs_core.report.evidence import Evidence
from secs_core.report.prose import Finding

_STUDY = (
    "The scores are the study's estimates, and an item could be best unless the study has shown "
    "that another is better. A study of the top items or the whole order also has ranges of scores "
    "and of ranks, which all hold together with the confidence given below. Any other study has "
    "not ranked the items below its leader."
)
_SCORES = (
    "Each item is a system. On each input, the system with the {} result wins against the other. "
    "So the Borda score counts wins, while the mean is that of a system's own results."
)
_RANGES = (
    "Each score has its own 95% interval, from low to high. The ranges of ranks hold all together, "
    "with 95% confidence, and come from comparing the items two by two. So go by the ranks, and "
    "not by whether two intervals overlap."
)


def legend(evidence: Evidence) -> Finding:
    """What the leaderboard's columns mean for this kind of data."""
    lines = [_SCORES.format(evidence.options["better"])] if evidence.kind == "scores" else []
    lines += [_STUDY] if evidence.result else [_RANGES] if evidence.board else []
    if len(evidence.P) > SHOWN:
        lines.append(f"These are the top {SHOWN} of {len(evidence.P):,}. ranking.csv has them all.")
    is_doubtful = evidence.warnings or evidence.is_export
    caution = "Read the caution under “The short answer” before you trust this."
    return Finding(caution if is_doubtful else "", reading=lines)


def ranking_figure(table: pd.DataFrame) -> Figure:
    """The top of an `Evidence.ranking`, with its intervals if it has them."""
    figure = leaderboard_figure(table.rename(columns={"score": "estimate"}))
    if "votes" in table:  # a study's ranges have its own confidence
        figure.axes[0].set_xlabel(f"{figure.axes[0].get_xlabel()}, with 95% intervals")
    return figure


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The top of an `Evidence.ranking`, under plainer headings."""
    top = table.head(SHOWN).copy()
    for column in top.columns.intersection(["score", "low", "high"]):
        top[column] = top[column].map("{:.3f}".format)
    if "votes" in top:
        top["comparisons"] = top["votes"].map("{:,}".format)
        top["possible ranks"] = list(
            map(rank_range, top["best_rank"], top["worst_rank"], strict=True)
        )
    columns = ["item", "mean", "score", "low", "high", "possible ranks", "comparisons"]
    top = top.filter([*columns, "rank", "wins", "ties", "losses"])  # the last are a study's
    return top.rename(columns={"score": "Borda score"}).rename_axis(None)
