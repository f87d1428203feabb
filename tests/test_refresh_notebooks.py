import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[1] / "scripts" / "refresh_notebooks.py"


def test_refreshing_twice_gives_the_same_clean_file_and_a_failure_changes_nothing(make_notebook):
    good = make_notebook(
        "a = 1", "print(a)\nimport ipywidgets\nipywidgets.Button()", quick={"a": 0}
    )
    bad = make_notebook("a = 1", "a / 0", name="02_bad")
    untouched = bad.read_bytes()
    run = subprocess.run([sys.executable, SCRIPT, good, bad], capture_output=True, text=True)
    assert run.returncode == 1 and "02_bad failed in cell In [2]" in run.stderr
    assert bad.read_bytes() == untouched

    notebook, once = nbformat.read(good, 4), good.read_bytes()
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    parameters = {"tags": ["parameters"], "quick": {"a": 0}}
    assert [cell.metadata for cell in notebook.cells] == [{}, parameters, {}]
    assert notebook.cells[2].outputs[0].text == "1\n"
    assert runpy.run_path(str(SCRIPT))["refresh"](good) is None
    assert good.read_bytes() == once
