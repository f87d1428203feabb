"""The core, 3 of 3: one run, many trials, sweeps, and the check of an algorithm."""

from secs_core.experiments.sweeps.table import distinct_labels
from secs_core.experiments.trials import trial_seed

__all__ = ["distinct_labels", "trial_seed"]
