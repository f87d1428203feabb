"""Who voted, and on what."""

import json
from pathlib import Path

import pandas as pd
import pytest

import secs_core as sc

CASES = Path(__file__).parent / "cases"
LOG = pd.DataFrame(
    {"winner": ["tea", "tea", "milk", "tea"], "loser": ["milk"] * 2 + ["tea", "milk"]}
)


def units(P):
    return {x.noun: x.copies.sum() for x in P.sample.units}


@pytest.mark.parametrize(
    ("name", "noun"),
    [
        ("Judge", "voter"),
        ("participant", "voter"),
        ("worker_id", "voter"),
        ("prompt", "input"),
        ("Question ID", "input"),
    ],
)
def test_usual_names_are_known_unless_ignored(name, noun):
    log = LOG.assign(**{name: list("aabc")})
    assert units(P := sc.read_votes(log)) == {noun: 3}
    assert f"{name!r} ({noun})" in repr(P.reading)
    assert units(sc.read_votes(log, ignore=name)) == {}


def test_other_names_can_be_given():
    log = LOG.assign(who=list("aabc"), text=list("xyxy"), user=list("pqrs"))
    assert units(sc.read_votes(log, voter="who", input="text")) == {"voter": 3, "input": 2}
    with pytest.raises(ValueError, match="no column 'whom'"):
        sc.read_votes(log, voter="whom")


def test_a_column_with_one_value_is_no_unit():
    P = sc.read_votes(LOG.assign(judge="gpt", prompt=""))
    assert (units(P), P.sample.only) == ({}, {"voter": "gpt"})


def test_unnamed_voters_count_as_one():
    P = sc.read_votes(LOG.assign(voter=["a", "", "", "b"]))
    assert units(P) == {"voter": 3}
    assert "2 row(s) name no voter" in repr(P.reading)


def test_a_ballot_is_a_unit_unless_its_voter_cast_others():
    ranks = pd.DataFrame({"tea": [1, 1, 2, 1], "milk": [2, 2, 1, 2]})
    assert units(sc.read_votes(ranks, rankings="ranks")) == {"ballot": 4}
    assert units(sc.read_votes(ranks.assign(rater=[1, 1, 2, 2]), rankings="ranks")) == {"voter": 2}


def test_an_export_keeps_its_voters_inputs_and_shares():
    export = pd.DataFrame({"left": "tea", "right": "milk", "winner": "left", "round": [1, 2, 3]})
    P = sc.read_votes(export.assign(voter=list("aab"), input=list("xyz"), share=[1, 0.6, 0.8]))
    assert units(P) == {"voter": 2, "input": 3}
    assert P[P.index("tea"), P.index("milk")] == pytest.approx(0.8)


def test_arena_totals_keep_their_ties(tmp_path):
    totals = {"models": ["milk", "tea"], "X": [[0, 1]], "Y": [[2, 5, 2, 1]]}
    (tmp_path / "arena.json").write_text(json.dumps(totals))
    P = sc.read_votes(tmp_path / "arena.json")
    assert (P[1, 0], P.counts[1, 0], P.sample.ties[1, 0]) == (0.65, 10, 3)


def test_folds_share_their_input():
    with pytest.raises(ValueError, match=r'inputs repeat.*`input="dataset"`'):
        sc.read_scores(CASES / "folds_in_wide.csv", better="higher")
    wide = pd.read_csv(CASES / "folds_in_wide.csv")
    long = wide.melt(["dataset", "fold"], var_name="system", value_name="score")
    for table in (wide, long):
        P = sc.read_scores(table, better="higher", input="dataset")
        assert units(P) == {"input": 12}
        assert sc.borda_scores(P)[P.index("tea")] == pytest.approx(2 / 3)
        assert "12 inputs, in 120 rows" in repr(P.reading)


def test_an_item_with_few_scores_is_named():
    P = sc.read_scores(CASES / "partial_results.csv", better="higher")
    assert "'juice' has scores on 20 of the 60 inputs" in repr(P.reading)


def test_rounding_noise_is_a_tie():
    assert sc.read_scores(CASES / "float_noise.csv", better="higher")[0, 1] == 0.5
    tiny = pd.DataFrame({"tea": [2e-30, 1.000000001], "milk": [1e-30, 1.0]})
    assert sc.read_scores(tiny, better="higher")[0, 1] == 1


def test_a_long_log_keeps_each_vote_with_its_voter(monkeypatch):
    rows = [(*("ab" if voter % 3 else "ba"), voter, "yes") for voter in range(30)] * 4
    rows += [("b", "a", 99, "no"), ("a", "a", 98, "yes"), ("c", "a", 97, "yes")]
    log = pd.DataFrame(rows, columns=["winner", "loser", "voter", "valid"])
    expected = sc.analyse(sc.read_votes(log.head(120)))
    monkeypatch.setattr("secs_core.readers.layouts.table.LONG", 50)
    with pytest.warns(UserWarning, match="itself"):
        P = sc.read_votes(log, where={"valid": "yes"}, subset=["a", "b"])
    assert "30 voters" in sc.analyse(P).summary
    assert sc.analyse(P).bounds == pytest.approx(expected.bounds)


@pytest.mark.parametrize("options", [{}, {"voter": "voter"}])
def test_a_voter_column_that_the_file_lacks_names_nobody(tmp_path, options):
    (tmp_path / "log.csv").write_text("a,b\nb,a\na,b\n")
    columns = ["winner", "loser", "x", "y", "voter"]
    P = sc.read_votes(tmp_path / "log.csv", columns=columns, **options)
    assert "taken to be independent" in sc.analyse(P).summary
