from base64 import b64encode
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import ipywidgets as widgets
import pytest
from IPython.display import display
from PIL import Image

import secs_core as sc
from secs_core.widgets.voting import VotingBooth


@pytest.fixture
def study():
    return sc.Study(list("abcd"), sc.BordaReduction(), seed=0)


def buttons(booth):
    [row] = [child for child in booth.view.children if isinstance(child, widgets.HBox)]
    return {button.description: button for button in row.children}


def press(booth, *names):
    for name in names:
        buttons(booth)[name].click()


def page(booth):
    return "".join(child.value for child in booth.view.children if isinstance(child, widgets.HTML))


def test_each_button_does_what_it_says(study):
    booth, q = VotingBooth(study), study.ask()
    assert buttons(booth)["Undo"].disabled
    assert page(booth).index(f">{q.left}</div>") < page(booth).index(f">{q.right}</div>")
    press(booth, "Left", "No preference", "Left", "Undo", "Right")
    assert list(study.votes()["winner"]) == ["left", "tie", "right"]
    assert "Answers so far: 3" in page(booth)


def test_each_person_in_a_queue_answers_one_sheet():
    study = sc.Study(list("abcd"), sc.Survey(size=2), seed=0)
    booth = VotingBooth(study)
    assert "1 of 2" in page(booth)
    press(booth, "Left", "Right")
    assert "last choice" in page(booth) and list(buttons(booth)) == ["Undo", "Next person"]
    press(booth, "Next person")
    assert "1 of 2" in page(booth) and buttons(booth)["Undo"].disabled
    press(booth, "Left", "Next person")  # the second person walks off
    assert "1 of 1" in page(booth)
    press(booth, "Left")
    assert list(study.votes()["round"]) == [1, 1, 2, 2]
    assert (study.result().sources, study.result().counted) == (3, 4)


def test_a_queued_click_cannot_answer_or_undo_twice(study):
    booth = VotingBooth(study)
    press(booth, "No preference", "No preference")
    for name, count in [("Left", 3), ("Undo", 2)]:
        button = buttons(booth)[name]
        button.click()
        button.click()
        assert study.result().duels == count


@pytest.mark.parametrize("algorithm", [sc.Betting(), sc.BordaReduction()], ids=repr)
def test_a_slow_booths_votes_all_count(algorithm):
    study = sc.Study(list("abcd"), algorithm, seed=0)
    quick, slow = VotingBooth(study, voter="quick"), VotingBooth(study, voter="slow")
    for _ in range(8):
        for booth in quick, quick, quick, slow:
            press(booth, *{"Check again"} & buttons(booth).keys())
            press(booth, *{"No preference"} & buttons(booth).keys())
            assert "Not counted" not in page(booth)
    assert (study.votes()["voter"] == "slow").sum() == 8


def test_a_vote_that_was_not_counted_looks_different(study):
    booth = VotingBooth(study, voter="me")
    press(booth, "Left")
    assert "✓ Recorded" in page(booth)
    study.tell(study.ask("me"), None)  # on another device
    press(booth, "Left")
    assert "✗ Not counted" in page(booth) and "✓" not in page(booth)


def test_after_a_refused_undo_none_reaches_an_older_vote_or_another_voters(study):
    booth = VotingBooth(study)
    press(booth, "Left", "Right")
    study.tell(replace(study.undo(), voter=None), None)
    press(booth, "Undo")
    assert "no longer" in page(booth) and buttons(booth)["Undo"].disabled
    assert list(study.votes()["winner"]) == ["left", "tie"]


def test_someone_whose_sheet_was_handed_on_is_told():
    study = sc.Study(list("abcd"), sc.Survey(), seed=0)
    booth = VotingBooth(study, patience=0)
    study.ask("newcomer")
    press(booth, "Left")
    assert "gone to someone else" in page(booth) and study.result().duels == 0


def test_the_last_screen_gives_the_guarantee_without_the_standings(study):
    study.run(min)
    html = page(VotingBooth(study, standings=False))
    assert "With 90% confidence" in html and "<table" not in html


def test_labels_with_a_long_common_start_differ_in_the_standings():
    study = sc.Study(["x" * 200 + end for end in ("one", "two")])
    table = page(VotingBooth(study)).partition("<table")[2]
    assert "xone" in table and "xtwo" in table and "x" * 100 not in table


@pytest.mark.parametrize(
    "show, message",
    [(dict.fromkeys("abcde", "text"), "show has 'e'"), (dict.fromkeys("abcd", "a.PNG"), "as text")],
)
def test_a_likely_slip_in_show_gets_a_warning(study, show, message):
    with pytest.warns(UserWarning, match=message):
        VotingBooth(study, show)


def test_the_end_shows_the_winner_and_the_last_vote_can_be_undone(study):
    study.run(min)
    q = study.undo()
    booth = VotingBooth(study)
    press(booth, "Left" if q.left < q.right else "Right")
    assert "has ended" in page(booth) and ">a</div>" in page(booth)
    assert list(buttons(booth)) == ["Undo"]
    press(booth, "Undo")
    assert study.ask() == q and "Left" in buttons(booth)


def test_a_failed_vote_is_shown_to_the_voter(study):
    booth = VotingBooth(study)
    study.close()
    press(booth, "Left")
    assert "Something went wrong: this study has been closed" in page(booth)


def test_texts_stay_text_live_and_in_the_still_copy(shown):
    study = sc.Study(["<b>x</b>", "<i>" + "long " * 50], sc.BordaReduction())
    for show in (None, dict.fromkeys(study.labels, "<b>x</b>")):
        booth = VotingBooth(study, show, prompt="<u>Which?")
        _note, live, still = shown(lambda booth=booth: display(booth))
        assert "application/vnd.jupyter.widget-view+json" in live
        for html in (page(booth), still["text/html"]):
            assert "&lt;b&gt;x&lt;/b&gt;" in html and "&lt;u&gt;Which?" in html
            assert "<b>x" not in html and "<i>long" not in html


def test_images_come_from_files_or_bytes_and_the_standings_can_be_hidden(tmp_path):
    (tmp_path / "one.svg").write_bytes(drawing := b'<svg xmlns="http://www.w3.org/2000/svg"/>')
    Image.new("RGB", (9, 9)).save(photo := BytesIO(), "JPEG")
    study = sc.Study([1, 2], sc.BordaReduction())
    html = page(VotingBooth(study, {1: tmp_path / "one.svg", 2: photo.getvalue()}, standings=False))
    assert f"data:image/svg+xml;base64,{b64encode(drawing).decode()}" in html
    assert "data:image/webp;base64," in html and "<table" not in html


@pytest.mark.parametrize(
    ("show", "error", "message"),
    [
        ({"a": "text"}, ValueError, "nothing for the item 'b'"),
        (dict.fromkeys("abcd", Path("notes.txt")), ValueError, "not an image"),
        (dict.fromkeys("abcd", Path("missing.png")), FileNotFoundError, "missing.png"),
        (dict.fromkeys("abcd", b"text"), ValueError, "not a picture"),
        (dict.fromkeys("abcd", 3), TypeError, "a text, an image"),
    ],
)
def test_unfit_contents_are_refused_at_the_start(study, show, error, message):
    with pytest.raises(error, match=message):
        VotingBooth(study, show)
