"""A study of the whole order has all that a study of the winner has."""

import numpy as np
import pytest

import secs_core as sc

ITEMS = list("ceadb")


@pytest.mark.parametrize("workers", [1, 32])
def test_it_reopens_midway_and_ends_with_the_order(tmp_path, workers):
    earlier = sc.Study(ITEMS, seed=0)
    earlier.run(max, 30)
    study = sc.Study(ITEMS, sc.Ranking(), tmp_path / "s.db", seed=0, history=earlier)
    midway = study.run(min, 101, workers)
    again = sc.Study.open(tmp_path / "s.db")
    assert not midway.ended and np.array_equal(again.result().bounds, midway.bounds)
    result = again.run(min, workers=workers)
    assert result.ended and again.ended and again.ask() is None and result.beats("b", "c")
    assert list(result.leaderboard()["item"]) == list(again.standings().index) == sorted(ITEMS)
    assert list(again.standings()["rank"]) == list("12345")


def test_an_undo_reopens_it_as_it_was():
    study = sc.Study(ITEMS, sc.Ranking(tolerance=0.2, top=2), seed=0)
    while question := study.ask("ann"):
        before = study.result().bounds
        study.tell(last := question, min(question.left, question.right))
        assert (study.result().bounds >= before).all()
    assert study.undo(last) == last and not study.ended
    assert np.array_equal(study.result().bounds, before)


def test_a_study_that_has_a_winner_goes_on_to_its_goal():
    study = sc.Study(list("abc"), sc.Ranking(), seed=0)
    result = study.run(lambda *pair: "a" if "a" in pair else None, 500)
    assert result.label == "a" and result.duels == 500 and not study.ended
    assert list(study.standings()["rank"]) == ["1", "2 to 3", "2 to 3"]
