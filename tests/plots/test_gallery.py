import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from secs_core.plots.gallery import Gallery
from secs_core.plots.style import literal, new_figure


def test_it_shows_rounded_results_and_writes_whole_ones(tmp_path):
    InteractiveShell.instance()
    gallery = Gallery(tmp_path / "new")
    figure, axes = new_figure()
    axes.set_title(literal(r"$\nonsense$ or $6"))
    with capture_output() as shown:
        gallery.figure(figure, "f")
        gallery.table(pd.DataFrame({"<b>x</b>": [1234567.891]}), "t")
    InteractiveShell.clear_instance()
    assert {file.name for file in (tmp_path / "new").iterdir()} == {
        "f.png",
        "f.pdf",
        "t.csv",
        "t.tex",
    }
    assert "1234567.891" in (tmp_path / "new" / "t.csv").read_text()
    assert "image/png" in shown.outputs[0].data
    assert "1,234,568" in shown.outputs[1].data["text/plain"]
    assert "&lt;b&gt;" in shown.outputs[1].data["text/html"]


def test_in_a_script_it_prints_plain_text(capsys):
    gallery = Gallery()
    gallery.table(pd.DataFrame({"duels": [12]}, ["tea"]), "costs")
    gallery.figure(new_figure(alt="Empty axes.")[0], "nothing")
    assert capsys.readouterr().out == "     duels\ntea     12\n<figure: Empty axes.>\n"
