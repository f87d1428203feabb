"""Matrices made to order. Arms count from 0, so the paper's arm 1 is arm 0 here."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from secs_core.maths.checks import real_number, sparsity_level, whole_number
from secs_core.maths.matrix import (
    MAX_ARMS,
    Floats,
    MatrixLike,
    PreferenceMatrix,
    as_matrix,
    check_arm_count,
)


def p1(n: int, eps: float = 0.2) -> PreferenceMatrix:
    """The paper's P1: two strong arms that differ only against the last arm, by `eps`."""
    p = _two_strong_arms(n)
    p[0, -1] += real_number("eps", eps, 0, 0.25)
    return _from_upper_triangle(p)


def p2(n: int, eps: float = 0.2) -> PreferenceMatrix:
    """The paper's P2: like P1, but arm 0's edge is spread evenly over all its opponents."""
    p = _two_strong_arms(n)
    p[0, 1:] += real_number("eps", eps, 0, (len(p) - 1) / 4) / (len(p) - 1)
    return _from_upper_triangle(p)


def borda_vs_condorcet(n: int = 5, margin: float = 0.01) -> PreferenceMatrix:
    """The example of §2, in which the two winners differ.

    Arm 1 beats every arm with probability 1/2 + `margin`, so it is the Condorcet winner.
    Arm 0 always beats the remaining arms, so with a small margin it is the Borda winner.
    """
    p = _even(n, fewest=3)
    margin = real_number("margin", margin, 0, 0.5, "(]")
    p[0, 1], p[0, 2:], p[1, 2:] = 0.5 - margin, 1, 0.5 + margin
    return _from_upper_triangle(p)


def bradley_terry(
    strengths: ArrayLike | Mapping[str, float], labels: Iterable[object] | None = None
) -> PreferenceMatrix:
    """The Bradley-Terry model: i beats j with probability w[i] / (w[i] + w[j]).

    A dictionary or a Series of strengths supplies the default labels.
    """
    if isinstance(strengths, Mapping):
        strengths = pd.Series(strengths)
    if labels is None and isinstance(strengths, pd.Series):
        labels = strengths.index
    w = np.asarray(strengths, dtype=np.float64)
    if w.ndim != 1:
        raise ValueError("strengths must be a list with one positive number for each arm")
    check_arm_count(len(w))
    for i in np.flatnonzero(~(np.isfinite(w) & (w > 0)))[:1]:
        raise ValueError(f"strengths[{i}] = {w[i]}, but strengths must be positive and finite")
    return PreferenceMatrix(w[:, None] / (w[:, None] + w), labels)


def from_scores(scores: ArrayLike) -> PreferenceMatrix:
    """A matrix whose Borda gaps are the differences between these scores."""
    edges = np.asarray(scores, np.float64)
    edges = edges * (len(edges) - 1) / len(edges)
    return PreferenceMatrix(0.5 + edges[:, None] - edges)


def ring(n: int, strength: float, edge: float) -> PreferenceMatrix:
    """An odd number of arms, each beating the next half of them. Only `edge` puts arm 0 ahead."""
    ahead = (np.arange(n) - np.arange(n)[:, None]) % n
    p = 0.5 + strength * np.sign(n / 2 - ahead) * (ahead > 0)
    p[0, -1] += edge
    return _from_upper_triangle(p)


def hidden_upset(upset: float = 0.5) -> PreferenceMatrix:
    """Twelve arms, each sure to beat the later ones, but for two pairs.

    Arm 1 beats arm 0 with probability 0.6, and loses to the last arm with probability `upset`.
    Above 0.2, that makes arm 0 the Borda winner.
    """
    p = np.triu(np.ones((12, 12))) - np.eye(12) / 2
    p[0, 1], p[1, -1] = 0.4, 1 - upset
    return _from_upper_triangle(p)


def random_sparse(n: int, k: int = 1, gamma: float = 1 / 3, seed: int = 0) -> PreferenceMatrix:
    """A random matrix in which every rival of arm 0 is (gamma, k)-approximately sparse.

    Arm 0, the Borda winner, has a random edge over k random arms and is even with the rest.
    The other pairs are even up to noise, which changes no score and is as large as the
    worst case of Definition 3 allows.
    """
    p = _even(n, fewest=3)
    n, k = len(p), sparsity_level(k, len(p))
    gamma = real_number("gamma", gamma, 0, 1)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    edges = rng.uniform(0.2, 0.4, k)
    p[0, 1 + rng.permutation(n - 1)[:k]] += edges

    noise = rng.uniform(-1, 1, (n - 1, n - 1))
    noise -= noise.T.copy()
    noise -= noise.mean(axis=1, keepdims=True) + noise.mean(axis=0)
    # Below half an edge, noise cannot displace the edges from the k largest discrepancies.
    # Then the tail is at most k * size, and the partial gap at least edges.sum() - k * size.
    size = min(edges.min() / 2, edges.mean() * gamma / (1 + gamma))
    p[1:, 1:] += size * noise / max(1, np.abs(noise).max())
    return _from_upper_triangle(p)


def decoy(n: int = 20, edge: float = 0.02, spike: float = 0.22) -> PreferenceMatrix:
    """A matrix that misleads SECS: the largest discrepancy points at the wrong arm.

    Arm 1 beats the weak arms (2 and up) with probability 0.7, and the last of them with
    0.7 + `spike`. Arm 0 beats them all with 0.7 + `edge`. All other pairs are even.
    """
    p = _even(n, fewest=4)
    edge, spike = real_number("edge", edge, 0, 0.3), real_number("spike", spike, 0, 0.3)
    if (len(p) - 2) * edge <= spike + 1e-12:
        raise ValueError(
            f"arm 1 is a decoy only if (n - 2) * edge exceeds spike, "
            f"but {len(p) - 2} * {edge:g} is not more than {spike:g}"
        )
    p[0, 2:], p[1, 2:] = 0.7 + edge, 0.7
    p[1, -1] += spike
    return _from_upper_triangle(p)


def monte_carlo(P: MatrixLike, draws: int, seed: int = 0) -> PreferenceMatrix:
    """An estimate of P from `draws` simulated duels of each pair, as in §5.2 of the paper."""
    P, draws = as_matrix(P), whole_number("draws", draws, 1, 10**18)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    p, upper = _even(len(P), fewest=2), np.triu_indices(len(P), 1)
    p[upper] = rng.binomial(draws, P[upper]) / draws
    return PreferenceMatrix(_from_upper_triangle(p), P.labels, counts=draws * (1 - np.eye(len(P))))


def _even(n: int, fewest: int) -> Floats:
    n = whole_number("n", n, fewest, MAX_ARMS)
    return np.full((n, n), 0.5)


def _two_strong_arms(n: int) -> Floats:
    p = _even(n, fewest=3)
    p[:2, 2:] = 0.75
    return p


def _from_upper_triangle(p: Floats) -> PreferenceMatrix:
    return PreferenceMatrix(np.where(np.tri(len(p), k=-1, dtype=bool), 1 - p.T, p))
