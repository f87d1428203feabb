"""The cases on which each homework function is tried, and what each wrong result suggests.

There is no answer here: docs/homework-answers.md has them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np

from secs_core.maths.matrix import Floats

Function = Callable[..., Any]


class Mistake(Exception):
    """What is wrong with an answer, in words for its author."""


def _expect(
    function: Function,
    arguments: Mapping[str, Any],
    right: Any,
    hint: str,
    slips: Sequence[tuple[Any, str]] = (),
) -> None:
    """Call the function. A result among the `slips` gets its own hint.

    Different mistakes can give the same result, so hints ask, or state a rule, and never accuse.
    """
    given = "Tried with:\n" + "\n".join(
        f"  {name} = " + str(value).replace("\n", "\n" + " " * (len(name) + 5))
        for name, value in arguments.items()
    )
    copies = deepcopy(dict(arguments))
    try:
        result = function(*copies.values())
    except Exception as error:
        error.add_note(given)
        raise
    for name, value in arguments.items():
        if not np.array_equal(copies[name], value):
            raise Mistake(f"It changed {name}, which its caller still needs. Work on a copy.")
    if not _same(result, right):
        if result is None and not isinstance(right, int):
            hint = "Is a `return` missing?"
        hint = next((advice for slip, advice in slips if _same(result, slip)), hint)
        raise Mistake(f"It gave {_shown(result)} where {_shown(right)} is right. {hint}\n{given}")


def _same(result: Any, value: Any) -> bool:
    if isinstance(value, set):
        return isinstance(result, Collection) and set(result) == value
    if isinstance(value, Real) and isinstance(result, Real) and result is not True:
        return abs(float(result) - float(value)) < 1e-9
    return result is value


def _shown(value: Any) -> str:
    if isinstance(value, set):
        return str({np.asarray(x).tolist() for x in value} or "the empty set")
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _pull(pull: Function) -> None:
    duels: list[tuple[int, int]] = []

    def duel(a: int, b: int) -> bool:
        duels.append((a, b))
        return a < b

    n, draws, rng = 5, 2000, np.random.default_rng(0)
    for i in (2, 0, 4):
        met: Counter[int] = Counter()
        for _ in range(draws):
            duels.clear()
            score = pull(duel, n, i, rng)
            if score is None:
                raise Mistake("It gave None. Is a `return` missing?")
            if len(duels) != 1:
                raise Mistake(f"A pull is exactly one duel, but one of yours held {len(duels)}.")
            if duels[0] == (i, i):
                raise Mistake(f"Arm {i} duelled itself. Draw the opponent from the other arms.")
            if i not in duels[0] or not set(duels[0]) <= set(range(n)):
                raise Mistake(
                    f"To pull arm {i} it called duel({duels[0][0]}, {duels[0][1]}). One side "
                    f"must be arm {i}, and the arms are 0 to {n - 1}."
                )
            opponent = sum(duels[0]) - i
            if score != (right := int(i < opponent)):
                raise Mistake(
                    f"Arm {i} {'won' if right else 'lost'} its duel with arm {opponent}, so the "
                    f"pull scores {right}, but it gave {score}. duel(a, b) is True if a wins."
                )
            met[opponent] += 1
        counts = {j: met[j] for j in range(n) if j != i}
        if any(abs(count * (n - 1) / draws - 1) > 0.25 for count in counts.values()):
            raise Mistake(
                f"Every other arm must be equally likely. In {draws} pulls of arm {i}, "
                f"the opponents came up this often: {counts}."
            )


def _borda_reduction(borda_reduction: Function) -> None:
    def race(scripts: list[list[int]], delta: float, right: list[int], hint: str) -> None:
        habits = {(0,): "always lost", (1,): "always won", (1, 0): "won every other pull"}
        arms = ", ".join(f"arm {i} {habits[tuple(script)]}" for i, script in enumerate(scripts))
        pulls, story = [0] * len(scripts), f"Tried with delta = {delta}, where {arms}."

        def pull_arm(i: int) -> int:
            pulls[i] += 1
            if pulls[i] > 20 * max(right):
                raise Mistake(
                    f"It had not stopped after {pulls[i] - 1} pulls of arm {i}, where {right[i]} "
                    f"are enough. Does t grow, and does an arm that trails ever go?\n{story}"
                )
            return scripts[i][(pulls[i] - 1) % len(scripts[i])]

        winner, best = borda_reduction(pull_arm, len(scripts), delta), scripts.index([1])
        if pulls != right:
            if max(pulls) < max(right) / 3:
                hint = (
                    "That is far too soon. Does it compare means, not counts of wins? Does it "
                    "allow two widths? Does t grow, and the loop go on until one arm is left?"
                )
            elif len(set(pulls)) < len(set(right)):
                hint = "An arm that has been removed must not be pulled again."
            raise Mistake(f"It pulled the arms {pulls} times, not {right}. {hint}\n{story}")
        if winner != best:
            raise Mistake(
                f"It stopped at the right time, but returned {winner!r}. Return the number of the "
                f"arm that is left, which is {best}.\n{story}"
            )

    race([[0], [1]], 0.1, [21, 21], "Check the width, and that the first round has t = 1.")
    race([[1], [0]], 0.001, [32, 32], "Does the width use the delta that it is given?")
    hint = "Test every active arm in every round, and keep n in the width as it was at the start."
    race([[0], [0], [1, 0], [1]], 0.1, [23, 23, 118, 118], hint)


def _partial_gap(partial_gap: Function) -> None:
    p_hat = np.array(
        [
            [0.00, 0.65, 0.70, 0.35, 0.90],
            [0.30, 0.00, 0.60, 0.80, 0.70],
            [0.25, 0.45, 0.00, 0.50, 0.55],
            [0.60, 0.20, 0.55, 0.00, 0.40],
            [0.10, 0.35, 0.40, 0.65, 0.00],
        ]
    )
    slips = [
        (-0.45, "Is the head-to-head term missing?"),
        (-0.30, "The head-to-head term is twice p_hat[i, j] - 1/2."),
        (
            -0.10,
            "Use only rows i and j, as the formula does: mirrored entries need not add up to 1.",
        ),
        (0.85, "Subtract 1/2 from p_hat[i, j] before you double it."),
        (0.50, "Choose the opponents by the size of the difference, whatever its sign."),
        (0.75, "Add each difference with its sign: row i's entry minus row j's."),
        (0.40, "Did you take the smallest discrepancy in place of the largest?"),
        (0.15, "Only k opponents count, not all of them."),
        (0.95, "Arms i and j themselves are not among the opponents."),
    ]
    hint = "Add the head-to-head term to the k differences that are largest in size."
    _expect(partial_gap, {"p_hat": p_hat, "i": 0, "j": 1, "k": 1}, -0.15, hint, slips)
    _expect(partial_gap, {"p_hat": p_hat, "i": 0, "j": 1, "k": 2}, 0.05, hint)
    _expect(partial_gap, {"p_hat": p_hat, "i": 3, "j": 1, "k": 2}, -0.6, hint)
    _expect(partial_gap, {"p_hat": p_hat, "i": 2, "j": 4, "k": 3}, 0.2, hint)


def _even_but_for(entries: Mapping[tuple[int, int], float]) -> Floats:
    p_hat = 0.5 - 0.5 * np.eye(5)
    for (i, j), chance in entries.items():
        p_hat[i, j], p_hat[j, i] = chance, round(1 - chance, 2)
    return p_hat


def _condition_1(condition_1: Function) -> None:
    def case(p_hat: Floats, active: list[int], k: int, c: float, width: float) -> dict[str, Any]:
        return {"p_hat": p_hat, "active": active, "k": k, "c": c, "width": width}

    spike, everyone = _even_but_for({(0, 4): 0.9}), list(range(5))
    slips = [
        ({0}, "A large partial gap of i over j removes j, not i."),
        ({0, 1, 2, 3}, "Return the arms that go, not those that stay."),
        ({1, 2, 3, 4}, "The threshold is c (k + 1) times the width. Is yours lower?"),
        (set(), "One active arm far enough ahead is enough. The threshold is c (k + 1) width."),
    ]
    hint = "Return the set of arms to remove."
    _expect(condition_1, case(spike, everyone, 1, 0.5, 0.6), {4}, hint, slips)
    hint = "Does the threshold use the c that it is given?"
    _expect(condition_1, case(spike, everyone, 1, 2, 0.3), set(), hint)
    hint = "Try each pair both ways round: an arm can remove one with a lower number."
    _expect(condition_1, case(_even_but_for({(4, 0): 0.9}), everyone, 1, 0.5, 0.6), {0}, hint)
    hint = "Only an active arm can be removed, but eliminated arms still count as opponents."
    slips = [({j}, "Several arms can go at once. Does it stop at the first?") for j in (1, 2)]
    _expect(condition_1, case(spike, [0, 1, 2], 1, 1.5, 0.1), {1, 2}, hint, slips)
    hint = "Arm 0 has been eliminated, so it can remove no other. Do both loops run over active?"
    _expect(condition_1, case(spike, [1, 2, 3], 1, 1.5, 0.1), set(), hint)
    upset = _even_but_for({(0, j): 0.6 for j in range(1, 5)} | {(1, 2): 0.9})
    hint = "Any active arm may remove another, not only the one with the best score."
    _expect(condition_1, case(upset, everyone, 1, 1, 0.375), {2}, hint)
    both_ahead = _even_but_for({})
    both_ahead[0, 1] = both_ahead[1, 0] = 0.9
    hint = (
        "Each row has its own duels, so each of two arms can seem to lead the other. Work out "
        "both partial gaps, and let an arm that is about to go still remove another."
    )
    _expect(condition_1, case(both_ahead, [0, 1], 1, 1, 0.1), {0, 1}, hint)
    two_spikes = _even_but_for({(0, 3): 0.7, (0, 4): 0.7})
    hint = "Pass k on to partial_gap, and use it in the threshold."
    _expect(condition_1, case(two_spikes, [0, 1], 2, 1, 0.1), {1}, hint)
    _expect(condition_1, case(two_spikes, [0, 1], 2, 1, 0.15), set(), hint)


def _stake(stake: Function) -> None:
    slips = [
        (1 / 5, "Add 1 to the sum of the squares."),
        (1 / 8, "Is that the mean? Divide the sum by 1 plus the sum of the squares."),
        (1 / 2, "Square each difference before adding. Check the brackets, and min and max."),
    ]
    hint = "Divide the sum by 1 plus the sum of the squares."
    _expect(stake, {"past": [1, 0, -1, 1, 1, -1, 0, 0]}, 1 / 6, hint, slips)
    hint = "A negative stake would bet that the arm is good, and could remove the winner."
    _expect(stake, {"past": [-1, -1, 1]}, 0.0, hint)
    _expect(stake, {"past": [1, 1, 1, 1, 1]}, 0.5, "Never stake more than half of the wealth.")
    _expect(stake, {"past": []}, 0.0, "Before the first round, both sums are 0.")


def _bet_against(bet_against: Function) -> None:
    def case(differences: list[int], delta: float = 0.1) -> dict[str, Any]:
        return {"differences": differences, "delta": delta}

    slips = [
        (8, "Has the stake seen the result of its own round? That voids Ville's inequality."),
        (9, "Has the stake seen the whole list? It may see only the earlier rounds."),
        (10, "Count the rounds from 1."),
        (22, "Multiply the wealth by 1 + stake * difference. The stake is a share of it."),
        (30, "Test the wealth after every round, and stop at the first success."),
        (7, "The goal is 1 / delta for the wealth, or log(1 / delta) for its logarithm."),
        (1, "The goal is 1 / delta, not delta."),
    ]
    hint = "Start at 1, multiply by 1 + stake * difference, and return a number of rounds."
    _expect(bet_against, case([1, 1, -1] + [1] * 27), 11, hint, slips)
    hint = "Does each stake see all the earlier rounds, and do rounds with a difference of 0 count?"
    _expect(bet_against, case([-1, 0, 1, -1, 1, 0, 0] + [1] * 23), 15, hint)
    _expect(bet_against, case([1] * 20, 0.01), 13, "The goal is 1 / delta, for the given delta.")
    _expect(bet_against, case([1] * 7), 7, "Test the wealth after each round, the last one too.")
    hint = "Later rounds must not matter: stop at the goal, and let no stake see them."
    _expect(bet_against, case([1] * 7 + [-1] * 10), 7, hint)
    _expect(bet_against, case([-1] * 20), None, "If the goal is never reached, return None.")


QUESTIONS: dict[str, Callable[[Function], None]] = {
    "pull": _pull,
    "borda_reduction": _borda_reduction,
    "partial_gap": _partial_gap,
    "condition_1": _condition_1,
    "stake": _stake,
    "bet_against": _bet_against,
}
