"""Invented files, each of a kind that is easily misread. Following the advice mends each."""

import re
import shlex
import shutil
import warnings
from argparse import ArgumentParser
from pathlib import Path

import pytest

import secs_core as sc
from secs_core.cli import analyse
from secs_core.cli.reader_options import reader_options
from secs_core.readers.kinds import read_any
from secs_core.readers.reading import with_flags

CASES = Path(__file__).parent / "cases"
FIRST_CHOSEN = [
    ("not a known layout", "--left first --right second --winner first_chosen"),
    ("unknown outcome '1'", "--outcomes 1=left,0=right"),
]
# For each file: what each message says, with the flags that follow its advice. Then the winner,
# its score, the number of items, and the votes.
ADVICE = {
    "wins_per_pair.csv": (
        [
            (
                "not a known layout",
                "--left first --right second --left-score wins_first --right-score wins_second",
            ),
            ("add up to 100", "--scores wins"),
        ],
        ("birch", 0.72, 3, 300),
    ),
    "score_thousands.csv": (
        [("counts thousands", "--decimal ."), ("no pair has more than 1 row", "--scores points")],
        ("Tea", 1, 2, 1),
    ),
    "count_unknown_name.csv": ([("how many votes", "--count num_votes")], ("Tea", 0.9, 2, 1000)),
    "invalid_votes.csv": ([("different leaders", "--where Valid=true")], ("ash", 1, 2, 2)),
    "draw_column.csv": ([("marks draws", "--ties draw=TRUE")], ("birch", 4 / 7, 2, 7)),
    "each_game_twice.csv": (
        [
            (
                "not a known layout",
                "--left team --right opponent --left-score scored --right-score conceded",
            ),
            ("from both sides", "--listed twice"),
        ],
        ("ash", 0.7, 2, 20),
    ),
    "two_numbered_items.csv": (
        [("a name or a code", "--outcomes 1=left,0=right")],
        ("0", 0.75, 2, 4),
    ),
    "error_cells.xlsx": ([("error #N/A.* 2 row", "--skip-unreadable")], ("ash", 1, 2, 1)),
    "loser_in_rows.csv": ([("may be the losers", "--winners columns")], ("ash", 0.8, 3, 140)),
    "upper_percent.csv": ([("all zeros", "--values percentages")], ("Milk", 0.7, 3, None)),
    "unjudged.txt": ([("-1.*unjudged", "--unjudged skip")], ("1", 1, 2, None)),
    "flag_outcome.csv": (FIRST_CHOSEN, ("ash", 1, 3, 4)),
    "log_taken_for_matrix.csv": (FIRST_CHOSEN, ("ash", 1, 3, 4)),
    "home_draw_away.csv": (
        [
            ("not a known layout", "--winner result"),
            ("unknown outcome 'H'", "--outcomes H=left,A=right,D=tie"),
        ],
        ("ash", 5 / 6, 2, 3),
    ),
    "no_result.csv": ([("3 row", "--skip-unreadable")], ("ash", 1, 2, 2)),
    "rank_per_column.csv": ([("one person's ranking", "--rankings ranks")], ("ash", 0.7, 3, 15)),
    "short_ballots.soi": ([("never met", "--unranked last")], ("ash", 20.5 / 24, 3, 36)),
    "scores_per_input.csv": ([("table of scores", "--better higher")], ("tea", 0.9375, 3, 24)),
    "scores_long.csv": ([("table of scores", "--better higher")], ("tea", 0.875, 3, 12)),
    "one_is_preferred.csv": ([("table of scores", "--better higher")], ("exp_a", 0.8, 2, 5)),
    "failed_grade.csv": ([("took -1 for a score", "--missing=-1")], ("tea", 1, 2, 5)),
    "undervote.csv": (
        [("one ranking a row", "--rankings names"), ("no choice", "--missing overvote,undervote")],
        ("tea", 5 / 6, 3, 6),
    ),
    "dash_is_draw.csv": ([("marks a draw", "--outcomes=-=tie")], ("milk", 0.625, 3, 18)),
    "headerless_ballots.csv": (
        [("no header", "--columns first,second"), ("one ranking a row", "--rankings names")],
        ("juice", 0.5, 3, 4),
    ),
    "ranking_as_list.jsonl": ([("one ranking a row", "--rankings names")], ("tea", 5 / 6, 3, 9)),
    "repeated_runs.csv": (
        [("table of scores", "--better higher"), ("several scores on the input", "--input prompt")],
        ("milk", 0.5, 2, 4),
    ),
    "harmless_region.csv": ([], ("tea", 0.6, 3, 50)),
    "corner_that_is_not.txt": ([], ("tea", 0.7, 2, None)),
    "float_ids.csv": ([], ("1", 0.5, 3, 6)),
    "totals_as_item.csv": ([], ("Tea", 0.65, 3, 30)),
    "crosstab_taken_for_log.csv": ([], ("A", 0.65, 3, 30)),
    "size_line.txt": ([], ("0", 0.65, 3, None)),
    "slash_diagonal.csv": ([], ("ash", 0.6, 2, None)),
    "one_rounded_entry.csv": ([], ("ash", 0.5311, 3, None)),
    "r_dotted_names.csv": ([], ("gpt-4", 0.65, 3, 30)),
    "note_without_heading.xlsx": ([], ("ash", 1, 2, 2)),
    "left_always_wins.csv": ([], ("ash", 1, 3, 60)),
}
# These stay warnings, since the reader changed what it was given.
TOLD = {"float_ids.csv": "1.0 and 1", "totals_as_item.csv": "left out the row and column 'Wins'"}


