import re
from base64 import b64encode
from io import BytesIO

import pytest
from matplotlib.image import imread
from nbformat import v4

from secs_core.cli.pages import WIDGET, notebook_page
from secs_core.plots.style import new_figure, to_png


def page(*cells, **options):
    return notebook_page(v4.new_notebook(cells=list(cells)), **options)


def test_maths_becomes_mathml_and_bad_maths_stays_readable():
    html = page(v4.new_markdown_cell("# A & B\n$a_i < b_j$ and\n\n$$\\frac{1}{2}$$\n\nbut $x^$"))
    assert "<title>A &amp; B</title>" in html and '<h1 id="A-&amp;-B">A &amp; B</h1>' in html
    assert re.findall(r'<math[^>]*display="(\w+)"', html) == ["inline", "block"]
    assert "<mfrac>" in html and 'bad-latex">x^<' in html
    assert "<script" not in html


def test_printed_text_stays_text():
    printed = v4.new_output("stream", text="<b>$1 or $2</b>")
    html = page(v4.new_code_cell("secret_code", outputs=[printed]), code=False)
    assert "<pre>&lt;b&gt;$1 or $2&lt;/b&gt;</pre>" in html and "secret_code" not in html


def picture(alt):
    data = {"image/png": b64encode(to_png(new_figure(size=(10, 2))[0])).decode()}
    return v4.new_output("display_data", data, metadata={"image/png": {"alt": alt}})


def test_a_picture_has_its_description_and_a_bare_widget_a_note():
    widget = v4.new_output("display_data", {WIDGET: {"model_id": "0"}})
    html = page(v4.new_code_cell("", outputs=[picture('"x" rises'), widget]))
    assert '<img alt="&quot;x&quot; rises"' in html and "work in JupyterLab" in html


def test_what_is_folded_in_jupyterlab_is_folded_on_the_page():
    html = page(
        v4.new_markdown_cell("### Errata", metadata={"jp-MarkdownHeadingCollapsed": True}),
        v4.new_code_cell("inside"),
        v4.new_markdown_cell("#### Deeper"),
        v4.new_markdown_cell("## Next"),
        v4.new_code_cell("# Checks\nhidden", metadata={"jupyter": {"source_hidden": True}}),
    )
    errata, checks = re.findall("<details>(.*?)</details>", html, re.DOTALL)
    assert "inside" in errata and "Deeper" in errata and "Next" not in errata
    assert checks.startswith("<summary>Checks</summary>") and "hidden" in checks


@pytest.mark.slow
def test_on_a_phone_a_tap_enlarges_a_figure_and_what_scrolls_looks_different(browser):
    terms = [f"x_{{{i}}}" for i in range(30)]
    wide = f"$${'+'.join(terms)}$$\n\n|{'heading|' * 20}\n|{'---|' * 20}\n|{'1|' * 20}"
    phone = browser.new_page(viewport={"width": 380, "height": 700})
    phone.set_content(
        page(v4.new_markdown_cell(wide), v4.new_code_cell("", outputs=[picture("a")]))
    )
    assert phone.locator("img").bounding_box()["width"] < 380
    phone.locator("img").click()
    assert phone.locator("img").bounding_box()["width"] == 960
    assert phone.evaluate("document.documentElement.scrollWidth") == 380
    for part in phone.locator("math, table").all():
        shades = [imread(BytesIO(part.screenshot()))[1, -2, 0]]
        part.evaluate("part => part.scrollLeft = part.scrollWidth")
        shades.append(imread(BytesIO(part.screenshot()))[1, -2, 0])
        assert shades[0] < 0.7 < 0.95 < shades[1]


def test_a_lone_page_keeps_only_the_links_that_work():
    html = page(v4.new_markdown_cell("[next](02_b.ipynb), [paper](https://arxiv.org), [up](#A)"))
    assert re.findall(r'href="([^"]*)"', html) == ["https://arxiv.org", "#A"]
    assert "next," in html


def test_a_page_shows_its_parameters_but_not_the_authors_folder():
    injected = v4.new_code_cell('# Parameters\nout_dir = "/home/lecturer"\ntrials = 314\n')
    injected.metadata.tags = ["injected-parameters"]
    assert "314" in page(injected) and "lecturer" not in page(injected)
