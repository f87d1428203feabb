"""Speed, as ratios within one run. Prints the tables of docs/performance.md."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from duelpy.algorithms import SuccessiveElimination
from duelpy.feedback import MatrixFeedback

import secs_core as sc
from secs_core.algorithms.baselines.sampling import with_random_opponents
from secs_core.algorithms.generator import Steps
from secs_core.algorithms.interface import Algorithm

BR, SECS = sc.BordaReduction(), sc.SECS(k=1)
FIGURE_3 = [(sc.p1(n), algorithm) for n in range(10, 81, 10) for algorithm in (BR, SECS)]
PASSES = 7
DUELPY_SECONDS = 5


@sc.algorithm
def repeated(n: int, rng: np.random.Generator, size: int) -> Steps:
    """One pair `size` times a round, as a list. It does no thinking, so it times the interface."""
    while True:
        yield sc.Duels([(0, 1)] * size, leader=0)


@sc.algorithm
def varied(n: int, rng: np.random.Generator, kind: Callable[[Any], Any]) -> Steps:
    """1,000 random pairs a round, as the `kind` of collection that is given."""
    pairs = kind(with_random_opponents(rng.integers(n, size=1000), n, rng))
    while True:
        yield sc.Duels(pairs, leader=0)


class Timing(NamedTuple):
    seconds: float
    duels: float

    @property
    def cost(self) -> float:
        """Seconds for each duel."""
        return self.seconds / self.duels


def simulated(*jobs: tuple[sc.PreferenceMatrix, Algorithm], trials: int, n_jobs: int = 1) -> Timing:
    """For one trial of each job, on average."""
    start = time.perf_counter()
    tables = [sc.run_trials(*job, trials, 0, n_jobs, 10**13, progress=False) for job in jobs]
    seconds = time.perf_counter() - start
    return Timing(seconds / trials, sum(table["duels"].mean() for table in tables))


def spent(algorithm: Algorithm, max_duels: int) -> Timing:
    start = time.perf_counter()
    duels = sc.simulate(sc.p1(20), algorithm, max_duels=max_duels).duels
    return Timing(time.perf_counter() - start, duels)


def draw_floor() -> Timing:
    """NumPy at its quickest: into a buffer that stays in the cache."""
    rng, buffer = np.random.default_rng(0), np.empty(2**14)
    seconds = min(timeit.repeat(lambda: rng.random(out=buffer), number=1000))
    return Timing(seconds, 1000 * len(buffer))


def time_duelpy(P: sc.PreferenceMatrix) -> Timing:
    """Time duelpy's SECS (k = 1) over as many whole runs as start within `DUELPY_SECONDS`."""
    random_state = np.random.RandomState(0)
    duel_count = 0
    start = time.perf_counter()
    while time.perf_counter() - start < DUELPY_SECONDS:
        feedback = MatrixFeedback(np.array(P), random_state=random_state)
        # Given a horizon, it would fill the rest with cheap duels of its winner.
        run = SuccessiveElimination(feedback, None, random_state, sparsity_level=1)
        run.run()
        duel_count += run.wrapped_feedback.duels_conducted
    return Timing(time.perf_counter() - start, duel_count)


def best_timings() -> dict[str, Timing]:
    """The works take turns, so that a shared machine's slow spell falls on no one of them."""
    mslr, mq2008 = sc.load_dataset("mslr_sample"), sc.load_dataset("mq2008")
    works: dict[str, Callable[[], Timing]] = {
        "floor": draw_floor,
        "br": partial(simulated, (sc.p1(80), BR), trials=150),
        "close": partial(simulated, (sc.p1(80, 0.02), BR), trials=100),
        "figure 3": partial(simulated, *FIGURE_3, trials=75),
        "two cores": partial(simulated, *FIGURE_3, trials=75, n_jobs=2),
        "mslr": partial(simulated, (mslr, sc.SECS(k=5)), trials=20),
        "betting": partial(simulated, (mq2008, sc.Betting()), trials=100),
        "n = 20": partial(simulated, (sc.p1(20), SECS), trials=300),
        "n = 80": partial(simulated, (sc.p1(80), SECS), trials=150),
        "n = 800": partial(simulated, (sc.p1(800), SECS), trials=15),
        "plain": partial(spent, sc.algorithm_1(k=1), 10**6),
        "array": partial(spent, varied(np.array), 10**7),
        "list": partial(spent, varied(lambda pairs: list(map(tuple, pairs.tolist()))), 10**6),
        "repeated": partial(spent, repeated(1000), 10**7),
        "single": partial(spent, repeated(1), 10**5),
        "duelpy": partial(time_duelpy, sc.p1(20)),
    }
    passes = [{name: work() for name, work in works.items()} for _ in range(PASSES)]
    return {name: min((each[name] for each in passes), key=lambda t: t.cost) for name in works}


