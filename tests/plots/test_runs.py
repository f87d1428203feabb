import math

import pytest

import secs_core as sc
from secs_core.algorithms.secs.recording import record_run
from secs_core.plots.runs import evidence_figure, run_figure
from secs_core.plots.style import to_png

P = sc.PreferenceMatrix(sc.p1(4, 0.25), ["a", r"$\nonsense$", "c", "d"])


def test_a_frame_shows_only_the_removals_so_far():
    history = record_run(P, sc.SECS(1, constant=0.25))
    gone = history.eliminations[0]
    frame = history.rounds.tolist().index(gone.round)
    before, after = (run_figure(history, f).axes[1].texts for f in (frame - 1, frame))
    assert len(before) == 0
    assert after[0].get_text() == f"{gone.rule}, round {gone.round:,}"
    assert after[0].get_position()[1] == gone.arm
    assert run_figure(history).get_suptitle().endswith("one arm left")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("max_rounds", [1, 200])
def test_a_short_run_with_a_shut_gate_draws(max_rounds):
    history = record_run(P, sc.SECS(1, t0=math.inf), max_rounds=max_rounds)
    assert to_png(run_figure(history)) != to_png(evidence_figure(history, 1))


def test_a_high_threshold_stays_in_view_and_a_cut_is_announced():
    history = record_run(P, sc.SECS(1, constant=6), max_rounds=300)
    low, high = evidence_figure(history, 1).axes[0].get_ylim()
    assert low < 0 < 2 * history.thresholds[0][-1] < high
    assert run_figure(history).get_suptitle().endswith("cut off here")
    assert "cut off" not in run_figure(history, -2).get_suptitle()
