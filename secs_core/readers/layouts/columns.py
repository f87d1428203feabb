"""Which column plays which role, by its name."""

import re
from collections.abc import Sequence

from secs_core.readers.cells.values import TIES, plain
from secs_core.readers.reading import Misfit, Options
from secs_core.readers.source import one_or_more, quoted, some, tidy

# For each role, such as "left" or "winner", the name of its column.
type Layout = dict[str, str]

_SHAPES = (
    ("left", "right", "winner"),
    ("left", "right", "left_score", "right_score"),
    ("winner", "loser"),
)
SIDES = (
    ("left", "right"),
    ("model_a", "model_b"),
    ("item_a", "item_b"),
    ("a", "b"),
    ("home_team", "away_team"),
)
_SCORES = (
    ("left_score", "right_score"),
    ("score_a", "score_b"),
    ("home_score", "away_score"),
    ("winner_model_a", "winner_model_b"),
)
INPUTS = ("input", "prompt", "question", "example", "task", "dataset", "query", "problem", "id")
REPEATS = ("fold", "seed", "run", "trial", "repeat", "rep", "replicate", "resample")
UNITS = {
    "voter": ("voter", "judge", "worker", "rater", "annotator", "user", "subject", "participant"),
    "input": ("input", "prompt", "question", "task"),
}
ITEMS = ("item", "system", "model", "method", "algorithm", "classifier", "candidate", "choice")

# What a table may be, if it is not what its reader took it for.
AS_RANKS = {
    "each row is one person's ranking": {"kind": "votes", "rankings": "ranks", "better": None}
}
AS_SCORES = {
    f"these are scores, and {x} is better": {"kind": "scores", "better": x, "rankings": None}
    for x in ("higher", "lower")
}


def named_columns(options: Options, roles: Sequence[str]) -> Layout:
    return {role: str(x) for role in roles for x in one_or_more(options.get(role))[:1]}


def vote_layouts(named: Layout) -> list[Layout]:
    """The usual layouts, with the columns that the caller named in place of the usual ones."""
    shapes = [shape for shape in _SHAPES if set(named) - {"count"} <= set(shape)]
    if not shapes:
        raise ValueError(
            "name the columns of one layout: winner and loser; left, right and winner; "
            "or left, right, left_score and right_score"
        )
    usual = [
        dict(zip(_SHAPES[1], sides + scores, strict=True), winner="winner", loser="loser")
        for sides in SIDES
        for scores in _SCORES
    ]
    layouts = [{role: names[role] for role in shape} | named for shape in shapes for names in usual]
    if "left_score" in named and "right_score" not in named:  # the right item won the rest
        layouts += [{r: name for r, name in x.items() if r != "right_score"} for x in layouts]
    return layouts


def find_columns(header: Sequence[str], layouts: list[Layout]) -> dict[str, int] | None:
    """The position of each role's column, by the first layout that this header fits."""
    names = [plain(name) for name in header]
    for layout in layouts:
        if all(plain(name) in names for name in layout.values()):
            columns = {role: position(name, header) for role, name in layout.items()}
            if len(set(columns.values())) == len(columns):
                return columns
    return None


def no_layout(header: Sequence[str], named: Layout) -> Misfit:
    """The refusal of a log whose columns fit no layout."""
    for name in named.values() if any(header) else ():
        position(name, header)
    return Misfit(
        f"the columns ({some(filter(None, header)) or 'which have no names'}) are not a known "
        f"layout. Name the columns of one of these:\n"
        f'  a winner and a loser:   `winner="..."` `loser="..."`\n'
        f'  two items and a result: `left="..."` `right="..."` `winner="..."`\n'
        f'  two items and scores:   `left="..."` `right="..."` `left_score="..."` '
        f'`right_score="..."`\n'
        f'  two items and a share:  `left="..."` `right="..."` `left_score="..."` '
        f'`scores="shares"`, where 1 is a win for the left, 0.5 a tie and 0 a loss\n'
        f'  one score a row:        `input="..."` `item="..."` `score="..."`, for `read_scores`\n'
        f'  one ranking a row:      `rankings="ranks"` for numbers, or `rankings="names"`\n'
        f"A column of scores for each item needs `read_scores`, and a square table `read_matrix`.\n"
        f'A table with no header needs one: `columns=["...", "..."]`'
    )


def position(name: object, header: Sequence[str]) -> int:
    """The column with this name. Case and spacing matter only if they must."""
    name = str(name)
    exact = [i for i, cell in enumerate(header) if tidy(cell) == tidy(name)]
    found = exact or [i for i, cell in enumerate(header) if plain(cell) == plain(name)]
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are called {quoted(name)}: rename all but one")
    if not found:
        raise ValueError(f"there is no column {quoted(name)} among {some(filter(None, header))}")
    return found[0]


def item_roles(layout: Layout) -> tuple[str, str]:
    return ("winner", "loser") if "loser" in layout else ("left", "right")


def side_words(layout: Layout) -> dict[str, float]:
    """The left item's share for each word: left, right, a tie, or a column's name (or just a)."""
    a, b = layout["left"], layout["right"]
    parts_a, parts_b = (set(re.findall(r"[^\W\d_]+|\d+", x.casefold())) for x in (a, b))
    words = {"left": 1.0, "right": 0.0} | dict.fromkeys(TIES, 0.5)
    words |= dict.fromkeys([plain(a), *parts_a - parts_b], 1.0)
    words |= dict.fromkeys([plain(b), *parts_b - parts_a], 0.0)
    # A bare number may as well be a flag or a margin.
    return {word: share for word, share in words.items() if word and not word.isdecimal()}
