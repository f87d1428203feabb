"""The preference matrix: entry [i, j] is the probability that arm i beats arm j."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from secs_core.markup import table_html
from secs_core.maths.sample import Sample

# Not `type` statements: users' modules import these, and their stored fingerprints hash the values.
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

MAX_ARMS = 2_000
# Wide enough for single precision, too narrow for a mistyped entry.
ROUNDING = 1e-6


class PreferenceMatrix:
    """An immutable, checked table of win probabilities between labelled arms.

    Parameters
    ----------
    probabilities
        A square array or DataFrame with p[i, j] + p[j, i] = 1, and so 1/2 on the diagonal.
        A DataFrame's columns are matched to its rows by label.
    labels
        One distinct name for each arm, kept as text. The default is a DataFrame's own
        labels, or else "0", "1", ...
    counts
        How many comparisons stand behind each entry, if that is known.
    """

    def __init__(
        self,
        probabilities: MatrixLike,
        labels: Iterable[object] | None = None,
        *,
        counts: ArrayLike | None = None,
    ) -> None:
        own_labels, sample = None, None
        if isinstance(probabilities, PreferenceMatrix):
            own_labels = probabilities.labels
            sample = probabilities.sample if counts is None else None
            counts = probabilities.counts if counts is None else counts
        elif isinstance(probabilities, pd.DataFrame):
            own_labels, probabilities = _align_columns(probabilities)
        p = _square_array(probabilities)
        labels = labels if labels is not None else own_labels or range(len(p))
        self._labels = arm_labels(labels, arms=len(p))
        _check_entries(p, self._labels)
        p.setflags(write=False)
        self._p = p
        self._counts = None if counts is None else _checked_counts(counts, len(p))
        # A reader's record of the votes. Without it, `analyse` takes them all to be independent.
        self.sample: Sample | None = None
        if sample and own_labels:
            self.sample = sample.renamed(dict(zip(own_labels, self._labels, strict=True)))

    @property
    def labels(self) -> tuple[str, ...]:
        """The arms' names, in the order of the rows."""
        return self._labels

    @property
    def counts(self) -> Floats | None:
        """The number of comparisons behind each entry, or None if it is unknown."""
        return self._counts

    def index(self, arm: int | str) -> int:
        """The position of an arm, given by its label (text) or its position (an integer)."""
        if isinstance(arm, str):
            if arm in self._labels:
                return self._labels.index(arm)
        elif isinstance(arm, int | np.integer) and 0 <= arm < len(self):
            return int(arm)
        raise ValueError(
            f"there is no arm {arm!r}: give a position from 0 to {len(self) - 1}, "
            f"or a label such as {self._labels[0]!r}"
        )

    def drop(self, *arms: int | str) -> PreferenceMatrix:
        """The matrix among the other arms. Their Borda scores change with the field."""
        dropped = {self.index(arm) for arm in arms}
        kept = [i for i in range(len(self)) if i not in dropped]
        block = np.ix_(kept, kept)
        counts = None if self._counts is None else self._counts[block]
        rest = PreferenceMatrix(self._p[block], [self._labels[i] for i in kept], counts=counts)
        rest.sample = self.sample
        return rest

    def to_frame(self) -> pd.DataFrame:
        """A labelled copy of the probabilities."""
        return pd.DataFrame(self._p.copy(), index=list(self._labels), columns=list(self._labels))

    def __len__(self) -> int:
        return len(self._p)

    def __getitem__(self, position: Any) -> Any:
        return self._p[position]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._p.view(), dtype=dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        # Rebuilding keeps a copy read-only, which plain pickling would not.
        return _rebuild, (self._p, self._labels, self._counts), {"sample": self.sample}

    def __repr__(self) -> str:
        table = self.to_frame().to_string(max_rows=12, max_cols=12, float_format="{:.3f}".format)
        return f"PreferenceMatrix of {len(self)} arms\n{table}"

    def _repr_html_(self) -> str:
        caption = f"{len(self)} arms: the chance that the row beats the column"
        layout = {"max_rows": 12, "max_cols": 12, "float_format": "{:.3f}".format}
        return table_html(self.to_frame(), caption, **layout)


type MatrixLike = PreferenceMatrix | pd.DataFrame | ArrayLike


