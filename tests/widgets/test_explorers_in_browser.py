"""The explorers and the game, in real JupyterLab."""

import re
from contextlib import suppress

import pytest
from course_text import cells_up_to
from playwright.sync_api import expect

from secs_core import widgets
from secs_core.cli.course import course

pytestmark = pytest.mark.slow

SET_UP = "import secs_core as sc\nfrom secs_core import algorithms, widgets"
EXPLORERS = {
    "alpha_explorer": "{'decoy': sc.decoy()}",
    "alternative_explorer": "sc.bradley_terry([5, 4.5, 4, 3])",
    "matrix_explorer": "",
    "replay_explorer": "algorithms.record_run(sc.p1(4, 0.25), sc.SECS(1, constant=0.25))",
    "tuning_explorer": "{'P1': sc.p1(6)}",
    "wealth_explorer": "",
}
BOOTH = "widgets.VotingBooth(sc.Study(['tea', 'coffee'], sc.Betting()))"


def nudge_until_redrawn(explorer, name):
    picture = explorer.locator("img.widget-image")
    expect(picture).to_have_js_property("complete", True)
    before = picture.get_attribute("src")
    handles = explorer.locator(".noUi-handle")
    expect(handles.first).to_be_attached()
    for handle in handles.all():
        for key in ("ArrowRight", "ArrowLeft"):
            position = handle.get_attribute("aria-valuenow")
            handle.press(key)
            if handle.get_attribute("aria-valuenow") != position:
                break
        with suppress(AssertionError):
            expect(picture).not_to_have_attribute("src", before, timeout=15_000)
            break
    expect(picture, f"no slider of {name} changed its picture").not_to_have_attribute("src", before)
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_the_course_shows_every_explorer():
    text = "".join(path.read_text("utf-8") for path in course())
    assert set(re.findall(r"widgets\.(\w+_explorer)\(", text)) == set(EXPLORERS)
    assert {name for name in widgets.__all__ if name.endswith("_explorer")} == set(EXPLORERS)


def test_each_explorer_moves_and_is_a_picture_the_next_day(lab):
    calls = [f"widgets.{name}({arguments})" for name, arguments in EXPLORERS.items()]
    page = lab.run([SET_UP, *calls, BOOTH, "widgets.Game()"])
    explorers = page.locator(".secs-explorer:visible")
    expect(explorers).to_have_count(len(EXPLORERS))
    expect(page.locator(".secs-asleep:visible, .jp-RenderedImage:visible")).to_have_count(0)

    replay = explorers.nth(list(EXPLORERS).index("replay_explorer"))
    replay.get_by_role("button", name="Play").click()
    expect(replay.locator(".widget-readout")).to_have_text(re.compile("^[1-9]$"))
    replay.get_by_role("button", name="Pause").click()
    expect(replay.get_by_role("button")).to_have_text(["Play"])
    for explorer, name in zip(explorers.all(), EXPLORERS, strict=True):
        nudge_until_redrawn(explorer, name)

    page = lab.reopen()
    errors = page.get_by_text("model not found")
    expect(errors).to_have_count(len(EXPLORERS) + 2)  # JupyterLab has given up on every widget
    expect(errors.locator("visible=true")).to_have_count(0)
    expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(len(EXPLORERS))
    expect(page.locator(".secs-asleep:visible")).to_contain_text(["Run All"] * (len(EXPLORERS) + 2))
    expect(page.get_by_text("Which is better?")).to_be_visible()
    expect(lab.run_all().locator(".secs-live:visible")).to_have_count(len(EXPLORERS) + 2)


def test_the_first_notebook_opens_with_a_game_that_can_be_won(lab):
    *set_up, play = cells_up_to("Game(", "start_here")
    long_text = "print('more text\\n' * 80)"  # so that the page can stay scrolled past the game
    page = lab.run([*set_up, play.replace("Game(", "Game(0, "), long_text])
    game = page.locator(".secs-game")
    game.get_by_role("button", name="A v B").click()
    expect(game).to_contain_text("Duels so far: 10.")
    game.get_by_role("button", name="100", exact=True).click()
    for button in game.get_by_role("button", name=re.compile(" v ")).all():
        button.click(click_count=5)
    expect(game).to_contain_text("Duels so far: 5,010.")
    expect(game).not_to_contain_text("random other")

    rows = {row[0]: row for row in map(str.strip, game.locator("tbody tr").all_inner_texts())}
    best = max(rows, key=lambda arm: sum(map(int, re.findall(r"(\d+)–", rows[arm]))))
    game.get_by_role("button", name=f"{best} is best").click()
    expect(game).to_contain_text(f"Right: {best} is best.")
    expect(game).to_contain_text(re.compile(r"You spent 5,010 duels.* BR [\d,]+, SECS .*Betting"))
    expect(game.locator("img.widget-image")).to_have_count(2)

    game.get_by_role("button", name="New game").click()
    expect(game).to_contain_text("Duels so far: 0.")
    expect(game.locator("img.widget-image")).to_have_count(0)
    expect(game.get_by_role("button", name="A v B")).to_be_in_viewport()


def test_a_reader_gets_a_progress_bar_and_a_notice_of_a_failed_claim(lab):
    as_a_reader = "import os\nos.environ.pop('SECS_STRICT_CLAIMS', None)"
    race = "sc.run_trials(sc.p1(4), sc.BordaReduction(), 3, progress=lessons.has_reader())"
    check = "with lessons.claim('Duels are free'):\n    assert False"
    page = lab.run([SET_UP, "from secs_core import lessons", as_a_reader, race, check])
    outputs = page.locator(".jp-OutputArea-output")
    expect(outputs.filter(has_text="3/3")).to_be_visible()
    expect(outputs.filter(has_text="a claim of the text: Duels are free.")).to_be_visible()
