"""A tool: the game, the explorers and the voting booth, for JupyterLab."""

from secs_core.widgets.explorers import (
    alpha_explorer,
    alternative_explorer,
    matrix_explorer,
    replay_explorer,
    tuning_explorer,
    wealth_explorer,
)
from secs_core.widgets.game import Game
from secs_core.widgets.voting import VotingBooth

__all__ = [
    "Game",
    "VotingBooth",
    "alpha_explorer",
    "alternative_explorer",
    "matrix_explorer",
    "replay_explorer",
    "tuning_explorer",
    "wealth_explorer",
]
