"""One colour-blind-safe style for every figure."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain, count, cycle
from typing import Any

import seaborn as sns
from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine

from secs_core.algorithms.catalogue import SHIPPED
from secs_core.markup import short_labels

PALETTE = sns.color_palette("colorblind").as_hex()
BLUE, AMBER, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = PALETTE
INK, WINE = "#222222", "#882255"

# Arms, in colours that no algorithm has: the Borda winner, and the rival in focus, which is
# the runner-up unless the reader picks another. All other arms are grey.
WINNER, RIVAL = AMBER, SKY
# A legend's name and the colour for first place, second place, and all the rest.
ROLES = (("Borda winner", WINNER), ("runner-up", RIVAL), ("the others", GREY))

# Keyed by an algorithm's `name`. Markers repeat the distinction for print in grey.
COLOURS = {
    "BR": BLUE,
    "SECS": RED,
    "TopTwo": PURPLE,
    "Betting": GREEN,
    "Ranking": "#117733",
    "Two-stage": WINE,
    "Limit": INK,
}
MARKERS = {
    "BR": "o",
    "SECS": "s",
    "TopTwo": "^",
    "Betting": "D",
    "Ranking": "8",
    "Two-stage": "v",
    "Limit": "_",
}
# For all other algorithms. Seven colours and eight markers give 56 pairs.
SPARE_COLOURS = ("#332288", BROWN, "#00a5b5", PINK, "#555555", "#997700", WINE)
SPARE_MARKERS = "PX*h<>pd"
# What tells apart the first, second and later settings of one algorithm in a figure.
NAMESAKES: tuple[dict[str, Any], ...] = (
    {"linestyle": "-"},
    {"linestyle": "--", "markerfacecolor": "white"},
    {"linestyle": ":", "fillstyle": "left", "markerfacecoloralt": "white"},
    {"linestyle": "-.", "fillstyle": "bottom", "markerfacecoloralt": "white"},
)
# Matplotlib's default is Type 3, which many venues refuse.
TRUETYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}

# For probabilities, centred on 1/2: blue where the row wins.
HEAT = "vlag_r"
LONGEST_LABEL = 28


def use_theme() -> None:
    """Give all later figures the project's style."""
    sns.set_theme(
        context="notebook",
        style="whitegrid",
        palette=PALETTE,
        font="DejaVu Sans",
        font_scale=0.85,
        rc={"grid.color": "#e6e6e6", "axes.spines.top": False, "axes.spines.right": False}
        | TRUETYPE,
    )


def algorithm_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each of the algorithms in one figure, whatever names follow it."""
    baselines = [name for name in SHIPPED if name not in COLOURS][::-1]
    styles, taken = {}, set()
    for name in dict.fromkeys(names):
        if name in COLOURS:
            styles[name] = {"color": COLOURS[name], "marker": MARKERS[name]}
            continue
        # A baseline keeps its place from figure to figure. The rest count from the other end.
        usual = [baselines.index(name)] if name in baselines else []
        places = chain(usual, reversed(range(len(SPARE_COLOURS))), count())
        taken.add(place := next(place for place in places if place not in taken))
        colour, marker = (spare[place % len(spare)] for spare in (SPARE_COLOURS, SPARE_MARKERS))
        styles[name] = {"color": colour, "marker": marker}
    return styles


def label_styles(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A line's style for each label. Its first word names the algorithm, as in "SECS, k = 1"."""
    names = {label: re.split(r"[\s(,]", str(label))[0] for label in labels}
    by_name = algorithm_styles(names.values())
    variants = {name: cycle(NAMESAKES) for name in by_name}
    return {label: by_name[name] | next(variants[name]) for label, name in names.items()}


class _PublishableFigure(Figure):
    def savefig(self, *args: Any, **options: Any) -> None:
        # fontTools complains of the dates in Matplotlib's own maths fonts.
        log = logging.getLogger("fontTools.ttLib.tables._h_e_a_d")
        was_disabled, log.disabled = log.disabled, True
        try:
            with rc_context(TRUETYPE):
                super().savefig(*args, **options)
        finally:
            log.disabled = was_disabled


def new_figure(
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (7, 4),
    *,
    alt: str = "",
    **shared: Any,
) -> tuple[Figure, Any]:
    """A figure and its axes, unknown to pyplot, so that nothing shows twice or lingers.

    `alt` describes it to a reader who cannot see it, and is kept as the figure's label.
    """
    figure = _PublishableFigure(figsize=size, layout=ConstrainedLayoutEngine(w_pad=0.08))
    figure.set_label(alt)
    return figure, figure.subplots(rows, columns, **shared)


def has_font(text: str) -> bool:
    """Whether the fonts in use can draw every character."""
    fonts = [get_font(findfont(FontProperties(family=[name]))) for name in rcParams["font.family"]]
    return all(c == "\n" or any(font.get_char_index(ord(c)) for font in fonts) for c in text)


def literal(label: object) -> str:
    """A user's text for matplotlib, which would typeset what lies between two dollar signs.

    A character that has no font is given by its Unicode number, in place of an empty box.
    """
    text = str(label).replace("$", r"\$")
    return text if has_font(text) else "".join(c if has_font(c) else f"<{ord(c):X}>" for c in text)


def short_label(label: str, among: Sequence[str] = ()) -> str:
    """A label that fits a legend or a tick, stays text, and differs from those it is `among`."""
    # A character's number takes the room of six letters.
    width = max(5, LONGEST_LABEL - 5 * sum(not has_font(c) for c in label[:LONGEST_LABEL]))
    return literal(short_labels(among if label in among else [label], width)[label])


def to_png(figure: Figure, dpi: int = 96) -> bytes:
    """The figure as a PNG file's bytes."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi, metadata={"Software": None})
    return buffer.getvalue()


def panel_grid(count: int, columns: int, height: float, alt: str = "") -> tuple[Figure, Any]:
    """A figure with `count` panels, in rows of `columns`."""
    if count == 0:
        raise ValueError("there is nothing to draw: give at least one table")
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    size = (8 if columns == 1 else 10.5), height * rows + 0.4
    figure, panels = new_figure(rows, columns, size, alt=alt, squeeze=False)
    for spare in panels.flat[count:]:
        spare.remove()
    return figure, panels.flat[:count]


def one_legend(figure: Figure) -> None:
    """One key for all the panels, below them."""
    keys: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        keys |= dict(zip(labels, handles, strict=True))
    names = sorted(keys, key=lambda label: not label.startswith(("BR", "SECS")))
    handles = [keys[name] for name in names]
    columns = min(4, max(1, int(12 * figure.get_figwidth()) // (5 + max(map(len, names)))))
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)