def read(name, flags):
    """The matrix if there is one, and all that the reader said."""
    analyse.add_arguments(parser := ArgumentParser())
    options = reader_options(parser.parse_args([name, *flags]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            P = read_any(CASES / name, "", options)
        except ValueError as error:
            return None, with_flags(str(error))
    return P, with_flags(" ".join(str(warning.message) for warning in caught))


@pytest.mark.parametrize("name", ADVICE)
def test_the_advice_leads_to_the_right_value(name):
    (steps, (winner, score, items, votes)), flags = ADVICE[name], []
    for cause, advice in steps:
        message = read(name, flags)[1]
        assert re.search(cause, message)
        offered = message.replace("'", "")
        # Only a column's name, or a code's meaning, is the user's own knowledge.
        assert advice.replace("'", "") in offered or (
            "..." in message and advice.split()[0] in offered
        )
        flags += shlex.split(advice)
    P, message = read(name, flags)
    scores = sc.borda_scores(P)
    assert (P.labels[scores.argmax()], len(P)) == (winner, items)
    assert scores.max() == pytest.approx(score, abs=1e-4)
    assert (None if P.counts is None else P.counts.sum() / 2) == votes
    expected = "with no result" if "--skip-unreadable" in flags else TOLD.get(name)
    assert expected in message if expected else not message


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("scores_per_input.csv", "--rankings ranks", "0.91, which is no rank.*--better higher"),
        ("one_is_preferred.csv", "--rankings ranks", "only 0 and 1.*--better higher"),
        ("preference_1_to_2.csv", "--left-score preference --scores shares", "rating scale"),
        ("slots_with_names.csv", "--rankings ranks", "'system3' seem to name them"),
        ("slots_with_names.csv", "--rankings names", "may rank the names"),
        ("slots_with_names.csv", "--better lower", "'system3' seem to name them"),
        ("voters_in_columns.csv", "--rankings ranks", "ranks the rows"),
        ("voters_in_columns.csv", "--better lower", "ranks the rows"),
        ("games_played.csv", "", "games played"),
        ("case_variants.csv", "", "'JUICE'.*'MILK'.*'TEA'"),
        ("case_variants.csv", "--fill 0.5", "'JUICE'.*'MILK'.*'TEA'"),
        ("two_header_rows.csv", "--rankings ranks", "A header is one row"),
        ("margin.csv", "--left-score diff --scores shares", "more than there can be"),
        ("record_in_cell.csv", "", "'3-1-0 .75%.': not a probability or a count"),
    ],
)
def test_an_option_that_does_not_fit_is_met_with_the_cause_and_the_recipes(name, flags, cause):
    message = read(name, flags.split())[1]
    assert re.search(cause, message, re.DOTALL) and "docs/recipes.md" in message
    assert "--skip-unreadable" not in message and "--ignore system" not in message


