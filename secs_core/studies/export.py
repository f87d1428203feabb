"""A study's votes as a CSV file, which replaces only an earlier export, and only when whole."""

import operator
import shutil
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd

from secs_core.outputs import draft_of
from secs_core.readers.spreadsheet import unguard, write_csv
from secs_core.readers.votes import STUDY_COLUMNS, is_study_header


def export_votes(votes: pd.DataFrame, labels: Sequence[str], path: Path, overwrite: bool) -> None:
    at_risk = path.is_file() and path.stat().st_size and not overwrite
    earlier = _earlier_export(path, labels) if at_risk else []
    with draft_of(path) as draft:
        write_csv(votes, draft)
        # An undo changes a few rows, and another study changes nearly all.
        ours = votes[STUDY_COLUMNS].astype(str).to_numpy().tolist()
        if 2 * sum(map(operator.eq, earlier, ours, strict=False)) < len(earlier):
            _keep_a_copy(path)


def _earlier_export(path: Path, labels: Sequence[str]) -> list[list[str]]:
    """The rows of an export of votes on these items. Any other file is refused."""
    with suppress(ValueError):
        table = pd.read_csv(path, dtype=str, keep_default_na=False).map(unguard)
        if is_study_header(list(table)) and {*table["left"], *table["right"]} <= set(labels):
            return table[STUDY_COLUMNS].to_numpy().tolist()
    raise FileExistsError(
        f"{path} is not an export of votes on these items, and was left as it is. "
        "Choose another name, or pass overwrite=True."
    )


def _keep_a_copy(path: Path) -> None:
    """Refusing would cost a rerun script the votes that it has just collected."""
    names = (path.with_suffix(f".{number}.csv") for number in count(1))
    shutil.copy2(path, copy := next(name for name in names if not name.exists()))
    warnings.warn(f"{path.name} held other votes, which are now in {copy.name}", stacklevel=4)
