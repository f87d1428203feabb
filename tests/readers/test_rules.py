"""The manual's four rules, and the ordinary files that must read."""

import ast
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import secs_core as sc
from secs_core.readers.kinds import read_any

CASES = Path(__file__).parent / "cases"
HIGHER, LOWER, RANKS = {"better": "higher"}, {"better": "lower"}, {"rankings": "ranks"}
NAMES = {"rankings": "names"}
BALLOTS = LOWER | {"input": "ballot", "item": "choice", "score": "rank"}
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"dataset": [f"d{i}" for i in range(40)]}).assign(
    tea=RNG.uniform(0.8, 0.9, 40), milk=RNG.uniform(0.7, 0.8, 40), juice=RNG.uniform(0.6, 0.7, 40)
)
LONG = TABLE.melt("dataset", var_name="model", value_name="score")


@pytest.fixture
def read(tmp_path):
    def read(source, options):
        """The matrix, or None for a refusal, and all that was said."""
        path = tmp_path / "file.csv"
        if isinstance(source, pd.DataFrame):
            source.to_csv(path, index=False)
        elif "¦" in source:
            path.write_text(source.replace("¦", "\n"), "utf-8")
        else:
            path = CASES / source
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                P = read_any(path, "", options)
            except ValueError as error:
                return None, str(error)
        return P, " ".join(str(x.message) for x in caught)

    return read


def first_advice(message):
    name, value = re.search(r", use (?:`read_\w+` )?`(\w+)=(.*?)`", message).groups()
    return {name: ast.literal_eval(value)}


def assert_tea_leads(P, score):
    scores = sc.borda_scores(P)
    assert re.search(r"\btea\b", P.labels[scores.argmax()])
    assert scores.max() == pytest.approx(score, abs=1e-3)


def with_failures(mark):
    return TABLE.assign(juice=[mark] * 35 + [*TABLE["juice"][35:]])


def negated(table):
    return table.assign(**{x: 2 - table[x] for x in ("tea", "milk", "juice")})


