"""What workers and old votes do for a study: python benchmarks/judges.py [RUNS]."""

import asyncio
import heapq
import random
import sys
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from betting import ratio
from joblib import Parallel, delayed

import secs_core as sc
from secs_core.algorithms.interface import Algorithm

P = sc.load_dataset("arena")
CHANCES = P.to_frame().to_dict("index")
WORKERS, CALL_SECONDS, OLD_VOTES, NEW_VOTES = 32, 0.1, 3000, 2000


def crowd(rng: random.Random) -> Callable[[str, str], str]:
    return lambda left, right: left if rng.random() < CHANCES[left][right] else right


def call_time(rng: random.Random) -> float:
    """Skewed, as a service's times are: one call in 100 takes three times the mean."""
    return CALL_SECONDS * rng.lognormvariate(-0.125, 0.5)


def calls_at_once(algorithm: Algorithm, is_async: bool, path: Path, commit_seconds: float) -> float:
    """The mean over up to 10,000 calls, in real time. Each commit takes `commit_seconds` longer."""
    rng, busy = random.Random(0), []
    verdict = crowd(rng)

    def plain(left: str, right: str) -> str:
        time.sleep(seconds := call_time(rng))
        busy.append(seconds)
        return verdict(left, right)

    async def awaited(left: str, right: str) -> str:
        await asyncio.sleep(seconds := call_time(rng))
        busy.append(seconds)
        return verdict(left, right)

    study, start = sc.Study(P.labels, algorithm, path, seed=0), time.perf_counter()
    db, changes = study._state.storage._db, [0]

    def slow_disk(statement: str) -> None:
        if statement == "COMMIT" and changes[-1] != db.total_changes:
            changes.append(db.total_changes)
            time.sleep(commit_seconds)

    db.set_trace_callback(slow_disk if commit_seconds else None)
    study.run(awaited if is_async else plain, 10_000, WORKERS, progress=False)
    return sum(busy) / (time.perf_counter() - start)


def duels_with_many(seed: int) -> int:
    """A whole study on a simulated clock, so that hundreds are affordable."""
    rng, study = random.Random(seed), sc.Study(P.labels, sc.Betting(), seed=seed)
    verdict = crowd(rng)
    out = [(call_time(rng), worker, study.ask(worker)) for worker in range(WORKERS)]
    heapq.heapify(out)
    while out:
        now, worker, question = heapq.heappop(out)
        if question:
            study.tell(question, verdict(question.left, question.right))
            heapq.heappush(out, (now + call_time(rng), worker, study.ask(worker)))
    return study.result().duels


def leads_rightly(seed: int, steered: bool) -> bool:
    rng = random.Random(seed)
    verdict, pairs = crowd(rng), [rng.sample(P.labels, 2) for _ in range(OLD_VOTES)]
    old = pd.DataFrame([(*p, verdict(*p)) for p in pairs], columns=["left", "right", "winner"])
    study = sc.Study(P.labels, sc.Betting(), seed=seed, history=old if steered else None)
    return study.run(verdict, NEW_VOTES, progress=False).leader == sc.borda_winner(P)


def mean(values: object) -> str:
    x = np.asarray(values, float)
    return f"{x.mean():,.5g} ± {1.96 * x.std(ddof=1) / len(x) ** 0.5:,.2g} in {len(x):,} runs"


def main(runs: int) -> None:
    sc.Study(["a", "b", "c"]).run(min, workers=2, progress=False)  # loads the compiled rule
    with TemporaryDirectory() as folder:
        cases = product((sc.Betting(), sc.Survey()), ("plain", "async"), (0, 0.015))
        for number, (algorithm, kind, delay) in enumerate(cases):
            busy = calls_at_once(algorithm, kind == "async", Path(folder, f"{number}.db"), delay)
            case = f"{algorithm.name}, {kind} judge, commits {delay} s slower"
            print(f"Calls at once, {case}: {busy:.1f}", flush=True)
    # One worker settles each round before the next is drawn, as the simulator does.
    alone = sc.run_trials(P, sc.Betting(), 10 * runs, progress=False)["duels"]
    with Parallel(-1) as parallel:
        many = pd.Series(parallel(map(delayed(duels_with_many), range(runs))))
        print(f"Duels with {WORKERS} workers ÷ duels with one:", ratio(many, alone), flush=True)
        for steered in (True, False):
            right = parallel(delayed(leads_rightly)(seed, steered) for seed in range(5 * runs))
            print(f"Leader right, {OLD_VOTES * steered:,} old votes:", mean(right), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
