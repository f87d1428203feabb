"""The readers' options as command-line flags."""

import csv
import re
from argparse import Namespace
from typing import Any

READER_OPTIONS: dict[str, dict[str, Any]] = {
    "fill": {"metavar": "0.5|bradley-terry", "help": "what to put for pairs that never met"},
    "subset": {"metavar": "auto|A,B,...", "help": "keep items that all met, or those listed"},
    "min_votes": {"type": int, "metavar": "N", "help": "fewer votes count as never having met"},
    "left": {"metavar": "COLUMN", "help": "votes: the first item"},
    "right": {"metavar": "COLUMN", "help": "votes: the second item"},
    "winner": {"metavar": "COLUMN", "help": "votes: the winner's side or name"},
    "loser": {"metavar": "COLUMN", "help": "votes: the loser's name"},
    "left_score": {"metavar": "COLUMN", "help": "votes: the first item's score"},
    "right_score": {"metavar": "COLUMN", "help": "votes: the second item's score"},
    "count": {"metavar": "COLUMN", "help": "votes: how many votes a row stands for"},
    "voter": {"metavar": "COLUMN", "help": "votes: who voted"},
    "input": {"metavar": "COLUMN,...", "help": "what the items were compared or scored on"},
    "ties": {"metavar": "COLUMN[=VALUE]", "help": "what marks or counts draws; for a matrix, rest"},
    "outcomes": {
        "metavar": "CODE=SIDE,...",
        "help": "votes: what the winner's column holds, as in H=left,A=right,D=tie; "
        "or sides, or names",
    },
    "scores": {"help": "votes: what the two scores are"},
    "listed": {"help": "votes: twice if both sides list each game"},
    "rankings": {"help": "one person's ranking to a row"},
    "better": {"help": "scores: which of two scores wins"},
    "item": {"metavar": "COLUMN", "help": "scores, one a row: the item"},
    "score": {"metavar": "COLUMN", "help": "scores, one a row: its score"},
    "missing": {"action": "append", "metavar": "CELL,...", "help": "cells that hold no result"},
    "where": {"action": "append", "metavar": "COLUMN=VALUE,...", "help": "the rows to keep"},
    "ignore": {"action": "append", "metavar": "NAME,...", "help": "columns that do not matter"},
    "skip_unreadable": {
        "action": "store_const",
        "const": True,
        "help": "leave out rows with no result",
    },
    "columns": {"metavar": "NAME,...", "help": "the header of a table that has none"},
    "winners": {"help": "matrix: which of the two beats the other"},
    "labels": {"help": "matrix: whether its margins are labels"},
    "values": {"help": "matrix: its entries"},
    "unranked": {"help": "rankings: candidates left off a ballot"},
    "unjudged": {"help": "letor: rows of relevance -1"},
    "draws": {"type": int, "metavar": "N", "help": "letor: estimate each entry from N duels"},
    "sheet": {"metavar": "NAME", "help": "the sheet of an xlsx workbook"},
    "encoding": {"metavar": "NAME", "help": "of a text file (default: utf-8)"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark, . or ,"},
}


def reader_options(args: Namespace) -> dict[str, Any]:
    """The flags that were given, as the values that a reader takes."""
    options = {name: x for name in READER_OPTIONS if (x := getattr(args, name)) is not None}
    if re.fullmatch(r"0?[.,]50*|1/2", options.get("fill", "")):
        options["fill"] = 0.5
    if options.get("subset", "auto") != "auto":
        options["subset"] = _listed(options["subset"])
    for name in options.keys() & {"columns", "input"}:
        options[name] = _listed(options[name])
    for name in options.keys() & {"ignore", "missing"}:
        options[name] = [cell for text in options[name] for cell in _listed(text)]
    if "=" in options.get("outcomes", ""):
        # A code such as A=B may itself hold the sign.
        options["outcomes"] = dict(
            code.rpartition("=")[::2] for code in _listed(options["outcomes"])
        )
    if "=" in options.get("ties", ""):
        options["ties"] = _condition([options["ties"]])
    if "where" in options:
        options["where"] = _condition(options["where"])
    return options


def _listed(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _condition(texts: list[str]) -> dict[str, list[str]]:
    condition: dict[str, list[str]] = {}
    for text in texts:
        column, sign, cells = text.partition("=")
        if not sign:
            raise ValueError(
                f"--where takes a column and its value, as in valid=true, not {text!r}"
            )
        condition.setdefault(column, []).extend(_listed(cells) or [""])
    return condition
