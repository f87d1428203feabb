import pytest

import secs_core as sc

CLEAN = """# DATA TYPE: toi
# NUMBER ALTERNATIVES: 3
# NUMBER VOTERS: 10
# ALTERNATIVE NAME 1: Café: strong
# ALTERNATIVE NAME 2: 007
# ALTERNATIVE NAME 3: NA
4: 1,2,3
3: {2,3},1
2: 3,1
1: 2
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "ballots.toi").write_bytes(text.encode())
        return sc.read_preflib(tmp_path / "ballots.toi", **options)

    return read


@pytest.mark.parametrize(
    "text", [CLEAN, "\ufeff" + CLEAN.replace("\n", " \r\n\r\n").replace(",", " , ")]
)
def test_only_ballots_that_rank_both_count(read, text):
    P = read(text)
    assert P.labels == ("Café: strong", "007", "NA")
    assert (P[0, 1], P[0, 2], P[1, 2]) == (4 / 7, 4 / 9, 5.5 / 7)
    assert P.counts[0].tolist() == [0, 7, 9]


def test_unranked_candidates_can_share_the_last_place(read):
    P = read(CLEAN, unranked="last")
    assert (P[0, 1], P[0, 2], P[1, 2]) == (0.6, 0.45, 0.65)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1: 2\n", "", "NUMBER VOTERS: 10, but the file has 9"),
        ("2: 3,1", "2: 3,4", "line 9 ranks 4, which the header does not name"),
        ("2: 3,1", "2: 3,3", "line 9 ranks candidate 3 twice"),
        ("{2,3}", "{2,3", "line 8 is not a ballot"),
        ("toi", "cat", "'cat' files hold no rankings"),
        ("# ALTERNATIVE NAME 3: NA\n", "", "ALTERNATIVES: 3, but the file has 2"),
        (CLEAN, "2\n1,a\n2,b\n", "older layout"),
        (CLEAN[CLEAN.index("4: 1") :], "", "no ballots"),
    ],
)
def test_faults_are_named(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN.replace(old, new))
