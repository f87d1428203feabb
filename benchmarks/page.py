"""The voting page with a class, and under load: python benchmarks/page.py [CLASSES]."""

import html
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numpy as np
import psutil
from PIL import Image

import secs_core as sc

DOWNLOADS, MANY_ITEMS, VOTES = 200, 2000, 500
CLASS, VISITORS, LEAVERS, STRENGTHS = 30, 5, 3, np.array([5, 2, 1.6, 1.3, 1, 1])
PATIENCE = 5  # seconds


@contextmanager
def serving(items: Path, *options: str) -> Iterator[tuple[psutil.Process, str, str]]:
    """The server, the voters' link and that of the standings."""
    command = [str(Path(sys.executable).with_name("secs")), "vote", str(items), "--port", "0"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        links = (link for line in server.stdout or () for link in re.findall(r"http:\S+", line))
        try:
            yield psutil.Process(server.pid), next(links), next(links)
        finally:
            server.kill()


class Browser:
    def __init__(self, link: str) -> None:
        self.link, self.page = link, ""
        self._opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        self.fetch()

    def fetch(self, **form: str) -> float:
        """Get the next page, and return the seconds that it took."""
        start = time.perf_counter()
        with self._opener.open(self.link, urlencode(form).encode() or None) as reply:
            self.page = reply.read().decode()
        return time.perf_counter() - start

    @property
    def question(self) -> str:
        found = re.search(r'name="question" value="(.*?)"', self.page)
        return html.unescape(found[1]) if found else ""


def vote_times(link: str) -> list[float]:
    (judge := Browser(link)).fetch(choice="start")
    return [judge.fetch(question=judge.question, choice="left") for _ in range(VOTES)]


def take_part(link: str, taste: np.ndarray, most_votes: int = 10) -> None:
    (person := Browser(link)).fetch(choice="start")
    for _ in range(most_votes):
        if person.question:
            left, right = map(int, re.findall(r'class="card"[^>]*>(\d)<', person.page))
            choice = "left" if taste[left] > taste[right] else "right"
            person.fetch(question=person.question, choice=choice)


def hold_a_class(file: Path, seed: int) -> int:
    """The people that it takes. Each has one fixed order, from the Plackett-Luce model."""
    rng = np.random.default_rng(seed)
    tastes = iter(np.log(STRENGTHS) + rng.gumbel(size=(1000, len(STRENGTHS))))
    file.write_text("\n".join(map(str, range(len(STRENGTHS)))))
    with serving(file, "--patience", str(PATIENCE)) as (_, link, _):
        for _ in range(VISITORS):
            Browser(link)
        stamina = [*rng.integers(1, 10, LEAVERS), *[10] * (CLASS - LEAVERS)]
        with ThreadPoolExecutor(CLASS) as room:
            list(room.map(take_part, [link] * CLASS, tastes, rng.permutation(stamina)))
        study, people = sc.Study.open(file.with_suffix(".db")), CLASS
        time.sleep(PATIENCE)
        while not study.ended:
            take_part(link, next(tastes))
            people += 1
    result, votes = study.result(), len(study.votes())
    print(f"{people} people chose {result.label}, and {result.counted} of {votes} votes count")
    return people


def slow_downloads(folder: Path) -> None:
    """Noise is the worst case, since no copy of it is small."""
    folder.mkdir()
    for name in "ab":
        noise = np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)
        Image.fromarray(noise).save(folder / f"{name}.jpg", quality=93)
    with serving(folder) as (server, voting, _), ExitStack() as readers:
        link, before = urlsplit(voting), server.memory_info().rss
        for _ in range(DOWNLOADS):
            reader = readers.enter_context(socket.socket())
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            reader.connect((link.hostname, link.port))
            reader.sendall(f"GET {link.path}items/0 HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            reader.recv(1)
        size, after = (folder / "a.jpg").stat().st_size, server.memory_info().rss
    print(
        f"{DOWNLOADS} stalled downloads of a {size / 1e6:.0f} MB photo take the server from "
        f"{before / 1e6:.0f} MB to {after / 1e6:.0f} MB"
    )


def busy_standings(file: Path) -> None:
    file.write_text("\n".join(f"item {i}" for i in range(MANY_ITEMS)))
    with serving(file) as (_, voting, standings):
        alone = vote_times(voting)
        board, done, refreshes = Browser(standings), threading.Event(), []

        def watch() -> None:
            while not done.is_set():
                refreshes.append(board.fetch())

        (host := threading.Thread(target=watch)).start()
        watched = vote_times(voting)
        done.set()
        host.join()
    for name, times in {"vote": alone, "vote, watched": watched, "standings": refreshes}.items():
        median, worst = 1e3 * np.quantile(times, [0.5, 1])
        print(f"{MANY_ITEMS:,} items, {name}: median {median:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        classes = range(int(sys.argv[1]) if sys.argv[1:] else 20)
        people = np.array([hold_a_class(Path(scratch, f"{k}.txt"), k) for k in classes])
        print(f"A class took {people.mean():.0f} people on average, and {people.max()} at most")
        print(f"{(people == CLASS).sum()} of {len(people)} needed no latecomer")
        slow_downloads(Path(scratch, "photos"))
        busy_standings(Path(scratch, "texts.txt"))
