import numpy as np
import pytest

import secs_core as sc
from secs_core.maths.bounds import evidence_needed, kl
from secs_core.widgets.explorers import alternative_explorer


@pytest.mark.slow
def test_every_extreme_gives_its_own_picture_or_message():
    explorer = alternative_explorer(sc.bradley_terry(np.linspace(3, 5, 6)))
    place, margin = explorer.controls.values()
    pictures = {explorer.image.value}
    for control, value in (place, place.max), (margin, margin.max), (place, place.min):
        control.value = value
        pictures.add(explorer.image.value)
    assert len(pictures) == 4


@pytest.mark.slow
def test_the_title_gives_the_duels_needed():
    duels = evidence_needed(0.05) / kl(0.75, 0.75 + 0.2 / 8)
    title = alternative_explorer(sc.p1(10), 0.05).draw(2, 0).get_suptitle()
    assert f"at least {int(duels):,} of" in title


@pytest.mark.slow
def test_an_impossible_lift_is_explained():
    with pytest.raises(ValueError, match="no alternative matrix"):
        alternative_explorer(sc.p1(10)).draw(2, 0.3)
