"""Tables by name or path. data/README.md credits the sources of the shipped ones."""

import re
from pathlib import Path

import pandas as pd

from secs_core.maths.matrix import PreferenceMatrix
from secs_core.readers.bundled import bundled
from secs_core.readers.kinds import read_any

DATASETS = (
    "tshirts",
    "dublin_north",
    "football",
    "arena",
    "mq2008",
    "mslr_sample",
    "tennis",
    "nfl",
)


def load_dataset(name: str | Path) -> PreferenceMatrix:
    """A shipped table of win probabilities, by one of the names in `DATASETS`, or your own file.

    The two web-search tables are computed exactly, and their labels are the source's feature
    numbers. The others come from votes or matches, and carry their `counts`. Any other name is
    the path of a file, whose contents choose the reader.
    """
    if name not in DATASETS:
        return _read_own(name)
    table = pd.read_csv(bundled("data") / f"{name}.csv", index_col=0)
    counts_path = bundled("data") / f"{name}.counts.csv"
    counts = pd.read_csv(counts_path, index_col=0) if counts_path.exists() else None
    return PreferenceMatrix(table, counts=counts)


def _read_own(path: str | Path) -> PreferenceMatrix:
    if not Path(str(path)).expanduser().is_file():
        raise ValueError(
            f"there is no data set {str(path)!r}, and no such file: "
            f"give a file's path, or choose from {', '.join(DATASETS)}"
        )
    try:
        return read_any(path)
    except ValueError as error:
        if re.search(r"`\w+=", str(error)):
            advice = "`secs analyse` takes such options, and writes a matrix.csv to give here."
            raise ValueError(f"{error}\n{advice}") from None
        raise
