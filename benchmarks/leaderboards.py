"""How often `analyse` is wrong, how much it tells apart, and its speed, for docs/leaderboards.md.

python benchmarks/leaderboards.py SOURCES [--samples N] [--only PART]

docs/leaderboards.md lists the files in SOURCES. The two other tools are no dependencies, and run
only if they are installed: pip install scikit-posthocs evalica
"""

import json
import resource
import sys
import time
import warnings
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import secs_core as sc

DELTA, SIZES = 0.05, (10, 20, 40, 80)
FILL: dict[str, Any] = {"fill": "bradley-terry"}
SHARES: dict[str, Any] = {"left_score": "score", "scores": "shares", "listed": "once"}
Draw = Callable[[np.random.Generator], sc.PreferenceMatrix]


def errors(truth: sc.PreferenceMatrix, draw: Draw, samples: int) -> dict[str, float]:
    """The share of samples with a false bound, and the share of the items' intervals that hold."""
    rng, false, held, apart = np.random.default_rng(2026), [], [], []
    scores = pd.Series(sc.borda_scores(truth), truth.labels)
    for _ in range(samples):
        board = sc.analyse(draw(rng), DELTA)
        true, table = scores[list(board.labels)].to_numpy(), board.leaderboard().set_index("item")
        false.append((board.bounds > true[:, None] - true + 1e-12).any())
        held.append(scores[table.index].between(table["low"], table["high"]))
        apart.append((board.bounds > 0).sum())
    by_item = pd.DataFrame(held).mean()
    return {
        "some bound false": float(np.mean(false)),
        "intervals that hold": by_item.mean(),
        "of the worst item": by_item.min(),
        "pairs apart": float(np.mean(apart)),
    }


def some_rows(table: pd.DataFrame, size: int, rng: np.random.Generator) -> sc.PreferenceMatrix:
    return sc.read_scores(table.sample(size, replace=True, random_state=rng), better="higher")


def some_units(
    log: pd.DataFrame, unit: str, size: int, rng: np.random.Generator
) -> sc.PreferenceMatrix:
    """A unit that is drawn twice comes back under two names."""
    groups = list(log.groupby(unit).indices.values())
    drawn = [groups[i] for i in rng.integers(len(groups), size=size)]
    names = np.repeat(np.arange(size), list(map(len, drawn)))
    return sc.read_votes(log.iloc[np.concatenate(drawn)].assign(**{unit: names}), **SHARES, **FILL)


def populations(file: Path) -> Iterator[tuple[str, sc.PreferenceMatrix, Callable[..., Any]]]:
    """For each kind of unit: the whole file's matrix, and a way to draw a sample of some size."""
    table = pd.read_csv(file)
    if "left" not in table:
        yield "input", sc.read_scores(table, better="higher"), partial(some_rows, table)
        return
    for unit in table.columns.intersection(["voter", "input"]):
        # The other kind of unit is left out, as it could only widen the bounds.
        log = table.rename(columns={"outcome": "score"}).dropna()[["left", "right", "score", unit]]
        yield unit, sc.read_votes(log, **SHARES), partial(some_units, log, unit)


def random_log(P: sc.PreferenceMatrix, votes: int, rng: np.random.Generator) -> pd.DataFrame:
    a = rng.integers(len(P), size=votes)
    b = (a + rng.integers(1, len(P), votes)) % len(P)
    labels, winner = np.array(P.labels), np.where(rng.random(votes) < P[a, b], "left", "right")
    return pd.DataFrame({"left": labels[a], "right": labels[b], "winner": winner})


def few_votes(P: sc.PreferenceMatrix, rng: np.random.Generator) -> sc.PreferenceMatrix:
    return sc.read_votes(random_log(P, 600, rng), **FILL)


def against_a_baseline(
    P: sc.PreferenceMatrix, votes: int, rng: np.random.Generator
) -> sc.PreferenceMatrix:
    """Each item meets only the first, so a model must stand in for all the other pairs."""
    wins = np.zeros((len(P), len(P)))
    wins[1:, 0] = rng.binomial(votes, P[1:, 0])
    wins[0, 1:] = votes - wins[1:, 0]
    return sc.read_matrix(wins, values="counts", labels="none", **FILL)


