"""A tool: what `secs analyse` says."""

from secs_core.report.answer import short_answer
from secs_core.report.costs import Forecast, price
from secs_core.report.evidence import load_evidence
from secs_core.report.findings import assumption, coverage, head_to_head, sparsity_by_k, thin_pairs
from secs_core.report.leaderboard import legend, ranking_figure, readable
from secs_core.report.next_step import write_inputs

__all__ = [
    "Forecast",
    "assumption",
    "coverage",
    "head_to_head",
    "legend",
    "load_evidence",
    "price",
    "ranking_figure",
    "readable",
    "short_answer",
    "sparsity_by_k",
    "thin_pairs",
    "write_inputs",
]
