"""The `secs` command in a process of its own."""

import signal
import subprocess
import sys

SECS = [sys.executable, "-m", "secs_core.cli.main"]


def start(*arguments, program=SECS, **options):
    return subprocess.Popen(
        [*program, *arguments],
        # A shell's background job inherits a deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
