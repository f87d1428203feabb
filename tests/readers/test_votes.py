import gzip
import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import secs_core as sc
from secs_core.readers import source
from secs_core.readers.spreadsheet import write_csv

CLEAN = "left,right,winner\nCafé,007,left\n007,Café,tie\nNA,007,right\nCafé,NA,right\n"
LABELS = ("007", "Café", "NA")
SHARES = [[0.5, 0.25, 1], [0.75, 0.5, 0], [0, 1, 0.5]]
COUNTS = [[0, 2, 1], [2, 0, 1], [1, 1, 0]]
FRAME = pd.DataFrame(
    [row.split(",") for row in CLEAN.splitlines()[1:]], columns=["left", "right", "winner"]
)
ARENA = FRAME.replace({"left": "model_a", "right": "model_b", "tie": "tie (bothbad)"}).set_axis(
    ["model_a", "model_b", "winner"], axis=1
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="votes.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sc.read_votes(tmp_path / name, **options)

    return read


def assert_clean(P):
    assert (P.labels, np.asarray(P).tolist(), P.counts.tolist()) == (LABELS, SHARES, COUNTS)


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "case and stray spaces": CLEAN.replace("left", "LEFT").replace(",", " , "),
    "empty rows and columns": CLEAN.replace("\n", ",\n\n,,,\n"),
    "title": '"Tasting" of May, by Ana; final\n\n' + CLEAN,
    "two spellings of an accent": CLEAN.replace("é", "e\u0301", 1),
    "joined files": CLEAN.replace("NA,007", "\ufeffleft,right,winner\nNA,007"),
    "arena": ARENA.to_csv(),
    "names": "a,b,winner\nCafé,007,café\n007,Café,draw\nNA,007,007\nCafé,NA,NA\n",
    "scores": "home_team;away_team;home_score;away_score\n"
    "Café;007;10;9\n007;Café;1,5;1,50\nNA;007;0;1\nCafé;NA;-2;0\n",
    "counts": "winner,loser,Count\nCafé,007,1.5\n007,Café,0.5\n007,NA,1\nNA,Café,1\nNA,007,0\n",
    "true and false as scores": pd.get_dummies(ARENA, columns=["winner"]).to_csv(),
    "R's write.table": FRAME.set_axis(range(1, 5)).to_csv(sep=" ", index_label=False, quoting=1),
    "numbered, with a last separator": "id,left,right,winner\n"
    + FRAME.set_axis(range(1, 5)).assign(end="").to_csv(header=False),
    "long cell": FRAME.assign(chat='a "b",\n' * 30_000).to_csv(index=False),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_give_the_same_matrix(read, way):
    assert_clean(read(SAVED[way]))


def test_other_containers(read, tmp_path):
    assert_clean(sc.read_votes(FRAME))
    assert_clean(read(gzip.compress(CLEAN.encode()), "votes.CSV.gz"))
    assert_clean(read(CLEAN.encode("cp1252"), encoding="cp1252"))
    assert_clean(read(ARENA.to_json(orient="records", lines=True), "votes.jsonl"))
    assert_clean(read(ARENA.to_json(orient="records", lines=True), "votes.json"))
    assert_clean(read(ARENA.to_json(orient="records", indent=1), "votes.json"))
    FRAME.to_excel(tmp_path / "votes.xlsx", startrow=2, startcol=1)
    assert_clean(sc.read_votes(tmp_path / "votes.xlsx"))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "values"])
def test_other_shapes_of_json_are_told_the_right_one(read, orient):
    with pytest.raises(ValueError, match='orient="records"'):
        read(FRAME.to_json(orient=orient), "votes.json")


@pytest.mark.filterwarnings("error")
def test_a_column_of_totals_or_ties_is_not_ignored_in_silence(read):
    totals = "winner,loser,Freq\na,a,0\na,b,30\nb,a,10\nb,b,0\n"
    with pytest.warns(UserWarning, match='count="Freq"'):
        read("winner,loser,Freq\na,b,30\nb,a,10\n")
    assert read(totals, count="Freq")[0, 1] == 0.75
    with pytest.warns(UserWarning, match="ignored the column 'tie'"):
        read("winner,loser,tie\na,b,True\n")


def test_arena_totals(read):
    pairs, totals = [[1, 0], [0, 2], [1, 2]], [[1, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]]
    assert_clean(read(json.dumps({"models": LABELS, "X": pairs, "Y": totals}), "arena.json"))
    with pytest.raises(ValueError, match="two positions in"):
        read(json.dumps({"models": LABELS, "X": [[-1, 0]], "Y": [[1, 0]]}), "arena.json")


