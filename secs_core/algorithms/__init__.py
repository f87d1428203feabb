"""The core, 2 of 3: the interface, and a module or package for each algorithm."""

from secs_core.algorithms.betting.plain import PlainBetting, Plan, plain_betting
from secs_core.algorithms.ranking.plain import PlainRanking
from secs_core.algorithms.secs.plain import borda_threshold, entry_width, partial_gap
from secs_core.algorithms.secs.recording import random_duels, record_run

__all__ = [
    "PlainBetting",
    "PlainRanking",
    "Plan",
    "borda_threshold",
    "entry_width",
    "partial_gap",
    "plain_betting",
    "random_duels",
    "record_run",
]
