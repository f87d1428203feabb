import gzip
import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import secs_core as sc

CLEAN = """# A comment
2 qid:007 1:0.5 2:3 9:-1 # docid = 1:2
0 qid:007 1:0.1 2:4 9:NULL

1 qid:7 1:1 9:0
0 qid:7 2:-1e-3 9:3
"""


def write(path, rows):
    lines = (
        f"{relevance} qid:{query} " + " ".join(f"{i}:{x}" for i, x in enumerate(values, 1))
        for relevance, query, values in rows
    )
    path.write_text("\n".join(lines))
    return path


def test_comments_nulls_omitted_features_and_opaque_ids(tmp_path):
    path = tmp_path / "train.txt.gz"
    path.write_bytes(gzip.compress(CLEAN.replace("\n", "\r\n").encode()))
    P = sc.read_letor(path)
    assert P.labels == ("1", "2", "9")
    assert np.asarray(P).tolist() == [[0.5, 0.75, 0.75], [0.25, 0.5, 0.5], [0.25, 0.5, 0.5]]
    assert sc.read_letor(path, subset=[9, 1])[0, 1] == 0.25


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.sampled_from("aab"), st.tuples(*[st.integers(-1, 2)] * 3)),
        max_size=25,
    )
)
def test_it_is_the_rule_applied_to_every_pair_in_any_order_of_rows(tmp_path_factory, rows):
    duels = []
    for (high, query, x), (low, other, y) in permutations(rows, 2):
        if query == other and high > low:
            right = np.greater(x, y)
            duels.append(np.where(right[:, None] == right, 0.5, right[:, None]))
    assume(duels)
    P = sc.read_letor(write(tmp_path_factory.getbasetemp() / "letor.txt", rows))
    assert np.asarray(P) == pytest.approx(np.mean(duels, axis=0), abs=1e-12)


def test_a_long_query_whose_documents_all_differ(tmp_path):
    values = np.random.default_rng(0).integers(0, 50, (700, 2))
    P = sc.read_letor(write(tmp_path / "list.txt", [(i, 1, x) for i, x in enumerate(values)]))
    more, less = np.tril_indices(700, -1)
    accuracy = (values[more] > values[less]).mean(axis=0)
    assert P[0, 1] == pytest.approx(0.5 + (accuracy[0] - accuracy[1]) / 2, abs=1e-12)


def test_monte_carlo_is_seeded_and_close(tmp_path):
    (path := tmp_path / "train.txt").write_text(CLEAN)
    a, b, c = (sc.read_letor(path, draws=10_000, seed=seed) for seed in (1, 1, 2))
    assert a[0, 1] == b[0, 1] != c[0, 1]
    assert (a[0, 1], a.counts[0, 1]) == (pytest.approx(0.75, abs=0.02), 10_000)


def test_a_grouped_file_is_not_held_in_memory(tmp_path):
    path = write(tmp_path / "big.txt", [(i % 3, i // 50, range(60)) for i in range(5000)])
    tracemalloc.start()
    sc.read_letor(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 qid:1 1:1 2:1\n0 1:1 2:0\n", "line 2 is not like"),
        ("1 qid:1 1:1 2:1\n0 qid:1 1:1 2:0,5\n", "line 2 has '2:0,5'"),
        ("1 qid:1 1:1 2:1\n0 qid:1 1:1 2:nan\n", "line 2 has '2:nan'"),
        ("1 qid:1 1:1 2:1\n0 qid:1 1:1 2:\n", "line 2 has '2:'"),
        ("1 qid:1 1:1 2:1\n0 qid:1 1:1 1:0\n", "line 2 gives feature 1 twice"),
        ("1 qid:1 1:1 2:1\n0 qid:2 1:1 2:0\n", "no query in"),
        ("1 qid:1 " + " ".join(f"{i}:1" for i in range(2001)), "limit of 2,000"),
    ],
    ids=lambda value: value[-24:],
)
def test_faults_are_named(tmp_path, text, message):
    (path := tmp_path / "train.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        sc.read_letor(path)


def test_tables_in_memory_and_grades_of_minus_one_and_one():
    rows = [[1, 7, 0.9, 0.1], [-1, 7, 0.1, 0.9], [-1, 7, 0.2, 0.0]]
    lines = [f"{grade} qid:{query} 1:{x} 2:{y}" for grade, query, x, y in rows]
    frame = pd.DataFrame(rows, columns=["Relevance", "qid", "bm25", "clicks"]).iloc[:, [1, 0, 2, 3]]
    assert [sc.read_letor(x)[0, 1] for x in (rows, np.array(rows), lines, frame)] == [0.75] * 4
    assert sc.read_letor(frame).labels == ("bm25", "clicks")


@pytest.mark.filterwarnings("error")
def test_a_query_may_omit_every_feature():
    assert sc.read_letor(["1 qid:1 1:1", "0 qid:1 2:1", "1 qid:2", "0 qid:2"])[0, 1] == 0.75
