"""The Bradley-Terry model, in which the log-odds of a win are the difference of two strengths."""

import numpy as np

from secs_core.maths.matrix import Floats

PRIOR = 0.01  # a weak pull towards 0, which keeps an unbeaten item's strength finite


def fitted_chances(p: Floats, counts: Floats, prior: float = PRIOR) -> Floats:
    """The model's chance for every pair, fitted to the shares `p` of `counts` votes."""
    from scipy.special import expit, log_expit

    wins = np.nan_to_num(p) * counts

    def loss(strength: Floats) -> float:
        return (
            prior / 2 * strength @ strength - (wins * log_expit(strength[:, None] - strength)).sum()
        )

    # Newton's method, whose few steps suit many items. A step that overshoots is halved.
    strength = np.zeros(len(p))
    for _ in range(100):
        chance = expit(strength[:, None] - strength)
        slope = (counts * chance - wins).sum(axis=1) + prior * strength
        step = np.linalg.solve(information(chance, counts, prior), slope)
        while np.abs(step).max() > 0.1 and loss(strength - step) > loss(strength):
            step /= 2
        strength = strength - step
        if np.ptp(step) < 1e-9:
            break
    return expit(strength[:, None] - strength)


def information(chance: Floats, counts: Floats, prior: float = PRIOR) -> Floats:
    """How firmly the votes fix the strengths: the second derivatives of the fit's loss."""
    bend = counts * chance * chance.T
    return np.diag(bend.sum(axis=1) + prior + 1e-12 * bend.max()) - bend