REFUSED = {
    "short ballots": ("top_two_ballots.soi", {}, "'tea' first.*'brine' first", 2710 / 3480),
    "short ranks": ("tea,milk,brine¦" + "1,2,¦" * 9 + "2,,1¦,2,1", RANKS, "leave items", 0.864),
    "wins": ("a,b,score_a,score_b¦m,tea,51,49¦m,j,51,49¦tea,j,95,5", {}, "'tea'.*'m'", 0.72),
    "count": ("winner,loser,people¦m,tea,3¦m,tea,2¦tea,m,45", {}, "'people'.*'tea'.*'m'", 0.9),
    "zeros": ("zero_means_failed.csv", LOWER, "took 0 for a score 20 time", 1),
    "a low code": (negated(TABLE).assign(juice=[-1] * 35 + [1.5] * 5), LOWER, "took -1", 1),
    "a high mark": (with_failures(5000), HIGHER, "5000|one scale", 1),
    "measures": ("metrics_in_rows.csv", HIGHER, "'metric' splits", 1),
    "measures, long": ("metric_by_dataset.csv", HIGHER, "'metric' splits", 1),
    "few measures": ("task,m,tea,j¦a,acc,9,8¦a,err,1,2¦b,acc,8,7¦b,err,2,3", HIGHER, "'m'", 1),
    "a dozen measures": (
        "task,metric,tea,m¦"
        + "".join(
            f"{x},acc,9,8¦" + "".join(f"{x},e{i},1,2¦" for i in range(11)) for x in range(20)
        ),
        HIGHER | {"input": "task"},
        "'metric' splits",
        1,
    ),
    "failed runs": ("failed_runs_flagged.csv", LOWER, "'status' splits", 1),
    "failed rows": ("tea,milk,end¦" + "5,8,good¦" * 6 + "5,3,cut¦" * 14, LOWER, "'end'", 1),
    "spreads": ("std_columns.csv", LOWER, "one scale.*'tea_std', 'milk_std'", 1),
    "sizes": (TABLE.assign(train=RNG.integers(20, 900, 40)), HIGHER, "one scale.*'train'", 1),
    "classes": (TABLE.assign(classes=[2, 2, 2, 3] * 10), HIGHER, "one scale.*'classes'", 1),
    "a flag": (TABLE.assign(hard=[0, 1] * 20), HIGHER, "true and false in 'hard'", 1),
    "one of two ignored": (
        "finished_flag_among_ranks.csv",
        RANKS | {"ignore": ["Progress"]},
        "true and false in 'Finished'",
        0.6,
    ),
    "the best of a row": (TABLE.assign(best=TABLE["tea"] + [0, 0.01] * 20), HIGHER, "'best'", 1),
    "a flag for failures": (
        negated(TABLE).assign(juice=[*RNG.uniform(0.5, 1, 30), *[2] * 10], ok=[0] * 30 + [1] * 10),
        LOWER | {"subset": ["tea", "milk", "juice"]},
        "'ok' splits",
        1,
    ),
    "short ballots, long": (
        "ballot,choice,rank¦"
        + "".join(f"{i},tea,1¦{i},milk,2¦" for i in range(9))
        + "x,brine,1¦x,tea,2¦y,brine,1¦y,milk,2",
        BALLOTS,
        "'tea' first.*'brine' first",
        19 / 22,
    ),
    "many failures": (
        "task,tea,m,j¦a,3,OOM,5¦b,4,5,6¦c,2,3,4¦d,1.5,timeout,2",
        LOWER,
        "'OOM' in the column 'm'",
        1,
    ),
    "spreads that overlap": (
        "task,tea,m,tea_se,m_se¦a,2,3,0.2,0.3¦b,20,30,2,3¦c,200,300,20,30",
        LOWER,
        "'tea_se', 'm_se' for an item",
        1,
    ),
    "spreads beside means": (
        "task,mean tea,mean m,sd tea,sd m¦a,0.3,0.4,0.2,0.1¦b,0.2,0.5,0.3,0.1¦c,0.3,0.4,0.2,0.2",
        LOWER,
        "'sd tea', 'sd m' for an item",
        1,
    ),
    "a constant among ranks": ("Done,tea,m,j¦1,1,2,3¦1,2,3,1¦1,1,3,2", RANKS, "'Done'", 5 / 6),
    "a code among ranks": ("tea,m,j,paid¦1,2,3,1¦2,3,1,1¦1,3,2,0¦2,1,3,1", RANKS, "'paid'", 0.75),
    "numbered inputs": (
        TABLE.assign(dataset=np.arange(40) // 5).rename(columns={"dataset": "openml_id"}),
        HIGHER,
        "inputs repeat in the column 'openml_id'",
        1,
    ),
    "replicates": ("env,rep,tea,m¦a,0,9,5¦a,1,8,6¦b,0,7,5¦b,1,9,4", HIGHER, "repeat.*'env'", 1),
    "marks that never met": (
        "ballot,choice,rank¦1,tea,1¦1,m,2¦1,overvote,3¦2,tea,1¦2,m,2¦2,undervote,3",
        BALLOTS,
        "never met",
        1,
    ),
    "ordinals": ("forms_ordinals.csv", {}, "ranks, such as 1st", 0.833),
    "empty places": ("long_ballots.csv", BALLOTS, "'blank'", 1),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause_and_its_first_advice_gives_the_right_value(read, case):
    source, options, cause, score = REFUSED[case]
    P, message = read(source, options)
    assert P is None and re.search(cause, message), message
    P, message = read(source, options | first_advice(message))
    assert not message
    assert_tea_leads(P, score)


READ = {
    "huge losses": ("huge_loss.csv", LOWER, 0.75),
    "infinite losses": ("infinite_loss.csv", LOWER, 0.75),
    "always diverged": (negated(TABLE).assign(juice=1e17), LOWER, 1),
    "a time limit": (negated(TABLE).assign(juice=[3600, 1.4] * 20), LOWER, 1),
    "Markdown": ("markdown_table.md", HIGHER, 0.667),
    "a Markdown matrix": ("| |tea|m|¦|-|-|-|¦|tea|-|**0.7**|¦|m|0.3|-|", {}, 0.7),
    "marks": ("marked_cells.csv", HIGHER, 0.8),
    "spreads": ("plus_minus.csv", HIGHER, 0.833),
    "joined scores": ("joined_files_columns_swapped.csv", HIGHER, 1),
    "joined votes": ("winner,loser¦tea,m¦m,tea¦Loser,Winner¦m,tea¦m,tea", {}, 0.75),
    "joined ranks": ("tea,m,j¦1,2,3¦1,3,2¦j,tea,m¦3,1,2", RANKS, 1),
    "ranks with words": ("id,tea,m,j¦1,1 Best,2,3 Worst¦2,1 Best,3 Worst,2", RANKS, 1),
    "ranks with signs": ("tea,m,j¦#1,#2,#3¦Rank 1,Rank 3,Rank 2", RANKS, 1),
    "ranks of left and right": ("tea,left,right¦1,2,3¦1,3,2", RANKS, 1),
    "items and their mixtures": ("tea,m,j,tea+m,tea+j,m+j¦9,1,2,5,6,3¦8,2,1,6,5,3", HIGHER, 1),
    "losses as the items": ("task,tea loss,m loss¦a,9,5¦b,8,6", HIGHER, 1),
    "a note beside places": (
        "first,second,third,note¦tea,m,j,ok¦tea,j,m,ok¦m,tea,j,ok",
        NAMES,
        0.833,
    ),
    "ranks under numbers": ("id,tea,2¦a,1,2¦b,1,2¦c,2,1", RANKS, 0.667),
    "another verdict": ("several_criteria.csv", {}, 0.652),
    "a coded verdict": (
        "left,right,taste,winner¦" + "tea,m,1,1¦" * 13 + "tea,m,2,2¦" * 5 + "tea,m,2,1¦" * 2,
        {"outcomes": {1: "left", 2: "right"}},
        0.75,
    ),
    "the best of each row": ("tea,m,top¦" + "3,2,tea¦" * 30 + "2,3,m¦" * 10, HIGHER, 0.75),
    "a family of items": (LONG.assign(family=LONG["model"] == "tea"), HIGHER, 1),
    "groups that agree": (TABLE.assign(domain=[*"uv"] * 20), HIGHER, 1),
    "an excused column": (
        TABLE.assign(n=["x", *[5] * 39]),
        HIGHER | {"subset": ["milk", "tea"]},
        1,
    ),
    "a source beside ids": (TABLE.assign(dataset=[*"uv"] * 20, question=range(40)), HIGHER, 1),
}


@pytest.mark.parametrize("case", READ)
def test_an_ordinary_file_reads_with_no_warning(read, case):
    source, options, score = READ[case]
    P, message = read(source, options)
    assert not message
    assert_tea_leads(P, score)


def test_the_reading_says_what_was_left_off(read):
    assert "'0.83 ± 0.02' as 0.83" in repr(read("plus_minus.csv", HIGHER)[0].reading)
    assert "'**0.83**' as 0.83" in repr(read("markdown_table.md", HIGHER)[0].reading)


def test_two_readings_with_one_leader_warn_but_short_ballots_do_not(read):
    P, message = read(with_failures(-1), HIGHER)
    assert_tea_leads(P, 1)
    assert "`missing=[-1]`" in message and not read(with_failures(-1), HIGHER | {"missing": []})[1]
    P, message = read("tea,milk,juice¦1,2,3¦1,2,¦1,,2", RANKS)
    assert not message and "left off one are not compared" in repr(P.reading)


def test_totals_in_a_long_table_are_no_input(read):
    P, message = read("summary_rows_in_long.csv", HIGHER)
    assert_tea_leads(P, 2 / 3)
    assert P.counts[0, 1] == 3 and "left out 'all'" in message


def test_a_row_of_spreads_goes_with_the_row_of_means(read):
    P, message = read("task,tea,m¦a,3,1¦b,4,2¦c,1,2¦mean,2.7,1.7¦std,0.3,0.7", HIGHER)
    assert P.counts[0, 1] == 3 and "left out 'mean', 'std'" in message


def test_a_mean_may_say_what_it_is_over(read):
    P, message = read("task,tea,m¦a,3,1¦b,4,2¦c,1,2¦Mean (3 tasks),2.7,1.7¦Wins,2,1", HIGHER)
    assert P.counts[0, 1] == 3 and "left out 'Mean (3 tasks)', 'Wins'" in message


@pytest.mark.parametrize(
    ("text", "column", "more", "score"),
    [
        ("left,right,score,voter¦tea,m,1.0,1¦m,tea,0.0,2¦m,tea,0.5,3", "score", {}, 5 / 6),
        ("left,right,outcome¦" + "0,1,1¦1,0,0.5¦1,0,¦" * 3, "outcome", {"missing": [""]}, 0.75),
        ("left,right,percent¦m,tea,0¦m,tea,0¦tea,m,100", "percent", {}, 1),
    ],
)
def test_a_log_with_one_column_of_shares_is_told_the_option(read, text, column, more, score):
    assert '`left_score="..."` `scores="shares"`' in read(text, {})[1]
    options = {"left_score": column, "scores": "shares"}
    assert not more or first_advice(read(text, options)[1]) == more
    P, message = read(text, options | more)
    assert not message and sc.borda_scores(P).max() == pytest.approx(score)
    assert P.labels[sc.borda_winner(P)] in ("tea", "0")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("pairs_in_columns.csv", "A column for each pair"),
        ("age,tea:m,tea:j,m:j¦31,1,1,-1¦45,1,-1,1", "A column for each pair"),
        ("who,tea or m,tea or j¦a,tea,tea¦b,m,tea", "A column for each pair"),
        ("Name,Runtime,val_acc,val_loss¦tea,90,0.9,0.2¦m,70,0.8,0.3", "different measures"),
        ("task,tea,m,tea,m¦a,0.9,0.8,0.1,0.2¦b,0.8,0.7,0.2,0.3", "same heading.*Two headers"),
        ("two_tables.csv", "row 4 .*Two headers"),
    ],
)
def test_columns_that_are_no_items_are_sent_to_a_recipe_and_to_no_subset(read, source, cause):
    P, message = read(source, HIGHER)
    assert P is None and re.search(cause, message) and "subset=" not in message, message


