"""Starts the study behind a page, or resumes it if its items and its question are the same."""

import sqlite3
import warnings
from pathlib import Path
from typing import Any

from secs_core.algorithms.betting import Betting
from secs_core.algorithms.interface import Algorithm
from secs_core.algorithms.ranking import Ranking
from secs_core.algorithms.survey import MOST_ITEMS, Survey, round_robin
from secs_core.readers.source import quoted
from secs_core.studies.page.images import Images
from secs_core.studies.page.items import Items
from secs_core.studies.page.poll import Poll
from secs_core.studies.pictures import FIRST_SUFFIXES
from secs_core.studies.study import Study

ALGORITHM_DEFAULTS: dict[str, Any] = {"delta": 0.1, "tolerance": 0.1}
PAGE_DEFAULTS: dict[str, Any] = {"prompt": "Which is better?", "votes_each": 0}
LARGEST_THUMBNAIL = 100_000  # bytes that the file keeps. Only an SVG can be larger


def open_poll(
    path: Path,
    items: Items,
    settings: dict[str, Any],
    page: dict[str, Any],
    history: Path | None,
    patience: float,
) -> Poll:
    """`settings` and `page` hold only what the host gave: for the algorithm, and for the page."""
    votes_each = page.get("votes_each")
    if path.is_file() and path.stat().st_size:
        study = Study.open(path)
        images = Images(_same_items(study, items, path))
        if study.algorithm.uses_sheets and votes_each is not None:
            settings = settings | {"size": votes_each}
        # Betting has no setting for the top, since it always seeks one item.
        if not settings.items() <= ({"top": 1} | study.algorithm.settings).items():
            raise _refusal(path, f"runs {study.algorithm}, which cannot change")
        if history:
            warnings.warn("--history is read only when a study starts", stacklevel=2)
    else:
        algorithm = _algorithm(len(items), ALGORITHM_DEFAULTS | settings, votes_each)
        algorithm.check_size(len(items))
        if history and not algorithm.takes_history:
            warnings.warn(
                "--history cannot help a survey, whose pairs depend on no vote, so it is left out",
                stacklevel=2,
            )
            history = None
        images = Images(items)  # first, so that a broken picture makes no study
        study = Study(items, algorithm, path, history=history)

    chosen = study._state.storage.write(lambda db: _store_page(db, path, images, page))
    if study.algorithm.uses_sheets:
        chosen["votes_each"] = len(round_robin(len(items), study.algorithm.settings["size"]))
    else:  # a small study loads the algorithm's compiled code, so that no voter waits for that
        Study(study.labels[:200], study.algorithm, seed=0).run(min, 200, progress=False)
    return Poll(study, images, chosen["prompt"], patience, chosen["votes_each"])


def _algorithm(n: int, settings: dict[str, Any], votes_each: int | None) -> Algorithm:
    if votes_each == 0 or n > MOST_ITEMS:
        return (Ranking if "top" in settings else Betting)(**settings)
    return Survey(**{"top": 1} | settings, size=votes_each or Survey.size)


def _store_page(
    db: sqlite3.Connection, path: Path, images: Images, page: dict[str, Any]
) -> dict[str, Any]:
    """Note which pictures are shown, and return the page's settings, old and new."""
    for label, digest in db.execute("SELECT label, digest FROM pictures").fetchall():
        if images.digests.get(label) != digest:
            fault = f"holds votes on another picture called {quoted(label)}"
            raise _refusal(path, f"{fault}. Put that one back")
    for label, copy in images.thumbnails.items():
        row = (
            label,
            images.digests[label],
            copy.uri if len(copy.data) <= LARGEST_THUMBNAIL else None,
        )
        db.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?, ?)", row)
    stored = dict(db.execute("SELECT name, value FROM page"))
    if "prompt" in stored and page.get("prompt", stored["prompt"]) != stored["prompt"]:
        warnings.warn(
            f"the earlier votes answered another question: {stored['prompt']!r}", stacklevel=2
        )
    chosen = PAGE_DEFAULTS | stored | page
    db.executemany("INSERT OR REPLACE INTO page VALUES (?, ?)", chosen.items())
    return chosen


def _same_items(study: Study, items: Items, path: Path) -> Items:
    if study.inputs:
        raise ValueError(f"{path.name} is a study with inputs, which the page cannot show")
    changed = items.keys() ^ set(study.labels)
    # The release that began the study may have left these out.
    for label in sorted(changed):
        if (file := items.get(label)) and file.suffix.lower() not in FIRST_SUFFIXES:
            warnings.warn(f"left out {quoted(label)}, which is not in this study", stacklevel=2)
        else:
            change = "is new" if label in items else "is missing"
            raise _refusal(path, f"is a study of other items: {quoted(label)} {change}")
    return {label: items[label] for label in study.labels}


def _refusal(path: Path, fault: str) -> ValueError:
    return ValueError(f"{path.name} {fault}. To start a new study, add --study NEW.db")
