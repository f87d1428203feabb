from functools import partial

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.readers.missing_pairs import all_met


@pytest.fixture(params=["votes", "matrix", "preflib"])
def read(request, tmp_path):
    """One chain in each format: a beats b and b beats c, two times in three."""
    text = {
        "votes": "winner,loser,count\na,b,400\nb,a,200\nb,c,200\nc,b,100\n",
        "matrix": ",a,b,c\na,0,400,0\nb,200,0,200\nc,0,100,0\n",
        "preflib": "".join(f"# ALTERNATIVE NAME {i}: {x}\n" for i, x in enumerate("abc", 1))
        + "400: 1,2\n200: 2,1\n200: 2,3\n100: 3,2\n",
    }
    (tmp_path / "data").write_text(text[request.param])
    rule = {"unranked": "ignore"} if request.param == "preflib" else {}
    return partial(getattr(sc, f"read_{request.param}"), tmp_path / "data", **rule)


def test_an_unmet_pair_is_counted_and_ways_out_are_offered(read):
    with pytest.raises(ValueError, match="1 of the 3 pairs of 3 items never met") as error:
        read()
    assert all(x in str(error.value) for x in ("'a' and 'c'", '"auto"` keeps 2', "fill=0.5"))


def test_a_filled_pair_still_has_no_votes(read):
    even, fitted = read(fill=0.5), read(fill="bradley-terry")
    assert (even[0, 2], even[0, 1], even.counts[0, 2]) == (0.5, 2 / 3, 0)
    assert (fitted[0, 2], fitted[0, 1]) == (pytest.approx(0.8, abs=1e-3), 2 / 3)


def test_subsets(read):
    assert read(subset="auto").labels == ("a", "b")
    P = read(subset=["c", "b"])
    assert (P.labels, P[0, 1], P.counts[0, 1]) == (("c", "b"), 1 / 3, 300)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fill": 0.7}, "No other number"),
        ({"subset": "a"}, "a list of labels"),
        ({"subset": ["a", "b", "bb"]}, "'bb', which is not in the data. Did you mean 'b'"),
        ({"subset": ["a", "zz"]}, "'zz', which is not in the data"),
        ({"subset": ["a", "c"]}, "never met"),
        ({"min_votes": 301}, "2 of the 3 pairs of 3 items met fewer than 301 times"),
        ({"min_votes": 301, "fill": "bradley-terry"}, "2 groups"),
        ({"min_votes": 601, "subset": "auto"}, "every pair"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(**options)


def test_two_spellings_of_one_item_are_pointed_out():
    with pytest.raises(ValueError, match="'Tea', 'tea' differ only in case or spaces"):
        sc.read_votes(pd.DataFrame({"winner": ["Tea", "tea"], "loser": "milk"}))


def test_the_automatic_subset_finds_a_planted_group():
    rng = np.random.default_rng(0)
    met = np.triu(rng.random((80, 80)) < 0.3, 1)
    group = np.sort(rng.permutation(80)[:15])
    met[np.ix_(group, group)] = np.triu(np.ones((15, 15)), 1)
    assert all_met(1.0 * (met | met.T)) == group.tolist()
