"""What a run has shown, in plain words. Every summary, page and report takes its text from here."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

from secs_core.experiments.outcome import Outcome
from secs_core.markup import quoted_names
from secs_core.maths import differences
from secs_core.maths.fixed_sample import SampleBounds
from secs_core.maths.winners import TIE

MOST_NAMED = 20
# Scores lie between 0 and 1 and their mean is 1/2, so a bound this wide tells a reader nothing.
USELESS_BOUND = 0.5
MANY_TIES = 0.25  # the share of the comparisons that deserves a mention
MOST_SPELLED_OUT = 3  # of the items whose proven leads an unfinished order lists
SCORE = "An item's score is its chance, from 0 to 1, of beating another item picked at random."
APPROXIMATE = (
    "The confidence is an approximation, for a sample whose size was fixed beforehand. To look as "
    "you go, use a Survey."
)


class Wording(NamedTuple):
    """The sentences for one kind of goal. {0} is the answer's items, and {1} is a bound."""

    best: str
    good_enough: str
    so_far: str
    none_higher: str
    none_far_higher: str


WINNER = Wording(
    "{0} is the best item.",
    "{0} is good enough, but was not shown to be the best.",
    "{0} leads.",
    "no item has a higher score",
    "no item's score is more than {1} higher than that of {0}",
)
TOP = Wording(
    "The best {top} items are {0}, though maybe not in that order.",
    "{0} are a good enough top {top}, but were not shown to be the best {top}.",
    "So far, the best guess at the top {top} is {0}.",
    "no other item has a higher score than the weakest of these",
    "no other item's score is more than {1} higher than that of the weakest of these",
)
ORDER = Wording(
    "The order, best first, is {0}.",
    "This order is good enough, but close items may be the wrong way round: {0}.",
    "So far, the best guess at the order is {0}.",
    "no item has a higher score than an item listed before it",
    "no item's score is more than {1} higher than that of an item listed before it",
)


def verdict(result: Outcome) -> list[str]:
    """The outcome, then how sure it is, then what it rests on."""
    algorithm, top = result.algorithm, result.algorithm.stated_goal.top
    names = list(quoted_names(result.labels).values())
    arms = algorithm.stated_goal.answer(result.order)
    answer = listed([names[arm] for arm in arms], "and")
    words = WINNER if top == 1 else TOP if top else ORDER
    bound, claims = proven_bound(result), []

    if bound is not None and (result.ended or bound < USELESS_BOUND):
        claims.append(
            words.none_far_higher.format(answer, round_up(bound)) if bound else words.none_higher
        )
    if top == 1 and result.confidence and 1 < len(result.survivors) < len(names):
        left = sorted(result.survivors, key=lambda arm: arm != result.leader)
        claims.append(f"the highest score belongs to {listed([names[arm] for arm in left], 'or')}")
    if top != 1 and result.confidence and not result.ended:
        claims += _proven_leads(result, names)

    if not result.ended:
        outcome = _why_unfinished(result, too_early=not claims and bool(result.confidence))
        if result.counted:
            outcome += " " + words.so_far.format(answer, top=top)
    elif bound is None:
        outcome = f"{algorithm.name} chose {answer} as {algorithm.stated_goal}."
    else:
        outcome = (words.good_enough if bound else words.best).format(answer, top=top)

    if claims and result.confidence:
        sureness = (
            f"With {_percent(result.confidence)} confidence, {', and '.join(claims)}. {SCORE}"
        )
    elif result.basis.flaw:
        sureness = f"That carries no guarantee, because {result.basis.flaw}."
    elif result.ended:
        sureness = result.guarantee or "That carries no guarantee."
    else:
        sureness = "That may be luck." if result.counted else ""
    basis = _basis(result, names)
    lines = outcome, _side(result), _ties(result), sureness, basis, _still_needed(result)
    return [line for line in lines if line]


def sample_verdict(
    labels: Sequence[str],
    order: Sequence[int],
    estimates: Sequence[float],
    basis: SampleBounds,
    delta: float,
) -> list[str]:
    """The same for a sample that already exists."""
    names, n = list(quoted_names(labels).values()), len(labels)
    unbeaten, apart = set(differences.unbeaten(basis.bounds)), int((basis.bounds > 0).sum())
    level = [names[arm] for arm in order if abs(estimates[arm] - estimates[order[0]]) <= TIE]
    if len(unbeaten) == 1:
        outcome, claim = WINNER.best.format(names[order[0]]), WINNER.none_higher
    else:
        outcome = f"{level[0]} leads, but that may be luck."
        if level[1:]:
            outcome = f"{listed(level, 'and')} are level at the top."
        contenders = [names[arm] for arm in order if arm in unbeaten]
        claim = f"the highest score belongs to {listed(contenders, 'or')}"
    if n > 2:
        claim += f", and the leaderboard tells {apart:,} of the {n * (n - 1) // 2:,} pairs apart"
    sureness = f"With {_percent(1 - delta)} confidence, {claim}."
    if not apart:
        sureness = f"No two items can be told apart with {_percent(1 - delta)} confidence."
    if basis.too_few:
        outcome = f"There are too few {basis.too_few}s to say anything."
        if basis.too_few == "voter" or len(basis.units) > 1:
            outcome += (
                f" To speak of just these {basis.too_few}s, have the reader ignore their column."
            )
    return [outcome, f"{sureness} {SCORE}", *_sample_basis(basis, n), APPROXIMATE]


