import pytest

import secs_core as sc
from secs_core.widgets.explorers import wealth_explorer, wealth_figure


def test_the_picture_shows_the_run_that_simulate_makes():
    P = sc.load_dataset("tshirts")
    result = sc.simulate(P, sc.Betting(), seed=2)
    title = wealth_figure(P, seed=2).axes[0].get_title()
    assert title == f"{result.label} is left after {result.duels:,} duels"


@pytest.mark.parametrize("delta, seed", [(0.001, 0), (0.5, 50)])
@pytest.mark.slow
def test_every_extreme_gives_a_picture(delta, seed):
    explorer = wealth_explorer()
    for table in explorer.controls["table"].options:
        lines = explorer.draw(table, delta, seed).axes[0].lines
        assert len(lines) > len(sc.load_dataset(table))


def test_the_title_owns_up_to_a_wrong_winner_and_both_axes_can_be_read():
    P, verdicts = sc.PreferenceMatrix([[0.5, 0.505], [0.495, 0.5]]), set()
    for seed in range(20):
        wrong = sc.simulate(P, sc.Betting(0.5), seed).winner != 0
        axes = wealth_figure(P, 0.5, seed).axes[0]
        assert ("A wrong result" in axes.get_title()) == wrong
        verdicts.add(wrong)
        for axis in axes.xaxis, axes.yaxis:
            low, high = axis.get_view_interval()
            assert sum(low <= tick <= high for tick in axis.get_majorticklocs()) >= 2
    assert verdicts == {True, False}
