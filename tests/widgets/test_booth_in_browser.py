"""Votes cast with a mouse in JupyterLab end up in the study's file."""

import pytest
from course_text import cells_up_to
from playwright.sync_api import expect

import secs_core as sc

pytestmark = pytest.mark.slow

IMPORTS = "import secs_core as sc\nfrom secs_core.widgets.voting import VotingBooth"


def button(page, name):
    return page.locator(".secs-booth").get_by_role("button", name=name, exact=True)


def press(page, name, then):
    """Click, and wait for the notice, which is the last thing that a click changes."""
    button(page, name).click()
    expect(page.locator(".secs-notice")).to_contain_text(then)


def test_the_notebooks_booth_shows_images_and_stores_votes(lab):
    page = lab.run(cells_up_to("VotingBooth(", "live_study", study_path="mine.db"))
    pictures = page.locator(".secs-booth img")
    expect(pictures).to_have_count(2)
    expect(pictures.last).to_have_js_property("naturalWidth", 300)

    press(page, "Left", "Recorded: left")
    press(page, "Left", "Recorded: left")
    press(page, "Undo", "taken back")
    press(page, "Right", "Recorded: right")
    press(page, "No preference", "Recorded: no preference")

    expect(page.locator(".secs-booth")).to_contain_text("Answers so far: 3")
    votes = sc.Study.open(lab.folder / "mine.db").votes()
    assert list(votes["winner"]) == ["left", "right", "tie"]


def test_labels_stay_text_and_the_one_on_the_left_gets_the_vote(lab):
    labels = ["<b>x</b>", "$5 or $6"]
    booth = f"VotingBooth(sc.Study({labels!r}, sc.BordaReduction(), 'study.db'))"
    page = lab.run([IMPORTS, booth])
    cards = page.locator(".secs-booth .secs-card")
    expect(cards).to_have_count(2)
    left, right = cards.all_inner_texts()
    assert sorted([left, right]) == sorted(labels)
    assert cards.first.bounding_box()["x"] < cards.last.bounding_box()["x"]

    press(page, "Left", "Recorded: left")
    expect(page.locator(".secs-booth tbody td:first-child")).to_contain_text(["<b>x</b>"])
    assert not page.locator(".secs-booth mjx-container, .secs-card b, .secs-booth td b").count()
    standings = sc.Study.open(lab.folder / "study.db").standings()
    assert (standings["wins"][left], standings["wins"][right]) == (1, 0)


def test_the_second_half_of_a_double_click_misses_the_new_buttons(lab):
    page = lab.run([IMPORTS, "VotingBooth(sc.Study(list('abc'), sc.BordaReduction(), 'a.db'))"])
    # Stretched, so that the test does not race the fade.
    slow = page.add_style_tag(content=".mod-primary { animation-duration: 999s !important }")
    button(page, "Left").press("Enter")
    expect(page.locator(".secs-notice")).to_contain_text("Recorded")
    button(page, "Left").click(force=True)
    press(page, "Undo", "taken back")
    slow.evaluate("style => style.remove()")
    assert sc.Study.open(lab.folder / "a.db").result().duels == 0


def test_two_booths_in_two_kernels_take_turns_and_every_vote_counts(lab, second_lab):
    study = sc.Study(list("abcd"), path=lab.folder / "shared.db")
    for each in lab, second_lab:
        each.run([IMPORTS, "VotingBooth(sc.Study.open('shared.db'), patience=1e6)"])
    for count, each in enumerate([lab, second_lab] * 6, 1):
        button(each.page, "No preference").press("Enter")
        expect(each.page.locator(".secs-booth")).to_contain_text(f"Answers so far: {count}.")
        each.wait_until_idle()
    assert list(study.votes()["voter"].value_counts()) == [6, 6]


def test_a_second_tab_of_one_kernel_gets_its_own_booth_by_running_the_cell(lab):
    study = sc.Study(list("abcd"), sc.Survey(), lab.folder / "tabs.db")
    cells = [IMPORTS, "VotingBooth(sc.Study.open('tabs.db'))"]
    press(first := lab.run(cells), "Left", "Recorded: left")
    second = lab.another_tab()
    press(second, "Right", "run this cell again")
    assert study.result().duels == 1

    lab.run(cells)
    press(second, "Right", "Recorded: right")
    press(first, "Right", "click again")
    press(first, "Right", "Recorded: right")
    first.close()
    assert list(study.votes()["voter"].value_counts()) == [2, 1]


def test_the_buttons_keep_their_place_and_the_focus_whatever_the_images(lab):
    for name, size in enumerate([(900, 20), (20, 900), (30, 30), (40, 40)]):
        svg = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}"/>'.format(*size)
        (lab.folder / f"{name}.svg").write_text(svg)
    show = "{i: Path(f'{i}.svg') for i in range(4)}"
    page = lab.run(
        [IMPORTS, "from pathlib import Path", f"VotingBooth(sc.Study(range(4), seed=0), {show})"]
    )
    button(page, "No preference").focus()
    places = set()
    for count in range(1, 9):
        page.keyboard.press("Enter")
        expect(page.locator(".secs-booth")).to_contain_text(f"Answers so far: {count}.")
        lab.wait_until_idle()
        expect(button(page, "No preference")).to_be_focused()
        places.add(
            button(page, "No preference").bounding_box()["y"]
            - page.locator(".secs-booth").bounding_box()["y"]
        )
    assert len(places) == 1
    expect(page.locator(".secs-booth img").first).to_have_css(
        "background-color", "rgb(255, 255, 255)"
    )
