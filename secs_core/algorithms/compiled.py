"""How the inner loops are compiled and cached, and how their state is laid out."""

import logging
import pickle
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol, cast, overload
from zlib import crc32

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted
from numpy.typing import NDArray

# Unsigned, which spares compiled code a test for a negative index at every look-up.
ARM = np.uint32
type Arms = NDArray[np.uint32]

# Compiled code is deaf to Ctrl-C, so it returns after about this many steps.
WORK_PER_CALL = 1_000_000


class Records[Record](Protocol):
    """The type of an array from `records`: index it by row for a record, or by field name."""

    @overload
    def __getitem__(self, field: str, /) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, row: int, /) -> Record: ...
    def __iter__(self) -> Iterator[Record]: ...
    def __len__(self) -> int: ...


class RecordGrid[Record](Protocol):
    """The same with two dimensions."""

    @overload
    def __getitem__(self, field: str, /) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, row: int, /) -> Records[Record]: ...
    @overload
    def __getitem__(self, cell: tuple[int, int], /) -> Record: ...


def records(rows: int = 1, /, **fields: float) -> Any:
    """Rows of named numbers that compiled code can change in place, as `records[0].name`."""
    dtype = np.dtype((np.record, [(name, type(value)) for name, value in fields.items()]))
    return np.array([tuple(fields.values())], dtype).repeat(rows)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile to code that releases the GIL, so that trials can share the cores as threads.

    It cannot allocate arrays: counting references to them would cost more than a round does.
    """
    return _compile(function, forceinline=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """`compiled`, for code that runs every round, where passing the state would dominate."""
    return _compile(function, forceinline=True)


def _compile[Function: Callable[..., Any]](function: Function, forceinline: bool) -> Function:
    function.__qualname__ += f"_{cache_key()}"  # Numba names its cache files after this
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": forceinline}
    # A private option, which `make bench` shows to be needed: it stops counting references.
    options["_nrt"] = False
    try:
        dispatcher: Any = numba.njit(function, cache=True, **options)
    except RuntimeError:  # there is no folder to write to
        dispatcher = numba.njit(function, **options)
    if is_jitted(dispatcher):  # under NUMBA_DISABLE_JIT it is the function itself
        cast(Any, dispatcher).compile = partial(_load_or_compile, dispatcher)
    return cast(Function, dispatcher)


@cache
def cache_key() -> str:
    """What Numba's key misses: callees and constants in other files, and NumPy's way of drawing."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    return f"{crc32(b''.join([*sources, np.__version__.encode()])):08x}"


def _load_or_compile(dispatcher: Any, signature: Any) -> Any:
    """The dispatcher's own `compile`, but it announces a wait, and drops an unreadable cache."""
    with event.install_listener("numba:compile", _Announcer()):
        try:
            return type(dispatcher).compile(dispatcher, signature)
        except EOFError, pickle.UnpicklingError:
            for file in Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__qualname__}-*"):
                file.unlink(missing_ok=True)
            return type(dispatcher).compile(dispatcher, signature)


class _Announcer(event.Listener):
    """Says once in each process that Numba is compiling."""

    has_spoken = False

    def on_start(self, _: event.Event) -> None:
        if not _Announcer.has_spoken:
            _Announcer.has_spoken = True
            logging.getLogger(__name__).warning(
                "Compiling: the first run of each algorithm takes ten seconds or so longer."
            )

    def on_end(self, _: event.Event) -> None:
        pass
