import re

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.readers.bundled import bundled
from secs_core.readers.reading import option
from secs_core.readers.spreadsheet import write_csv

SHARES = np.array([[0.5, 0.6, 0.75], [0.4, 0.5, 0.2], [0.25, 0.8, 0.5]])
LABELS = ("Café", "007", "NA")
CLEAN = ",Café,007,NA\nCafé,0.5,0.6,0.75\n007,0.4,0.5,0.2\nNA,0.25,0.8,0.5\n"
BARE = "0.5,0.6,0.75\n0.4,0.5,0.2\n0.25,0.8,0.5\n"
WINS = ",Café,007,NA\nCafé,0,6,3\n007,4,0,1\nNA,1,4,0\n"
FRAME = pd.DataFrame(SHARES, LABELS, LABELS)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "matrix.csv").write_bytes(text.encode())
        return sc.read_matrix(tmp_path / "matrix.csv", **options)

    return read


LABELLED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and no corner": CLEAN.replace(",", "  "),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header case and stray spaces": CLEAN.replace("Café", "CAFÉ", 1).replace(",", " , "),
    "title, note and empty rows": "Tasting,2024\n,,,\n" + CLEAN.replace("\n", "\n\n") + "By Ana\n",
    "margins": "".join(f",,{line},\n" for line in CLEAN.splitlines()),
    "percent signs": FRAME.map("{:.0%}".format).to_csv(),
    "percentages": (FRAME * 100).round().to_csv(),
    "blank diagonal": CLEAN.replace("0.5", ""),
    "dashes": CLEAN.replace("0.5", "–"),
    "zero diagonal": CLEAN.replace("0.5", "0"),
    "upper triangle": FRAME.where(~np.tri(3, dtype=bool)).to_csv(),
    "lower triangle": FRAME.where(~np.tri(3, dtype=bool).T).to_csv(),
    "columns in another order": FRAME.iloc[:, ::-1].to_csv(),
    "labels last": FRAME.assign(item=LABELS).to_csv(index=False),
    "a row of means": CLEAN + "Mean,0.38,0.63,0.48\n",
    "notes and totals": FRAME.assign(Total=FRAME.sum(axis=1), notes="ok").to_csv(),
    "header only": FRAME.to_csv(index=False),
    "first column only": FRAME.to_csv(header=False),
    "numbered rows": FRAME.reset_index(drop=True).to_csv(),
    "counts": WINS,
    "savetxt's header": "# Café,007,NA\n" + BARE,
    "savetxt's header and spaces": "# 3 teas\n# Café 007 NA\n" + BARE.replace(",", " "),
}
UNLABELLED = {
    "bare": BARE,
    "spaces": BARE.replace(",", " "),
    "spaces and decimal commas": BARE.replace(",", " ").replace(".", ","),
    "a comment as wide as the table": "# my teas\n" + BARE.replace(",", " "),
    "title": "My matrix\n" + BARE,
    "blank diagonal": BARE.replace("0.5", ""),
    "from pandas": pd.DataFrame(SHARES).to_csv(),
    "from pandas, no index": pd.DataFrame(SHARES).to_csv(index=False),
    "counts": "0,6,3\n4,0,1\n1,4,0\n",
    "counts with a blank diagonal": ",6,3\n4,,1\n1,4,\n",
}


@pytest.mark.parametrize(
    ("text", "labels"),
    [pytest.param(text, LABELS, id=way) for way, text in LABELLED.items()]
    + [pytest.param(text, ("0", "1", "2"), id=f"bare: {way}") for way, text in UNLABELLED.items()],
)
def test_ways_of_saving_give_the_same_matrix(read, text, labels):
    P = read(text)
    assert P.labels == labels
    assert np.asarray(P) == pytest.approx(SHARES, abs=1e-12)


def test_numbers_as_labels_over_numbered_rows_are_not_counts(read):
    P = read(pd.DataFrame({2019: [0, 1], 2020: [3, 0]}).to_csv())
    assert (P.labels, P[0, 1]) == (("2019", "2020"), 0.75)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [("0.1", "0.2", "0.3"), ("a", "Average", "c")])
