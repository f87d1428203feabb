"""The parts of the saved notebooks, and marks that run a test on each of them."""

import re

import pytest

from secs_core.cli import batch
from secs_core.cli.course import course, find_notebooks

each_notebook = pytest.mark.parametrize("path", course(), ids=lambda path: path.stem)
HOMEWORK = course()[16]  # it has tests of its own, and neither figures nor solutions
LESSONS = [path for path in course() if path != HOMEWORK]
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

SOLUTION = re.compile(r"<details><summary>Solution</summary>\n\n(.*?)\n\n</details>", re.DOTALL)


def cells(path, kind):
    return [cell for cell in batch.read_notebook(path).cells if cell.cell_type == kind]


def cells_up_to(text, notebook, **parameters):
    """A notebook's code as far as the first cell that holds `text`, with these parameters."""
    [path] = find_notebooks([notebook])
    first, *rest = (cell.source for cell in cells(path, "code"))
    last = [text in source for source in rest].index(True)
    overrides = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    return [first, overrides, *rest[: last + 1]]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def solutions(path):
    folded = SOLUTION.findall(prose(path))
    return ["\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)) for text in folded]


def faults(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
