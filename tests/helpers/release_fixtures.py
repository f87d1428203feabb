"""The algorithm, judges and grid behind the files that release 0.3.0 stored on Python 3.15.

The files in `tests/fixtures/release_0_3/` hold fingerprints of `ALGORITHM_SOURCE`, and results that
depend on the judges. An edit to either invalidates them.
"""

import json
from zlib import crc32

from own_algorithms import typed

import secs_core as sc

ITEMS = ["007", "=1+1", "<b>é</b>", "tie", "plain"]
MATRICES = {"P": [[0.5, 0.75, 0.875], [0.25, 0.5, 0.5], [0.125, 0.5, 0.5]]}
ALGORITHM_SOURCE = """
import math

import numpy as np

from secs_core import Duels, algorithm


def compute_radius(n, duel_count, delta):
    return math.sqrt(math.log(4 * n * duel_count**2 / delta) / (2 * duel_count))


@algorithm(guarantee=True)
def elimination(n, rng, delta=0.1, batch_size=10):
    survivors = np.arange(n)
    wins = np.zeros(n)
    duel_count = 0
    while len(survivors) > 1:
        arms = np.repeat(survivors, batch_size)
        opponents = (arms + rng.integers(1, n, size=len(arms))) % n
        scores = yield Duels(np.column_stack([arms, opponents]), survivors=survivors)
        np.add.at(wins, arms, scores)
        duel_count += batch_size
        gaps = (wins[survivors].max() - wins[survivors]) / duel_count
        survivors = survivors[gaps <= 2 * compute_radius(n, duel_count, delta)]
    return survivors[0]
"""


def define_algorithm():
    return typed(ALGORITHM_SOURCE, "elimination")


def run_sweep(path):
    algorithms = [sc.Survey(tolerance=0.1), sc.baselines.savage(), define_algorithm()()]
    return sc.sweep(MATRICES, algorithms, trials=8, max_duels=[60, 100_000], path=path)


def compute_share(left, right, source):
    """Return the left item's share of the win: a preference for earlier items, plus fixed noise."""
    noise = crc32(f"{left}|{right}|{source}".encode()) / 2**32 - 0.5
    advantage = ITEMS.index(right) - ITEMS.index(left)
    return min(1.0, max(0.0, 0.5 + 0.15 * advantage + 0.6 * noise))


def choose_winner(left, right, source=None):
    """Return the label with the larger share, or None if the shares are nearly equal."""
    share = compute_share(left, right, source)
    if abs(share - 0.5) < 0.03:
        return None
    return left if share > 0.5 else right


def answer_sheet(study, voter, **ask_options):
    while question := study.ask(voter, **ask_options):
        assert study.tell(question, choose_winner(question.left, question.right, voter))


def finish_with_voters(study):
    answer_sheet(study, "unfinished")
    for index in range(200):
        if study.ended:
            break
        answer_sheet(study, f"newcomer {index}")


FINISHERS = {
    "survey_of_people": finish_with_voters,
    "survey_of_inputs": lambda study: study.run(compute_share),
    "own_algorithm": lambda study: study.run(choose_winner),
}


def describe_study(study):
    """Return what the documented interface reports of `study`, as JSON values."""
    result = study.result()
    counts = ["duels", "rounds", "calls", "sources", "counted", "waiting"]
    outcome = ["ended", "label", "leader", "order", "survivors", "margin", "estimates"]
    description = {name: getattr(result, name) for name in [*counts, *outcome, "guarantee"]}
    description["summary"] = result.summary
    description["bounds"] = None if result.bounds is None else result.bounds.ravel().tolist()
    votes = study.votes().to_csv(lineterminator="\n")
    description["votes_checksum"] = crc32(votes.encode())
    return json.loads(json.dumps(description))