def test_headings_that_only_look_like_pairs_can_be_named_as_items(read):
    P, message = read("en-de,en-fr,de-fr¦9,5,1¦8,6,2", HIGHER | {"subset": ["en-de", "en-fr"]})
    assert not message and P[0, 1] == 1


def test_two_columns_of_names_that_only_describe_the_inputs_can_be_ignored(read):
    text = "source,target,tea,m¦en,de,30,28¦de,en,35,31¦en,fr,40,41¦fr,en,38,30"
    assert re.search("'source', 'target' seem to name them.*`ignore=`", read(text, HIGHER)[1])
    P, message = read(text, HIGHER | {"ignore": ["source", "target"]})
    assert not message
    assert_tea_leads(P, 0.75)


def test_a_second_table_on_the_same_inputs_is_pointed_out(read):
    P, message = read("task,tea,m¦a,0.9,0.8¦b,0.8,0.7¦task,tea,m¦a,10,20¦b,12,25", HIGHER)
    assert P is None and re.search("inputs repeat.*Two headers", message)


def test_groups_of_votes_only_warn(read):
    votes = "tea,m,en¦" * 60 + "m,tea,en¦" * 20 + "tea,m,de¦" * 10 + "m,tea,de¦" * 30
    P, message = read(f"winner,loser,language¦{votes}", {})
    assert_tea_leads(P, 7 / 12)
    assert "'language' splits" in message and "'de' count, where 'm' leads" in message


