"""Statistics of measurements. SciPy is slow to import, so each function does so when called."""

import math

import numpy as np
import pandas as pd


def mean_interval(values: pd.Series) -> tuple[float, float]:
    """The 95% Student interval for a mean. One value gives NaN."""
    from scipy.special import stdtrit

    half_width = stdtrit(len(values) - 1, 0.975) * values.sem() if len(values) > 1 else np.nan
    return values.mean() - half_width, values.mean() + half_width


def error_interval(wrong: int, trials: int) -> tuple[float, float]:
    """The 95% Clopper-Pearson interval for an error rate."""
    from scipy.special import betaincinv

    right = trials - wrong
    low = betaincinv(wrong, right + 1, 0.025) if wrong else 0
    high = betaincinv(wrong + 1, right, 0.975) if right else 1
    return float(low), float(high)


def fitted_slope(duels: pd.Series) -> float:
    """The least-squares s in duels ∝ n^s, where n is the index. One size gives NaN."""
    if len(duels) < 2:
        return math.nan
    return float(np.polyfit(np.log(duels.index.to_numpy(float)), np.log(duels), 1)[0])
