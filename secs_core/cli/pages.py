"""Executed notebooks as HTML pages that need no Jupyter, no scripts and no network."""

import re
from collections.abc import Collection, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from secs_core.cli.batch import has_tag, read_notebook

COURSE_TITLE = "Sparse dueling bandits: the course"
WIDGET = "application/vnd.jupyter.widget-view+json"


def notebook_page(notebook: NotebookNode, *, code: bool = True) -> str:
    """One self-contained page. Without `code` it shows only the prose and the outputs."""
    return _page(title(notebook), _body(notebook, code, linked=()))


def write_course(notebooks: Sequence[Path], folder: Path) -> Path:
    """Write a page for each executed notebook, linked in order, and return their index."""
    folder.mkdir(parents=True, exist_ok=True)
    course = {path.stem: read_notebook(path) for path in notebooks}
    prose = MarkdownWithMath(renderer=_Prose(()))
    titles = {name: re.sub("</?p>", "", prose.render(title(nb))) for name, nb in course.items()}
    links = [f'<a href="{name}.html">{text.strip()}</a>' for name, text in titles.items()]
    for place, (name, notebook) in enumerate(course.items()):
        before = f"← {links[place - 1]}" if place else ""
        after = f"{links[place + 1]} →" if place + 1 < len(links) else ""
        parts = before, '<a href="index.html">Contents</a>', after
        bar = f"<nav>{''.join(f'<span>{part}</span>' for part in parts)}</nav>"
        page = _page(title(notebook), bar + _body(notebook, True, course) + bar)
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
    contents = f"<h1>{COURSE_TITLE}</h1><ol>{''.join(f'<li>{a}</li>' for a in links)}</ol>"
    index = folder / "index.html"
    index.write_text(_page(COURSE_TITLE, contents), encoding="utf-8")
    return index


def title(notebook: NotebookNode) -> str:
    """The notebook's first heading."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    return heading[1] if heading else "Notebook"


class _Prose(IPythonRenderer):
    """Jupyter's Markdown, with LaTeX turned into MathML and links turned to the other pages."""

    def __init__(self, linked: Collection[str]) -> None:
        super().__init__(escape=False)
        self._linked = linked

    def heading(self, text: str, level: int, **_: Any) -> str:
        anchor = re.sub("<[^>]*>", "", text).replace(" ", "-")  # as in JupyterLab
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, mark, section = url.partition("#")
        if file.removesuffix(".ipynb") in self._linked:
            url = f"{file.removesuffix('.ipynb')}.html{mark}{section}"
        elif file and ":" not in file:
            return text  # A local file that does not travel with the pages.
        return super().link(text, url, title)


def _mathml(latex: str, display: str) -> str:
    try:
        # latex2mathml knows `aligned` only by this other name.
        mathml = convert(latex.replace("{aligned}", "{align*}"), display=display)
    except Exception:  # Its errors share no base class.
        return f'<code class="bad-latex">{escape(latex)}</code>'
    # Without this, "p log p" would be set as "plogp".
    return re.sub("<mi>(log|ln|exp)</mi>", r'<mo lspace="0.17em" rspace="0.17em">\1</mo>', mathml)


def _body(notebook: NotebookNode, code: bool, linked: Collection[str]) -> str:
    prose = MarkdownWithMath(renderer=_Prose(linked))
    parts, folded = [], 0  # the level of the heading whose section is being folded
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            level = len(cell.source) - len(cell.source.lstrip("#"))
            if 0 < level <= folded:
                parts.append("</details>")
                folded = 0
            html = prose.render(cell.source)
            if level and not folded and cell.metadata.get("jp-MarkdownHeadingCollapsed"):
                html, folded = f"<details><summary>{html}</summary>", level
            parts.append(html)
        elif cell.cell_type == "code":
            if code:
                source = highlight(_without_out_dir(cell), PythonLexer(), HtmlFormatter())
                if cell.metadata.get("jupyter", {}).get("source_hidden"):
                    heading = escape(cell.source.partition("\n")[0].lstrip("# "))
                    source = f"<details><summary>{heading}</summary>{source}</details>"
                parts.append(source)
            # Without the code, a library's warnings and progress bars would only puzzle.
            outputs = (o for o in cell.outputs if code or o.get("name") != "stderr")
            parts += [f'<div class="output">{_output(o, prose)}</div>' for o in outputs]
    if folded:
        parts.append("</details>")
    return "\n".join(parts)


def _without_out_dir(cell: NotebookNode) -> str:
    """A cell's code. Where the run saved its files is no business of those who read the page."""
    if has_tag(cell, "injected-parameters"):
        return re.sub(r"^out_dir = .*\n?", "", cell.source, flags=re.MULTILINE)
    return str(cell.source)


def _output(output: NotebookNode, prose: Any) -> str:
    data = output.get("data", {})
    text = escape(output.get("text") or data.get("text/plain", ""))
    if "image/png" in data:
        alt = escape(output.get("metadata", {}).get("image/png", {}).get("alt", "")) or text
        picture = f'<img alt="{alt}" src="data:image/png;base64,{data["image/png"].strip()}">'
        # A hidden tick box remembers a tap, so that enlarging needs no script.
        return f'<label class="picture"><input type="checkbox"><span>{picture}</span></label>'
    if "text/html" in data:
        return data["text/html"]
    if WIDGET in data:
        return "<p><i>These controls work in JupyterLab.</i></p>"
    if "text/markdown" in data:
        return prose.render(data["text/markdown"])
    return f"<pre>{text}</pre>"


def _page(heading: str, body: str) -> str:
    style = (files("secs_core.cli") / "pages.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(heading.replace('$', ''))}</title>\n"
        f"<style>{HtmlFormatter().get_style_defs('.highlight')}\n{style}</style>\n"
        f"</head><body><main>\n{body}\n</main></body></html>\n"
    )