def as_matrix(P: MatrixLike) -> PreferenceMatrix:
    """Accept a PreferenceMatrix, an array or a labelled DataFrame."""
    return P if isinstance(P, PreferenceMatrix) else PreferenceMatrix(P)


def arm_labels(labels: Iterable[object], arms: int | None = None) -> tuple[str, ...]:
    """The labels as distinct texts, for an allowed number of arms."""
    if isinstance(labels, str):
        raise ValueError(f"labels must be a list of names, not the single text {labels!r}")
    given = tuple(labels)
    if arms is not None and len(given) != arms:
        raise ValueError(f"there are {len(given)} labels for {arms} arms")
    check_arm_count(len(given))
    return distinct_texts(given, "arm")


def distinct_texts(given: Sequence[object], kind: str) -> tuple[str, ...]:
    """One or more labels as text. None may be missing or repeated."""
    for position, value in enumerate(given):
        if pd.isna(value) is True:
            raise ValueError(
                f"every {kind} needs a label, but label {position} is missing ({value})"
            )
    texts = tuple(map(str, given))
    label, times = Counter(texts).most_common(1)[0]
    if times > 1:
        raise ValueError(f"labels must be distinct, but {label!r} is repeated ({times} times)")
    return texts


def check_arm_count(n: int) -> None:
    """Refuse a field too small to compare or too large to hold."""
    if n < 2:
        raise ValueError(f"at least 2 arms are needed, not {n}")
    if n > MAX_ARMS:
        raise ValueError(f"{n:,} arms are more than the limit of {MAX_ARMS:,}")


def _rebuild(p: Floats, labels: tuple[str, ...], counts: Floats | None) -> PreferenceMatrix:
    return PreferenceMatrix(p, labels, counts=counts)


def _align_columns(frame: pd.DataFrame) -> tuple[tuple[str, ...], Any]:
    _check_square(frame.shape)
    rows, columns = arm_labels(frame.index), arm_labels(frame.columns)
    positions = tuple(map(str, range(len(rows))))
    if set(rows) == set(columns):
        return rows, frame.to_numpy()[:, pd.Index(columns).get_indexer(list(rows))]
    if positions in (rows, columns):
        return (columns if rows == positions else rows), frame.to_numpy()
    missing = next(label for label in rows if label not in columns)
    raise ValueError(f"rows and columns must have the same labels, but {missing!r} has no column")


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"a preference matrix must be square, but its shape is {shape}")
    check_arm_count(shape[0])


def _square_array(values: Any) -> Floats:
    try:
        p = np.asarray(values)
        if p.dtype == object:
            p = np.where(pd.isna(p), np.nan, p)  # NumPy cannot convert pandas' NA
        p = p.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"a preference matrix is a square table of numbers: {error}") from None
    _check_square(p.shape)
    return p.copy(order="C")


def _check_entries(p: Floats, labels: tuple[str, ...]) -> None:
    def entry(i: int, j: int) -> str:
        named = (labels[i], labels[j]) != (str(i), str(j))
        return f"p[{i}, {j}]" + (f" ({labels[i]!r} against {labels[j]!r})" if named else "")

    for i, j in np.argwhere(np.isnan(p))[:1]:
        raise ValueError(f"{entry(i, j)} is NaN, but every entry needs a probability")
    for i, j in np.argwhere((p < 0) | (p > 1))[:1]:
        raise ValueError(f"{entry(i, j)} = {p[i, j]} is outside [0, 1]")
    for i, j in np.argwhere(np.abs(p + p.T - 1) > ROUNDING)[:1]:
        if i == j:
            raise ValueError(f"{entry(i, i)} = {p[i, i]:g}, but the diagonal must be 0.5")
        raise ValueError(
            f"{entry(i, j)} = {p[i, j]:.8g} and p[{j}, {i}] = {p[j, i]:.8g} must sum to 1, "
            f"not {p[i, j] + p[j, i]:.8g}"
        )


def _checked_counts(counts: ArrayLike, n: int) -> Floats:
    table = np.array(counts, dtype=np.float64)
    if table.shape != (n, n) or not (table >= 0).all() or not np.allclose(table, table.T):
        raise ValueError(f"counts must be a symmetric {n} x {n} table of numbers, none negative")
    table.setflags(write=False)
    return table