def test_named_columns(read):
    text = CLEAN.replace("left,right,winner", "First,Second,Pick").replace("left", "first")
    assert_clean(read(text, left="first", right="second", winner="pick"))
    with pytest.raises(ValueError, match=r"'First', 'Second', 'Pick'\) are not a known layout"):
        read(text)
    with pytest.raises(ValueError, match="no column 'choice' among 'First'"):
        read(text, left="first", right="second", winner="choice")


def test_an_item_on_one_side_counts_and_numbers_stay_as_typed(read):
    P = read('{"winner": 1.10, "loser": 1.1}\n{"winner": 1.10, "loser": 1.1}', "v.jsonl")
    assert (P.labels, P[1, 0]) == (("1.1", "1.10"), 1)
    with_gap = pd.DataFrame({"winner": [1, None, 1], "loser": [2, None, 2]})
    assert sc.read_votes(with_gap).labels == ("1", "2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nNA,007,lft\n", "row 7 has the unknown outcome 'lft'"),
        ("Title\n" + CLEAN + "NA,007\n", "row 7 has the unknown outcome ''"),
        (CLEAN + ",007,left\n", "row 6 has no item in the column 'left'"),
        (CLEAN + "Big, red,007,left\n", "row 6 has 4 cells"),
        (CLEAN + 'NA,"007,left\nNA,007,left\n', "row 6 has a quotation mark"),
        ("left,right,winner\n", "no votes"),
        ("", "is empty"),
        ("winner,loser,winner\na,b,c\n", "2 columns are called 'winner'"),
        ('winner,loser,count\na,b,"1,500"\n', "thousands separator"),
        ("winner,loser,count\na,b,-1\n", "row 2 has '-1' as its count"),
        ("a,b,score_a,score_b\nx,y,NA,NA\n", "row 2 has 'NA' as its left score"),
        (CLEAN.encode("cp1252"), "not utf-8 text"),
        (CLEAN.encode("utf-16-le"), "not utf-8 text"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_faults_in_other_containers_are_named(read):
    with pytest.raises(ValueError, match="row 2 has the unknown outcome ''"):
        sc.read_votes(FRAME.replace("right", None))
    with pytest.raises(ValueError, match="line 3 is not valid JSON"):
        read('{"winner": "a", "loser": "b"}\n\n{"winner": "a", "lo', "votes.jsonl")
    with pytest.raises(ValueError, match="not a whole gzip file"):
        read(gzip.compress(CLEAN.encode())[:-12], "votes.csv.gz")


def test_a_vote_between_an_item_and_itself_is_left_out_aloud(read):
    with pytest.warns(UserWarning, match="left out 1 vote.* row 6"):
        assert_clean(read(CLEAN + "NA,NA,tie\n"))


def test_sides_or_names(read):
    text = "left,right,winner\nright,left,left\n"
    with pytest.raises(ValueError, match="row 2 is ambiguous"):
        read(text)
    assert read(text, outcomes="names")[0, 1] == 1
    assert read(text, outcomes="sides")[0, 1] == 0
    # The second row fits sides only, and so settles the first.
    assert read("left,right,winner\ntie,x,tie\ntie,x,left\n")[0, 1] == 0.75
    with pytest.raises(ValueError, match="row 2 is ambiguous"):
        read("left,right,winner\ntie,x,tie\ntie,x,x\n")
    assert read("left,right,winner\nB,A,A\n")[0, 1] == 1


AWKWARD = ["left", "right", "tie", "=1+1", "'=x", "-5", "<b>x</b>", '"a", b', "x\ny", "a;b\tc", "#"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=2, unique=True),
    st.lists(st.sampled_from(["left", "right", "tie"]), min_size=1, max_size=3),
)
def test_a_study_export_comes_back_whatever_the_labels(tmp_path_factory, labels, winners):
    path = tmp_path_factory.getbasetemp() / "export.csv"
    votes = pd.DataFrame({"left": labels[0], "right": labels[1], "winner": winners, "round": 1})
    write_csv(votes, path)
    share = (winners.count("left") + winners.count("tie") / 2) / len(winners)
    for P in (sc.read_votes(path), sc.read_votes(votes)):
        assert P.to_frame().loc[labels[0], labels[1]] == share


