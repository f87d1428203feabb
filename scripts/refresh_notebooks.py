"""Rerun notebooks at their defaults and save the outputs in place: all, or those named.

Nothing that varies between runs is kept, so an unchanged notebook gives an unchanged file.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from secs_core.cli.batch import NotebookError, default_parameters, run_notebook
from secs_core.cli.course import course, find_notebooks, side_by_side
from secs_core.cli.pages import WIDGET
from secs_core.lessons.settings import DEFAULTS

KEPT = "tags", "quick", "jupyter", "jp-MarkdownHeadingCollapsed"  # the last two fold cells
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def cleaned(notebook: NotebookNode) -> NotebookNode:
    """The notebook without timestamps, widget state or papermill's records."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        kept = {key: cell.metadata[key] for key in KEPT if key in cell.metadata}
        cell.metadata = {key: value for key, value in kept.items() if value != []}
        for output in cell.get("outputs", []):
            if WIDGET in output.get("data", {}):
                output.data[WIDGET]["model_id"] = "0" * 32
    return notebook


def refresh(path: Path) -> str | None:
    """Refresh one file. If a cell fails, leave the file alone and return what went wrong."""
    with TemporaryDirectory() as scratch:
        try:
            executed = run_notebook(path, Path(scratch) / path.name, {})
        except NotebookError as error:
            return str(error)
    nbformat.write(cleaned(executed), path)
    print(f"refreshed {path.name}", flush=True)
    return None


def record_defaults(notebooks: list[Path]) -> None:
    """Tell the library which values the texts of these notebooks describe."""
    if shipped := {path.stem: default_parameters(path) for path in notebooks if path in course()}:
        every = json.loads(DEFAULTS.read_text("utf-8")) | shipped
        lines = [f'"{name}": {json.dumps(every[name])}' for name in sorted(every)]
        DEFAULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    os.environ["SECS_STRICT_CLAIMS"] = "1"  # never save outputs that contradict their text
    chosen = find_notebooks(sys.argv[1:])
    record_defaults(chosen)
    failures = side_by_side(refresh, chosen)
    sys.exit("\n\n".join(filter(None, failures)) or 0)
