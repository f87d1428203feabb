"""Run one notebook through papermill, with its parameters checked first."""

import ast
import os
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from textwrap import indent
from typing import Any

import nbformat
import papermill
import yaml
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from secs_core.readers.parameters import like

# At its default rate, the garbage collector takes a third of the time of the imports. And without a
# short pause at its exit, ipykernel 7.4 may close its output too soon, and then hang for seconds.
QUICK_KERNEL = """
__import__("gc").set_threshold(100_000)
__import__("atexit").register(__import__("time").sleep, 0.1)
"""
KERNEL_OPTIONS = (
    "--HistoryManager.enabled=False",
    # Jupyter interrupts a kernel before it stops it, and an idle one may log that as an error.
    "--IPKernelApp.log_level=CRITICAL",
    f"--IPKernelApp.code_to_run={QUICK_KERNEL}",
)


class NotebookError(RuntimeError):
    """A notebook stopped at a cell. `reason` is the cell's own error, without its place."""

    def __init__(self, notebook: str, cell: int, source: str, reason: str) -> None:
        quoted = indent(source, "    ")
        super().__init__(f"{notebook} failed in cell In [{cell}]:\n{quoted}\n{reason}")
        self.reason = reason


class OwnKernel(AsyncKernelManager):
    """A kernel in this very interpreter, even if the user has another one called python3."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        # Notebooks run side by side, where NumPy's own threads would only fight for the cores.
        if "OPENBLAS_NUM_THREADS" not in os.environ and self.kernel_spec:
            self.kernel_spec.env["OPENBLAS_NUM_THREADS"] = "1"


def read_notebook(path: Path) -> NotebookNode:
    """The notebook in a file."""
    try:
        return nbformat.read(path, as_version=4)
    except ValueError as error:
        raise ValueError(f"{path} is not a whole notebook: {error}") from None


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def parameters_cell(notebook: NotebookNode) -> NotebookNode:
    """The cell that papermill overrides."""
    for cell in notebook.cells:
        if has_tag(cell, "parameters"):
            return cell
    raise ValueError("the notebook has no cell tagged 'parameters'")


def default_parameters(path: Path) -> dict[str, Any]:
    """The names that a notebook's parameters cell assigns, with their literal values."""
    lines = ast.parse(parameters_cell(read_notebook(path)).source).body
    return {
        ast.unparse(line.targets[0]): ast.literal_eval(line.value)
        for line in lines
        if isinstance(line, ast.Assign)
    }


def quick_parameters(path: Path) -> dict[str, Any]:
    """The overrides, kept in the parameters cell's metadata, that make a run take seconds."""
    return dict(parameters_cell(read_notebook(path)).metadata.get("quick", {}))


def check_parameter_names(given: Iterable[str], known: Iterable[str], owner: str) -> None:
    """Refuse a misspelt name, which papermill would only warn of before using the default."""
    names = sorted(known)
    for name in given:
        if name not in names:
            guess = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, names, 1))
            raise ValueError(
                f"{name!r} is not a parameter of {owner}.{guess} There are: {', '.join(names)}"
            )


def read_overrides(
    notebooks: Sequence[Path], texts: Mapping[str, str]
) -> dict[Path, dict[str, Any]]:
    """Each notebook's share of parameters that were typed as text, in their proper types."""
    defaults = {path: default_parameters(path) for path in notebooks}
    owner = notebooks[0].stem if len(notebooks) == 1 else "any of these notebooks"
    check_parameter_names(texts, set().union(*defaults.values()), owner)
    values: dict[Path, dict[str, Any]] = {path: {} for path in notebooks}
    for path, known in defaults.items():
        for name in filter(known.__contains__, texts):
            try:
                values[path][name] = like(known[name], texts[name])
            except ValueError, yaml.YAMLError:
                raise ValueError(
                    f"{name} in {path.stem} takes a value like {known[name]!r}, not {texts[name]!r}"
                ) from None
    return values


def run_notebook(
    source: Path, output: Path, parameters: Mapping[str, Any], **options: Any
) -> NotebookNode:
    """Execute `source` in the current folder, write the executed copy to `output`, and return it.

    The parameters are plain values: numbers, text, None, and lists and dicts of them. A cell
    that fails raises NotebookError, and `output` then holds the notebook up to that cell.
    `options` go to papermill and nbclient.
    """
    check_parameter_names(parameters, default_parameters(source), source.stem)
    output.parent.mkdir(parents=True, exist_ok=True)
    running: list[NotebookNode] = []
    try:
        return papermill.execute_notebook(
            _verbatim(source),
            _verbatim(output),
            dict(parameters),
            kernel_name="python3",
            kernel_manager_class=OwnKernel,
            start_timeout=300,
            progress_bar=False,
            request_save_on_cell_execute=False,  # or it rewrites every picture twice a cell
            on_notebook_start=lambda notebook: running.append(notebook),
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=list(KERNEL_OPTIONS),
            **options,
        )
    except papermill.PapermillExecutionError as error:
        reason = f"{error.ename}: {error.evalue}"
    except OSError as error:
        raise OSError(f"cannot run {source.name} and write it to {output}: {error}") from error
    except DeadKernelError:
        reason = "the kernel died, perhaps for lack of memory"
        nbformat.write(running[0], output)
    # A kernel may die before it has numbered the cell, so papermill's record is the surer one.
    code = [cell for cell in read_notebook(output).cells if cell.cell_type == "code"]
    begun = [cell for cell in code if cell.source.strip() and cell.metadata.papermill.start_time]
    raise NotebookError(source.stem, len(begun), begun[-1].source, reason)


def _verbatim(path: Path) -> str:
    # papermill reads a path as a format string.
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")
