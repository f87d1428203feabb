"""Tables whose cells have types: those in memory, and Parquet and .npy files."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from secs_core.readers.cells.values import MEMBER, NESTED
from secs_core.readers.source import HEAD, MAX_WHOLE, checked_file, file_type, is_path

FRAME_TYPES = (".parquet", ".pq", ".npy")


class Coded(NamedTuple):
    """A column as its distinct texts, and the position of each cell among them."""

    codes: NDArray[np.intp]
    texts: NDArray[np.object_]


def as_frame(source: Any) -> pd.DataFrame | None:
    """The table, or None for a file of another format."""
    if is_path(source):
        is_typed = file_type(source) in FRAME_TYPES
        return _load(checked_file(source, MAX_WHOLE)) if is_typed else None
    for as_records in ("to_dicts", "to_pylist"):  # of polars and of Arrow
        if hasattr(type(source), as_records):
            source = getattr(source, as_records)()
    try:
        if hasattr(source, "columns") and not isinstance(source, pd.DataFrame):
            raise TypeError(f"pandas would lose the column names of a {type(source).__name__}")
        if not isinstance(source, Iterable) or hasattr(source, "read"):
            source = np.asarray(source)
        if isinstance(source, list) and all(isinstance(x, list | tuple) for x in source):
            width = max(map(len, source), default=0)
            if any(len(row) < width for row in source):
                source = [[*row, *[None] * (width - len(row))] for row in source]
        # Objects, or else pandas would make floats of whole numbers beside a gap.
        return pd.DataFrame(source, dtype=object if isinstance(source, list) else None)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"give a file's path, a pandas DataFrame, an array or a list of rows: {error}"
        ) from None


def _load(path: Path) -> pd.DataFrame:
    try:
        if file_type(path) == ".npy":
            return pd.DataFrame(np.lib.format.open_memmap(path, mode="r"), copy=False)
        # Either way, whole numbers beside a gap keep all their digits.
        if find_spec("pyarrow"):
            return pd.read_parquet(path, dtype_backend="numpy_nullable")
        from fastparquet import ParquetFile

        with path.open("rb") as file:
            return ParquetFile(file).to_pandas()
    except ImportError:
        raise ValueError("pandas needs an engine to read Parquet: pip install pyarrow") from None
    except Exception as error:  # each engine has its own classes
        kind = "a NumPy array of numbers" if file_type(path) == ".npy" else "a whole Parquet file"
        raise ValueError(f"{path.name} is not {kind}: {error}") from None


def is_numbered(axis: pd.Index) -> bool:
    """Whether an axis has only the numbers that pandas gives it by default."""
    return axis.name is None and axis.equals(pd.RangeIndex(len(axis)))


def with_fields(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with a column such as "tag.sampled" for each field of a column of objects."""
    for name, column in frame.items():
        if any(isinstance(value, dict) for value in column.iloc[:HEAD]):
            fields = [value if isinstance(value, dict) else {} for value in column]
            inner = pd.DataFrame(fields, frame.index, dtype=object).add_prefix(f"{name}.")
            frame = pd.concat([frame, inner], axis=1)
    return frame


def coded(column: pd.Series) -> Coded:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError, NotImplementedError:  # lists and objects cannot be hashed
        codes, distinct = pd.factorize(column.astype(object).map(_text, na_action="ignore"))
    values = distinct.tolist()
    # pandas makes floats of whole numbers in any column that has a gap.
    if all(type(x) in (int, float) and x % 1 == 0 and abs(x) < 2**53 for x in values):
        values = list(map(int, values))
    return Coded(codes, np.array([*map(_text, values), ""], dtype=object))  # a gap's code is -1


def _text(value: Any) -> str:
    if isinstance(value, str) or not is_list_like(value):
        return str(value)
    if isinstance(value, dict | set) or any(map(is_list_like, value)):
        return NESTED
    return MEMBER.join([NESTED, *(str(member) for member in value if member is not None)])


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Each cell as text, with "" for a gap."""
    columns = [texts[codes] for codes, texts in (coded(column) for _, column in frame.items())]
    text = pd.DataFrame(dict(enumerate(columns)), frame.index, dtype=object)
    return text.set_axis(frame.columns, axis=1)
