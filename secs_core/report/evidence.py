"""From any supported file to the matrix that a report is about."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from secs_core.databases import is_database
from secs_core.experiments.analysis import Analysis, analyse
from secs_core.experiments.result import Result
from secs_core.maths.matrix import PreferenceMatrix
from secs_core.maths.winners import TIE, borda_scores
from secs_core.readers.datasets import DATASETS, load_dataset
from secs_core.readers.kinds import header_of, read_any
from secs_core.readers.reading import ReadMatrix
from secs_core.readers.source import file_type
from secs_core.readers.votes import is_study_header
from secs_core.studies.old_votes import vote_matrix
from secs_core.studies.storage import Storage
from secs_core.studies.study import Study

_SHIPPED = {
    **dict.fromkeys(("tshirts", "dublin_north", "tennis"), "preflib"),
    **dict.fromkeys(("football", "arena", "nfl"), "votes"),
    **dict.fromkeys(("mq2008", "mslr_sample"), "letor"),
}


@dataclass(frozen=True)
class Evidence:
    """A matrix, where it came from, and the reader's options and warnings."""

    P: PreferenceMatrix
    name: str
    kind: str
    options: Mapping[str, Any]
    warnings: tuple[str, ...] = ()
    is_export: bool = False  # of a study, which chose its pairs and its end by the answers
    result: Result | None = None  # the rest come from a study's own file
    standings: pd.DataFrame | None = None
    inputs: tuple[str, ...] = ()
    thumbnails: Mapping[str, str] | None = None  # as data URIs, by label

    @cached_property
    def board(self) -> Analysis | None:
        return None if self.P.counts is None else analyse(self.P)

    def ranking(self) -> pd.DataFrame:
        """A study's standings, or else the items by Borda score, where equal scores share a rank.

        Counts add the leaderboard's columns, and a table of scores adds the means.
        """
        if self.standings is not None:
            table = self.standings.rename(columns={"estimate": "score"}).reset_index()
            table["could be best"] = ~table.pop("status").str.startswith("out")
            return table.set_axis(pd.Index(np.arange(1, len(table) + 1), name="row"))
        P, scores = self.P, borda_scores(self.P)
        table = pd.DataFrame({"item": P.labels, "score": scores})
        if self.board and P.counts is not None:
            rows = self.board.leaderboard().set_axis(list(self.board.order))
            table[["low", "high"]] = rows[["low", "high"]]
            table["votes"] = (P.counts.sum(axis=1) - P.counts.diagonal()).round().astype(np.int64)
            table["could be best"] = rows["best_rank"] == 1
            table[["best_rank", "worst_rank"]] = rows[["best_rank", "worst_rank"]]
        if isinstance(P, ReadMatrix) and P.reading.means:
            table["mean"] = table["item"].map(P.reading.means)
        table.index = pd.Index((scores > scores[:, None] + TIE).sum(axis=1) + 1, name="rank")
        return table.sort_index(kind="stable")


def load_evidence(
    path: str | Path, kind: str = "", options: Mapping[str, Any] | str | None = None, seed: int = 0
) -> Evidence:
    """Read a file with the reader of its `kind`, a study's file, or a shipped table by name.

    `options` go to the reader; papermill may deliver them as text such as "{fill: 0.5}".
    """
    parsed = (yaml.safe_load(options) if isinstance(options, str) else options) or {}
    if not isinstance(parsed, Mapping):
        raise ValueError(f'options must be like {{"fill": 0.5}}, not {options!r}')
    path, options = str(path), dict(parsed)
    if path in DATASETS and not Path(path).is_file():
        if options:
            raise ValueError(f"{path} is a shipped table, so it takes no options for reading")
        return Evidence(load_dataset(path), path, _SHIPPED[path], {})
    if is_database(Path(path).expanduser()):
        if options or kind:
            raise ValueError(f"{Path(path).name} is a study, so it takes no options for reading")
        return _study_evidence(Path(path))
    if not options.keys() & {"fill", "subset"} and _is_export(path, kind, options):
        options["fill"] = 0.5  # a study need not ask every pair
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the reading has them
        P = read_any(path, kind, options, seed)
    reading, name = P.reading, Path(path).name
    return Evidence(P, name, reading.kind, options, tuple(reading.warnings), reading.is_export)


def _study_evidence(path: Path) -> Evidence:
    with Study.open(path) as study:
        storage = Storage.open(path.expanduser().resolve())
        return Evidence(
            vote_matrix(storage.votes(), study.labels),
            path.name,
            "study",
            {},
            result=study.result(),
            standings=study.standings(),
            inputs=study.inputs,
            thumbnails=storage.thumbnails(),
        )


def _is_export(path: str, kind: str, options: Mapping[str, Any]) -> bool:
    if kind not in ("", "votes") or file_type(path) not in (".csv", ".xlsx"):
        return False
    try:
        header = header_of(path, is_study_header, options.get("sheet"), options.get("encoding"))
    except ValueError:
        return False  # the reader will say what is wrong
    return is_study_header(header)