def test_labels_that_look_like_entries_or_margins_are_items(read, labels):
    P = read(pd.DataFrame(SHARES, labels, labels).to_csv().replace("0.5", ""))
    assert P.labels == labels and np.asarray(P) == pytest.approx(SHARES)


@pytest.mark.parametrize("title", ["", "Tasting,May\n"])
def test_numbers_as_labels_may_come_in_another_order(read, title):
    P = read(title + pd.DataFrame(SHARES, [*"123"], [*"123"]).iloc[:, ::-1].to_csv())
    assert P.labels == ("1", "2", "3") and np.asarray(P) == pytest.approx(SHARES)


def test_labels_may_stand_last_with_no_heading(read):
    assert read("tea,milk,\n0,3,tea\n1,0,milk\n").to_frame().loc["tea", "milk"] == 0.75


def test_counts_are_kept_only_where_they_are_known(read):
    assert read(WINS).counts.tolist() == [[0, 10, 4], [10, 0, 5], [4, 5, 0]]
    assert read(CLEAN).counts is None
    assert read("0,60\n40,0\n").counts is None
    assert read("0,60\n40,0\n", values="counts").counts[0, 1] == 100


def test_rounded_entries_are_scaled_to_sum_to_one(read):
    assert read("0.5,0.63\n0.38,0.5\n")[0, 1] == pytest.approx(0.63 / 1.01)
    assert read("50,63\n38,50\n")[0, 1] == pytest.approx(0.63 / 1.01)


@pytest.mark.parametrize("labels", [("=1+1", "$5, or $6", "-x"), ("0.2", "0.7", "1.0"), "123"])
def test_our_own_csv_comes_back_exactly(tmp_path, labels):
    P = sc.bradley_terry([1, 2, 7], list(labels))
    write_csv(P.to_frame(), tmp_path / "matrix.csv")
    assert sc.read_matrix(tmp_path / "matrix.csv").to_frame().equals(P.to_frame())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sc.DATASETS)
def test_the_shipped_tables_read_the_same(name):
    P = sc.read_matrix(bundled("data") / f"{name}.csv")
    assert P.to_frame().equals(sc.load_dataset(name).to_frame())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.6", "0.7"), "'Café' against '007' is 0.7 and the reverse is 0.4"),
        ("0.5,0.631\n0.375,0.5\n", "must sum to 1"),
        (CLEAN.replace("0.8", "O.8"), "the entry for 'NA' against '007' is 'O.8'"),
        (CLEAN.replace("0.8", "1.8"), r"1.8, outside \[0, 1\]"),
        (CLEAN.replace("0.8", "-0.8"), "'-0.8': not a probability"),
        (CLEAN.replace("\n007", "\n008"), "'007', '008' must have both a row and a column"),
        (CLEAN.rsplit("NA", 1)[0], "'NA' must have both a row and a column"),
        (CLEAN + "NA,0.25,0.8,0.5\n", "'NA' is repeated"),
        (BARE + "0.1,0.2,0.3\n", "must be square"),
        (WINS.replace("6", '"1,500"'), "thousands separator"),
        (WINS.replace("6", "1.234"), "thousands separator"),
        (WINS.replace("6", ""), "write 0 for none"),
        (WINS.replace("é,0,6", "é,2,6"), "diagonal must be 0"),
        (",60,75\n40,,20\n25,70,\n", "not clearly probabilities"),
        (",1,2\n1,,5\n2,3,\n", "could be labels or counts"),
        (",2019,2020\n0,,5\n1,3,\n", "could be labels or counts"),
        (CLEAN.replace("0.6", "").replace("0.4", ""), "1 of the 3 pairs of 3 items never met"),
        ("a,b\nc,d\n", "no numbers"),
        ("0.5\n", "at least 2 arms"),
        ("0.5," * 3000, "limit of 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Cover", index=False, header=False)
        FRAME.to_excel(book, sheet_name="May", startrow=3, startcol=2)
    assert sc.read_matrix(path).to_frame().equals(FRAME)
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME.T.to_excel(book, sheet_name="June")
    with pytest.raises(ValueError, match="'May', 'June': choose one"):
        sc.read_matrix(path)
    assert sc.read_matrix(path, sheet="June")[0, 1] == 0.4
    path.write_text(CLEAN, encoding="utf-8")
    with pytest.raises(ValueError, match="cannot be opened as an xlsx"):
        sc.read_matrix(path)