def in_new_process(setup: str, statement: str, cache: str) -> float:
    script = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, "-c", script], env=environment))


def cost_of_references() -> float:
    """What the one private option of Numba's saves. Drop the option if this is near 1."""
    trials = "sc.run_trials(sc.p1(40), sc.SECS(k=1), {}, progress=False)"
    setup = f"import secs_core as sc; {trials.format(1)}"
    undo = "import numba; jit = numba.njit; numba.njit = lambda *f, _nrt=0, **k: jit(*f, **k); "
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        counted = in_new_process(undo + setup, trials.format(200), one)
        return counted / in_new_process(setup, trials.format(200), other)


def peak_megabytes(n: int) -> float:
    tracemalloc.start()
    sc.simulate(sc.p1(n), SECS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(work: str, ratio: float, unit: str) -> None:
    shown = f"{ratio:,.0f}" if ratio > 100 else f"{ratio:.2g}"
    print(f"| {work} | {shown} {unit} |", flush=True)


def ratios() -> None:
    best = best_timings()

    def faster(name: str, than: str) -> float:
        return best[than].cost / best[name].cost

    def longer(name: str, than: str) -> float:
        return best[name].seconds / best[than].seconds

    print(f"The draw floor is {1e9 * best['floor'].cost:.2f} ns a duel.\n")
    print("| Work | Speed |\n|---|---|")
    quicker, slower = "times faster than the draw floor", "times slower than the draw floor"
    row("BR on P1, n = 80", faster("br", "floor"), quicker)
    row("All of Figure 3", faster("figure 3", "floor"), quicker)
    row("SECS, k = 5, on `mslr_sample`", faster("mslr", "floor"), quicker)
    row("Betting on `mq2008`", faster("floor", "betting"), slower)

    work = "SECS on P1, n = 20"
    row(work, faster("n = 20", "duelpy"), "times faster than duelpy")
    row(work, faster("n = 20", "plain"), "times faster than the plain version")

    work = "SECS on P1, n = 800"
    row(work, longer("n = 800", "n = 80"), "times the time at n = 80")
    row(work, peak_megabytes(800) / peak_megabytes(80), "times the memory at n = 80")
    row("BR on a gap 10 times smaller", longer("close", "br"), "times the time")
    row("Figure 3 on two cores", faster("two cores", "figure 3"), "times faster than on one")

    work = "A generator of 1,000 pairs a round"
    row(f"{work}, as an array", faster("floor", "array"), slower)
    row(f"{work}, as a list that repeats one pair", faster("floor", "repeated"), slower)
    row(f"{work}, as a list of different pairs", faster("floor", "list"), slower)
    row("A generator of one pair a round", faster("single", "duelpy"), "times faster than duelpy")
    row("SECS without Numba's private `_nrt=False`", cost_of_references(), "times the time")


def start_up() -> None:
    print("\n| Start-up | Cold cache | Warm cache |\n|---|---:|---:|")
    setup = "import secs_core as sc"
    calls = {f"`{setup}`": ("", setup)} | {
        f"First `simulate` with {algorithm}": (setup, f"sc.simulate(sc.p1(10), sc.{algorithm}())")
        for algorithm in ("SECS", "Betting", "TopTwo")
    }
    for name, call in calls.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = in_new_process(*call, cache), in_new_process(*call, cache)
        print(f"| {name} | {cold:.1f} s | {warm:.1f} s |", flush=True)


if __name__ == "__main__":
    ratios()
    start_up()
