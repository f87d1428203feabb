import pytest

import secs_core as sc
from secs_core.algorithms.secs.recording import record_run
from secs_core.widgets.explorers import replay_explorer


@pytest.mark.parametrize("max_rounds", [1, 50_000])
@pytest.mark.slow
def test_it_opens_on_the_end_of_the_run_and_play_walks_through_it(max_rounds):
    history = record_run(sc.p1(4, 0.25), sc.SECS(1, constant=0.25), max_rounds=max_rounds)
    explorer = replay_explorer(history)
    timer, _play, step = explorer.view.children[0].children
    assert f"After round {history.rounds[-1]:,}:" in explorer.draw(step.value).get_suptitle()
    end = bytes(explorer.image.value)
    timer.value = 0
    assert step.value == 0 and (bytes(explorer.image.value) != end) == (max_rounds > 1)