def test_a_real_study_between_left_and_right(tmp_path):
    study = sc.Study(["left", "right"], sc.BordaReduction(), seed=0)
    study.run(lambda a, b: "right", max_duels=20)
    study.export(tmp_path / "votes.csv")
    assert sc.read_votes(tmp_path / "votes.csv").to_frame().loc["right", "left"] == 1


def test_limits(read, tmp_path):
    crowd = "winner,loser\n" + "".join(f"0,{i}\n" for i in range(1, 3000))
    with pytest.raises(ValueError, match="3,000 items, more than the limit"):
        read(crowd)
    assert read(crowd, subset=["2999", 0]).labels == ("2999", "0")
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"a,b\n" * 10**6))
    with pytest.raises(ValueError, match="more than the limit of 1 MB"):
        list(source.read_lines(tmp_path / "big.gz", None, limit=10**6))


def test_lists_arrays_and_grouped_frames():
    rows = FRAME.to_numpy().tolist()
    totals = FRAME.groupby(list(FRAME)).size().rename("count")
    for table in (rows, FRAME.to_numpy(), [list(FRAME), *rows], iter(rows), totals):
        assert_clean(sc.read_votes(table))
    assert sc.read_votes(np.array([[7, 3], [7, 3], [3, 7]])).to_frame().loc["7", "3"] == 2 / 3
    assert (
        sc.read_votes([("a", "b", 3), ("b", "a", 1)], columns=["winner", "loser", "count"])[0, 1]
        == 0.75
    )
    for nonsense in (None, 5, [], ["a", "b"]):
        with pytest.raises(ValueError, match=r"list of rows|not a known layout"):
            sc.read_votes(nonsense)


def test_a_file_without_a_header(read):
    body = CLEAN.split("\n", 1)[1]
    with pytest.raises(ValueError, match="`columns="):
        read(body)
    assert_clean(read(body, columns=["left", "right", "winner"]))


def test_stray_quotation_marks_swallow_no_vote(read):
    with pytest.raises(ValueError, match="row 2 has a quotation mark"):
        read('winner,loser,note\na,b,"nice\nb,a,\nb,a,"bad\n')


def test_a_long_log_is_read_in_batches_and_its_last_rows_can_raise_a_doubt(read):
    votes = "".join(f"{i},a,b,1,{i:060}\n" for i in range(60_000))
    spam = "".join(f"{i},b,a,0,y\n" for i in range(70_000))
    text = f"A title\nid,winner,loser,ok,note\n{votes}{spam}"
    with pytest.warns(UserWarning, match='where={"ok": \\["1"\\]}'):
        assert read(text).counts[0, 1] == 130_000
    with pytest.raises(ValueError, match="row 130003 has 6 cells"):
        read(text + "1,a,b,1,x,y\n")


def test_a_flag_inside_an_object_can_choose_rows(read):
    rows = [{"model_a": "a", "model_b": "b", "winner": "model_a", "tag": {"sampled": True}}] * 2
    rows += [{"model_a": "a", "model_b": "b", "winner": "model_b", "tag": {"sampled": False}}] * 5
    text = "\n".join(map(json.dumps, rows))
    with pytest.warns(UserWarning, match=r"tag\.sampled"):
        read(text, "v.jsonl")
    P = read(text, "v.jsonl", where={"tag.sampled": True})
    assert P[0, 1] == 1 and "5 that `where=` does not keep" in repr(P.reading)
    with pytest.raises(ValueError, match=r"keeps no row: 'tag\.sampled' has 'True', 'False'"):
        read(text, "v.jsonl", where={"tag.sampled": "maybe"})


def test_the_reading_shows_columns_and_a_pair():
    log = pd.DataFrame({"winner": ["Tea", "Milk"], "loser": ["Milk", "Tea"], "count": [180, 20]})
    told = repr(sc.read_votes(log.assign(city="Oslo")).reading)
    assert "'count' (count). Ignored: 'city'" in told and "Tea beat Milk 180 to 20" in told


def test_a_damaged_worksheet_and_a_damaged_parquet_file_are_named(read, tmp_path):
    FRAME.to_excel(tmp_path / "whole.xlsx")
    with ZipFile(tmp_path / "whole.xlsx") as whole, ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -200 if "sheet1" in name else None])
    with pytest.raises(ValueError, match=r"cut\.xlsx .*is damaged"):
        sc.read_votes(tmp_path / "cut.xlsx")
    with pytest.raises(ValueError, match="not a whole Parquet file"):
        read(CLEAN, "votes.parquet")