def test_arrays(tmp_path):
    path = tmp_path / "matrix.npy"
    for array in (SHARES, SHARES.astype(np.float32), np.array([[0, 6, 3], [4, 0, 1], [1, 4, 0]])):
        np.save(path, array)
        assert np.asarray(sc.read_matrix(path)) == pytest.approx(SHARES, abs=1e-6)
    for array, message in ((SHARES[:2], "square"), (SHARES.astype(object), "array of numbers")):
        np.save(path, array)
        with pytest.raises(ValueError, match=message):
            sc.read_matrix(path)


def test_tables_in_memory():
    wins = [[0, 6, 3], [4, 0, 1], [1, 4, 0]]
    rows = [line.split(",") for line in CLEAN.splitlines()]
    labelled = FRAME, FRAME.iloc[:, ::-1], FRAME.reset_index(), rows
    for table in (SHARES, wins, np.array(wins), sc.PreferenceMatrix(SHARES), *labelled):
        P = sc.read_matrix(table)
        assert np.asarray(P) == pytest.approx(SHARES)
        assert P.labels == (LABELS if any(table is x for x in labelled) else ("0", "1", "2"))


def test_crosstabs():
    log = pd.DataFrame([(1, 2), (1, 3), (2, 3), (3, 2), (2, 3)], columns=["winner", "loser"])
    expected = sc.read_votes(log).to_frame()
    with pytest.raises(ValueError, match="never won or never lost"):
        sc.read_matrix(pd.crosstab(log["winner"], log["loser"]))
    reverse = pd.crosstab(log["loser"], log["winner"], margins=True)
    with pytest.raises(ValueError, match="may be the losers"):
        sc.read_matrix(reverse, values="counts")
    with pytest.warns(UserWarning) as caught:
        P = sc.read_matrix(reverse, values="counts", winners="columns")
    assert P.to_frame().loc[expected.index, expected.columns].equals(expected)
    assert "took '1' for items that never" in str(caught[0].message)


@pytest.mark.parametrize("margin", ["sum", "mean"])
def test_a_margin_is_known_by_its_cells(read, margin):
    table = pd.DataFrame([[None, 6, 3], [4, None, 1], [1, 4, None]], LABELS, LABELS, float)
    table = table.assign(Gesamt=table.agg(margin, axis=1))
    table.loc["Gesamt"] = table.iloc[:, :3].agg(margin)
    with pytest.warns(UserWarning, match="left out the row and column 'Gesamt'"):
        assert np.asarray(read(table.to_csv())) == pytest.approx(SHARES)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "options", "chance"),
    [
        (",a,b\na,,0.5\nb,0.3,\n", {"ties": "rest"}, 0.6),
        (',a,b\na,0,"1,500"\nb,500,0\n', {"decimal": "."}, 0.75),
        (",1,2\n1,,6\n2,2,\n", {"labels": "both"}, 0.75),
        (",a,b,Elo\na,0,3,1500\nb,1,0,1400\n", {"ignore": ["Elo"]}, 0.75),
        (",a,b\na,,3\nb,,\n", {"values": "counts"}, 1),
    ],
)
def test_a_refusal_names_the_option_that_reads_the_file(read, text, options, chance):
    with pytest.raises(ValueError, match=re.escape(option(*next(iter(options.items()))))):
        read(text)
    assert read(text, **options)[0, 1] == pytest.approx(chance)


def test_ties_are_not_blamed_for_a_sum_above_one(read):
    with pytest.raises(ValueError, match=r"not 1\.2$"):
        read("0.5,0.7\n0.5,0.5\n")
