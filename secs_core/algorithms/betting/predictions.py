"""Betting's guess at the matrix: each entry's record, shrunk toward a Bradley-Terry fit.

The answers also decide how far to trust that fit, and how far apart the strengths lie. A poor
guess costs duels, and never the guarantee.
"""

import math

import numpy as np

from secs_core.algorithms.betting.state import State
from secs_core.algorithms.compiled import compiled
from secs_core.maths.matrix import Floats

SURE = 1e-9  # no prediction is nearer than this to 0 or 1
# More old votes than this for each arm would take too long to outvote if they are wrong.
MOST_OLD_VOTES = 500
FITS_TO_OLD_VOTES = 30
# Two spreads are learnt: of the log-strengths, and of the entries around the model. Each starts
# from a guess that counts as this many observations.
STRENGTH_VARIANCE, MISFIT, GUESS_WEIGHT = 1.0, 0.05, 2.0


def predict_from_old_votes(s: State, wins: Floats) -> None:
    """Start the records from `wins[a, b]`, the old votes for a over b. No bet is paid on them."""
    played = wins + wins.T
    np.fill_diagonal(played, 0)
    shrink = np.minimum(1, MOST_OLD_VOTES / np.maximum(played.sum(axis=1), 1))
    shrink = np.where(played > 0, np.minimum.outer(shrink, shrink), 0)
    s.entries["wins"][:] = wins * shrink
    s.entries["played"][:] = played * shrink
    for _ in range(FITS_TO_OLD_VOTES):
        predict(s)


@compiled
def predict(s: State) -> None:
    """Refit the active arms' rows, and sort those arms by their forecasts."""
    _fit_strengths(s)
    n, run, active = len(s.accounts), s.run[0], s.active.arms[: s.active.progress[0].count]
    # The misfit is excess / exposure: squared surprise beyond chance, over what misfit 1 gives.
    excess, exposure = MISFIT * GUESS_WEIGHT, GUESS_WEIGHT
    for arm in active:
        account, total, own_doubt, leaning = s.accounts[arm], 0.0, 0.0, 0.0
        for other in range(n):
            if other != arm:
                entry = s.entries[arm, other]
                model = account.strength / (account.strength + s.accounts[other].strength)
                # `trust` is the share of the prediction that comes from the model.
                trust, noise = 1 / (1 + run.misfit * entry.played), model * (1 - model)
                surprise = entry.wins - entry.played * model
                guess = min(1 - SURE, max(SURE, model + surprise * run.misfit * trust))
                entry.prediction = guess
                total += guess
                own_doubt += guess * (1 - guess) * run.misfit * trust
                leaning += noise * trust
                if entry.played > 1:
                    excess += (surprise**2 - entry.played * noise) * trust**2
                    exposure += entry.played * (entry.played - 1) * noise * trust**2
        # Rounded, so that the last bits of a machine's arithmetic do not break a tie.
        account.forecast = np.rint(total / (n - 1) * 1e10) / 1e10
        account.doubt = (own_doubt + leaning**2 / account.information) / (n - 1) ** 2
    run.misfit = min(1.0, max(0.003, excess / exposure))

    # An insertion sort, which needs no new array.
    for rank in range(1, len(active)):
        arm = active[rank]
        while rank and s.accounts[active[rank - 1]].forecast < s.accounts[arm].forecast:
            active[rank] = active[rank - 1]
            rank -= 1
        active[rank] = arm


@compiled
def _fit_strengths(s: State) -> None:
    """One sweep of Newman's (2023) iteration, then MacKay's (1992) update of the prior."""
    n, run = len(s.accounts), s.run[0]
    prior, squares, learnt = run.strength_prior, STRENGTH_VARIANCE * GUESS_WEIGHT, GUESS_WEIGHT
    for arm in s.active.arms[: s.active.progress[0].count]:
        account = s.accounts[arm]
        up = down = prior / 2 / (account.strength + 1)
        imagined = prior * account.strength / (account.strength + 1) ** 2
        account.information = imagined
        for other in range(n):
            entry, strength = s.entries[arm, other], s.accounts[other].strength
            if entry.played:
                # A pair that is asked again and again says no more about the model.
                share = 1 / ((1 + run.misfit * entry.played) * (account.strength + strength))
                up += entry.wins * strength * share
                down += (entry.played - entry.wins) * share
                model = account.strength / (account.strength + strength)
                account.information += entry.played * model * strength * share
        account.learnt = 1 - imagined / account.information
        account.strength = up / down
    for account in s.accounts:
        learnt += account.learnt
        squares += math.log(account.strength) ** 2
    run.strength_prior = max(0.2, 4 * learnt / squares)