@pytest.mark.parametrize("table", [TABLE, LONG], ids=["wide", "long"])
def test_several_columns_can_name_an_input(read, table):
    twice = pd.concat([table.assign(language=x) for x in ("en", "de")])
    assert '`input=["dataset", "language"]`' in read(twice, HIGHER)[1]
    P, message = read(twice, HIGHER | {"input": ["dataset", "language"]})
    assert not message and P.sample.units[0].copies.sum() == 80


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("pairs_in_columns.csv", {}, "A column for each pair"),
        ("id,tea-m,tea-j,m-j¦a,1,1,2¦b,1,2,2", HIGHER, "A column for each pair"),
        ("letter_grades.csv", HIGHER, "'C' in the column 'score'.*Letter grades"),
        ("task,tea,m¦a,A,B¦b,A,C", HIGHER, "Letter grades"),
        ("task,tea,m¦a,12,>100¦b,14,30¦c,1,2", LOWER, "row 2 has '>100'"),
        ("task,tea,m,j¦a,1,2,12 ms¦b,1,3,9 ms", LOWER, "row 2 has '12 ms'"),
        ("task,tea,m¦a,9,2¦b,8,3¦task,tea,j¦c,1,9¦d,2,7", HIGHER, "row 4 .*A header is one row"),
        ("left,right,winner¦a,b,a¦a,b,both good¦a,b,b", {}, "'both good'"),
        ("blanks_below.csv", {}, "Blanks that repeat"),
        ("formulas_never_calculated.xlsx", {}, "formula with no value"),
        ("cv_results.csv", HIGHER, "'params' seems to name.*items in rows"),
        ("task,Model Name,Value,Stderr¦a,tea,0.9,0.1¦a,m,0.8,0.1", HIGHER, "one score a row"),
        ("model,mmlu,gsm¦tea,70,80¦m,60,75¦j,50,60", {}, "'model' seems to name.*items in rows"),
    ],
)
def test_no_advice_discards_a_result(read, source, options, cause):
    P, message = read(source, options)
    assert P is None and re.search(cause, message), message
    assert "missing=" not in message and "skip_unreadable" not in message


