"""Whether a part of the votes has another leader than the whole, and whether chance explains it."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from secs_core.maths.matrix import Floats
from secs_core.maths.winners import TIE

FALSE_ALARMS = 0.004  # the chance that some part of votes that are all alike seems to differ
CLEAR = 1.4  # the standard errors by which an item must lead on shared ballots


class Upset(NamedTuple):
    """A part's own leader, if it has any votes, and how strongly it favours that one."""

    leader: int | None
    has_other_leader: bool = False
    is_beyond_chance: bool = False
    correlation: float = 0.0  # between being in the part and going that way
    votes: float = 0.0  # behind that figure


def upset(part: Floats, whole: Floats, parts: int, on_ballots: bool) -> Upset:
    """Compare the wins in one of several `parts` with the rest, as Mantel and Haenszel did.

    The whole stands in for pairs that the part lacks. The duels on one ballot are not independent,
    so there only those between the two leaders are used.
    """
    inside, met, p = part + part.T, whole + whole.T, _shares(whole)
    scores = _shares(part, p).sum(axis=1)
    first = int(p.sum(axis=1).argmax())
    if not inside.any():
        return Upset(None)
    if not inside[first].any() and not on_ballots:
        is_most = 2 * inside.sum() > met.sum()  # of the votes, and they never saw the leader
        leader = int((scores * inside.any(axis=1)).argmax())
        return Upset(leader, True, False, float(is_most), met.sum())
    if scores[rival := int(scores.argmax())] <= scores[first] + TIE:
        return Upset(first)
    if on_ballots and (part - part.T)[rival, first] <= CLEAR * np.sqrt(inside[rival, first]):
        return Upset(rival, True)
    sign = np.zeros_like(p)
    if not on_ballots:
        sign[rival], sign[first], sign[first, rival] = 1, -1, 0
    sign[rival, first] = 1
    variance = (sign**2 * p * p.T * inside * (met - inside) / np.fmax(met, TIE)).sum()
    z, votes = (sign * (part - inside * p)).sum() / np.sqrt(variance + TIE), (sign**2 * met).sum()
    needed = -NormalDist().inv_cdf(FALSE_ALARMS / parts / (len(p) - 1))
    return Upset(rival, True, z > needed, z / np.sqrt(votes + TIE), votes)


def _shares(wins: Floats, otherwise: Floats | float = 0.5) -> Floats:
    met = wins + wins.T
    return np.where(met > 0, wins / np.fmax(met, TIE), otherwise)