@pytest.mark.parametrize(
    "name",
    [
        *("preference_1_to_2.csv", "slots_with_names.csv", "voters_in_columns.csv", "margin.csv"),
        *("two_header_rows.csv", "score_in_one_cell.csv", "wrapped.json", "label_studio.json"),
    ],
)
def test_a_table_that_needs_a_recipe_is_sent_to_no_option(name):
    P, message = read(name, [])
    assert P is None and "docs/recipes.md" in message and ", use " not in message


# By the flags given: the files that are refused with a suggested option. No other file is.
REFUSED_WITH_SUGGESTION = {
    "": {
        "cv_results.csv",
        "dash_is_draw.csv",
        "failed_grade.csv",
        "failed_runs_flagged.csv",
        "finished_flag_among_ranks.csv",
        "float_noise.csv",
        "folds_in_wide.csv",
        "forms_ordinals.csv",
        "huge_loss.csv",
        "infinite_loss.csv",
        "joined_files_columns_swapped.csv",
        "long_ballots.csv",
        "loser_in_rows.csv",
        "marked_cells.csv",
        "metric_by_dataset.csv",
        "metrics_in_rows.csv",
        "no_result.csv",
        "one_is_preferred.csv",
        "partial_results.csv",
        "plus_minus.csv",
        "rank_per_column.csv",
        "repeated_runs.csv",
        "score_thousands.csv",
        "scores_long.csv",
        "scores_per_input.csv",
        "std_columns.csv",
        "summary_rows_in_long.csv",
        "two_numbered_items.csv",
        "upper_percent.csv",
        "wins_every_input.csv",
        "zero_means_failed.csv",
    },
    "--rankings names": {
        "blanks_below.csv",
        "crosstab_taken_for_log.csv",
        "dash_is_draw.csv",
        "games_played.csv",
        "one_rounded_entry.csv",
        "r_dotted_names.csv",
        "record_in_cell.csv",
        "shares_won.csv",
        "slash_diagonal.csv",
        "undervote.csv",
    },
    "--better lower": {
        "cv_results.csv",
        "failed_grade.csv",
        "failed_runs_flagged.csv",
        "finished_flag_among_ranks.csv",
        "folds_in_wide.csv",
        "long_ballots.csv",
        "metric_by_dataset.csv",
        "metrics_in_rows.csv",
        "repeated_runs.csv",
        "score_thousands.csv",
        "std_columns.csv",
        "zero_means_failed.csv",
    },
}


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("*.csv")))
@pytest.mark.parametrize("flags", REFUSED_WITH_SUGGESTION)
def test_every_suggestion_settles_its_own_doubt(name, flags):
    P, message = read(name, [*flags.split(), "--fill", "0.5"])
    offers = re.findall(r", use (--.*?)(?=\.\s|$| and no )", message) if P is None else ()
    assert bool(offers) == (name in REFUSED_WITH_SUGGESTION[flags]), message
    for advice in offers:
        kept = [] if "--kind" in advice else flags.split()
        assert read(name, [*kept, *shlex.split(advice), "--fill", "0.5"])[1] != message, advice


def test_a_matrix_with_no_corner_has_no_word_of_one():
    assert "corner" not in repr(read("corner_that_is_not.txt", [])[0].reading)


def test_a_long_row_is_named():
    assert "row 3 has 5 cells" in read("one_long_row.csv", [])[1]


def test_damaged_databases_are_refused_and_left_alone(tmp_path):
    sweep, study = (
        shutil.copy(CASES / name, tmp_path)
        for name in ("sweep_truncated.db", "study_zeroed_sector.db")
    )
    with pytest.raises(ValueError, match="damaged"):
        sc.sweep({"p": sc.p1(5)}, [sc.BordaReduction()], trials=1, path=sweep)
    with pytest.raises(ValueError, match="damaged"):
        sc.Study.open(study)
    assert all(file.read_bytes() == (CASES / file.name).read_bytes() for file in tmp_path.iterdir())


def test_a_study_that_lost_its_last_bytes_is_refused(tmp_path):
    with sc.Study(["a", "b", "c"], path=tmp_path / "s.db", seed=0) as study:
        study.run(min, max_duels=50)
    (tmp_path / "s.db").write_bytes((tmp_path / "s.db").read_bytes()[:-3])
    with pytest.raises(ValueError, match="damaged"):
        sc.Study.open(tmp_path / "s.db")