def _sample_basis(basis: SampleBounds, n: int) -> list[str]:
    line = f"This rests on {_counted(round(basis.comparisons), 'comparison')}"
    if units := [_counted(number, noun) for noun, number in basis.units.items()]:
        line += f" from {listed(units, 'and')}"
        line += "." if basis.too_few else ", and it speaks for others like them."
    else:
        line += ", taken to be independent. If many share a voter or an input, it claims too much."
    for noun, name in basis.only.items():
        short = quoted_names([name])[name]
        line += f" All have one {noun}, {short}, so it speaks for that {noun} alone."
    if not basis.unmet:
        return [line]
    pairs = n * (n - 1) // 2
    unmet = f"{basis.unmet:,} of the {pairs:,} pairs ({100 * basis.unmet / pairs:.3g}%)"
    if basis.is_fitted:
        return [line, f"A Bradley-Terry model stands in for {unmet}, and the result rests on it."]
    return [line, f"There is no result for {unmet}, so those may go either way."]


def _percent(confidence: float) -> str:
    """Rounded down, so that it never reads as certain."""
    return f"{min(99.999, math.floor(round(1e5 * confidence, 7)) / 1e3):g}%"


def proven_bound(result: Outcome) -> float | None:
    """The most by which an item can be better than one that the answer prefers, if it is proven."""
    if not result.confidence:
        return None
    if result.bounds is not None:
        leads = result.algorithm.stated_goal.compared(result.bounds, result.order)
        return max(0.0, -float(leads.min()))
    if result.margin is None and result.ended:
        return result.algorithm.tolerance
    return result.margin


def round_up(bound: float) -> str:
    """To three figures, and never down, so that a bound stays true."""
    return f"{Context(3, ROUND_CEILING).create_decimal(repr(bound)).normalize():f}"


def round_roughly(count: float) -> int:
    """To two figures, and at least 1."""
    return max(1, round(float(f"{count:.2g}")))


def _proven_leads(result: Outcome, names: Sequence[str]) -> list[str]:
    """Which items are proven to beat which, from the top of the order down."""
    if (bounds := result.bounds) is None:
        return []
    below = {i: [names[j] for j in result.order if bounds[i, j] > 0] for i in result.order}
    ahead = [arm for arm in result.order if below[arm]]
    claims = [
        f"{names[arm]} has a higher score than {listed(below[arm], 'and')}"
        for arm in ahead[:MOST_SPELLED_OUT]
    ]
    if more := sum(len(below[arm]) for arm in ahead[MOST_SPELLED_OUT:]):
        claims.append(f"the leaderboard tells {_counted(more, 'more pair')} apart")
    return claims


def _why_unfinished(result: Outcome, too_early: bool) -> str:
    stop = result.basis.stop
    if not stop and result.max_duels is not None:
        stop = f"The budget of {_counted(result.max_duels, 'comparison')} ran out"
    if not stop:
        return "It is too early to say." if too_early else "There is no result yet."
    return f"{stop}{', and it is too early to say' if too_early else ' before there was a result'}."


def _side(result: Outcome) -> str:
    if result.basis.favoured_side is None:
        return ""
    side, share = result.basis.favoured_side
    return (
        f"The {side} side took {share:.0%} of the wins, though the sides were drawn at random. "
        "Check the judging: a liking for one side makes the items look more alike than they are."
    )


def _ties(result: Outcome) -> str:
    if (share := result.basis.tie_share) < MANY_TIES:
        return ""
    return f"Of the comparisons, {math.floor(round(100 * share, 7))}% were ties."


def _basis(result: Outcome, names: Sequence[str]) -> str:
    if not result.duels:
        return "No comparison counts yet."
    basis = result.basis
    parts = [f"This rests on {_counted(result.counted, 'comparison')}."]
    if basis.reused:
        parts.append(f"Of the verdicts, {basis.reused:,} came from `reuse`.")
    if basis.one_sided is not None:
        parts.append(
            f"They had {names[basis.one_sided]} mostly on one side, so the result is about the "
            "items as they were placed, with any liking that the judge has for that side."
        )
    if result.waiting and not result.ended:
        parts.append(f"Another {result.waiting:,} cannot count until further answers are in.")
    if basis.inputs:
        others = "" if basis.flaw else ", and the result speaks for others like them"
        parts.append(f"The answers cover {_counted(basis.inputs, 'input')}{others}.")
    if basis.voters:
        parts.append(_people(result))
    return " ".join(parts)


def _people(result: Outcome) -> str:
    basis, uses_sheets = result.basis, result.algorithm.uses_sheets
    people = f"{_people_counted(basis.voters)} voted"
    if uses_sheets:
        people += f" ({basis.finished:,} finished, {basis.voters - basis.finished:,} part way)"
    if basis.unnamed:
        return f"{people}, and {_counted(basis.unnamed, 'comparison')} came from no named voter."
    if basis.flaw:
        return f"{people}."
    if basis.voters == 1 and not uses_sheets:
        return f"{people}, so the result speaks for that person alone."
    return f"{people}, and the result speaks for others like them."


def _still_needed(result: Outcome) -> str:
    basis = result.basis
    if basis.more_sheets is None or not result.sources:
        return ""
    if basis.more_sheets == math.inf:
        return "The answers so far are too even to say how many more would end it."
    number = round_roughly(basis.more_sheets)
    more = _counted(number, "more input") if basis.inputs else _people_counted(number, "more ")
    return f"At this rate it would take about {more}."


def _people_counted(number: int, adjective: str = "") -> str:
    return f"{number:,} {adjective}{'person' if number == 1 else 'people'}"


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joiner: str) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} others"]
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if names[1:] else names[0]
