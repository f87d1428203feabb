"""`secs reproduce` and `secs lab`, mostly on a toy course of two notebooks."""

import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import nbformat
import psutil
import pytest
from commands import SECS, start

from secs_core.cli import course
from secs_core.cli.main import main

pytestmark = pytest.mark.slow

WRITE = """
from pathlib import Path
Path(out_dir).mkdir(exist_ok=True)
Path(out_dir, "seen.txt").write_text(repr((trials, 1 / size)))
"""


@pytest.fixture
def toys(make_notebook, tmp_path, monkeypatch):
    folder, quick = tmp_path / "shipped", {"trials": 2, "size": 2}
    parameters = 'out_dir = ""\ntrials = 75  # runs\nsize = 1'
    first = make_notebook(parameters, WRITE, name="01_first", quick=quick, folder=folder)
    second = make_notebook('out_dir = ""', "print('two')", name="02_second", folder=folder)
    notebook = nbformat.read(first, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("[On](02_second.ipynb)"))
    nbformat.write(notebook, first)
    monkeypatch.setattr(course, "bundled", lambda name: folder)
    monkeypatch.chdir(tmp_path)
    return first, second


def eventually(check):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with suppress(OSError):
            if answer := check():
                return answer
        time.sleep(0.1)
    pytest.fail("waited in vain")


def test_reproduce_runs_everything_and_an_override_beats_quick(toys, tmp_path):
    assert main(["reproduce", "--quick", "-p", "trials", "9"]) == 0
    results = tmp_path / "results"
    assert (results / "01_first" / "seen.txt").read_text() == "(9, 0.5)"
    assert nbformat.read(results / "02_second.ipynb", 4).cells[-1].outputs[0].text == "two\n"
    assert main(["reproduce", "first"]) == 0
    assert (results / "01_first" / "seen.txt").read_text() == "(75, 1.0)"


def test_one_notebook_runs_and_the_pages_still_link_up(toys, tmp_path):
    assert main(["reproduce", "1", "--out", "my out", "--html"]) == 0
    assert not (tmp_path / "my out" / "02_second.ipynb").exists()
    site = {page.name: page.read_text("utf-8") for page in (tmp_path / "my out/html").iterdir()}
    links = {link for html in site.values() for link in re.findall(r'href="([^"#]+)', html)}
    assert links == set(site) == {"index.html", "01_first.html", "02_second.html"}
    assert '<a href="02_second.html">On</a>' in site["01_first.html"]


def test_a_failure_names_its_cell_and_spares_the_others(toys, tmp_path, capsys):
    assert main(["reproduce", "-p", "size", "0", "--jobs", "1"]) == 1
    told = capsys.readouterr().err
    assert "01_first failed in cell In [3]" in told and "1 / size" in told
    assert "ZeroDivisionError" in told and told.endswith("Failed: 01_first\n")
    assert (tmp_path / "results" / "02_second.ipynb").exists()


