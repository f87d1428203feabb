import errno
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from secs_core.outputs import Outputs, draft_of


def contents(folder):
    return {x.name: x.read_text() for x in folder.iterdir() if not x.name.startswith(".")}


def run(folder, name="run", **files):
    outputs = Outputs(folder, name)
    for file, text in files.items():
        (outputs.scratch / file).write_text(text)
    return outputs


def test_a_run_replaces_its_own_last_files_and_no_others(tmp_path):
    run(tmp_path, a="1", b="1").publish()
    run(tmp_path, "other", c="1").publish()
    (tmp_path / "mine").write_text("mine")
    second = run(tmp_path, a="2")
    assert contents(tmp_path)["a"] == "1"
    second.publish()
    assert contents(tmp_path) == {"a": "2", "c": "1", "mine": "mine"}


def test_of_two_runs_at_once_the_later_to_finish_replaces_the_other(tmp_path):
    first, second = run(tmp_path, a="1", b="1"), run(tmp_path, a="2", c="2")
    first.publish()
    second.publish()
    assert contents(tmp_path) == {"a": "2", "c": "2"}


def test_a_users_hidden_folder_is_left_alone(tmp_path):
    (tmp_path / ".thesis.draft").mkdir()
    (tmp_path / ".thesis.draft" / "chapter").write_text("mine")
    run(tmp_path, "thesis", a="1").publish()
    assert contents(tmp_path / ".thesis.draft") == {"chapter": "mine"}


def test_a_full_disk_is_named_and_costs_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run(tmp_path, a="1").publish()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=f"cannot write {tmp_path / 'a'}: No space left"):
        run(tmp_path, a="2").publish()
    with pytest.raises(OSError, match="cannot write"), draft_of(tmp_path / "a") as draft:
        full(draft.write_text("half"))
    assert contents(tmp_path) == {"a": "1"} and len(list(tmp_path.iterdir())) == 2  # and the list


def test_a_denied_rename_is_named_and_the_next_run_clears_up(tmp_path, monkeypatch):
    def replace(source, target, real=os.replace):
        if target.name == "b":
            raise PermissionError(errno.EACCES, "Permission denied")
        real(source, target)

    run(tmp_path, b="1", stale="1").publish()
    with monkeypatch.context() as denied, pytest.raises(PermissionError) as error:
        denied.setattr(os, "replace", replace)
        run(tmp_path, a="2", b="2").publish()
    assert f"cannot write {tmp_path / 'b'}: Permission denied. Old and new" in str(error.value)
    run(tmp_path, c="3").publish()
    assert contents(tmp_path) == {"c": "3"}


# Stops itself once every file is written, at the last moment before the renames.
STOPPED = """
import os, signal, sys
from pathlib import Path
from secs_core.outputs import Outputs

signal.signal(signal.SIGINT, signal.default_int_handler)
outputs = Outputs(Path("out"), "run")
for name in "ac":
    (outputs.scratch / name).write_text("2")
os.replace = lambda *_: signal.raise_signal(int(sys.argv[1]))
outputs.publish()
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_a_kill_before_the_renames_leaves_the_last_run_whole(tmp_path, how):
    run(out := tmp_path / "out", a="1", b="1").publish()
    command, environment = (
        [sys.executable, "-c", STOPPED, str(how.value)],
        {"TMPDIR": str(tmp_path)},
    )
    stopped = subprocess.run(
        command, cwd=tmp_path, env=os.environ | environment, capture_output=True
    )
    assert stopped.returncode == -how
    assert contents(out) == {"a": "1", "b": "1"}
    run(out, c="3").publish()
    assert contents(out) == {"c": "3"}


def test_a_database_is_never_stale_and_no_list_reaches_outside(tmp_path):
    first = run(out := tmp_path / "out")
    with closing(sqlite3.connect(first.scratch / "sweep.db")) as database:
        database.execute("CREATE TABLE trials (x)")
    first.publish()
    (tmp_path / "mine").touch()
    (out / ".run.files").write_text((out / ".run.files").read_text().replace("[]", '["../mine"]'))
    run(out).publish()
    assert (out / "sweep.db").exists() and (tmp_path / "mine").exists()
