import numpy as np
import pytest

import secs_core as sc
from secs_core.widgets import Game
from secs_core.widgets.game import GAPS, hidden_arms


def parts(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)


def press(game, text):
    next(x for x in parts(game.view) if getattr(x, "description", "") == text).click()


def page(game):
    return "".join(x.value for x in parts(game.view) if isinstance(getattr(x, "value", 0), str))


def test_the_hidden_arms_differ_and_have_a_clear_winner():
    games = [hidden_arms(np.random.default_rng(seed)) for seed in range(40)]
    assert all(GAPS[0] <= np.sort(sc.borda_gaps(P))[1] <= GAPS[1] for P in games)
    assert {sc.borda_winner(P) for P in games} == set(range(5))


@pytest.mark.slow
def test_a_guess_is_judged_once_and_a_new_game_has_new_arms():
    game = Game(seed=3)
    first = game._P
    best, worst = (first.labels[arm] for arm in np.argsort(sc.borda_gaps(first))[[0, -1]])
    press(game, f"{worst} is best")
    verdict = page(game)
    assert f"Wrong: {best} is best" in verdict and "You spent 0 duels" in verdict
    press(game, f"{best} is best")
    press(game, "A v B")
    assert page(game) == verdict
    press(game, "New game")
    assert not np.allclose(game._P, first) and np.array_equal(Game(seed=3)._P, first)


def test_without_a_seed_each_game_is_new():
    assert not np.allclose(Game()._P, Game()._P)


@pytest.mark.slow
def test_one_duel_is_singular():
    game = Game(seed=3)
    game._repeats.value = 1
    press(game, "A v B")
    press(game, "A is best")
    assert "You spent 1 duel." in page(game)
