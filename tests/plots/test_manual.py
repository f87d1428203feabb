import re
from pathlib import Path

import matplotlib as mpl

PAGE = Path(__file__).parents[2] / "docs" / "plots.md"


def test_the_manuals_examples_write_their_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mpl.rc_context():
        exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)), {})
    written = {file.stem for file in tmp_path.rglob("*.pdf")}
    assert written == {"trials", "costs", "comparison", "tshirts"}
