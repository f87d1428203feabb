"""Tables from other programs keep their names and their values, or are refused."""

import re
from zipfile import ZipFile

import pandas as pd
import pytest

import secs_core as sc

IDS = pd.DataFrame({"winner": [2**60 + 1, None], "loser": [2**60, None]}, dtype="Int64")


def rewritten(path, change):
    with ZipFile(path) as book, ZipFile(new := path.with_stem("new"), "w") as copy:
        for name in book.namelist():
            copy.writestr(name, change(book.read(name).decode()))
    return new


def test_another_librarys_table_keeps_its_column_names_or_is_refused():
    class Unknown:
        columns = ("loser", "winner")

        def __iter__(self):
            return iter([("milk", "tea")])

    class LikePolars(Unknown):
        def to_dicts(self):
            return [{"loser": "milk", "winner": "tea"}]

    assert sc.read_votes(LikePolars()).to_frame().loc["tea", "milk"] == 1
    with pytest.raises(ValueError, match="would lose the column names"):
        sc.read_votes(Unknown())


def test_long_ids_keep_their_digits_or_are_refused(tmp_path):
    IDS.to_parquet(tmp_path / "v.parquet")
    assert sc.read_votes(tmp_path / "v.parquet").labels == (str(2**60), str(2**60 + 1))
    with pytest.raises(ValueError, match="has lost digits"):
        sc.read_votes(IDS.astype(float))


def test_zeros_that_stand_in_for_formulas_are_not_read(tmp_path):
    pd.DataFrame({"tea": ["=1+1", "=3"], "milk": 1}).to_excel(path := tmp_path / "s.xlsx")

    def saved_as(value):
        return rewritten(path, lambda xml: re.sub(r"<v ?/>|<v></v>", f"<v>{value}</v>", xml))

    with pytest.raises(ValueError, match="formula with no value"):
        sc.read_scores(saved_as(0), better="higher")
    assert sc.read_scores(saved_as(2), better="higher")[0, 1] == 1


def test_a_strict_workbook_is_named(tmp_path):
    IDS.to_excel(path := tmp_path / "v.xlsx")
    usual = r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
    strict = rewritten(path, lambda xml: re.sub(usual, r"purl.oclc.org/ooxml/\1", xml))
    with pytest.raises(ValueError, match="Strict Open XML"):
        sc.read_votes(strict)


def test_a_list_is_a_ranking_and_never_a_name():
    rows = pd.DataFrame({"winner": [["tea", "milk"], ["tea"]], "loser": "juice"})
    assert sc.read_votes(rows[["winner"]], rankings="names").to_frame().loc["tea", "milk"] == 1
    with pytest.raises(ValueError, match="has a list or an object"):
        sc.read_votes(rows)


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    votes = pd.DataFrame({"winner": [*"aaabbc"], "loser": [*"bbcaca"], "day": [*"uvwxyz"]})
    votes.set_index(["winner", "loser"]).to_excel(tmp_path / "v.xlsx")
    assert sc.read_votes(tmp_path / "v.xlsx").counts.tolist() == [[0, 3, 2], [3, 0, 1], [2, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "| winner | loser |\n|:--|--:|\n| **tea** | milk_2 |\n| `tea` | milk\\_2 |\n",
        "# Tasting, in May\n\nwinner | loser\n- | -\ntea | milk_2\n*tea* | milk_2\n\nBy Ana, at 3.",
    ],
)
def test_a_markdown_table_loses_its_rule_and_its_emphasis(tmp_path, text):
    (tmp_path / "v.md").write_text(text)
    P = sc.read_votes(tmp_path / "v.md")
    assert (P.labels, P[1, 0], P.counts[1, 0]) == (("milk_2", "tea"), 1, 2)


def test_a_markdown_table_inside_a_cell_is_only_text(tmp_path):
    chat = "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 40
    pd.DataFrame({"winner": "tea", "loser": "milk", "chat": [chat] * 3}).to_csv(tmp_path / "v.csv")
    assert sc.read_votes(tmp_path / "v.csv").counts[0, 1] == 3
