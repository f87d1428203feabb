import numpy as np
import pytest
from scipy.stats import ks_2samp

import secs_core as sc
from secs_core.algorithms.catalogue import SHIPPED
from secs_core.experiments import simulation

P = sc.bradley_terry([1, 2, 3, 5, 8, 13, 30])


@pytest.mark.parametrize("budget", [0, 700])
@pytest.mark.parametrize("name", SHIPPED)
def test_a_trace_holds_every_duel_of_any_algorithm(name, budget):
    result = sc.simulate(P, SHIPPED[name](), 1, budget, trace=True)
    trace = result.trace
    assert list(trace) == ["round", "left", "right", "score"]
    assert len(trace) == result.duels <= budget and (trace["left"] != trace["right"]).all()
    assert list(trace["round"].unique()) == list(range(1, result.rounds + 1))
    chances = P[trace["left"].to_numpy(), trace["right"].to_numpy()]
    assert abs((trace["score"] - chances) @ (chances - 0.5)) <= 0.6 * np.sqrt(len(trace))
    assert trace.equals(sc.simulate(P, SHIPPED[name](), 1, budget, trace=True).trace)


@pytest.mark.slow
def test_a_traced_run_costs_what_a_fast_one_does():
    algorithm, Q = sc.Ranking(tolerance=0.2), sc.bradley_terry([1, 3, 9])
    costs = [
        [sc.simulate(Q, algorithm, s, trace=t).duels for s in range(200)] for t in (True, False)
    ]
    assert ks_2samp(*costs).pvalue > 0.001 and sc.simulate(Q, algorithm).trace is None


def test_a_run_that_meets_the_limit_says_so(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_TRACED", 500)
    with pytest.warns(UserWarning, match="at most 500 duels"):
        result = sc.simulate(np.full((3, 3), 0.5), sc.Ranking(0.001), trace=True)
    assert len(result.trace) == result.max_duels == 500 and not result.ended
