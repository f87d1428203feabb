"""A tool: figures and their style. Those in `comparison.py` suit any results of your own."""

from secs_core.plots import style
from secs_core.plots.alpha import (
    curves_figure,
    draw_alpha_curves,
    draw_discrepancies,
    draw_gamma,
    false_decay_figure,
    ranked_rivals,
    rivals_figure,
    shapes_figure,
)
from secs_core.plots.bounds import alternative_figure, lemma2_figure, limits_figure, shares_figure
from secs_core.plots.comparison import (
    budget_figure,
    comparison_figure,
    costs_figure,
    edge_figure,
    trials_figure,
)
from secs_core.plots.costs import draw_costs, log_x
from secs_core.plots.experiments import (
    copies_figure,
    growth_figure,
    logarithms_figure,
    sparsity_figure,
    two_stage_figure,
)
from secs_core.plots.gallery import Gallery
from secs_core.plots.leaderboard import draw_leaderboard, leaderboard_figure
from secs_core.plots.matrices import (
    draw_majorities,
    draw_matrix,
    majorities_figure,
    matrices_figure,
    matrix_figure,
)
from secs_core.plots.noise import (
    coverage_figure,
    gamblers_figure,
    polls_figure,
    records_figure,
    settling_figure,
    tosses_figure,
)
from secs_core.plots.runs import evidence_figure, run_figure, study_figure, wealth_figure

__all__ = [
    "Gallery",
    "alternative_figure",
    "budget_figure",
    "comparison_figure",
    "copies_figure",
    "costs_figure",
    "coverage_figure",
    "curves_figure",
    "draw_alpha_curves",
    "draw_costs",
    "draw_discrepancies",
    "draw_gamma",
    "draw_leaderboard",
    "draw_majorities",
    "draw_matrix",
    "edge_figure",
    "evidence_figure",
    "false_decay_figure",
    "gamblers_figure",
    "growth_figure",
    "leaderboard_figure",
    "lemma2_figure",
    "limits_figure",
    "log_x",
    "logarithms_figure",
    "majorities_figure",
    "matrices_figure",
    "matrix_figure",
    "polls_figure",
    "ranked_rivals",
    "records_figure",
    "rivals_figure",
    "run_figure",
    "settling_figure",
    "shapes_figure",
    "shares_figure",
    "sparsity_figure",
    "study_figure",
    "style",
    "tosses_figure",
    "trials_figure",
    "two_stage_figure",
    "wealth_figure",
]
