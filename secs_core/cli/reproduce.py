"""Run the notebooks, and write their executed copies, figures and tables."""

import json
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from secs_core.maths.checks import whole_number
from secs_core.outputs import Outputs, draft_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a number, a name or part of one, or the path of your own copy (default: all)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("results"), metavar="DIR", help="default: results"
    )
    parser.add_argument("--quick", action="store_true", help="small sizes and few trials")
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in each notebook that has it; may be repeated",
    )
    parser.add_argument(
        "--html", action="store_true", help="also write the course as linked pages in DIR/html"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="notebooks at a time (default: all cores)"
    )
    parser.add_argument(
        "--list", action="store_true", help="show the notebooks' parameters, and run nothing"
    )


def run(args: Namespace) -> int:
    # These take seconds to import, which `secs --help` should not wait for.
    from secs_core.cli import batch
    from secs_core.cli.course import course, find_notebooks, side_by_side
    from secs_core.cli.pages import write_course

    notebooks = find_notebooks(args.notebooks)
    if args.list:
        for path in notebooks:
            print(f"[{path.stem}]\n{batch.parameters_cell(batch.read_notebook(path)).source}\n")
        return 0
    if "out_dir" in dict(args.parameter):
        raise ValueError("choose the folder with --out, not with the parameter out_dir")
    overrides = batch.read_overrides(notebooks, dict(args.parameter))
    jobs = -1 if args.jobs is None else whole_number("--jobs", args.jobs, 1)
    _check_targets(notebooks, args.out)
    args.out.mkdir(parents=True, exist_ok=True)

    def execute(path: Path) -> bool:
        start = time.monotonic()
        parameters = batch.quick_parameters(path) if args.quick else {}
        try:
            _run_whole(path, parameters | overrides[path], args.out)
        except (batch.NotebookError, OSError) as error:
            sys.stderr.write("\n".join([str(error), *getattr(error, "__notes__", ()), ""]))
            return False
        print(f"{path.stem:<28}{time.monotonic() - start:5.0f} s\n", end="", flush=True)
        return True

    print(f"Running {len(notebooks)} notebook{'s' if len(notebooks) > 1 else ''}", flush=True)
    passed = side_by_side(execute, notebooks, jobs)
    if not all(passed):
        failed = [path.stem for path, ok in zip(notebooks, passed, strict=True) if not ok]
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
        return 1
    print(f"Executed notebooks, figures and tables: {args.out}")
    if args.html:
        # Notebooks that were not run appear with their saved outputs, so that every link works.
        pages = {path.name: path for path in course()}
        pages |= {path.name: args.out / path.name for path in notebooks}
        site = Outputs(args.out, "html")
        index = write_course(list(pages.values()), site.scratch / "html")
        site.publish()
        print(f"Pages: {args.out / index.relative_to(site.scratch)}")
    return 0


def _run_whole(path: Path, parameters: dict[str, Any], folder: Path) -> None:
    """Run a notebook aside. Its executed copy and its files then replace the last run's."""
    from secs_core.cli import batch

    outputs, failed = Outputs(folder, path.stem), f"{path.stem}.failed.ipynb"
    executed = outputs.scratch / path.name
    own, aside = folder / path.stem, outputs.scratch / path.stem  # its out_dir, and the stand-in
    # A notebook may read files in its folder that are no run's output, such as a sweep's.
    carried, earlier = {}, outputs.earlier
    if "out_dir" in batch.default_parameters(path):
        parameters = parameters | {"out_dir": aside.as_posix()}
        for file in filter(Path.is_file, own.rglob("*")):
            if file.relative_to(folder).as_posix() not in earlier:
                (copy := aside / file.relative_to(own)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
                carried[copy] = copy.stat().st_mtime_ns
    try:
        notebook = batch.run_notebook(path, executed, parameters)
    except batch.NotebookError as error:
        with draft_of(folder / failed) as draft:
            shutil.copyfile(executed, draft)
        error.add_note(f"The traceback is in {folder / failed}")
        raise
    for copy, time_written in carried.items():
        if copy.exists() and copy.stat().st_mtime_ns == time_written:
            copy.unlink()
    # The executed copy should name the folder in which its files are.
    was, now = (json.dumps(x.as_posix(), ensure_ascii=False)[1:-1] for x in (aside, own))
    executed.write_text(executed.read_text("utf-8").replace(was, now), "utf-8")
    outputs.publish(replaces=[failed])
    for cell in notebook.cells:
        if batch.has_tag(cell, "finish"):  # it shows the claims of the text that failed
            for notice in filter(lambda output: "data" in output, cell.outputs):
                sys.stderr.write(f"{path.stem}: {notice.data.get('text/plain', '')}\n")


def _check_targets(notebooks: list[Path], folder: Path) -> None:
    from secs_core.cli.batch import read_notebook

    names = [path.name for path in notebooks]
    for path in notebooks:
        target = folder / path.name
        if names.count(path.name) > 1:
            raise ValueError(f"two of the notebooks are called {path.name}: run them in turn")
        if (
            target.exists()
            and target.stat().st_size
            and (target.samefile(path) or "papermill" not in read_notebook(target).metadata)
        ):
            raise ValueError(f"{target} would be overwritten: choose another --out")
