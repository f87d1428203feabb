import os
import subprocess
import sys
import threading
from functools import partial

import cloudpickle
import numpy as np
import pytest
from own_algorithms import KNOCKOUT, typed

import secs_core as sc
from secs_core.algorithms.generator.fingerprint import _Digests

RICH = """
import collections, dataclasses, functools, types, typing
import numpy as np, pandas as pd, secs_core as sc
TABLE, NAMES, FRAME = np.arange(2000), {"a", "b", "c"}, pd.DataFrame({"x": [1, 22]})

@functools.cache
def width(t, power=0.5):
    return t ** power if t < 9 else width(t - 1)

@dataclasses.dataclass
class Record:
    wins: int = 10
    @property
    def share(self):
        return self.wins / 3

class Point(typing.NamedTuple):
    x: int
    def twice(self):
        return 2 * self.x

width.__wrapped__.floor = 0.25
MORE = Point(1), collections.defaultdict(lambda: 41), types.MappingProxyType({"k": 51})

def outer(scale):
    @sc.algorithm
    def knockout(n, rng):
        yield [scale * width(t) + TABLE[t] for t in NAMES], Record().share, FRAME, MORE
    return knockout
knockout = outer(7)
"""

# Things that have a `__wrapped__`, or seem to, and hold more than that.
WRAPPED = """
import functools, math
import secs_core as sc

class Settings(dict):
    __getattr__ = dict.get

class Scaled:
    def __init__(self, function, scale=3):
        functools.update_wrapper(self, function)
        self.scale = scale
    def __call__(self, x):
        return self.scale * self.__wrapped__(x)

@Scaled
def width(t):
    return t + 4

@functools.wraps(math.sqrt)
def root(x):
    return math.sqrt(x) + 5

cfg = Settings(repeats=200)

@sc.algorithm
def knockout(n, rng):
    yield cfg.repeats, width(1), root(2)
"""

# Code that Python calls implicitly.
SPECIAL_METHODS = """
import functools
import secs_core as sc

class Registry(type):
    limit = 11

class LoggedProperty(property):
    def __set_name__(self, owner, name):
        self.level = 22

class Counter(metaclass=Registry):
    def __new__(cls):
        return object.__new__(cls) or 33
    @functools.cache
    def __call__(self):
        return 44
    @property
    def total(self):
        return self.value
    @total.setter
    def total(self, value):
        self.value = value + 55
    @total.deleter
    def total(self):
        self.value = 66
    size = LoggedProperty(len)
    __add__ = functools.partialmethod(max, 88)
    @functools.singledispatchmethod
    def __getitem__(self, key):
        return 99

@sc.algorithm
def knockout(n, rng):
    yield Counter()
"""


@pytest.mark.parametrize(
    "source, old, new",
    [
        (KNOCKOUT, "< BAR", "<= BAR"),
        (KNOCKOUT, "range(1, n)", "range(2, n)"),
        (KNOCKOUT, "BAR = 0.5", "BAR = 0.4"),
        (KNOCKOUT, "scores.mean()", "scores.min()"),
        (KNOCKOUT, "@sc.algorithm", "@sc.algorithm(version=2)"),
        (KNOCKOUT, "@sc.algorithm", "@sc.algorithm(seeks='Condorcet')"),
        (RICH, "power=0.5", "power=0.6"),
        (RICH, "np.arange(2000)", "np.where(np.arange(2000) == 999, 0, np.arange(2000))"),
        (RICH, '"c"', '"d"'),
        (RICH, "22", "23"),
        (RICH, "wins / 3", "wins / 4"),
        (RICH, "int = 10", "int = 11"),
        (RICH, "2 * self.x", "3 * self.x"),
        (RICH, "0.25", "0.35"),
        (RICH, "41", "42"),
        (RICH, "51", "52"),
        (RICH, "outer(7)", "outer(8)"),
        (WRAPPED, "repeats=200", "repeats=201"),
        (WRAPPED, "scale=3", "scale=2"),
        (WRAPPED, "self.scale *", "self.scale +"),
        (WRAPPED, "t + 4", "t + 3"),
        (WRAPPED, "+ 5", "+ 6"),
        *[(SPECIAL_METHODS, str(constant), "77") for constant in (11, 22, 33, 44, 55, 66, 88, 99)],
    ],
    ids=lambda text: text[:20].strip(),
)
def test_any_edit_changes_the_version(source, old, new):
    assert typed(source)().version == typed(source)().version
    assert typed(source.replace(old, new))().version != typed(source)().version


