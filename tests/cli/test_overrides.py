import math

import pytest

from secs_core.cli.batch import read_overrides


@pytest.mark.parametrize(
    ("default", "text", "value"),
    [
        ("0.1", "1e-3", 0.001),
        ("75", "1e3", 1000),
        ("0", "inf", math.inf),
        ("0", str(2**64 + 1), 2**64 + 1),
        ("[10, 20]", "[5, 1e1]", [5, 10]),
        ("[10, 20]", "5,6", [5, 6]),
        ("[10, 20]", "5", [5]),
        ("['a']", "no, 007", ["no", "007"]),
        ("'a'", "2008", "2008"),
        ("True", "false", False),
        ("{}", "{subset: auto, 'fill': 0.5}", {"subset": "auto", "fill": 0.5}),
        ("None", "3", 3),
        ("None", "New York", "New York"),
    ],
)
def test_text_becomes_the_kind_of_the_default(make_notebook, default, text, value):
    path = make_notebook(f"x = {default}")
    assert repr(read_overrides([path], {"x": text})[path]["x"]) == repr(value)


@pytest.mark.parametrize(
    ("default", "text"),
    [("75", "many"), ("75", ""), ("[1]", "[1, 2"), ("[1]", "a"), ("True", "2"), ("{}", "a")],
)
def test_a_value_of_the_wrong_kind_is_refused(make_notebook, default, text):
    with pytest.raises(ValueError, match="x in 01_toy takes a value like"):
        read_overrides([make_notebook(f"x = {default}")], {"x": text})


def test_each_notebook_gets_the_parameters_that_it_has(make_notebook):
    one, two = make_notebook("a = 0\nb = 0"), make_notebook("b = [0]", name="02_other")
    assert read_overrides([one, two], {"a": "1", "b": "2"}) == {
        one: {"a": 1, "b": 2},
        two: {"b": [2]},
    }
