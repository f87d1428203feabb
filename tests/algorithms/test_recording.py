import math

import numpy as np
import pytest

import secs_core as sc
from secs_core.algorithms.secs.recording import plain_secs, random_duels, record_run


@pytest.mark.parametrize("settings", [sc.SECS(1, constant=0.25), sc.SECS(2, t0=400, constant=0.1)])
def test_the_recorded_evidence_explains_every_removal(settings):
    P = sc.p1(5, 0.25)
    history = record_run(P, settings, seed=3)
    rounds = list(plain_secs(5, settings, random_duels(P, 3)))
    expected = [(arm, r.t, r.duels, rule) for r in rounds for arm, rule in r.removed.items()]
    assert list(history.eliminations) == expected

    first, second = history.thresholds
    by_2 = history.leads > second[:, None]
    over = np.argwhere(by_2 | (history.partial_gaps > first[:, None]))
    found = [(arm, history.rounds[i], f"condition {1 + by_2[i, arm]}") for i, arm in over]
    assert found == [(arm, t, rule) for arm, t, _, rule in expected]
    for gone in history.eliminations:
        column = history.estimates[:, gone.arm]
        assert (np.isnan(column) == (history.rounds > gone.round)).all()


def test_a_tie_ends_at_the_cap():
    history = record_run(np.full((3, 3), 0.5), sc.SECS(1, t0=math.inf), max_rounds=333)
    assert (history.rounds[-1], history.duels[-1], history.eliminations) == (333, 666, ())
    assert np.isinf(history.thresholds[0]).all()