# Release 0.3.0 gave the numbers of the next two tests. Each minor version of Python has its own.
def test_an_unedited_function_keeps_the_number_that_users_files_hold():
    without_pandas = RICH.replace('pd.DataFrame({"x": [1, 22]})', "22")  # whose insides may change
    assert [typed(source)().version for source in (KNOCKOUT, without_pandas)] == [
        6696207068447596234,
        6986376346433280328,
    ]


def test_a_module_that_imports_the_librarys_type_aliases_keeps_its_number(write_package):
    write_package(
        helper="from secs_core.algorithms.generator import Duels, Steps, algorithm\n"
        "from secs_core.maths.matrix import Floats, Ints\n"
        "BAR = 0.5\n"
    )
    source = "from my_package import helper" + KNOCKOUT.replace("< BAR", "< helper.BAR")
    assert typed(source)().version == 8351600742232718815


def test_cythons_metaclass_is_not_hashed_as_the_users_code():
    cython_function_type = type(np.random.default_rng)
    assert type(cython_function_type) is not type
    assert _Digests("__main__")._list_user_type(cython_function_type) == []


def test_comments_and_line_numbers_do_not():
    moved = "\n\n" + KNOCKOUT.replace("best = 0", "best = 0  # the champion\n")
    assert typed(moved)().version == typed()().version


def test_another_process_agrees_even_by_way_of_a_pickle():
    algorithm = typed(RICH.replace("@functools.cache", "").replace(".__wrapped__", ""))()
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).version)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=cloudpickle.dumps(algorithm),
        env=os.environ | {"PYTHONHASHSEED": "5"},
    )
    assert int(printed) == algorithm.version


def test_a_users_module_is_read(tmp_path, monkeypatch):
    (tmp_path / "my_widths.py").write_text("def bar():\n    return 0.5\n")
    monkeypatch.syspath_prepend(tmp_path)
    algorithm = typed(
        "import my_widths" + KNOCKOUT.replace("< BAR", "< vars(my_widths)['bar']()")
    )()
    before = algorithm.version
    sys.modules.pop("my_widths").bar = lambda: 0.6
    assert algorithm.version != before


@pytest.mark.parametrize(
    "helper",
    [
        "def __getattr__(name):\n    return {}\n",
        "from .other import create\nclass Bar:\n    __new__ = staticmethod(create)\ndel create\n",
    ],
    ids=["a module's __getattr__", "a special method from another module"],
)
def test_implicitly_called_code_in_a_users_module_is_read(write_package, helper):
    def compute_version(bar):
        write_package(helper=helper.format(bar), other=f"def create(cls):\n    return {bar}\n")
        source = "from my_package import helper" + KNOCKOUT.replace("< BAR", "< helper.Bar")
        return typed(source)().version

    assert compute_version(0.5) == compute_version(0.5) != compute_version(0.6)


def test_settings_that_are_code_or_arrays_are_told_apart():
    knockout, edited = typed(), np.arange(2000)
    edited[999] = 0
    values = [lambda: 1, lambda: 2, partial(max, 1), partial(max, 2), np.arange(2000), edited]
    algorithms = [knockout(value) for value in [*values, [1], (1,), threading.Lock()]]
    assert len({a.version for a in algorithms}) == len({repr(a) for a in algorithms}) == 9


def test_an_edit_never_reuses_saved_trials(tmp_path):
    def computed(source):
        table = sc.sweep({"P": sc.p1(4)}, typed(source)(5), 3, path=tmp_path / "s.db")
        return table.attrs["computed"]

    edited = KNOCKOUT.replace("BAR = 0.5", "BAR = 0.4")
    assert list(map(computed, [KNOCKOUT, KNOCKOUT, edited, KNOCKOUT])) == [3, 0, 3, 0]


def test_namesakes_in_one_sweep_are_refused():
    with pytest.raises(ValueError, match=r"both knockout\(repeats=200\): rename one"):
        sc.sweep({"P": sc.p1(4)}, [typed()(), typed(KNOCKOUT.replace("0.5", "0.4"))()])
