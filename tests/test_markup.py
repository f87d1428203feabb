from hypothesis import given, settings
from hypothesis import strategies as st

from secs_core.markup import short_labels


def test_a_long_label_is_cut_where_it_differs_from_the_others():
    start = "Dear customer, " * 8
    names = short_labels(["short", "x" * 99, start + "we are sorry", start + "thank you"], 40)
    short, long, sorry, thanks = names.values()
    assert (short, long) == ("short", "x" * 39 + "…")
    assert "we are" in sorry and "thank you" in thanks


@settings(derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["a" * 9, "b"])).map("".join), unique=True))
def test_short_labels_are_short_and_distinct(labels):
    names = short_labels(labels, 8).values()
    assert len(set(names)) == len(labels) and all(len(name) <= 20 for name in names)
