import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import secs_core

PACKAGE = Path(secs_core.__file__).parent
CORE = ["version", "markup", "databases", "maths", "algorithms", "experiments"]
WITHOUT_JUPYTER = [*CORE, "outputs", "readers", "studies"]
LAYERS = [*WITHOUT_JUPYTER, "plots", "widgets", "lessons", "report", "cli"]
FRONT_END_LIBRARIES = {
    *("matplotlib", "seaborn", "IPython", "ipykernel", "ipywidgets", "jupyter_client"),
    *("jupyter_core", "jupyterlab", "nbclient", "nbconvert", "nbformat", "papermill"),
}


def imports(path):
    """The dotted names that a module imports, at its top or inside a function."""
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_every_module_is_in_a_layer():
    assert set(map(layer_of, PACKAGE.rglob("*.py"))) == {*LAYERS, "__init__"}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_down(layer):
    allowed = tuple(f"secs_core.{name}." for name in LAYERS[: LAYERS.index(layer) + 1])
    watched = {"secs_core", *(FRONT_END_LIBRARIES if layer in WITHOUT_JUPYTER else ())}
    upward = [
        f"{path.name} imports {name}"
        for path in PACKAGE.rglob("*.py")
        if layer_of(path) == layer
        for name in imports(path)
        if name.split(".")[0] in watched and not f"{name}.".startswith(allowed)
    ]
    assert upward == []


@pytest.mark.parametrize("module", ["secs_core", "secs_core.cli.main"])
def test_importing_loads_no_plotting_jupyter_or_dask(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert module in loaded
    assert loaded & {*FRONT_END_LIBRARIES, "dask", "distributed"} == set()


def test_nothing_asks_which_algorithm_it_has():
    kinds = "SECS|BordaReduction|TopTwo|Betting|Ranking|Survey|GeneratorAlgorithm"
    asks = re.compile(rf"isinstance\(.*\b({kinds})\b|[=!]= .({kinds}|BR).$", re.MULTILINE)
    assert [p.name for p in PACKAGE.rglob("*.py") if asks.search(p.read_text("utf-8"))] == []
