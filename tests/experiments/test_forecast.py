import pytest

import secs_core as sc
from secs_core.experiments.forecast import rough_duels
from secs_core.maths.generators import from_scores

ALGORITHMS = [
    sc.Survey(tolerance=0.1, top=1),
    sc.Survey(tolerance=0.1),
    sc.Betting(tolerance=0.1),
    sc.Ranking(tolerance=0.1),
]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=repr)
@pytest.mark.parametrize("scores", [[0.1, 0], [0.2, 0.0, -0.05, -0.15], [0.05, 0, 0, 0, -0.1] * 2])
def test_the_rule_of_thumb_is_within_a_factor_of_three(algorithm, scores):
    P = from_scores(scores)
    best, second = sorted(sc.borda_scores(P), reverse=True)[:2]
    duels = sc.run_trials(P, algorithm, trials=10, progress=False)["duels"].mean()
    assert 1 / 3 < rough_duels(algorithm, len(P), best - second) / duels < 3
