"""Each lesson runs with other parameters, and then each of its solutions runs alone.

nbval has already run and drawn each one in a kernel. So these runs share this process, which
spares the imports, and their figures are laid out but not painted.
"""

import io
import os
import shutil
import subprocess
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path

import matplotlib as mpl
import pytest
from course_text import LESSONS, cells, each_lesson, faults, solutions
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure

from secs_core.cli import batch
from secs_core.readers.bundled import bundled

pytestmark = pytest.mark.slow


@pytest.fixture
def unpainted(monkeypatch):
    def savefig(figure, target, **_):
        if isinstance(target, Path):
            target.touch()

    monkeypatch.setattr(Figure, "savefig", savefig)
    with mpl.rc_context():
        yield


def other_parameters(path, own_table):
    defaults, values = batch.default_parameters(path), batch.quick_parameters(path)
    values |= {"out_dir": "my results", "seed": 1}
    if "dataset" in defaults:
        values["dataset"] = own_table
    for name in defaults.keys() & {"datasets", "tables"}:
        values[name] = [*values.get(name, []), own_table]
    if "families" in defaults:
        values |= {"families": ["P1"], "algorithms": ["br", "SECS"]}
    if "max_rounds" in defaults:
        values |= {"constant": 6, "max_rounds": 3000}
    # papermill's -p delivers a list as text.
    return {name: str(x) if isinstance(x, list) else x for name, x in values.items()}


@each_lesson
def test_runs_with_its_solutions(path, tmp_path, tmp_path_factory, monkeypatch, shell, unpainted):
    own = shutil.copy(bundled("data") / "tshirts.csv", tmp_path_factory.mktemp("own") / "my $x.csv")
    values = other_parameters(path, str(own))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECS_STRICT_CLAIMS", "1")

    with capture_output() as output, warnings.catch_warnings(record=True) as warned:
        for cell in cells(path, "code"):
            shell.run_cell(cell.source).raise_error()
            if batch.has_tag(cell, "parameters"):
                shell.user_ns.update(values)
        for code in solutions(path):
            with redirect_stdout(io.StringIO()) as printed:
                exec(code, dict(shell.user_ns))  # a copy, so that no solution can lean on another
            assert printed.getvalue().strip(), "this solution prints nothing"

    assert [str(warning.message) for warning in warned] == [] and output.stderr == ""
    text = output.stdout + "".join(o.data.get("text/plain", "") for o in output.outputs)
    if "max_rounds" in values:
        assert "Cut off at max_rounds = 3,000" in text
    # Notebook 10's text suits any data.
    assert ("seed = 1 (default 0)" in text) == (path.stem != "10_your_own_data")

    [folder] = tmp_path.iterdir()
    pngs, pdfs = ({file.stem for file in folder.glob(f"*.{kind}")} for kind in ("png", "pdf"))
    assert folder.name == "my results" and any(folder.iterdir())
    assert pngs == pdfs and bool(pngs) == ("gallery.figure(" in path.read_text("utf-8"))


def test_a_lesson_runs_under_plain_papermill_and_writes_real_figures(tmp_path):
    options = "-p", "trials", "3", "-p", "ns", "[10, 20]", "-p", "out_dir", "my results"
    subprocess.run(
        [sys.executable, "-m", "papermill", LESSONS[6], "out.ipynb", *options],
        cwd=tmp_path,
        env=os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"},
        check=True,
    )
    assert faults(batch.read_notebook(tmp_path / "out.ipynb")) == []
    assert "ns = [10, 20] (default" in (tmp_path / "out.ipynb").read_text("utf-8")
    [pdf] = (tmp_path / "my results").glob("figure_3*.pdf")
    assert pdf.read_bytes().startswith(b"%PDF")
    assert pdf.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
