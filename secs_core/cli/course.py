"""The shipped notebooks as a set: finding them by name, and running several at once."""

from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from secs_core.experiments.trials import thread_count
from secs_core.readers.bundled import bundled


def course() -> list[Path]:
    """Every shipped notebook, in reading order."""
    return sorted(bundled("notebooks").glob("[0-9][0-9]_*.ipynb"))


def find_notebooks(names: Sequence[str]) -> list[Path]:
    """The notebooks that numbers, parts of names or paths stand for. With none, the course."""
    return list(dict.fromkeys(map(_find, names))) or course()


def side_by_side[Outcome](
    work: Callable[[Path], Outcome], notebooks: Sequence[Path], jobs: int = -1
) -> list[Outcome]:
    """Apply `work` to each notebook, `jobs` at a time; -1 means one for each core."""
    # These threads are daemons, so Ctrl-C ends the program at once, and its kernels follow.
    with ThreadPool(min(thread_count(jobs), len(notebooks))) as pool:
        return pool.map(work, notebooks, chunksize=1)


def _find(name: str) -> Path:
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name).resolve()
    part = name.removesuffix(".ipynb").lower().replace("-", "_").replace(" ", "_")
    part = f"{int(part):02}_" if part.isdecimal() else part
    matches = [path for path in course() if part in path.stem]
    if len(matches) != 1:
        fault = "fits more than one notebook" if matches else "names no notebook"
        choices = ", ".join(path.stem for path in matches or course())
        raise ValueError(f"{name!r} {fault}. Choose from: {choices}")
    return matches[0]
