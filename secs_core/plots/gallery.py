"""Show a notebook's figures and tables, and write them to files in a batch run."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from secs_core.markup import table_html, untypeset
from secs_core.outputs import Outputs, draft_of
from secs_core.plots.latex import latex_table
from secs_core.plots.style import to_png, use_theme
from secs_core.readers.spreadsheet import write_csv


def show(forms: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    """Display an output, given by MIME type. Outside Jupyter, print its plain text."""
    if get_ipython():
        display(forms, metadata=metadata, raw=True)
    else:
        print(forms["text/plain"])


def show_png(png: bytes, alt: object) -> None:
    """Display a picture, with its description for a reader who cannot see it."""
    picture = {"image/png": b64encode(png).decode(), "text/plain": f"<figure: {alt}>"}
    show(picture, {"image/png": {"alt": str(alt)}})


class Gallery:
    """Where a notebook's results go: always to the page, and to `folder` if one is given.

    Making one also applies the project's style. Without a `name`, each file is written at once.
    With one, they all appear at `finish`, in place of those of the last run of that name.
    """

    def __init__(self, folder: str | Path | None = None, name: str | None = None) -> None:
        use_theme()
        self.caption = ""  # shown under every figure
        self._folder = Path(str(folder)).absolute() if folder else None
        self._outputs = Outputs(self._folder, name) if self._folder and name else None
        self._finished = False
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)

    def write(self, file: str, writer: Callable[[Path], object]) -> None:
        """Have `writer` make a file for the folder, if there is one."""
        if folder := self._outputs.scratch if self._outputs else self._folder:
            with draft_of(folder / file) as draft:
                writer(draft)
            if self._finished:  # a cell was run again
                self.finish()

    def finish(self) -> None:
        """Put this run's files in the folder, all together."""
        if self._outputs:
            self._outputs.publish()
            self._finished = True

    def figure(self, figure: Figure, name: str) -> None:
        """Show a figure, and write `name`.png and `name`.pdf."""
        if layout := figure.get_layout_engine():  # or each of three saves would work it out again
            layout.execute(figure)
            figure.set_layout_engine("none")
        self.write(f"{name}.png", partial(figure.savefig, dpi=160))
        self.write(f"{name}.pdf", figure.savefig)
        show_png(to_png(figure), figure.get_label() or name.replace("_", " "))
        if self.caption:
            html = untypeset(f"<small>{escape(self.caption)}</small>")
            show({"text/html": html, "text/plain": self.caption})

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        digits: int = 4,
        rows: int = 60,
        shown: pd.DataFrame | None = None,
    ) -> None:
        """Show up to `rows` rows to `digits` significant digits, and write .csv and .tex files.

        The page can have another form of the table, `shown`, in its place.
        """

        def rounded(x: float) -> str:
            return f"{x:,.0f}" if abs(x) >= 10 ** (digits - 1) else f"{x:.{digits}g}"

        self.write(f"{name}.csv", partial(write_csv, table))
        self.write(
            f"{name}.tex", lambda path: path.write_text(latex_table(table, rounded), "utf-8")
        )
        layout: dict[str, Any] = {"float_format": rounded, "max_rows": rows, "na_rep": "–"}
        shown = table if shown is None else shown
        show({"text/html": table_html(shown, **layout), "text/plain": shown.to_string(**layout)})
