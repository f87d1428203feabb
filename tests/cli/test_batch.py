import json
import sys

import pytest

from secs_core.cli.batch import NotebookError, default_parameters, run_notebook


def test_parameters_are_read_without_running_anything(make_notebook):
    path = make_notebook('ns = [1, 2]  # sizes\nname = "a # b"  # text\nt0 = -1e-3', "1 / 0")
    assert default_parameters(path) == {"ns": [1, 2], "name": "a # b", "t0": -0.001}


def test_a_misspelt_parameter_runs_nothing(make_notebook, tmp_path):
    with pytest.raises(ValueError, match=r"'trails' is not a parameter.*Did you mean 'trials'"):
        run_notebook(make_notebook("trials = 1"), tmp_path / "out.ipynb", {"trails": 2})
    assert not (tmp_path / "out.ipynb").exists()


@pytest.mark.slow
def test_runs_in_this_interpreter_tuned_with_text_and_paths_untouched(
    make_notebook, tmp_path, monkeypatch
):
    foreign = tmp_path / "kernels" / "python3" / "kernel.json"
    foreign.parent.mkdir(parents=True)
    foreign.write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.delenv("PYTHONPATH", raising=False)  # or tests/startup would tune the kernel
    tuning = "print('gc' in dir(), __import__('gc').get_threshold()[0])"
    path = make_notebook('text = ""', tuning, "import sys\nprint(sys.executable)\nprint(text)")
    text, output = "\"é\" \\n {x} '$y'", tmp_path / "a {b} é" / "out.ipynb"
    executed = run_notebook(path, output, {"text": text})
    assert executed.cells[-1].outputs[0].text == f"{sys.executable}\n{text}\n"
    assert executed.cells[-2].outputs[0].text == "False 100000\n"
    assert output.exists()


@pytest.mark.slow
def test_a_dead_kernel_names_its_cell(make_notebook, tmp_path):
    path = make_notebook("a = 1", "import os; os._exit(1)", "print(a)")
    with pytest.raises(NotebookError, match=r"In \[2\]:\n.*os._exit.*\nthe kernel died"):
        run_notebook(path, tmp_path / "out.ipynb", {})
