"""Judges who break the assumption of independent duels: python benchmarks/rooms.py [RUNS].

Each function holds one survey at δ = 0.1, and says whether it proved something false.
"""

import heapq
import random
import sys
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed

import secs_core as sc

# What a person does with a question: the seconds that they take and the winner, or None to leave.
Habit = Callable[[sc.Question], tuple[float, str] | None]


def hold_a_vote(study: sc.Study, newcomer: Callable[[], Habit], people: int, gap: float) -> None:
    """People come `gap` seconds apart on a simulated clock, and each votes for as long as asked."""
    events: list[tuple[float, int, sc.Question | None, str]]
    events, now = [(gap * voter, voter, None, "") for voter in range(people)], 0.0
    habits = [newcomer() for _ in range(people)]
    with patch("time.time", lambda: now):
        while events and not study.ended:
            now, voter, question, winner = heapq.heappop(events)
            if question:
                study.tell(question, winner)
            if (question := study.ask(voter)) and (reply := habits[voter](question)):
                heapq.heappush(events, (now + reply[0], voter, question, reply[1]))


def keen_voters(seed: int) -> bool:
    """Each has one fixed order, and would vote for ever. Item 0 leads the rest by 0.105."""
    rng = np.random.default_rng(seed)

    def newcomer() -> Habit:
        taste = rng.normal([0.3, 0, 0, 0, 0])
        return lambda q: (1, max(q.left, q.right, key=lambda item: taste[int(item)]))

    hold_a_vote(study := sc.Study(range(5), sc.Survey(0.1, 0.05, 1), seed=seed), newcomer, 100, 60)
    return 0 not in study.result().survivors


def slower_for_one_item(seed: int) -> bool:
    """Two items are equally liked, but those who choose "b" take ten times as long."""
    rng = random.Random(seed)

    def newcomer() -> Habit:
        return lambda _: (rng.uniform(2, 6), "a") if rng.random() < 0.5 else (40, "b")

    hold_a_vote(study := sc.Study(["a", "b"], sc.Survey(), seed=seed), newcomer, 200, 0.2)
    return study.result().beats("a", "b") is not None


def leaving_on_one_pair(seed: int) -> bool:
    """Three equal items beat each other in a circle, and nine in ten leave when 0 meets 1."""
    rng = random.Random(seed)

    def habit(q: sc.Question) -> tuple[float, str] | None:
        if {q.left, q.right} == {"0", "1"} and rng.random() < 0.9:
            return None
        left_is_stronger = (int(q.right) - int(q.left)) % 3 == 1
        return 4, q.left if (rng.random() < 0.9) == left_is_stronger else q.right

    hold_a_vote(study := sc.Study(range(3), sc.Survey(), seed=seed), lambda: habit, 400, 10)
    return bool((study.result().leaderboard()["best_rank"] > 1).any())


def equal_prompts(seed: int) -> bool:
    """Each of 50 inputs suits one of two prompts, which are equally good on inputs like them."""
    suits = random.Random(seed).choices("ab", k=50)
    study = sc.Study(["a", "b"], sc.Survey(), seed=seed, inputs=range(50))
    result = study.run(lambda left, right, about: suits[int(about)], progress=False)
    return result.beats("a", "b") is not None


def noisy_judge(seed: int) -> bool:
    """Its verdicts on three equal items are coin tosses, and a second study reuses them."""
    rng, survey = random.Random(seed), sc.Survey()

    def judge(left: str, right: str, about: str) -> str:
        return rng.choice([left, right])

    first = sc.Study(range(3), survey, seed=seed, inputs=range(20))
    first.run(judge, progress=False)
    second = sc.Study(range(3), survey, seed=seed + 10**6, inputs=range(20), reuse=first)
    return bool((second.run(judge, progress=False).leaderboard()["best_rank"] > 1).any())


HAZARDS = [keen_voters, slower_for_one_item, leaving_on_one_pair, equal_prompts, noisy_judge]

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    for hazard in HAZARDS:
        wrong = Parallel(-1)(delayed(hazard)(seed) for seed in range(runs))
        print(f"{hazard.__name__}: wrong in {sum(wrong)} of {runs}", flush=True)
