from itertools import product

import pytest

from secs_core.plots.style import to_png
from secs_core.widgets.explorers import matrix_explorer


@pytest.mark.slow
def test_every_extreme_gives_a_picture():
    explorer = matrix_explorer()
    family, n, eps = explorer.controls.values()
    corners = product(family.options, (n.min, n.max), (eps.min, eps.max))
    assert len({to_png(explorer.draw(*corner), dpi=30) for corner in corners}) == 8


@pytest.mark.parametrize(
    ("family", "eps", "words"),
    [
        ("P1", 0.2, "gap 0.0200, largest difference against one opponent 0.2000"),
        ("P2", 0.2, "gap 0.0220, largest difference against one opponent 0.0200"),
        ("P1", 0, "exactly tied"),
    ],
)
@pytest.mark.slow
def test_the_title_reports_the_matrix(family, eps, words):
    assert words in matrix_explorer().draw(family, 11, eps).get_suptitle()
