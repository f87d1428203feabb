"""Find the Borda winner from as few noisy pairwise comparisons as possible.

Entry [i, j] of a matrix is the probability that arm i beats arm j, and arms count from 0.
"""

from secs_core.algorithms import baselines
from secs_core.algorithms.betting import Betting
from secs_core.algorithms.generator import Duels, algorithm
from secs_core.algorithms.ranking import Ranking
from secs_core.algorithms.secs import SECS, BordaReduction
from secs_core.algorithms.secs.plain import algorithm_1
from secs_core.algorithms.survey import Survey
from secs_core.algorithms.top_two import TopTwo
from secs_core.algorithms.two_stage import two_stage
from secs_core.experiments.analysis import analyse
from secs_core.experiments.check import check_algorithm
from secs_core.experiments.result import Result
from secs_core.experiments.simulation import simulate
from secs_core.experiments.sweeps.table import sweep
from secs_core.experiments.trials import run_trials, summarise
from secs_core.maths.bounds import theorem1_bound, theorem3_bound
from secs_core.maths.generators import (
    borda_vs_condorcet,
    bradley_terry,
    decoy,
    monte_carlo,
    p1,
    p2,
    random_sparse,
)
from secs_core.maths.guarantee import r_from_t0, t0_from_r, theorem2_bound, theorem2_conditions
from secs_core.maths.instance_bound import instance_lower_bound, optimal_allocation
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.sparsity import (
    alpha_curves,
    positive_from,
    sorted_discrepancies,
    sparsity_gamma,
)
from secs_core.maths.winners import borda_gaps, borda_scores, borda_winner, condorcet_winner
from secs_core.readers.datasets import DATASETS, load_dataset
from secs_core.readers.letor import read_letor
from secs_core.readers.matrix import read_matrix
from secs_core.readers.preflib import read_preflib
from secs_core.readers.scores import read_scores
from secs_core.readers.votes import read_votes
from secs_core.studies.question import Question
from secs_core.studies.study import Study
from secs_core.version import __version__ as __version__

__all__ = [
    "DATASETS",
    "SECS",
    "Betting",
    "BordaReduction",
    "Duels",
    "PreferenceMatrix",
    "Question",
    "Ranking",
    "Result",
    "Study",
    "Survey",
    "TopTwo",
    "algorithm",
    "algorithm_1",
    "alpha_curves",
    "analyse",
    "baselines",
    "borda_gaps",
    "borda_scores",
    "borda_vs_condorcet",
    "borda_winner",
    "bradley_terry",
    "check_algorithm",
    "condorcet_winner",
    "decoy",
    "instance_lower_bound",
    "load_dataset",
    "monte_carlo",
    "optimal_allocation",
    "p1",
    "p2",
    "positive_from",
    "r_from_t0",
    "random_sparse",
    "read_letor",
    "read_matrix",
    "read_preflib",
    "read_scores",
    "read_votes",
    "run_trials",
    "simulate",
    "sorted_discrepancies",
    "sparsity_gamma",
    "summarise",
    "sweep",
    "t0_from_r",
    "theorem1_bound",
    "theorem2_bound",
    "theorem2_conditions",
    "theorem3_bound",
    "two_stage",
]
