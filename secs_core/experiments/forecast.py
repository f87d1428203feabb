"""A rule of thumb for what a study will cost, before it has any answer."""

import numpy as np

from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.survey import Survey, coin_variance, rough_sheets, round_robin

CHOOSING = 0.5  # the share of a survey's duels that an algorithm needs if it chooses its pairs


def rough_duels(algorithm: Algorithm, n: int, lead: float) -> float:
    """The duels, mostly to within a factor of 2, if the best of n arms has this lead.

    Simulating a study of many items would take minutes.
    """
    top, settings = algorithm.stated_goal.top, algorithm.settings
    survey = Survey(settings["delta"], algorithm.tolerance, top, settings.get("size", Survey.size))
    gap = lead if top == 1 else min(lead, 0.25 / n)  # of n scores, some two are close
    sheets = rough_sheets(n, survey, np.array(gap), np.array(coin_variance(n, survey.size)))
    duels = float(sheets) * len(round_robin(n, survey.size))
    return duels if algorithm.uses_sheets else CHOOSING * duels
