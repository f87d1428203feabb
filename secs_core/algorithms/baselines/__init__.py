"""Algorithms from the literature, as plain generators. To add one, write it and import it here."""

from secs_core.algorithms.baselines.active_ranking import active_ranking as active_ranking
from secs_core.algorithms.baselines.beat_the_mean import beat_the_mean as beat_the_mean
from secs_core.algorithms.baselines.lil_ucb import lil_ucb as lil_ucb
from secs_core.algorithms.baselines.rucb import rucb as rucb
from secs_core.algorithms.baselines.savage import savage as savage
from secs_core.algorithms.baselines.sequential_halving import (
    sequential_halving as sequential_halving,
)
from secs_core.algorithms.baselines.uniform import uniform as uniform