def test_groups_that_are_noise_seldom_cause_an_alarm(read):
    alarms = 0
    for seed in range(50):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.random((60, 5))).add_prefix("system ")
        alarms += bool(read(table.assign(domain=rng.choice([*"uvwx"], 60)), HIGHER)[1])
    assert alarms <= 1


def test_the_totals_of_a_long_crosstab_are_noticed_in_any_language():
    wins = pd.DataFrame([[0, 7, 9], [3, 0, 6], [2, 4, 0]], index=list("abc"), columns=list("abc"))
    wins["Gesamt"] = wins.sum(axis=1)
    wins.loc["Gesamt"] = wins.sum()
    long = wins.stack().rename_axis(["winner", "loser"]).rename("count").reset_index()
    with pytest.warns(UserWarning, match="Gesamt"):
        sc.read_votes(long.query("winner != loser"))


def test_a_mean_that_sorting_has_put_among_the_inputs_is_left_out(read):
    P, message = read("task,tea,m¦ARC,3,1¦Average,2.7,1.7¦BBH,4,2¦MMLU,1,2", HIGHER)
    assert P.counts[0, 1] == 3 and "left out 'Average'" in message


def test_a_percent_sign_on_only_some_scores_is_refused(read):
    P, message = read("task,tea,m¦a,71%,60%¦b,72,61%¦c,70%,65%", HIGHER)
    assert P is None and "'tea' have a % sign" in message
    assert read("task,tea,m¦a,71%,60%¦b,0.72,61%¦c,70%,65%", HIGHER)[0][0, 1] == 1


def test_columns_without_names_go_by_their_numbers():
    P = sc.read_votes(pd.DataFrame([("x", "m", "tea")] * 2), winner=2, loser=1)
    assert P[P.index("tea"), P.index("m")] == 1
