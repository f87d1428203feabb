import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from commands import SECS, start

import secs_core as sc
from secs_core.cli.main import main
from secs_core.outputs import Outputs
from secs_core.readers.reading import with_flags
from secs_core.report import load_evidence

pytestmark = pytest.mark.slow

LOG = """winner,loser,count
<b>x</b>,$5 or $6,70
$5 or $6,<b>x</b>,30
$5 or $6,=1+1,6
=1+1,$5 or $6,2
"""
QUICK = ["--trials", "2", "--max-duels", "1e5", "--tolerances", "0.1"]


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my {votes}.csv").write_text(LOG)
    return "my {votes}.csv"


def test_a_report_and_then_another_in_its_place(log, tmp_path):
    assert main(["analyse", log, "--fill", "0.5", *QUICK]) == 0
    out = tmp_path / "report"
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x</b>" not in page and "$5 or $6" in page
    assert "may go either way" in page and "Exercises" not in page
    tables = {"ranking", "matrix", "thin_pairs", "sparsity", "votes_needed", "study_history"}
    assert {path.stem for path in out.glob("*.csv")} == tables
    assert {path.stem for path in out.glob("*.png")} == {"ranking", "alpha_curves"}
    assert pd.read_csv(out / "ranking.csv")["item"].tolist() == ["<b>x</b>", "$5 or $6", "'=1+1"]
    matrix = sc.read_matrix(out / "matrix.csv")
    assert matrix.to_frame().equals(sc.read_votes(log, fill=0.5).to_frame())

    assert main(["analyse", "report/matrix.csv", *QUICK]) == 2
    assert main(["analyse", log, "--subset", "<b>x</b>, $5 or $6", *QUICK]) == 0
    assert "is the best item" in (out / "report.html").read_text(encoding="utf-8")
    assert not (out / "sparsity.csv").exists()


def test_the_advised_command_starts_a_study_of_the_same_items(log, tmp_path, capsys):
    assert main(["analyse", log, "--fill", "0.5", "--out", "my report", *QUICK]) == 0
    told = capsys.readouterr()
    assert told.out.startswith("my {votes}.csv was read as a log of votes")
    assert "[5/6] What would a new study cost?" in told.err
    command = shlex.split(next(line for line in told.out.splitlines() if "secs vote" in line))
    with start(*command[1:], "--port", "0", stdout=subprocess.PIPE) as server:
        assert b"3 items" in server.stdout.readline()
        server.kill()
    with sc.Study.open(command[-1]) as study:
        assert set(study.labels) == {"<b>x</b>", "$5 or $6", "=1+1"}
        assert (study.algorithm.tolerance, study.algorithm.delta) == (0.1, 0.1)


def test_a_table_of_scores_is_asked_which_is_better(tmp_path, capsys):
    file = str(Path(__file__).parents[1] / "readers" / "cases" / "scores_per_input.csv")
    command = ["analyse", file, "--out", str(tmp_path), *QUICK]
    assert main(command) == 2
    assert re.search("--better higher.*--better lower", capsys.readouterr().err)
    assert main([*command, "--better", "higher"]) == 0
    assert pd.read_csv(tmp_path / "ranking.csv")["score"].tolist() == [0.9375, 0.4375, 0.125]
    text = re.sub("<.*?>", "", (tmp_path / "report.html").read_text("utf-8"), flags=re.S)
    assert text.index("possible ranks") < text.index("Next:") < text.index("Columns used")
    assert not re.search(r"\bvot(e|ing)", text)


def test_labels_that_have_no_font_or_no_place_on_the_terminal(tmp_path):
    file = Path(__file__).parents[1] / "readers" / "cases" / "long_and_cjk_labels.csv"
    (tmp_path / "v.csv").write_text(file.read_text("utf-8").replace("405B", "Łódź"), "utf-8")
    run = subprocess.run(
        [*SECS, "analyse", "v.csv", *QUICK],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert run.returncode == 0 and b"\\u0141" in run.stdout
    assert re.sub(r"(?m)^\[\d/6\] .*\n", "", run.stderr.decode("cp1252")) == ""
    page = (tmp_path / "report" / "report.html").read_text("utf-8")
    assert "文心一言" in page and not re.search(r"Glyph|Warning|site-packages", page)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--subset auto keeps 2 items"),
        (["--fill", "0.5", "--delta", "2"], "delta must be"),
        (["--out", "my {votes}.csv"], "is a file"),
    ],
)
def test_bad_input_gets_a_plain_message_and_writes_nothing(
    log, tmp_path, capsys, arguments, message
):
    assert main(["analyse", log, *arguments]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == [log]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fill": "0.3"}, "use --fill 0.5 or --fill bradley-terry"),
        ({"unranked": "last"}, "--unranked does not apply to a log of votes"),
    ],
)
def test_a_readers_message_names_the_flags(log, options, message):
    with pytest.raises(ValueError) as error:
        load_evidence(log, "", options)
    assert message in with_flags(str(error.value))


def test_other_files_in_the_folder_are_safe(log, tmp_path, capsys):
    (tmp_path / "ranking.csv").write_text("mine")
    assert main(["analyse", log, "--fill", "0.5", "--out", ".", *QUICK]) == 2
    assert "ranking.csv would be overwritten" in capsys.readouterr().err
    assert (tmp_path / "ranking.csv").read_text() == "mine"


def test_a_studys_report_is_its_verdict(tmp_path, capsys):
    out = tmp_path / "out"
    result = sc.Study(["b", "<i>a"], path=tmp_path / "s.db", seed=0).run(min)
    before = (tmp_path / "s.db").read_bytes()
    assert main(["analyse", str(tmp_path / "s.db"), "--out", str(out)]) == 0
    assert capsys.readouterr().out.replace("\n", " ").startswith(result.summary)
    page = (out / "report.html").read_text("utf-8")
    assert "is the best item" in page and "<i>a" not in page and "new study cost" not in page
    assert (tmp_path / "s.db").read_bytes() == before


def test_ctrl_c_midway_leaves_the_last_report(log, tmp_path):
    earlier = Outputs(tmp_path / "report", "report")
    for name in "report.html", "ranking.csv":
        (earlier.scratch / name).write_text("earlier")
    earlier.publish()
    with start("analyse", log, "--fill", "0.5", stderr=subprocess.PIPE) as run:
        next(line for line in run.stderr if line.startswith(b"[3/6]"))
        run.send_signal(signal.SIGINT)
        assert run.wait(120) == 130
    assert [file.read_text() for file in (tmp_path / "report").glob("[!.]*")] == ["earlier"] * 2
