"""Voters in processes of their own: python study_voters.py kill|race|crowd PATH.

Children are forked from this script, after one import, so that fifty of them are quick.
"""

import json
import os
import random
import signal
import sys
import threading
import time
from itertools import count

import secs_core as sc
from secs_core.studies.rows import Bookmark

ITEMS = ["a", "b", "c", "d", "e"]


def algorithm():
    name = os.environ.get("STUDY_ALGORITHM", "Betting")
    return getattr(sc, name)(delta=0.001, **{"top": 1} if name == "Survey" else {})


def verdict(q):
    """Depends only on the question: noise for as long as the kills can last, then clear."""
    if q.round > (60 if algorithm().uses_sheets else 170):
        return min(q.left, q.right)
    return random.Random(f"{q.round} {q.left} {q.right}").choice([q.left, q.right, None])


def start_or_resume(path):
    try:
        return sc.Study(ITEMS, algorithm(), path, seed=0)
    except FileExistsError:
        return sc.Study.open(path)


def vote(study, limit=sys.maxsize):
    """Yields each answer that the study acknowledged."""
    while limit and (q := study.ask()):
        if study.tell(q, verdict(q)):
            limit -= 1
            yield [q.round, q.position]


def vote_with_32_out(study, limit):
    """Like `vote`, for 32 voters who answer in any order."""
    rng, newcomers = random.Random(os.getpid()), (f"{os.getpid()} {k}" for k in count())
    out = [study.ask(next(newcomers)) for _ in range(32)]
    for _ in range(limit):
        q = out.pop(rng.randrange(32))
        assert study.tell(q, None)
        yield [q.round, q.position]
        out.append(study.ask(q.voter) or study.ask(next(newcomers)))


def judge_with_32_out(study, limit):
    """An answer is acknowledged once the study reports it."""
    options = {"workers": 32, "progress": False}
    judge = lambda *_: time.sleep(random.uniform(0, 0.01))  # noqa: E731
    known = study.result().duels
    threading.Thread(target=study.run, args=[judge], kwargs=options, daemon=True).start()
    while True:
        for _, answer in study._state.storage.news(Bookmark(answer=known)).answers:
            known += 1
            yield [answer.round, answer.position]
        time.sleep(0.002)


def fork_voter(path, limit, linger, vote=vote):
    """A child that reports once it runs, and after each acknowledged answer."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        os.write(writing, b"null\n")
        for place in vote(start_or_resume(path), limit):
            os.write(writing, f"{json.dumps(place)}\n".encode())
        time.sleep(linger)
        os._exit(0)
    os.close(writing)
    return pid, os.fdopen(reading)


def kill(path, ways=(vote,)):
    """Kill 50 voters in turn: as they create, reopen, ask and tell."""
    rng = random.Random(0)
    for turn in range(50):
        pid, reports = fork_voter(path, limit=8, linger=60, vote=ways[turn % len(ways)])
        lines = [reports.readline() for _ in range(1 if turn < 5 else rng.randint(1, 6))]
        time.sleep(rng.uniform(0, 0.005))
        os.kill(pid, signal.SIGKILL)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        yield [json.loads(line) for line in [*lines, *reports][1:]]


def crowd(path):
    return kill(path, (vote_with_32_out, judge_with_32_out))


def race(path):
    """Three voters create one study at once, and vote until it ends."""
    for pid, reports in [fork_voter(path, sys.maxsize, linger=0) for _ in range(3)]:
        yield [json.loads(line) for line in reports][1:]
        assert os.waitpid(pid, 0)[1] == 0


if __name__ == "__main__":
    list(
        vote_with_32_out(sc.Study(ITEMS, algorithm()), 99)
    )  # loads the compiled rule before any fork
    print(json.dumps(list({"kill": kill, "race": race, "crowd": crowd}[sys.argv[1]](sys.argv[2]))))