def coverage(sources: Path, samples: int) -> None:
    found = {}
    for file in sorted([*sources.glob("voters/*.csv"), *sources.glob("scores/*.csv")]):
        for unit, truth, draw in populations(file):
            for size in SIZES:
                found[file.stem, unit, size] = errors(truth, partial(draw, size), samples)
    for spread in 0, 1, 2:  # of the logarithms of the strengths
        P = sc.bradley_terry(np.exp(np.random.default_rng(0).normal(0, spread, 60)))
        found[f"60 items, spread {spread}", "vote", 600] = errors(P, partial(few_votes, P), samples)
    for strength in 2, 9, 19:
        P = sc.bradley_terry([1] + [strength] * 4)
        draw_votes = partial(against_a_baseline, P, 50)
        found[f"a baseline, 1 to {strength}", "vote", 200] = errors(P, draw_votes, samples)
    print(pd.DataFrame(found).T.round(3).to_string())


def timed(name: str, count_pairs: Callable[..., Any], *arguments: Any) -> None:
    start = time.process_time()
    pairs = count_pairs(*arguments)
    print(f"  {name}: {pairs:,} pairs in {time.process_time() - start:.2f} s", flush=True)


def ours(read: Callable[..., sc.PreferenceMatrix], file: Path, options: dict[str, Any]) -> int:
    return int((sc.analyse(read(file, **options), DELTA).bounds > 0).sum())


def nemenyi(file: Path) -> int:
    from scikit_posthocs import posthoc_nemenyi_friedman

    return int((posthoc_nemenyi_friedman(pd.read_csv(file)).to_numpy() < DELTA).sum()) // 2


def bootstrap(file: Path) -> int:
    """The pairs whose separate intervals do not overlap, from 100 resamples of the single votes."""
    import evalica

    totals = json.loads(file.read_text("utf-8"))
    counts, sides = np.ravel(totals["Y"]), np.repeat(totals["X"], 4, axis=0)
    results = [evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.Draw]
    winners = np.repeat(np.array(results * len(totals["X"]), dtype=object), counts)
    xs, ys = np.repeat(sides, counts, axis=0).T
    found = evalica.bootstrap(
        evalica.bradley_terry,
        xs.tolist(),
        ys.tolist(),
        winners.tolist(),
        n_resamples=100,
        confidence_level=1 - DELTA,
        bootstrap_method="percentile",
        random_state=0,
    )
    return int((found.low.to_numpy()[:, None] > found.high.to_numpy()).sum())


def sharpness(sources: Path, samples: int) -> None:
    sc.analyse(sc.load_dataset("football"))  # so that no time goes on imports
    for name in "ucr_accuracy", "wmt20_ende_mqm":
        print(name)
        file = sources / "scores" / f"{name}.csv"
        timed("analyse", ours, sc.read_scores, file, {"better": "higher"})
        if find_spec("scikit_posthocs"):
            import_module("scikit_posthocs")
            timed("Nemenyi", nemenyi, file)
    print("Chatbot Arena")
    file = sources / "votes" / "chatbotarena_20240814.json"
    timed("analyse", ours, sc.read_votes, file, FILL)
    if find_spec("evalica"):
        timed("evalica", bootstrap, file)


def write_log(file: Path, votes: int) -> None:
    rng = np.random.default_rng(0)
    log = random_log(sc.bradley_terry(np.exp(rng.normal(size=200))), votes, rng)
    log.assign(voter=rng.integers(votes // 10, size=votes)).to_csv(file, index=False)


def read_and_analyse(file: Path) -> str:
    start = time.process_time()
    P = sc.read_votes(file, **FILL)
    middle = time.process_time()
    sc.analyse(P)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = f"{middle - start:.1f} s to read, {time.process_time() - middle:.1f} s to analyse"
    return f"{seconds}, {megabytes:,.0f} MB"


def speed(sources: Path, samples: int) -> None:
    # Each step has a process of its own, so that the peak of memory is its own too.
    with TemporaryDirectory() as folder, get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for votes in 250_000, 500_000, 1_000_000, 2_000_000:
            pool.apply(write_log, (file := Path(folder, "votes.csv"), votes))
            measured = pool.apply(read_and_analyse, (file,))
            print(f"{votes:,} votes from {votes // 10:,} voters on 200 items: {measured}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, coverage, sharpness)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--only", choices=list(parts))
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # the readers' doubts about small samples
    for part in [parts[args.only]] if args.only else parts.values():
        part(args.sources, args.samples)
