"""Write a report on a file of votes, scores, ballots or LETOR rows, on a matrix or on a study.

A notebook does the work. Its cells tagged `report` make the page. What the one tagged `verdict`
shows is printed at once, and an error up to there is the input's fault. A study's report ends
there, since the rest goes by raw shares of votes.
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from secs_core.cli.reader_options import READER_OPTIONS, reader_options
from secs_core.databases import is_database
from secs_core.outputs import Outputs, draft_of
from secs_core.readers.bundled import bundled
from secs_core.readers.datasets import DATASETS
from secs_core.readers.kinds import READERS
from secs_core.readers.pipeline import CHOICES
from secs_core.readers.reading import with_flags
from secs_core.readers.source import MAX_STREAMED, checked_file

NOTEBOOK = "10_your_own_data.ipynb"

SETTINGS: dict[str, dict[str, Any]] = {
    "delta": {"type": float, "help": "the allowed chance of a wrong winner"},
    "tolerances": {"type": float, "nargs": "+", "metavar": "T", "help": "in Borda score"},
    "k": {"type": int, "help": "SECS's sparsity level"},
    "trials": {"type": int, "metavar": "N", "help": "simulated studies behind each figure"},
    "max_duels": {"type": float, "metavar": "N", "help": "the budget of each simulated study"},
    "seed": {"type": int, "metavar": "N"},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="votes, scores, a matrix, ballots, a LETOR file or a study"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("report"), metavar="DIR", help="default: report"
    )
    parser.add_argument("--kind", choices=list(READERS), help="default: by its contents")
    for title, options in (("reading", READER_OPTIONS), ("forecasting the cost", SETTINGS)):
        group = parser.add_argument_group(title)
        for name, details in options.items():
            choices: Any = {"choices": CHOICES[name]} if name in CHOICES else {}
            group.add_argument(f"--{name.replace('_', '-')}", **details | choices)


def run(args: Namespace) -> int:
    # These take seconds to import, which `secs --help` should not wait for.
    import nbformat
    from nbformat.v4 import new_markdown_cell

    from secs_core.cli.batch import NotebookError, has_tag, read_notebook, run_notebook
    from secs_core.cli.pages import notebook_page

    file = Path(args.file).expanduser()
    outputs = Outputs(args.out, "report")
    if args.out.exists() and not args.out.is_dir():
        raise ValueError(f"{args.out} is a file: choose a folder for --out")
    path, is_study = str(file.absolute()), is_database(file)
    if args.file in DATASETS and not file.is_file():
        path = args.file
    elif not is_study:
        checked_file(file, MAX_STREAMED)
    parameters = {name: x for name in SETTINGS if (x := getattr(args, name)) is not None}
    parameters |= {"path": path, "kind": args.kind or "", "options": reader_options(args)}
    parameters |= {"out_dir": ".", "report_dir": str(args.out)}

    notebook = read_notebook(bundled("notebooks") / NOTEBOOK)
    if is_study:
        last = [has_tag(cell, "verdict") for cell in notebook.cells].index(True)
        notebook.cells[last + 1 :] = [cell for cell in notebook.cells if has_tag(cell, "finish")]
    sections = [x for x in notebook.cells if has_tag(x, "report") and x.source.startswith("## ")]
    steps = {
        cell.id: f"[{i}/{len(sections)}] {cell.source.splitlines()[0][3:]}"
        for i, cell in enumerate(sections, 1)
    }
    was_read = False

    def announce(cell: Any, **_: Any) -> None:
        if cell.id in steps and cell.id != sections[0].id:
            _say(steps[cell.id], sys.stderr)

    def show(cell: Any, execute_reply: Any, **_: Any) -> None:
        nonlocal was_read
        if has_tag(cell, "verdict") and execute_reply["content"]["status"] == "ok":
            was_read = True
            _say(cell.outputs[-1].data["text/plain"] + "\n", sys.stdout)

    _say(f"[1/{len(sections)}] Reading {file.name}", sys.stderr)
    with TemporaryDirectory() as sources:
        with draft_of(source := Path(sources, NOTEBOOK)) as draft:
            nbformat.write(notebook, draft)
        try:
            notebook = run_notebook(
                source,
                outputs.scratch / "report.ipynb",
                parameters,
                cwd=str(outputs.scratch),
                on_cell_start=announce,
                on_cell_executed=show,
            )
        except NotebookError as error:
            kind, _, message = error.reason.partition(": ")
            if kind in ("OSError", "PermissionError") or (kind == "ValueError" and not was_read):
                raise ValueError(with_flags(message)) from None
            _say(str(error), sys.stderr)
            return 1
    cells = [cell for cell in notebook.cells if has_tag(cell, "report")]
    notebook.cells = [new_markdown_cell("# Which item is best?"), *cells]
    with draft_of(outputs.scratch / "report.html") as page:
        page.write_text(notebook_page(notebook, code=False), "utf-8")
    for record in outputs.scratch.glob(".*"):  # the notebook's own list of its files
        record.unlink()
    _check_nothing_is_lost(outputs, file)
    outputs.publish()
    _say(f"Report: {args.out / 'report.html'} (its tables are beside it, as CSV)", sys.stdout)
    return 0


def _say(text: str, stream: TextIO) -> None:
    """The stream's reader may leave, as `head` does, without costing the report."""
    with suppress(OSError):
        print(text, file=stream, flush=True)


def _check_nothing_is_lost(outputs: Outputs, file: Path) -> None:
    """A report replaces only an earlier report's files, and never the one that it has read."""
    earlier = outputs.earlier
    for name in sorted(earlier | {new.name for new in outputs.scratch.iterdir()}):
        old = outputs.folder / name
        if old.exists() and (name not in earlier or (file.exists() and file.samefile(old))):
            raise ValueError(f"{old} would be overwritten: choose another --out")
