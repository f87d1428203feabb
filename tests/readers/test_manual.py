"""Each sample in the manual's tables of layouts is read by its options, and each recipe runs."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

import pytest

import secs_core as sc
from secs_core.cli import analyse
from secs_core.cli.reader_options import reader_options
from secs_core.readers.kinds import read_any

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "your-data.md").read_text("utf-8")
IMPORTS, *RECIPES = re.findall(
    r"```python\n(.*?)```", (DOCS / "recipes.md").read_text("utf-8"), re.S
)
# The file that a recipe reads first: tea's score, the number of items, and the votes.
RIGHT = {
    "preference_1_to_2.csv": (5 / 7, 2, 7),
    "margin.csv": (1, 3, 3),
    "score_in_one_cell.csv": (1, 3, 3),
    "case_variants.csv": (1, 3, 8),
    "voters_in_columns.csv": (0.75, 3, 18),
    "cv_results.csv": (5 / 6, 3, 9),
    "slots_with_names.csv": (1, 3, 15),
    "two_header_rows.csv": (0.875, 3, 12),
    "two_tables.csv": (5 / 6, 3, 5),
    "repeated_runs.csv": (0.75, 2, 2),
    "record_in_cell.csv": (0.875, 3, 8),
    "games_played.csv": (0.875, 3, 13),
    "pairs_in_columns.csv": (0.9, 3, 120),
    "letter_grades.csv": (5 / 6, 2, 3),
    "blanks_below.csv": (5 / 6, 3, 5),
    "wrapped.json": (1, 2, 2),
    "label_studio.json": (2 / 3, 2, 3),
}
ROWS = re.findall(r"^\| (.+?) \| `(.+<br>.+?)` \| `?(.*?)`? ?\|$", MANUAL, re.MULTILINE)


def test_each_recipe_that_a_message_names_is_there():
    code = "".join(x.read_text("utf-8") for x in Path(sc.readers.__file__).parent.rglob("*.py"))
    named = set(re.findall(r"""recipe\(["'](.+?)["']\)""", code))
    assert named and named <= set(re.findall("## (.+)", (DOCS / "recipes.md").read_text("utf-8")))


def test_the_table_was_found():
    assert len(ROWS) == MANUAL.partition("## Four rules")[0].count("\n| ") - 2


@pytest.mark.filterwarnings("error", "ignore:left out 1 row")
@pytest.mark.parametrize(("layout", "sample", "flags"), ROWS, ids=[row[0] for row in ROWS])
def test_tea_wins(tmp_path, layout, sample, flags):
    (tmp_path / "file").write_text(sample.replace("`<br>`", "\n"))
    analyse.add_arguments(parser := ArgumentParser())
    P = read_any(
        tmp_path / "file", "", reader_options(parser.parse_args(["f", *shlex.split(flags)]))
    )
    assert P.labels[sc.borda_winner(P)] == ("1" if layout == "LETOR" else "tea")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "recipe"), list(zip(RIGHT, RECIPES, strict=True)), ids=RIGHT)
def test_a_recipe_gives_the_right_value(name, recipe, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "cases")
    assert name in recipe
    exec(IMPORTS + recipe, names := {})
    P = names["P"]
    found = sc.borda_scores(P)[P.index("tea")], len(P), P.counts.sum() / 2
    assert found == pytest.approx(RIGHT[name])