def test_a_claim_that_fails_is_told_and_the_files_are_written(toys, tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("SECS_STRICT_CLAIMS", raising=False)
    check = "from secs_core import lessons\nwith lessons.claim('It is 1'):\n    assert size == 1"
    notebook = nbformat.read(toys[0], 4)
    notebook.cells.append(nbformat.v4.new_code_cell(check, metadata={"tags": ["finish"]}))
    nbformat.write(notebook, toys[0])
    assert main(["reproduce", "1", "-p", "size", "2"]) == 0
    told = capsys.readouterr().err
    assert "01_first: This run does not bear out a claim of the text: It is 1.\n" in told
    assert (tmp_path / "results" / "01_first" / "seen.txt").read_text() == "(75, 0.5)"


def test_a_failure_leaves_the_last_results_and_a_success_keeps_other_files(toys, tmp_path):
    results = tmp_path / "results"
    (results / "01_first").mkdir(parents=True)
    (results / "01_first" / "mine.txt").write_text("mine")
    (results / "01_first.ipynb").touch()  # as a full disk leaves it
    assert main(["reproduce", "1"]) == 0
    executed = (results / "01_first.ipynb").read_text()
    assert "results/01_first" in executed and "secs-" not in executed.replace("secs-core", "")
    assert main(["reproduce", "1", "-p", "size", "0"]) == 1
    assert (results / "01_first.ipynb").read_text() == executed
    assert "ZeroDivisionError" in (results / "01_first.failed.ipynb").read_text()
    assert main(["reproduce", "1"]) == 0
    assert not (results / "01_first.failed.ipynb").exists()
    assert (results / "01_first" / "mine.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p trails 5", "Did you mean 'trials'"),
        ("second -p trials 5", "not a parameter of 02_second"),
        ("-p trials many", "takes a value like 75"),
        ("-p out_dir x", "--out"),
        ("third", "names no notebook"),
        ("--jobs 0", "--jobs"),
        ("--out shipped", "would be overwritten"),
        ("--out shipped/01_first.ipynb", "01_first.ipynb"),
    ],
)
def test_bad_input_stops_before_anything_runs(toys, tmp_path, capsys, arguments, message):
    before = {file: file.read_bytes() for file in toys}
    assert main(["reproduce", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {f: f.read_bytes() for f in tmp_path.rglob("*") if f.is_file()} == before


def test_an_unknown_option_is_an_error(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["reproduce", "--trials", "5"])
    assert "unrecognized arguments: --trials" in capsys.readouterr().err


def test_list_shows_the_parameters(toys, capsys):
    assert main(["reproduce", "1", "--list"]) == 0
    assert "trials = 75  # runs" in capsys.readouterr().out


@pytest.mark.parametrize("how, status", [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_ctrl_c_or_a_kill_ends_the_kernel_and_leaves_the_last_results(
    make_notebook, tmp_path, how, status
):
    (earlier := tmp_path / "results" / "01_toy").mkdir(parents=True)
    (earlier / "seen.txt").write_text("earlier")
    hang = "import os\nPath('pid').write_text(str(os.getpid()))\nwhile True: pass"
    path = make_notebook('out_dir = ""\ntrials = 1\nsize = 1', WRITE, hang)
    with start("reproduce", path, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        try:
            kernel = psutil.Process(int(eventually((tmp_path / "pid").read_text)))
            run.send_signal(how)
            assert run.wait(120) == status
        finally:
            run.kill()
    assert eventually(lambda: not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE)
    assert [file.read_text() for file in earlier.iterdir()] == ["earlier"]


def test_neither_command_overwrites_a_users_edits(toys, tmp_path, capsys):
    assert main(["lab", "mine", "--copy-only"]) == 0
    edited, deleted = tmp_path / "mine" / "01_first.ipynb", tmp_path / "mine" / "02_second.ipynb"
    edited.write_text(edits := edited.read_text().replace("75", "76"))
    deleted.unlink()
    assert main(["lab", "mine", "--copy-only"]) == 0
    assert "copied 1, kept 1" in capsys.readouterr().out
    assert main(["reproduce", "--out", "mine"]) == 2
    assert edited.read_text() == edits and deleted.read_bytes() == toys[1].read_bytes()


def test_lab_serves_the_copies(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "--no-browser", "--ip=127.0.0.1", "--port", str(port), "--port-retries=0"
    home = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA")}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        [*SECS, "lab", tmp_path / "my course", *options],
        env={**os.environ, **home, "JUPYTER_TOKEN": "test"},
        stdin=subprocess.DEVNULL,
    ) as server:
        try:
            url = f"http://127.0.0.1:{port}/api/contents?token=test"
            listing = json.load(eventually(lambda: server.poll() or direct.open(url)))
        finally:
            server.terminate()
    names = sorted(file["name"] for file in listing["content"])
    assert names == [path.name for path in course.course()]
