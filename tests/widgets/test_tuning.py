import math
from itertools import product

import pytest

import secs_core as sc
from secs_core.widgets.explorers import CONSTANTS, LARGEST_K, tuning_explorer, verdict


@pytest.mark.parametrize(
    ("P", "secs", "words"),
    [
        (sc.p1(20), sc.SECS(1, constant=6), "Guaranteed by Theorem 2"),
        (sc.p1(20), sc.SECS(1), "No guarantee: the constant is below 6"),
        (sc.decoy(), sc.SECS(1, 10**5, 6), "No guarantee: Theorem 2's conditions fail for 1 of"),
        (sc.decoy(), sc.SECS(1, math.inf), "Guaranteed: without condition 1"),
    ],
)
def test_a_guarantee_is_claimed_only_where_proven(P, secs, words):
    assert verdict(P, secs).startswith(words)


def test_every_extreme_draws_and_errors_are_counted():
    draw = tuning_explorer({"decoy": sc.decoy()}, trials=4).draw
    for extreme in product([1, LARGEST_K], [0, math.inf], [CONSTANTS[0], CONSTANTS[-1]]):
        assert [len(line.get_xdata()) for line in draw("decoy", *extreme).axes[0].lines] == [
            4,
            3,
        ] * 2
    br, secs = (tick.get_text() for tick in draw("decoy", 1, 0, 0.5).axes[0].get_yticklabels())
    assert br.endswith("0 of 4 wrong") and secs.endswith("4 of 4 wrong")


def test_too_large_a_k_is_a_plain_message():
    explorer = tuning_explorer({"small": sc.p1(4)}, trials=2)
    picture = bytes(explorer.image.value)
    explorer.controls["k"].value = LARGEST_K
    assert bytes(explorer.image.value) != picture
    with pytest.raises(ValueError, match="at most n - 2"):
        explorer.draw("small", LARGEST_K, 0, 0.5)
