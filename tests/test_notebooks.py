"""What nbval leaves unchecked: that the saved notebooks are clean and complete."""

import ast
import json
import re
from urllib.parse import unquote

import nbformat
from course_text import (
    cells,
    each_lesson,
    each_notebook,
    faults,
    prose,
    solutions,
)

from secs_core.cli import batch, pages
from secs_core.cli.course import course
from secs_core.lessons.settings import DEFAULTS

MACHINE = re.compile(
    r"/(home|root|tmp|work|Users|var/folders)/|[A-Z]:\\\\Users|site-packages| at 0x[0-9a-f]+"
    r"|127\.0\.0\.1:\d"
)


def test_the_course_is_numbered_without_gaps():
    assert [int(path.name[:2]) for path in course()] == list(range(1, 20))
    assert sorted(course()[0].parent.glob("*.ipynb")) == course()


@each_notebook
def test_was_run_in_order_without_errors(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert any(cell.outputs for cell in code)
    assert faults(batch.read_notebook(path)) == []


@each_notebook
def test_holds_nothing_of_the_machine_that_ran_it(path):
    notebook = batch.read_notebook(path)
    nbformat.validate(notebook)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}, "run `make refresh`"
    assert notebook.metadata.kernelspec.name == "python3"
    for cell in notebook.cells:
        assert set(cell.metadata) <= {"tags", "quick", "jupyter", "jp-MarkdownHeadingCollapsed"}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("image/png", None)
            assert not MACHINE.search(json.dumps(output))


@each_notebook
def test_no_cell_is_hidden_from_nbval(path):
    assert not re.search(r"nbval[-_]|raises-exception", path.read_text("utf-8"), re.IGNORECASE)


@each_notebook
def test_opens_with_a_title_and_documented_parameters(path):
    assert batch.read_notebook(path).cells[0].source.startswith("# ")
    first, defaults = cells(path, "code")[0], batch.default_parameters(path)
    assert first.metadata.tags == ["parameters"] and defaults["out_dir"] == ""
    assert set(first.metadata.quick) <= set(defaults)
    lines, assignments = ["", *first.source.splitlines()], ast.parse(first.source).body
    assert len(assignments) == len(defaults)
    for line in assignments:
        assert "  # " in lines[line.end_lineno] or lines[line.lineno - 1].startswith("#")


@each_notebook
def test_links_resolve(path):
    text = re.sub(r"```.*?```|`.*?`|\$\$.*?\$\$|\$.*?\$", "", prose(path), flags=re.DOTALL)
    local = [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]
    assert local, "a notebook leads on to another"
    for link in local:
        file, _, section = unquote(link).partition("#")
        target = path.parent / file if file else path
        assert target in course(), f"{link}: only the notebooks travel with `secs lab`"
        headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
        assert not section or section in [heading.replace(" ", "-") for heading in headings]


@each_notebook
def test_all_its_maths_renders_as_a_page(path):
    page = pages.notebook_page(batch.read_notebook(path), code=False)
    assert re.findall(r'class="bad-latex">[^<]*', page) == []
    formulas = "".join(re.findall(r"<math.*?</math>", page, re.DOTALL))
    assert re.findall(r"\\[a-zA-Z]+|<mi>&</mi>", formulas) == []


@each_lesson
def test_has_exercises_whose_solutions_assert(path):
    assert 2 <= len(solutions(path)) == prose(path).count("\n### Exercise ") <= 3
    assert all("assert " in code for code in solutions(path))


@each_notebook
def test_ends_with_further_reading(path):
    last = batch.read_notebook(path).cells[-1].source
    assert "## Further reading" in last
    assert len(re.findall(r"^(?:- |\d\. ).*\b(?:19|20)\d\d\.$", last, re.MULTILINE)) >= 2


@each_notebook
def test_plumbing_stays_out_of_the_teaching_cells(path):
    _parameters, set_up, *teaching, last = cells(path, "code")
    assert len([line for line in set_up.source.splitlines() if line]) <= 11
    assert last.metadata.jupyter.source_hidden and last.source.endswith("gallery.finish()")
    plumbing = re.compile(
        r"^\s*(assert|import|from \S+ import) |as_number|new_figure", re.MULTILINE
    )
    assert [cell.source for cell in teaching if plumbing.search(cell.source)] == []


@each_notebook
def test_every_check_of_the_text_is_inside_a_claim(path):
    def unguarded(node):
        if isinstance(node, ast.With) and ast.unparse(node).startswith("with lessons.claim("):
            return []
        inner = [x for child in ast.iter_child_nodes(node) for x in unguarded(child)]
        return [ast.unparse(node)] if isinstance(node, ast.Assert | ast.Subscript) else inner

    last = cells(path, "code")[-1]
    assert unguarded(ast.parse(last.source)) == [] and last.outputs == []


@each_notebook
def test_the_library_knows_which_values_its_text_describes(path):
    recorded = json.loads(DEFAULTS.read_text("utf-8"))[path.stem]
    assert recorded == batch.default_parameters(path), "run `make refresh`"
    assert "The text describes" not in path.read_text("utf-8")


@each_lesson
def test_every_picture_is_described(path):
    outputs = [output for cell in cells(path, "code") for output in cell.outputs]
    texts = [o.metadata["image/png"].alt for o in outputs if "image/png" in o.get("data", {})]
    assert texts and all(len(text.split()) >= 8 and "$" not in text for text in texts), texts
