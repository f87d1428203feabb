"""What a reader made of its input, what it doubts, and how it asks for an option."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from secs_core.markup import short_labels
from secs_core.maths.matrix import Floats, PreferenceMatrix
from secs_core.maths.sample import Sample
from secs_core.maths.winners import borda_scores
from secs_core.readers.source import RECIPES, one_or_more

DESCRIPTIONS = {
    "votes": "a log of votes",
    "matrix": "a matrix",
    "scores": "a table of scores",
    "preflib": "ranked ballots",
    "letor": "a LETOR file",
}


# A reader's options by name. Those that were not given are absent.
type Options = dict[str, Any]
# Each thing that may be true of an input, and the options that say so. None withdraws an option.
type Ways = Mapping[str, Options]
# The labels, and the votes for each row over each column, or the chance of one.
type Results = tuple[Sequence[str], Floats]


class Doubt(ValueError):
    """A sign that the input means something else. Raised, it refuses; in a reading, it warns."""

    def __init__(self, text: str, ways: Ways | None = None, is_quiet: bool = False) -> None:
        super().__init__(text)
        self.ways, self.is_quiet = dict(ways or {}), is_quiet

    def message(self, options: Options) -> str:
        offers = (f"If {case}, use {_worded(way, options)}" for case, way in self.ways.items())
        return ". ".join([str(self), *offers])


class Misfit(Doubt):
    """The doubt that the table has this layout at all."""

    def message(self, options: Options) -> str:
        return f"{super().message(options)}. docs/your-data.md lists the layouts, and {RECIPES}"


class Sides(NamedTuple):
    """The votes that each side won, and the share of each item's votes that it had on the left."""

    left: float
    right: float
    on_left: Mapping[str, float]


@dataclass
class Reading:
    """How an input was understood. Printed, it tells the user."""

    kind: str
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # until they are worded as warnings
    forks: list[Doubt] = field(default_factory=list)  # second readings, which are then tried
    met: NDArray[np.bool_] | None = None  # for a matrix without counts: the pairs that it gave
    sides: Sides | None = None
    sample: Sample = field(default_factory=Sample)  # who voted, and on what
    means: dict[str, float] = field(default_factory=dict)  # of each item in a table of scores
    is_export: bool = False  # of a study, which chose its pairs and its end by the answers

    def __repr__(self) -> str:
        doubts = (f"Warning: {warning}." for warning in self.warnings)
        return "\n".join([f"Read as {DESCRIPTIONS[self.kind]}.", *self.notes, *doubts])


class ReadMatrix(PreferenceMatrix):
    """A matrix that knows how it was read."""

    reading: Reading


def pairs_met(P: PreferenceMatrix) -> NDArray[np.bool_]:
    """The pairs whose entries were observed, and not filled in."""
    given = P.reading.met if isinstance(P, ReadMatrix) else None
    met = P.counts > 0 if P.counts is not None else True if given is None else given
    return met & ~np.eye(len(P), dtype=bool)


def example(P: PreferenceMatrix) -> str:
    """A pair near the top in words, by which to check that nothing was read back to front."""
    p, order = np.asarray(P), np.argsort(-borda_scores(P), kind="stable")
    known = pairs_met(P) & (p >= 0.5)
    pairs = known & (p > 0.5) if (known & (p > 0.5)).any() else known
    i, j = order[list(divmod(int(pairs[np.ix_(order, order)].argmax()), len(P)))]
    a, b = short_labels([P.labels[i], P.labels[j]], 80).values()
    if P.counts is None:
        return f"For example, {a} beat {b} {100 * p[i, j]:.4g}% of the time."
    won, lost = (f"{x * P.counts[i, j]:,.1f}".removesuffix(".0") for x in (p[i, j], p[j, i]))
    ties = ", counting a tie as half for each" if "." in won else ""
    verb = "beat" if p[i, j] > 0.5 else "drew with"
    return f"For example, {a} {verb} {b} {won} to {lost}{ties}."


def joined(options: Options, way: Options) -> Options:
    """The options after taking a way. Its lists and conditions add to those in use."""
    both = options | way
    for name in way.keys() & options.keys():
        if name in ("ignore", "missing"):
            both[name] = list(dict.fromkeys([*one_or_more(options[name]), *way[name]]))
        elif isinstance(options[name], dict) and isinstance(way[name], dict):
            both[name] = options[name] | way[name]
    return both


def _worded(way: Options, options: Options) -> str:
    """What to type in order to take a way."""
    values = joined(options, way)
    words = [f"`read_{way['kind']}`"] if values.get("kind") != options.get("kind") else []
    words += [option(x, values[x]) for x in way if x != "kind" and way[x] is not None]
    words += [f"and no `{x}=`" for x in way if way[x] is None and x in options]
    return " ".join(words)


def option(name: str, value: object) -> str:
    """An option as it is typed in Python. Backticks set it apart, and its value is in JSON."""
    text = "True" if value is True else json.dumps(value, ensure_ascii=False)
    return "`" + name + "=" + text.replace("`", r"\u0060") + "`"


def with_flags(message: str) -> str:
    """A message whose options are spelt as on the command line. Its words stay as they are."""
    return "".join(map(_as_flag, message.split("`")))


def _as_flag(code: str) -> str:
    name, sign, text = code.partition("=")
    if name.startswith("read_") and name.isidentifier():
        return f"--kind {name.removeprefix('read_')}"
    if not (sign and name.isidentifier()):
        return code
    flag = f"--{name.replace('_', '-')}"
    try:
        value = json.loads(text)
    except ValueError:
        return flag if text in ("", "True") else code
    if name == "outcomes" and isinstance(value, dict):
        value = [f"{cell}={side}" for cell, side in value.items()]
    if isinstance(value, dict):
        texts = [f"{column}={_listed(cells)}" for column, cells in value.items()]
    else:
        texts = [_listed(value) if isinstance(value, list) else str(value)]
    words = (shlex.quote(x) if x.strip(".,") else f"'{x}'" for x in texts)
    return " ".join(
        f"{flag}={x}" if x.lstrip("'").startswith("-") else f"{flag} {x}" for x in words
    )


def _listed(values: Any) -> str:
    cells = (str(value).replace('"', '""') for value in one_or_more(values))
    return ",".join(f'"{cell}"' if {*cell} & {*',"'} else cell for cell in cells)
