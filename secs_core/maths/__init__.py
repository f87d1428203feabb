"""The core, 1 of 3: the matrix, its generators and winners, sparsity, bounds and intervals."""

from secs_core.maths.bounds import (
    alternative_matrix,
    evidence,
    evidence_needed,
    hardness,
    kl,
    lemma2_bound,
)
from secs_core.maths.generators import from_scores, hidden_upset, ring
from secs_core.maths.intervals import error_interval, fitted_slope

__all__ = [
    "alternative_matrix",
    "error_interval",
    "evidence",
    "evidence_needed",
    "fitted_slope",
    "from_scores",
    "hardness",
    "hidden_upset",
    "kl",
    "lemma2_bound",
    "ring",
]
