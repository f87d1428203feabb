"""Numba's cache: it must be neither needed nor stale, and compiling must not be silent."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import secs_core as sc
from secs_core.algorithms import compiled

pytestmark = pytest.mark.slow

# A small compiled function, which calls one in another file.
CALLER = """
from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.secs.callee import number

@compiled
def twice():
    return 2 * number()
"""
CALLEE = """
from secs_core.algorithms.compiled import compiled
from secs_core.algorithms.secs.constant import ONE

@compiled
def number():
    return 21 * ONE
"""


@pytest.fixture
def package(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(sc.__file__).parent, tmp_path / "secs_core", ignore=ignore)
    (copy / "algorithms" / "caller.py").write_text(CALLER)
    (copy / "algorithms" / "secs" / "callee.py").write_text(CALLEE)
    (copy / "algorithms" / "secs" / "constant.py").write_text("ONE = 1")
    return copy


def call_in(package, **variables):
    """What the caller returns in a new process, and how many lines say that it is compiling."""
    script = "from secs_core.algorithms.caller import twice; print(twice())"
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    run = subprocess.run(
        [sys.executable, "-c", script],
        cwd=package.parent,
        env=environment,
        capture_output=True,
        text=True,
    )
    notices = run.stderr.splitlines()
    assert run.returncode == 0 and all(line.startswith("Compiling") for line in notices), run.stderr
    return int(run.stdout), len(notices)


def test_it_runs_where_no_cache_can_be_written(package):
    # A file in each folder's place stops root too, which permissions would not.
    for module in list(package.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    nowhere = str(package / "__pycache__")
    assert call_in(package, HOME=nowhere, XDG_CACHE_HOME=nowhere) == (42, 1)
    assert not list(package.parent.rglob("*.nbi"))


def test_an_edited_callee_or_constant_is_compiled_again_into_its_caller_in_another_file(package):
    assert call_in(package) == (42, 1)
    (package / "algorithms" / "secs" / "callee.py").write_text(CALLEE.replace("21", "500"))
    assert call_in(package) == (1000, 1)
    (package / "algorithms" / "secs" / "constant.py").write_text("ONE = 10")
    assert call_in(package) == (10_000, 1)


def test_a_cache_that_was_cut_short_is_rebuilt_and_then_used(package):
    call_in(package)
    [index], [code] = package.rglob("callee.*.nbi"), package.rglob("caller.*.nbc")
    index.write_bytes(index.read_bytes()[:20])
    code.write_bytes(b"")
    assert call_in(package) == (42, 1)
    assert call_in(package) == (42, 0)


def test_another_numpy_gets_another_cache(monkeypatch):
    before = compiled.cache_key()
    monkeypatch.setattr(np, "__version__", "9.9.9")
    assert compiled.cache_key.__wrapped__() != before


def test_without_the_compiler_the_results_are_the_same():
    script = """
import secs_core as sc
P = sc.bradley_terry([1, 2, 1, 4, 3])
for a in sc.SECS(k=1), sc.BordaReduction(), sc.TopTwo(), sc.Betting(), sc.Betting(0.1, 0.05):
    print(sc.simulate(P, a).eliminations, sc.Study(list("abc"), a, seed=0).run(min))
print(sc.simulate(P, sc.baselines.savage()))
"""
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script]
    plain, fast = (
        subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": flag}, text=True)
        for flag in "10"
    )
    assert plain == fast and "comparisons" in plain
