"""Run each compiled algorithm once, so that Numba's cache holds it and no notebook has to wait."""

from concurrent.futures import ProcessPoolExecutor

import secs_core as sc
from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.retired import Betting1


def run_once(algorithm: Algorithm) -> None:
    """A simulation and a study call different compiled functions."""
    P = sc.bradley_terry([1, 2, 9])
    sc.simulate(P, algorithm, max_duels=1000)
    sc.Study(P.labels, algorithm, seed=0).run(min, max_duels=100, workers=2, progress=False)


if __name__ == "__main__":
    algorithms = [
        sc.Betting(),
        sc.Ranking(),
        sc.SECS(k=1),
        sc.TopTwo(),
        Betting1(),
        sc.baselines.savage(),
    ]
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(run_once, algorithms))
