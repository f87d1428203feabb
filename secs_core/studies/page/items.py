"""What is voted on: the images in a folder, or the lines of a text file."""

import warnings
from pathlib import Path

from secs_core.maths.matrix import MAX_ARMS
from secs_core.readers.source import file_type, quoted, read_lines, tidy
from secs_core.studies.pictures import SUFFIXES

MAX_TEXT, MAX_IMAGE = 10**7, 10**8
TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")

Items = dict[str, Path | None]  # each label's image; a text is its own label


def read_items(source: Path, encoding: str | None = None) -> Items:
    if not source.exists():
        raise FileNotFoundError(f"there is no folder or file {source}")
    items = _images(source) if source.is_dir() else _texts(source, encoding)
    if not 2 <= len(items) <= MAX_ARMS:
        kind = f"pictures ({', '.join(SUFFIXES)})" if source.is_dir() else "lines of text"
        raise ValueError(f"{source} must hold from 2 to {MAX_ARMS:,} {kind}, not {len(items):,}")
    return items


def _images(folder: Path) -> Items:
    files = sorted(p for p in folder.iterdir() if not p.is_dir() and not p.name.startswith("."))
    images: dict[str, Path] = {}
    for path in (path for path in files if path.suffix.lower() in SUFFIXES):
        if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
            raise ValueError(
                f"{path.name} is a link to no file in its folder. Put a copy there instead"
            )
        if not 0 < path.stat().st_size <= MAX_IMAGE:
            raise ValueError(f"{path} is empty, or over the limit of {MAX_IMAGE // 10**6} MB")
        if (twin := images.setdefault(tidy(path.name), path)) != path:
            raise ValueError(f"the names {twin.name!a} and {path.name!a} look alike: rename one")
    if others := sorted(set(files) - set(images.values())):
        warnings.warn(
            f"left out {len(others):,} file(s) of types that are not taken as pictures: "
            + ", ".join(quoted(path.name) for path in others[:5]),
            stacklevel=2,
        )
    return dict(images)


def _texts(file: Path, encoding: str | None) -> Items:
    if file_type(file) in TABLES:
        raise ValueError(
            f"{file.name} is a table, whose header or other columns could pass for items. "
            "Save the items as a .txt file, one to a line"
        )
    first_seen: dict[str, int] = {}
    for number, line in enumerate(read_lines(file, encoding, MAX_TEXT), 1):
        if (text := tidy(line)) and first_seen.setdefault(text, number) != number:
            raise ValueError(
                f"lines {first_seen[text]} and {number} of {file.name} are both {quoted(text)}"
            )
    return dict.fromkeys(first_seen)
