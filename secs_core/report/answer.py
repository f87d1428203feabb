"""The top of the report: who leads, what to do next, and what was read."""

from collections.abc import Iterator
from math import sqrt

import numpy as np
import pandas as pd

from secs_core.experiments.result import Result
from secs_core.experiments.verdict import listed, verdict
from secs_core.markup import quoted_names
from secs_core.maths.sample import share_won
from secs_core.plots.leaderboard import SHOWN
from secs_core.readers.reading import DESCRIPTIONS, ReadMatrix, example, pairs_met, with_flags
from secs_core.report.evidence import Evidence
from secs_core.report.next_step import next_step
from secs_core.report.prose import Finding

# Shares of the votes that one side won. With the second, the items hardly matter.
STRONG_LIKING, BLIND_LIKING = 0.65, 0.95
EXPORT = (
    "This looks like a study's export. Trust the study's own verdict, and not this report.",
    "A study goes by the answers in choosing when to stop, and often what to ask. So plain "
    "averages may name another leader, or doubt a winner that it has proven.",
)


def short_answer(evidence: Evidence, delta: float = 0.1, report_dir: str = "") -> Finding:
    """What was read, who leads, whether that is settled, and what to do next.

    `delta` is that of the advised study. With the `report_dir` that `secs analyse` writes to,
    advice is worded for the command line.
    """
    if evidence.result:
        return _study_answer(evidence, evidence.result)
    table = evidence.ranking()
    table["name"] = table["item"].map(quoted_names(evidence.P.labels))
    outcome, sureness, *basis = _verdict(evidence, table)
    contenders = list(table["name"][table["could be best"]]) if evidence.board else []
    winner = contenders[0] if len(contenders) == 1 else ""
    liking, outcome_by_side = _liking_for_a_side(evidence, table)
    if outcome_by_side:
        outcome, sureness, winner = outcome_by_side, "" if winner else sureness, ""
    advice, command = next_step(evidence, winner, delta, report_dir)
    lead, step = f"{_lead(table)} {sureness}".strip(), f"Next: {advice}"
    if evidence.warnings:
        outcome = f"Check the warning above first. As the file was read: {outcome}"
        step = f"Next, if that reading is right: {advice}"
    paragraphs = [outcome, lead, _by_the_means(evidence, table), liking, " ".join(basis), step]
    if evidence.is_export:
        paragraphs = [*EXPORT, f"By those averages alone, {_lead(table)}", step]
    worded = with_flags if report_dir else str
    return Finding(
        *paragraphs,
        reading=[worded(line) for line in _reading(evidence)],
        warnings=[worded(warning) for warning in evidence.warnings],
        command=command,
    )


def _study_answer(evidence: Evidence, result: Result) -> Finding:
    outcome, *rest = verdict(result)
    names, order = quoted_names(result.labels), [result.labels[arm] for arm in result.order]
    source = f"That is the verdict of the study in {evidence.name}, on {len(order):,} items."
    source += f" By the votes so far, their order is {listed([names[x] for x in order], 'and')}."
    way = "by the secs vote command that started it, or in Python"
    if evidence.inputs:
        way = "in Python, if it has inputs left"
        source += f" Its inputs: {listed([f'“{x[:80]}”' for x in evidence.inputs], 'and')}."
    thumbnails = evidence.thumbnails or {}
    return Finding(
        outcome,
        " ".join(rest),
        f"{source} Raw shares of its votes may suggest another leader. Trust the verdict.",
        "Next: use that result. The study needs no more votes."
        if result.ended
        else f"Next: go on with the study, {way}:",
        command="" if result.ended else f"study = sc.Study.open({evidence.name!r})",
        pictures={label: thumbnails[label] for label in order[:SHOWN] if label in thumbnails},
    )


def _lead(table: pd.DataFrame) -> str:
    (first, second), (best, next_best) = table["name"].iloc[:2], table["score"].iloc[:2]
    if len(tied := list(table["name"][table.index == 1])) > 1:
        return f"{listed(tied, 'and')} share the best Borda score, {best:.3f}."
    return (
        f"{first} has the best Borda score, {best:.3f}, "
        f"which is {best - next_best:.2g} ahead of {second}."
    )


