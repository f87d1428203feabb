"""The little HTML with which results show themselves in a notebook."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd


def untypeset(html: str, style: str = "") -> str:
    """A block in which MathJax 2 and 3 leave a label with dollar signs alone."""
    attribute = f' style="{style}"' if style else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"{attribute}>{html}</div>'


def table_html(table: pd.DataFrame, caption: str = "", **layout: Any) -> str:
    """A table under a caption. `layout` goes to `DataFrame.to_html`."""
    return untypeset((f"<p>{escape(caption)}</p>" if caption else "") + table.to_html(**layout))


def verdict_html(lines: Sequence[str]) -> str:
    """Lines of text, the first in bold."""
    verdict, *details = map(escape, lines)
    return untypeset(f"<b>{verdict}</b><br>{'<br>'.join(details)}")


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best} to {worst}"


def short_labels(labels: Sequence[str], width: int) -> dict[str, str]:
    """Each label in about `width` characters, cut so that it still differs from the others."""
    ordered, half, names = sorted(labels), width // 2, {}
    for rank, label in enumerate(ordered):
        neighbours = ordered[max(0, rank - 1) : rank] + ordered[rank + 1 : rank + 2]
        shared = max((_shared_start(label, other) for other in neighbours), default=0)
        if len(label) <= width:
            names[label] = label
        elif shared < width - 1:
            names[label] = label[: width - 1] + "…"
        else:
            start = max(half, min(shared - half // 2, len(label) - half))
            more = "…" if start + half < len(label) else ""
            names[label] = f"{label[:half]}…{label[start : start + half]}{more}"
    times = Counter(names.values())
    return {
        label: names[label] + (f" (item {arm})" if times[names[label]] > 1 else "")
        for arm, label in enumerate(labels)
    }


def quoted_names(labels: Sequence[str]) -> dict[str, str]:
    """Each label in quotation marks, short enough for a sentence and unlike the others."""
    return {label: repr(name) for label, name in short_labels(labels, 80).items()}


def _shared_start(a: str, b: str) -> int:
    """How many characters the two have in common before they first differ."""
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
