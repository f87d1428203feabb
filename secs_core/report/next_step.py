"""What a report advises, and the files from which a study starts."""

import shlex
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from secs_core.algorithms.survey import MOST_ITEMS, Survey, round_robin
from secs_core.experiments.analysis import Analysis
from secs_core.experiments.forecast import rough_duels
from secs_core.experiments.verdict import round_roughly
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import TIE, borda_gaps
from secs_core.plots.gallery import Gallery
from secs_core.readers.spreadsheet import write_csv
from secs_core.report.evidence import Evidence

ITEMS, HISTORY = "study_items.txt", "study_history.csv"
TOLERANCE = 0.1  # of the advised study


def write_inputs(evidence: Evidence, gallery: Gallery) -> None:
    """Write the matrix, and the items and old votes in the forms that `secs vote` takes."""
    P = evidence.P
    gallery.write("matrix.csv", partial(write_csv, P.to_frame()))
    if not evidence.result:
        labels = np.array([" ".join(label.splitlines()) for label in P.labels], dtype=object)
        gallery.write(ITEMS, lambda path: path.write_text("\n".join([*labels, ""]), "utf-8"))
        if P.counts is not None:
            gallery.write(HISTORY, lambda path: write_csv(_totals(P, labels), path))


def _totals(P: PreferenceMatrix, labels: np.ndarray) -> pd.DataFrame:
    wins = (np.asarray(P) * P.counts * ~np.eye(len(P), dtype=bool)).round(2)
    winner, loser = np.nonzero(wins)
    return pd.DataFrame({"winner": labels[winner], "loser": labels[loser], "count": wins[wins > 0]})


def next_step(evidence: Evidence, winner: str, delta: float, folder: str) -> tuple[str, str]:
    """The advice, and any command: for the shell if the report has a `folder`.

    `winner` is the best item's name, if the data has settled that.
    """
    P, board = evidence.P, evidence.board
    if evidence.is_export:
        return "ask the study's own file for its verdict.", "secs analyse STUDY.db"
    if board and (evidence.kind == "scores" or list(board.basis.units) == ["input"]):
        return f"use {winner}. No more inputs are needed." if winner else _more_inputs(board), ""

    file = f"{Path(evidence.name).stem}-study.db"
    settings = f"delta={delta:g}, tolerance={TOLERANCE}"
    flags = ["--tolerance", f"{TOLERANCE}", "--delta", f"{delta:g}", "--study", file]
    if len(P) <= MOST_ITEMS:
        survey, arguments = Survey(delta, TOLERANCE, top=1), f"sc.Survey({settings}, top=1)"
        size = len(round_robin(len(P), survey.size))
        people = rough_duels(survey, len(P), lead=np.sort(borda_gaps(P))[1]) / size
        study = (
            f"a survey, in which each person judges {size} pair{'s' * (size > 1)}, with the sides "
            f"shuffled. If the scores are as found here, it needs roughly "
            f"{round_roughly(people):,} people"
        )
    else:
        study = "a study that shuffles the sides, and asks only the pairs that matter"
        arguments = f"sc.Betting({settings})"
        if board:
            arguments += ", history=P"
            flags += ["--history", str(Path(folder, HISTORY))]
    advice = (f"use {winner}. For a guarantee, run " if winner else "run ") + (
        f"{study}. It stops when it has an item within {TOLERANCE} of the best score, with at most "
        f"a {100 * delta:g}% chance of being wrong. To get closer, lower the tolerance."
    )
    if not folder:
        return advice, f"study = sc.Study(P.labels, {arguments}, path={file!r})"
    command = shlex.join(["secs", "vote", str(Path(folder, ITEMS)), *flags])
    return f"{advice} This serves the voting page, which shows the lines of {ITEMS}:", command


def _more_inputs(board: Analysis) -> str:
    basis, (leader, *rivals) = board.basis, board.order
    leads = board.estimates[leader] - np.take(board.estimates, rivals)
    if basis.unmet and not basis.is_fitted:
        return "compare the systems that never met, on the same inputs."
    if basis.too_few:
        return "add inputs. There are too few yet to say how many would settle the lead."
    if leads.min() <= TIE:
        return "take any of the leaders. If they stay level, no number of inputs will part them."
    # Each margin of error must fall below its lead, and it shrinks with the root of the sample.
    margins, [(noun, have)] = leads - board.bounds[leader, rivals], basis.units.items()
    more = round_roughly(have * (margins / leads).max() ** 2 - have)
    return (
        f"add {noun}s. If the Borda scores stay as they are, about {more:,} more would settle the "
        "lead. That is only a guess, as the size of the lead is itself uncertain."
    )
