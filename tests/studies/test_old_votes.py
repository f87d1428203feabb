import random

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.studies.header import read_items

VOTES = pd.DataFrame(
    [("b", "a", "left"), ("a", "b", "right"), ("b", "c", "tie"), ("gone", "a", "left")],
    columns=["left", "right", "winner"],
)
WINS = [[0, 0, 0, 0], [2, 0, 0.5, 0], [0, 0.5, 0, 0], [0, 0, 0, 0]]


def stored(study):
    return study._state.storage.read(read_items)[1].tolist()


@pytest.mark.parametrize("form", ["matrix", "frame", "path", "text"])
def test_old_votes_are_matched_by_label_and_stored(tmp_path, form):
    VOTES.to_csv(file := tmp_path / "old.csv", index=False)
    history = {"matrix": sc.read_votes(file, fill=0.5), "frame": VOTES, "path": file}
    study = sc.Study(
        ["a", "b ", "c", "new"], path=tmp_path / "s.db", history=history.get(form, str(file))
    )
    assert (study.result().leader, study.result().margin, study.result().duels) == (1, 1, 0)
    study.run(min, 9)
    file.unlink()
    reopened = sc.Study.open(tmp_path / "s.db")
    assert stored(reopened) == WINS and reopened.ask_round() == study.ask_round()


@pytest.mark.parametrize("as_file", [False, True])
def test_an_earlier_study_hands_on_its_votes_and_its_own_history(tmp_path, as_file):
    first = sc.Study(list("abc"), path=tmp_path / "first.db", history=VOTES)
    first.run(min, 5)
    before = (tmp_path / "first.db").read_bytes()
    second = sc.Study(list("abcd"), history=tmp_path / "first.db" if as_file else first)
    added = np.subtract(stored(second), WINS)
    assert np.triu(added).sum() == pytest.approx(5) == np.abs(added).sum()
    assert (tmp_path / "first.db").read_bytes() == before


def test_a_label_that_nearly_matches_gets_a_warning():
    with pytest.warns(UserWarning, match="old votes on 'c' are not used for 'C'"):
        sc.Study(["a", "b", "C"], history=VOTES)


@pytest.mark.parametrize(
    "history, algorithm, message",
    [
        (VOTES, sc.TopTwo(), "cannot use old votes"),
        (VOTES.replace({"a": "x", "b": "y"}), sc.Betting(), "no vote between"),
        (sc.p1(5), sc.Betting(), "with counts"),
        (sc.Study(list("abc")), sc.Betting(), "no votes yet"),
    ],
)
def test_an_unusable_history_makes_no_file(tmp_path, history, algorithm, message):
    with pytest.raises(ValueError, match=message):
        sc.Study(list("abc"), algorithm, tmp_path / "s.db", history=history)
    assert not list(tmp_path.iterdir())


def test_reversed_old_votes_are_overruled():
    old = pd.DataFrame({"winner": list("ccb"), "loser": list("aba"), "count": 1000})
    rng = random.Random(0)
    for seed in range(3):
        study = sc.Study(list("abc"), sc.Betting(0.01), seed=seed, history=old)
        assert study.result().leader == 2
        assert study.run(lambda *p: min(p) if rng.random() < 0.8 else max(p)).label == "a"


def test_an_earlier_studys_graded_verdicts_keep_their_shares():
    graded = sc.Study(["a", "b"], sc.Survey())
    graded.run(lambda left, right: 0.75 if left == "a" else 0.25, 4)
    assert stored(sc.Study(["a", "b"], history=graded)) == [[0, 3], [1, 0]]
