"""Items to vote on, and `secs vote` in a process of its own."""

import re
import subprocess
import sys

import pytest
from voting_page import TEXTS

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}"><circle r="40"/></svg>'

# A background job ignores Ctrl-C, unless told otherwise.
SECS = """import signal, sys, secs_core.cli.main as secs
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(secs.main())"""


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts.txt").write_text("\r\n\r\n".join(TEXTS), "utf-8-sig")
    return tmp_path / "texts.txt"


@pytest.fixture
def images(tmp_path):
    (folder := tmp_path / "logos").mkdir()
    for name, size in {"a.svg": (2000, 100), "b.SVG": (100, 2000), "c.svg": (50, 50)}.items():
        (folder / name).write_text(SVG.format(*size))
    (folder / "notes.txt").write_text("private")
    return folder


@pytest.fixture
def serve():
    """`first` is Python to run before the server, and `within` a command to run it under."""
    started = []

    def start(items, *options, first="", within=()):
        process = subprocess.Popen(
            [
                *within,
                sys.executable,
                "-c",
                f"{first}\n{SECS}",
                "vote",
                items,
                "--port=0",
                *options,
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        started.append(process)
        process.banner = ""
        while "That code opens" not in process.banner:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            process.banner += line
        process.voting, process.standings = (
            re.search(rf"{name}: +(\S+)", process.banner)[1] for name in ("Vote", "Standings")
        )
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
