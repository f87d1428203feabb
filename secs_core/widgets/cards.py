"""How the voting booth shows an item: as a text or an image, in a box."""

import math
import warnings
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from secs_core.readers.source import quoted
from secs_core.studies.pictures import SUFFIXES, prepare_picture

_BOX = (
    "flex: 1; min-width: 0; overflow: auto; padding: 12px; border: 1px solid #999; "
    "border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere"
)
_LOWEST, _HIGHEST, _IMAGE_HEIGHT = 5, 26, 18  # em
_LINE_LENGTH, _LINE_HEIGHT = 45, 1.5


def cards(labels: tuple[str, ...], show: Mapping[Any, object] | None) -> dict[str, str]:
    """The HTML for each label. All have one height, so the buttons below them stay put."""
    contents: dict[str, object] = {label: label for label in labels}
    if show is not None:
        contents = {str(label): content for label, content in show.items()}
    for label in labels:
        if label not in contents:
            raise ValueError(f"show has nothing for the item {label!r}")
    if extra := [quoted(label) for label in contents if label not in labels]:
        warnings.warn(
            f"show has {', '.join(extra[:5])}, which the study lacks and will never ask about. "
            "To add an item, start a new study with this one as its history",
            stacklevel=3,
        )
    shown = [contents[label] for label in labels]
    if file_names := [x for x in shown if isinstance(x, str) and _is_picture(x)]:
        warnings.warn(
            f"{quoted(file_names[0])} is shown as text. To show that image, give its Path in show",
            stacklevel=3,
        )
    height = min(_HIGHEST, max(_LOWEST, *map(_height, shown)))
    box = f'<div class="secs-card" style="{_BOX}; height: {height}em">'
    return {label: f"{box}{_html(contents[label])}</div>" for label in labels}


def _height(content: object) -> float:
    if not isinstance(content, str):
        return _IMAGE_HEIGHT
    lines = sum(math.ceil(len(line) / _LINE_LENGTH) or 1 for line in content.splitlines())
    return 2 + _LINE_HEIGHT * lines


def _html(content: object) -> str:
    if isinstance(content, str):
        return escape(content)
    if isinstance(content, Path):
        if not _is_picture(content.name):
            raise ValueError(f"{content} is not an image file. To show a text, give the text.")
        return _image(content.read_bytes(), str(content))
    if isinstance(content, bytes):
        return _image(content, "what show gives as bytes")
    raise TypeError(f"show takes a text, an image's Path or its bytes, not {content!r}")


def _is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _image(data: bytes, name: str) -> str:
    # On white, or a dark logo with a clear background would vanish in the dark theme.
    return (
        f'<img src="{prepare_picture(data, name).screen.uri}" alt="an item to judge" '
        'style="display: block; width: 100%; height: 100%; object-fit: scale-down; '
        'background: white">'
    )
