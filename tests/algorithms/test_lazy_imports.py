"""A fingerprint covers a lazily imported helper exactly as it covers an eagerly imported one."""

import sys
from typing import NamedTuple

import pytest
from own_algorithms import typed

import secs_core as sc
from secs_core.algorithms.generator.fingerprint import full_fingerprint

HELPER = "def count_duels():\n    return {}\n"
ALGORITHM = """
import secs_core as sc
{imports}

@sc.algorithm(guarantee=True)
def knockout(n, rng, delta=0.1):
    yield sc.Duels([(0, 1)])
    yield sc.Duels([(0, 1)] * ({function}() - 1))
    return 0
"""


class ImportForm(NamedTuple):
    imports: str
    function: str  # the expression by which the algorithm refers to the helper
    package_source: str = ""
    facade_source: str = ""


FORMS = {
    "function": ImportForm("lazy from my_package.helper import count_duels", "count_duels"),
    "module": ImportForm("lazy from my_package import helper", "helper.count_duels"),
    "alias": ImportForm("lazy import my_package.helper as alias", "alias.count_duels"),
    "submodule": ImportForm("lazy import my_package.helper", "my_package.helper.count_duels"),
    "two submodules": ImportForm(
        "lazy import my_package.helper\nlazy import my_package.facade",
        "my_package.helper.count_duels",
    ),
    "re-export by a module": ImportForm(
        "from my_package import facade",
        "facade.count_duels",
        facade_source="lazy from .helper import count_duels",
    ),
    "re-export by the package": ImportForm(
        "import my_package",
        "my_package.count_duels",
        package_source="lazy from .helper import count_duels",
    ),
    "re-export under the submodule's name": ImportForm(
        "import my_package",
        "my_package.helper",
        package_source="lazy from .helper import count_duels as helper",
    ),
    "re-export that a sibling's import would overwrite": ImportForm(
        "import my_package",
        "my_package.helper",
        package_source="lazy from .helper import count_duels as helper\n"
        "lazy from .facade import count_duels",
        facade_source="from .helper import count_duels",
    ),
    "chain": ImportForm(
        "lazy import my_package.facade",
        "my_package.facade.count_duels",
        facade_source="lazy from .helper import count_duels",
    ),
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def define_algorithm(write_package):
    """Defines the algorithm as a new process would, with every lazy import still unresolved."""

    def define(form, duel_count=10):
        helper = HELPER.format(duel_count)
        write_package(__init__=form.package_source, facade=form.facade_source, helper=helper)
        algorithm = typed(ALGORITHM.format(imports=form.imports, function=form.function))
        assert ("my_package.helper" not in sys.modules) == ("lazy " in "".join(form))
        return algorithm

    return define


@each_form
def test_sweep_recomputes_only_after_an_edit(define_algorithm, tmp_path, form):
    def run_sweep(duel_count):
        algorithm = define_algorithm(form, duel_count)()
        table = sc.sweep({"P": sc.p1(4)}, algorithm, trials=2, path=tmp_path / "sweep.db")
        assert list(table["duels"]) == [duel_count, duel_count]
        return table.attrs["computed"]

    assert [run_sweep(count) for count in (10, 10, 2000, 10)] == [2, 0, 2, 0]


@each_form
def test_study_loses_its_guarantee_only_after_an_edit(define_algorithm, tmp_path, form):
    path = tmp_path / "study.db"
    sc.Study(["a", "b"], define_algorithm(form)(), path).close()
    with sc.Study.open(path, define_algorithm(form)) as study:
        assert study.result().guarantee
    with pytest.warns(UserWarning, match="knockout is not as it was"):
        study = sc.Study.open(path, define_algorithm(form, 2000))
    assert study.result().guarantee is None


@each_form
def test_running_changes_no_fingerprint(define_algorithm, form):
    algorithm = define_algorithm(form)()
    version = algorithm.version
    code = full_fingerprint(define_algorithm(form)())
    algorithm = define_algorithm(form)()
    sc.simulate(sc.p1(4), algorithm)
    assert algorithm.version == version
    assert full_fingerprint(algorithm) == code


@each_form
def test_version_equals_that_of_eager_imports(define_algorithm, form):
    eager_form = ImportForm(*(source.replace("lazy ", "") for source in form))
    version = define_algorithm(form)().version
    assert define_algorithm(eager_form)().version == version


@pytest.mark.parametrize("statement", ["import no_such_module", "raise SystemExit"])
def test_unused_import_that_fails_is_ignored(define_algorithm, write_package, statement):
    write_package(broken=statement)
    form = ImportForm(
        "lazy from my_package import facade",
        "facade.count_duels",
        facade_source="lazy from .broken import plot\nlazy from .helper import count_duels",
    )
    algorithm = define_algorithm(form)()
    version = algorithm.version
    assert sc.simulate(sc.p1(4), algorithm).duels == 10
    assert algorithm.version == version
    assert define_algorithm(form, 11)().version != version


def test_lazy_export_of_this_library_is_followed(monkeypatch):
    source = ALGORITHM.format(imports="", function="sc.baselines.savage")
    algorithm = typed(source)()
    expected = full_fingerprint(algorithm)
    namespace = {}
    exec("lazy from secs_core.algorithms import baselines", namespace)
    monkeypatch.setitem(vars(sc), "baselines", namespace["baselines"])
    assert full_fingerprint(algorithm) == expected
