"""How many sheets a survey takes: python benchmarks/surveys.py [FILE ...].

Each file is a real crowd, whose members are drawn with replacement. It is PrefLib ballots, a CSV
file with the columns left, right, score and voter, or one of scores with a row for each input.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import secs_core as sc
from secs_core.maths.matrix import Floats

RUNS = 300


def read_crowd(path: Path) -> tuple[Floats, Floats]:
    """Each member's verdict on every pair, and the member's share of the crowd."""
    if path.suffix != ".csv":
        return _ballots(path)
    table = pd.read_csv(path)
    if "voter" not in table:
        return _verdicts(table.to_numpy()), np.full(len(table), 1 / len(table))
    voters, names = pd.factorize(table["voter"])
    arms, labels = pd.factorize(pd.concat([table["left"], table["right"]]))
    (left, right), scores = arms.reshape(2, -1), table["score"].fillna(0.5).to_numpy()
    verdicts = np.full((len(names), len(labels), len(labels)), 0.5)
    verdicts[voters, left, right], verdicts[voters, right, left] = scores, 1 - scores
    return verdicts, np.full(len(names), 1 / len(names))


def _ballots(path: Path) -> tuple[Floats, Floats]:
    """The candidates that a ballot leaves out share its last place."""
    lines = [line for line in path.read_text("utf-8").splitlines() if line[:1].isdigit()]
    n = len(sc.read_preflib(path))
    worth, counts = np.full((len(lines), n), -float(n)), np.zeros(len(lines))
    for row, line in enumerate(lines):
        count, ranking = line.split(":")
        counts[row] = int(count)
        for place, group in enumerate(re.findall(r"\{.*?\}|\d+", ranking)):
            worth[row, [int(number) - 1 for number in re.findall(r"\d+", group)]] = -place
    return _verdicts(worth), counts / counts.sum()


def _verdicts(worth: Floats) -> Floats:
    return np.asarray(0.5 + np.sign(worth[:, :, None] - worth[:, None, :]) / 2)


def survey(verdicts: Floats, shares: Floats, top: int | None, seed: int) -> tuple[int, bool]:
    """The sheets that it takes, and whether its winner, or any of its bounds, is wrong."""
    rng, algorithm = np.random.default_rng(seed), sc.Survey(0.1, 0.1, top)
    rule = algorithm.start(verdicts.shape[1])
    while not rule.ended:
        left, right = rule.pairs(draw := rng.random()).T
        rule.update(draw, verdicts[rng.choice(len(shares), p=shares), left, right])
    scores = sc.borda_scores(np.tensordot(shares, verdicts, 1))
    if rule.bounds is None:
        return rule.rounds, scores.max() - scores[rule.leader] > algorithm.tolerance
    return rule.rounds, bool((rule.bounds > scores[:, None] - scores).any())


def graded_calls(seed: int) -> int:
    """The judge gives "new" a share of 0.55 on average, with a standard deviation of 0.15."""
    shares = np.random.default_rng(seed).normal(0.55, 0.15, 5000).clip(0, 1)

    def judge(left: str, right: str, about: str) -> float:
        return float(shares[int(about)] if left == "new" else 1 - shares[int(about)])

    study = sc.Study(["new", "old"], sc.Survey(0.05), seed=seed, inputs=range(len(shares)))
    return study.run(judge, progress=False).calls


if __name__ == "__main__":
    with Parallel(-1) as parallel:
        for path in map(Path, sys.argv[1:]):
            crowd = read_crowd(path)
            for top, goal in (1, "best item"), (None, "whole order"):
                runs = parallel(delayed(survey)(*crowd, top, seed) for seed in range(RUNS))
                sheets, wrong = np.array(runs).T
                cost = f"{sheets.mean():.0f} ± {1.96 * sheets.std() / RUNS**0.5:.0f} sheets"
                print(f"{path.name}, {goal}: {cost}, wrong in {wrong.sum()} of {RUNS}", flush=True)
        calls = np.array(parallel(map(delayed(graded_calls), range(RUNS))))
        print(f"Graded judge: {calls.mean():.0f} ± {1.96 * calls.std() / RUNS**0.5:.0f} calls")
