from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.readers.kinds import read_any

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

WIDE = pd.DataFrame({"tea": [0.9, 0.8, 0.3, 0.7], "milk": [0.6, 0.8, 0.5, 0.1]})


def random_scores(seed, blanks=0.0):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 6, (30, 4)) / 4
    scores[rng.random(scores.shape) < blanks] = np.nan
    return pd.DataFrame(scores, [f"q{i}" for i in range(30)], [*"abcd"])


@pytest.mark.parametrize("seed", range(5))
def test_wide_and_long_tables_give_the_share_of_inputs_won(seed, tmp_path):
    wide = random_scores(seed, blanks=0.2)
    long = wide.rename_axis(index="case", columns="llm").stack().rename("error").reset_index()
    wide.fillna(-1).to_csv(tmp_path / "wide.csv", sep=";", decimal=",")
    named = {"input": "case", "item": "llm", "score": "error"}
    for P in (
        sc.read_scores(wide, better="higher"),
        sc.read_scores(-wide, better="lower"),
        sc.read_scores(tmp_path / "wide.csv", better="higher", missing=[-1]),
        sc.read_scores(long.sample(frac=1, random_state=seed), better="higher", **named),
    ):
        for a, b in permutations("abcd", 2):
            lead, pair = (wide[a] - wide[b]).dropna(), (P.index(a), P.index(b))
            assert P[pair] == pytest.approx((1 + np.sign(lead)).mean() / 2)
            assert P.counts[pair] == len(lead)


def test_the_borda_score_is_the_mean_rank():
    scores = random_scores(0)
    mean_rank = scores.rank(axis=1, ascending=False).mean()
    P = sc.read_scores(scores, better="higher")
    assert sc.borda_scores(P) == pytest.approx((4 - mean_rank) / 3)


def test_better_has_no_default():
    with pytest.raises(TypeError, match="better"):
        sc.read_scores(WIDE)
    with pytest.raises(ValueError, match=r"higher.*lower"):
        sc.read_scores(WIDE, better="more")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (WIDE.to_dict("records"), {}),
        ([list(WIDE), *WIDE.to_numpy().tolist()], {}),
        (WIDE.assign(prompt_id=[7, 3, 9, 4]), {}),
        (WIDE.set_axis([7, 3, 9, 4]).rename_axis("case"), {}),
        (WIDE.assign(Participant=[1, 2, 3, 4]), {}),
        (WIDE.assign(case=[7, 3, 9, 4]), {"input": "case"}),
        (WIDE.assign(note=["", "hard", "", ""]), {}),
    ],
)
def test_a_column_that_names_the_inputs_is_no_item(table, options):
    P = sc.read_scores(table, better="higher", **options)
    assert (P.labels, P[0, 1]) == (("tea", "milk"), 0.625)


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        (WIDE.assign(Average=WIDE.mean(axis=1)), "took 'Average' for an item"),
        (WIDE.replace(0.3, -99), "missing=.-99"),
        (WIDE.set_axis([*"xyz", "Mean"]).reset_index(), "left out 'Mean'"),
    ],
)
def test_what_may_be_no_score_gets_a_warning(table, warning):
    with pytest.warns(UserWarning, match=warning):
        sc.read_scores(table, better="higher")


def test_rows_that_seem_to_be_the_items_are_refused_until_the_items_are_named():
    table = WIDE.set_axis([*"wxyz"]).rename_axis("model")
    with pytest.raises(ValueError, match=r"""'model' seems to name them.*ignore=\["model"\]"""):
        sc.read_scores(table, better="higher")
    for options in ({"ignore": ["model"]}, {"input": "model"}):
        assert sc.read_scores(table, better="higher", **options)[0, 1] == 0.625


@pytest.mark.parametrize("column", [[3, 1, 2, 4], [310, 95, 720, 88]])
def test_a_column_on_another_scale_is_refused(column):
    with pytest.raises(ValueError, match=r'subset=\["tea", "milk"\]'):
        sc.read_scores(WIDE.assign(other=column), better="higher")


def test_a_word_among_scores_is_refused_even_where_it_is_the_rule():
    table = WIDE.assign(juice=["failed", 0.9, "failed", 0.8]).iloc[[0, 0, 1, 2, 3]]
    with pytest.raises(ValueError, match=r'missing=\["failed"\]'):
        sc.read_scores(table, better="higher")
    P = sc.read_scores(table, better="higher", missing="failed")
    assert P.counts[0].tolist() == [0, 5, 2] and "`missing=`: 3" in repr(P.reading)


def test_a_column_of_annotated_scores_is_not_passed_over():
    P = sc.read_scores(WIDE.assign(juice=[f"0.9{i} ± 0.1" for i in range(1, 5)]), better="higher")
    assert sc.borda_scores(P)[P.index("juice")] == 1


def test_a_doubtful_decimal_mark_is_refused_only_if_it_matters(tmp_path):
    (path := tmp_path / "s.csv").write_text("tea;milk\n1.200;1.100\n")
    assert sc.read_scores(path, better="higher")[0, 1] == 1
    path.write_text("tea;milk\n1.200;950\n")
    with pytest.raises(ValueError, match="thousands separator"):
        sc.read_scores(path, better="higher")


def test_a_square_table_of_scores_is_not_taken_for_a_matrix(tmp_path):
    (path := tmp_path / "s.csv").write_text("task,tea,milk\nq1,7,3\nq2,8,4\n")
    with pytest.raises(ValueError, match="table of scores, for the items 'tea', 'milk'"):
        read_any(path)
