"""Small files that hide something, and what the readers say of them."""

import re
import warnings

import pytest

import secs_core as sc
from secs_core.readers.kinds import read_any
from secs_core.readers.reading import option

RANKS, NAMES = {"rankings": "ranks"}, {"rankings": "names"}
WINS = {"left_score": "w", "right_score": "l", "scores": "wins", "ties": "d"}
SCORES = {"left": "winner", "right": "loser", "left_score": "for", "right_score": "against"}
GAMES = "a,b,score_a,score_b¦" + "x,y,2,1¦y,x,1,2¦" * 14 + "x,y,0,1¦y,x,1,0¦" * 5 + "x,y,0,1"
STATUS = "winner,loser,status¦" + "a,b,ok¦" * 3 + "b,a,ok¦" + "b,a,spam¦b,a,bot¦b,a,copy¦" * 2
LONG = "winner,loser,count¦a,b,3¦a,Sum,3¦b,a,4¦b,Sum,4¦Sum,a,4¦Sum,b,3"


@pytest.fixture
def read(tmp_path):
    def read(text, options):
        """The winner, or None for a refusal, and all that was said."""
        (tmp_path / "file.csv").write_text(text.replace("¦", "\n"))
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                P = read_any(tmp_path / "file.csv", "", options)
            except ValueError as error:
                return None, str(error)
        return P.labels[sc.borda_scores(P).argmax()], " ".join(str(x.message) for x in caught)

    return read


@pytest.mark.parametrize(
    ("text", "options", "advice", "winner"),
    [
        ("winner  a  b¦loser¦a  0  3¦b  7  0", {}, {"winners": "columns"}, "a"),
        ("Count of id,winner,¦Row Labels,a,b¦a,,3¦b,7,", {}, {"winners": "columns"}, "a"),
        ("winner,b,c¦a,2,1¦b,0,2", {}, {"values": "counts"}, "a"),
        ("0,101,102,103¦101,0,5,6¦102,2,0,7¦103,1,1,0", {}, {"labels": "both"}, "101"),
        (",a,b,c,All¦a,,7,6,15¦b,3,,5,9¦c,4,5,,9¦All,7,12,11,", {}, {"ignore": ["All"]}, "a"),
        (LONG, {}, {"subset": ["a", "b"]}, "b"),
        (STATUS, {}, {"where": {"status": ["ok"]}}, "a"),
        ("winner,loser,for,against¦a,b,1,1¦a,b,0,0¦a,b,2,2¦b,a,2,1¦b,a,3,0", {}, SCORES, "b"),
        ("a,b,score_a,score_b¦x,y,51,48¦x,y,52,45¦x,y,5,190", {}, {"scores": "wins"}, "y"),
        (GAMES, {}, {"listed": "twice"}, "x"),
        ("first,second,n¦tea,milk,2¦tea,milk,1¦milk,tea,40", NAMES, {"count": "n"}, "milk"),
    ],
)
def test_a_doubt_names_the_option_that_gives_the_right_winner(read, text, options, advice, winner):
    said = read(text, options)[1]
    assert all(option(*item) in said for item in advice.items()), said
    assert read(text, options | advice)[0] == winner


@pytest.mark.parametrize(
    ("text", "options", "winner", "warning"),
    [
        ("loser  a  b¦winner¦a  0  7¦b  3  0", {}, "a", "^$"),
        (
            "winner\tTeam a\tTeam b\tc¦Team a\t0\t7\t6¦Team b\t3\t0\t1¦c\t2\t1\t0",
            {},
            "Team a",
            "^$",
        ),
        ("Win-loss,a,b¦a,0,7¦b,3,0", {}, "a", "^$"),
        (",a,b,c¦a,.5,.7,.6¦b,.3,.5,.4¦c,.4,.6,.5", {}, "a", "^$"),
        (",a,b,c,d¦a,0,5,5,5¦b,5,0,5,5¦c,5,5,0,5¦d,5,5,5,0", {}, "a", "^$"),
        ("winner,loser,note¦tea,milk,¦tea,milk,¦milk,tea,12", {}, "tea", "^$"),
        ("a,b,w,l,d¦x,y,3,0,97¦x,y,6,300,", WINS, "y", "^$"),
        ("tea,milk,juice,count¦1,2,3,2¦1,3,2,1¦3,1,2,9", RANKS, "milk", "^$"),
        ("ID,Rank¦1,tea;milk;juice;¦2,tea;juice;milk;¦3,milk;tea;juice;", NAMES, "tea", "^$"),
        (",a,b,Total¦a,0,7,10¦b,3,0,10¦Total,10,10,", {}, "a", "left out .*'Total'"),
        (",a,b,c,Mean¦a,,60,70,65¦b,40,,55,48¦c,30,45,,38¦Mean,35,53,63,", {}, "a", "out .*'Mean'"),
        ("second,first¦milk,tea¦milk,tea¦tea,milk", NAMES, "tea", "^$"),
        ("a,b,p¦x,y,80¦x,y,40", {"left_score": "p", "scores": "shares"}, "x", "^$"),
        ("winner,loser,count¦a,b,4¦b,a,4¦a,c,2¦c,a,2¦b,c,7¦c,b,7", {}, "a", "games played"),
        ("tea,milk,juice¦1,2,0¦1,2,-99¦1,2,3", RANKS, "tea", "was not ranked"),
        ("tea,milk,juice¦1,1,1¦1,2,2¦1,3,3¦2,1,2", RANKS, "tea", "equal ranks.*subset="),
    ],
)
def test_what_is_read_and_said(read, text, options, winner, warning):
    found, said = read(text, options)
    assert found == winner and re.search(warning, said), said


def test_a_crosstab_of_numbered_items_is_sent_to_its_reader(read):
    text = "winner,2,3,4¦1,2,1,1¦2,0,2,1¦3,1,0,3"
    assert "`read_matrix`" in read(text, {})[1]
    assert '`values="counts"`' in read(text, {"winners": "rows"})[1]
    assert read(text, {"values": "counts"})[0] == "1"


@pytest.mark.filterwarnings("error")
def test_python_objects_that_could_be_misread():
    with pytest.raises(ValueError, match="outer keys"):
        sc.read_matrix({"a": {"b": 7}, "b": {"a": 3}})
    assert (
        sc.read_matrix({"a": {"b": 7}, "b": {"a": 3}}, winners="columns").to_frame().loc["a", "b"]
        == 0.7
    )
    assert sc.read_preflib([["a", "b", "c"], ["b", "a"]]).counts[0].tolist() == [0, 2, 1]
    with pytest.raises(ValueError, match="several items"):
        sc.read_preflib([["a", ("b", "c")]])
