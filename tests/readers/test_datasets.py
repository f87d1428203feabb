import numpy as np
import pytest

import secs_core as sc

# From a separate implementation: arms, Borda winner, its score and lead, Condorcet winner.
REFERENCE = {
    "tshirts": (11, "TSP", 0.770000, 0.036667, None),
    "dublin_north": (12, "Trevor Sargent G.P.", 0.647615, 0.019618, "Michael Kennedy F.F."),
    "football": (26, "England", 0.705973, 0.004294, None),
    "arena": (36, "gpt-4o-2024-05-13", 0.667945, 0.032885, "gpt-4o-2024-05-13"),
    "mq2008": (46, "39", 0.694030, 0.002501, "39"),
    "mslr_sample": (136, "115", 0.630431, 0.000671, "115"),
    "tennis": (61, "Ivan Lendl", 0.987107, 0.002201, "Ivan Lendl"),
    "nfl": (32, "BAL", 0.584631, 0.008464, None),
}


@pytest.mark.parametrize("name", sc.DATASETS)
def test_winners_and_scores(name):
    P = sc.load_dataset(name)
    n, winner, score, lead, condorcet = REFERENCE[name]
    assert (len(P), P.labels[sc.borda_winner(P)]) == (n, winner)
    assert sc.borda_scores(P).max() == pytest.approx(score, abs=1e-6)
    assert np.sort(sc.borda_gaps(P))[1] == pytest.approx(lead, abs=1e-6)
    assert sc.condorcet_winner(P) == (None if condorcet is None else P.index(condorcet))


@pytest.mark.parametrize(
    ("name", "fewest"),
    [("tshirts", 30), ("football", 3), ("arena", 30), ("tennis", 53), ("nfl", 4)],
)
def test_counts_and_entries_give_back_whole_or_half_wins(name, fewest):
    P = sc.load_dataset(name)
    assert P.counts[np.triu_indices(len(P), 1)].min() >= fewest
    halves = 2 * P.counts * np.asarray(P)
    assert np.abs(halves - halves.round()).max() < 1e-9


def test_an_exact_table_keeps_full_precision_and_has_no_counts():
    P = sc.load_dataset("mq2008")
    accuracy = P[:, 0]
    assert np.abs(np.asarray(P) - 0.5 - (accuracy[:, None] - accuracy)).max() < 1e-15
    assert P.counts is None


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="choose from tshirts"):
        sc.load_dataset("mslr")


def test_any_other_name_is_a_file(tmp_path):
    (tmp_path / "v.csv").write_text("winner;loser\na;b\na;b\nb;a\n")
    assert sc.load_dataset(tmp_path / "v.csv")[0, 1] == pytest.approx(2 / 3)
    (tmp_path / "v.csv").write_text("winner;loser\na;b\nb;c\n")
    with pytest.raises(ValueError, match=r"(?s)fill=.*secs analyse.*matrix\.csv"):
        sc.load_dataset(str(tmp_path / "v.csv"))
    with pytest.raises(ValueError, match="no such file"):
        sc.load_dataset(tmp_path / "none.csv")
