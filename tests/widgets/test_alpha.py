import pytest

import secs_core as sc
from secs_core.widgets.explorers import alpha_explorer, rival_figure

TABLES = {"decoy": sc.decoy(), "three": sc.bradley_terry([3, 2, 1], ["a", r"$\no$", "c"])}


def test_the_title_gives_definition_3s_verdict():
    assert "α(1) = -0.2,  γ = inf,  not sparse" in rival_figure(sc.decoy(), "1", 1).get_suptitle()
    assert "α(1) = 0.2,  γ = 0.00,  sparse" in rival_figure(sc.p1(9), "1", 1).get_suptitle()


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_the_sliders_follow_the_table_and_draw_at_their_ends():
    explorer = alpha_explorer(TABLES)
    data, place, k = explorer.controls.values()
    pictures = {bytes(explorer.image.value)}
    for control, value in [(k, 18), (place, 20), (data, "three"), (place, 2)]:
        control.value = value
        pictures.add(bytes(explorer.image.value))
        assert len(explorer.draw(data.value, place.value, k.value).axes) == 2
    assert len(pictures) == 5
    assert (place.max, k.max) == (3, 1)
