import re
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

PAGES = [Path(__file__).parents[2] / "docs" / name for name in ("studies.md", "test-sets.md")]


def test_the_manuals_examples_run_as_written(tmp_path, monkeypatch, capsys):
    """A stand-in for the language model likes an apology, and otherwise the first reply."""

    def decode(prompt, **_):
        return next((f"({side})" for side in "AB" if f"({side}) We are very sorry" in prompt), "A")

    transformers = Mock()
    tokenizer = Mock(side_effect=lambda prompt, **_: {"prompt": prompt}, decode=decode)
    transformers.AutoTokenizer.from_pretrained.return_value = tokenizer
    transformers.AutoModelForSeq2SeqLM.from_pretrained().generate = lambda prompt, **_: [prompt]
    monkeypatch.setitem(sys.modules, "transformers", transformers)
    monkeypatch.chdir(tmp_path)
    names = {}
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    printed = capsys.readouterr().out
    assert "'warm' is " in printed and "Release it: True" in printed
    assert names["wider"].labels[-1] == "d" and names["batch"].result().label == "new"
    tokenizer.decode = lambda *_, **__: "Hm"
    with pytest.raises(ValueError, match="no verdict"):
        names["judge"]("warm", "curt", "the late parcel")