def _verdict(evidence: Evidence, table: pd.DataFrame) -> list[str]:
    """The verdict, how sure it is, and then what it rests on."""
    if board := evidence.board:
        totals = (
            "This table has only the totals of ballots, each of which made many comparisons. So "
            "its intervals may be too narrow. The file of ballots would give the right ones."
        )
        is_totals = evidence.kind == "preflib" and not board.basis.units
        return [*board.sentences(), totals] if is_totals else board.sentences()
    tied, first = table.index[1] == 1, table["name"].iloc[0]
    caveat = (
        "The scores are exact for this file's queries; other queries could change them."
        if evidence.kind == "letor"
        else "The table does not say how many votes stand behind it, so nothing here can "
        "tell a real lead from luck. Counts of wins, or the votes themselves, would."
    )
    return ["There is a tie at the top." if tied else f"{first} leads.", caveat]


def _by_the_means(evidence: Evidence, table: pd.DataFrame) -> str:
    """A note if the system with the best mean is not one with the best Borda score."""
    if "mean" not in table:
        return ""
    merit = table["mean"].to_numpy() * (1 if evidence.options["better"] == "higher" else -1)
    best = int(np.nan_to_num(merit, nan=-np.inf).argmax())
    if (share_won(merit[table.index == 1], merit[best]) > 0).any():
        return ""
    theirs, ours = table.iloc[best], table.iloc[0]
    digits = next(d for d in range(4, 18) if f"{theirs['mean']:.{d}g}" != f"{ours['mean']:.{d}g}")
    note = (
        f"The means disagree: {theirs['name']} has the best, {theirs['mean']:.{digits}g}, against "
        f"{ours['mean']:.{digits}g} for {ours['name']}. A mean also weighs the size of each win, "
        "so a few inputs can decide it."
    )
    if table["votes"].nunique() > 1:
        note += " And these means are not all over the same inputs."
    return note


def _liking_for_a_side(evidence: Evidence, table: pd.DataFrame) -> tuple[str, str]:
    """A note if one side won far too often, and a verdict if that may explain the lead."""
    sides = evidence.P.reading.sides if isinstance(evidence.P, ReadMatrix) else None
    if not sides:
        return "", ""
    won, votes = max(sides.left, sides.right), sides.left + sides.right
    if won <= STRONG_LIKING * votes or won - votes / 2 < 1.5 * sqrt(votes):  # 3 standard errors
        return "", ""
    side, first = "left" if sides.left > sides.right else "right", table.iloc[0]
    on_left = sides.on_left[first["item"]]
    there = on_left if side == "left" else 1 - on_left
    note = f"The {side} side won {won:,.0f} of {votes:,.0f} votes, ties apart. "
    if there <= 0.6 and won < BLIND_LIKING * votes:
        return f"{note}The leader was there no more than about half the time.", ""
    note += (
        f"The leader was there in {there:.0%} of its votes. So either the better item tended to be "
        f"put on the {side}, or the voters favour that side, and this file cannot show which."
    )
    if won >= BLIND_LIKING * votes:
        return (
            note,
            f"The {side} side nearly always won, so the votes may say nothing of the items.",
        )
    alone = table["could be best"].sum() == 1
    return note, f"{first['name']} leads, but perhaps only because of its side." if alone else ""


def _reading(evidence: Evidence) -> Iterator[str]:
    P, options = evidence.P, evidence.options
    votes = "" if P.counts is None else f" and {np.triu(P.counts, 1).sum():,.0f} comparisons"
    noun = "systems" if evidence.kind == "scores" else "items"
    how = "was read as" if isinstance(P, ReadMatrix) else "comes from"
    yield f"{evidence.name} {how} {DESCRIPTIONS[evidence.kind]}, with {len(P):,} {noun}{votes}."
    yield from P.reading.notes if isinstance(P, ReadMatrix) else [example(P)]
    if options.get("subset") is not None:
        yield "Only a subset of the file's items is ranked, and the best may lie outside it."
    if not evidence.board and (filled := np.triu(~pairs_met(P), 1).sum()):  # a board says so itself
        how = "as even" if options.get("fill") == 0.5 else "from a Bradley-Terry model"
        yield f"{filled:,} pair(s) had no result and were filled in {how}; the scores rest on that."
