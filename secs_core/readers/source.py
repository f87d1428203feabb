"""A file's text, within the limits on size."""

import gzip
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from secs_core.databases import is_database

# A file's path, or a table in memory: a DataFrame, an array or a list of rows.
type Source = str | Path | pd.DataFrame | Iterable[Any]

# For files that are read a block at a time, and for those that must be held whole.
MAX_STREAMED = 8 * 10**9
MAX_WHOLE = 500 * 10**6
# How far down a table may start, below titles and notes.
HEAD = 30

RECIPES = "docs/recipes.md shows how to reshape other exports with a few lines of pandas"


def recipe(heading: str) -> str:
    return f'See "{heading}" in docs/recipes.md'


def is_path(source: object) -> TypeGuard[str | Path]:
    return isinstance(source, str | PathLike)


def file_type(source: object) -> str:
    """The suffix that tells the format: ".csv" for votes.CSV and for votes.csv.gz."""
    return Path(Path(source).name.lower().removesuffix(".gz")).suffix if is_path(source) else ""


def checked_file(path: str | Path, limit: int) -> Path:
    """The path of a file that exists and is neither empty nor too large."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: name one file in it")
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    if file_type(path) in (".zip", ".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz"):
        raise ValueError(f"{path.name} is an archive: unpack it first (only gzip is read as it is)")
    if file_type(path) in (".xls", ".ods", ".numbers", ".npz", ".mat", ".db") or is_database(path):
        raise ValueError(f"{path.name} is in a format that is not read: export it as CSV")
    if not path.stat().st_size:
        raise ValueError(f"{path.name} is empty")
    if path.stat().st_size > limit:
        raise _too_large(path, limit)
    return path


def read_blocks(
    path: str | Path, encoding: str | None, limit: int = MAX_STREAMED, block_size: int = 4 * 10**6
) -> Iterator[str]:
    """A text file in blocks of whole lines. A name that ends in .gz is unpacked."""
    path, encoding = checked_file(path, limit), encoding or "utf-8"
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    size = 0
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            while block := file.read(block_size) + file.readline(MAX_WHOLE):
                size += len(block)
                if size > limit or len(block) > MAX_WHOLE:
                    raise _too_large(path, limit if size > limit else MAX_WHOLE)
                if "\0" in block:
                    raise UnicodeError
                # Joined files have a byte-order mark at the start of each part.
                yield block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as UTF-8, or name its encoding, "
            f'such as `encoding="cp1252"` or `encoding="utf-16"`'
        ) from None
    except LookupError:
        raise ValueError(f"there is no text encoding called {encoding!r}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path.name} is not a whole gzip file: {error}") from None


def read_lines(path: str | Path, encoding: str | None, limit: int = MAX_STREAMED) -> Iterator[str]:
    """The lines of a text file, with their ends."""
    for block in read_blocks(path, encoding, limit, 10**4):
        yield from StringIO(block, newline="")


def tidy(text: str) -> str:
    """Text without stray spaces around it, and with one spelling of accents and spaces."""
    return unicodedata.normalize("NFC", text.strip().replace("\N{NO-BREAK SPACE}", " "))


def loosely(label: str) -> str:
    """A label without case or spaces, by which to spot two spellings of one item."""
    return "".join(label.casefold().split())


def one_or_more(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(texts: Iterable[str], most: int = 15) -> str:
    """The first few of a user's texts, for a message."""
    texts = list(texts)
    return ", ".join(map(quoted, texts[:most])) + (", ..." if len(texts) > most else "")


def _too_large(path: Path, limit: int) -> ValueError:
    return ValueError(f"{path.name} holds more than the limit of {limit / 10**6:,.0f} MB")
