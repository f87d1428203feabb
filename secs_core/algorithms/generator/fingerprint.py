"""A number that changes when a function does: a safety net against reusing stale results.

It reads the code that will run, not a source file, which may be missing or newer. It follows
the helpers, constants, classes and modules that the code names, and stops at installed libraries.
It resolves the lazy imports that it encounters, so that they give the same number as eager ones.
Files store it, so a change here must leave the number of an unedited function as it is.
"""

import dis
import sys
from collections.abc import Iterator, MappingView
from contextlib import suppress
from functools import lru_cache, partial, partialmethod, singledispatchmethod
from hashlib import sha256
from inspect import getattr_static
from types import CodeType, FunctionType, LazyImportType, MappingProxyType, ModuleType
from typing import Any, TypeGuard

import numpy as np

from secs_core.maths.matrix import PreferenceMatrix

# Every fingerprint is at least this, which tells it from a version that a person counted.
LEAST = 2**62
# These are ignored, since the algorithm may never reach the import, or may catch the error.
IMPORT_FAILURES = Exception, SystemExit


def fingerprint(subject: object, *others: object) -> int:
    """The same in every process of one Python version, whatever the comments or line numbers."""
    home = str(getattr(subject, "__module__", "")).partition(".")[0]
    return LEAST + _compute_stable_digest(_Digests, home, [subject, *others])


def full_fingerprint(algorithm: object) -> int:
    """A fingerprint that also reads this library, and the modules that a function's body imports.

    It changes with each release, so it cannot serve as a version.
    """
    home = getattr(getattr(algorithm, "maker", algorithm), "__module__", "")
    return _compute_stable_digest(_FullDigests, str(home).partition(".")[0], [algorithm])


def packages_of(subject: object) -> set[str]:
    """Where its code was written. After `functools.wraps`, `__module__` alone would mislead."""
    modules = {getattr(subject, "__module__", None)}
    if isinstance(subject, FunctionType) and hasattr(subject, "__wrapped__"):
        modules |= {subject.__globals__.get("__name__"), *packages_of(subject.__wrapped__)}
    return {str(module).partition(".")[0] for module in modules}


def _compute_stable_digest(digests_class: type[_Digests], home: str, values: list[object]) -> int:
    """Hash `values` to a number below `LEAST`, repeating until a pass imports no module.

    An import during a pass can add a submodule to a package that the pass has already hashed.
    """
    while True:
        module_count = len(sys.modules)
        digest = digests_class(home).of(values)
        if len(sys.modules) == module_count:
            return int(digest, 16) % LEAST


class _Digests:
    """`home` is a package that is read even if it is installed: the subject's own."""

    def __init__(self, home: str) -> None:
        self._own = {"__main__", home} - {"secs_core", *sys.stdlib_module_names}
        self._seen: dict[int, tuple[object, str]] = {}  # holding an object keeps its id its own

    def of(self, value: Any) -> str:
        if value is None or isinstance(value, int | float | complex | str | bytes):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            parts = [type(value).__name__, *map(self.of, self._parts(value))]
            self._seen[id(value)] = value, sha256(repr(parts).encode()).hexdigest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        # A subclass of a container may have methods, so it goes on to be read as an object.
        if type(value) in (list, tuple):
            return value
        if type(value) in (set, frozenset):
            return sorted(map(self.of, value))
        if type(value) in (dict, MappingProxyType):
            return value.items()
        match value:
            case MappingView():
                return list(value)  # type: ignore[call-overload]
            case np.ndarray() if not value.dtype.hasobject:
                return value.dtype.str, value.shape, sha256(value.tobytes()).digest()
            case PreferenceMatrix():  # without its record of the votes, which no run reads
                return [value.__reduce__()[:2]]
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, value.co_varnames
            case ModuleType() if self._is_library(value.__name__):
                return [value.__name__]
            case ModuleType():
                return _resolve_members(value)
            case FunctionType() | type() if all(map(self._is_library, packages_of(value))):
                return value.__module__.partition(".")[0], value.__name__
            case FunctionType():
                defaults = value.__defaults__, value.__kwdefaults__
                return value.__code__, defaults, vars(value), self._taken_from_outside(value)
            case type():
                return value.__bases__, self._get_class_members(value), *self._list_user_type(value)
            case property():
                mutators = [value.fset, value.fdel] if value.fset or value.fdel else []
                return value.fget, *mutators, *self._list_user_type(value)
            case _ if self._only_wraps(value):
                return [value.__wrapped__]
        try:
            stored = value.__reduce_ex__(4)  # what pickle would store
        except Exception:
            stored = None
        if not isinstance(stored, tuple) and not self._is_library(type(value).__module__):
            # Pickle stores only this object's name, or nothing, so read it directly.
            return type(value), getattr(value, "__dict__", None)
        return [stored] if stored else []  # an open file or a lock has no value but its type

    def _get_class_members(self, cls: type) -> list[tuple[str, object]]:
        """Return the attributes of `cls` by name, without the metadata that Python stores in it."""
        return [
            (name, member)
            for name, member in sorted(vars(cls).items())
            if not name.startswith("__") or self._is_method(member)
            if not name.startswith("__annotate")  # pickling for a worker does not preserve it
        ]

    def _is_method(self, member: object) -> bool:
        """Return whether a class's `member` is a function, or the user's function in a wrapper."""
        if isinstance(member, FunctionType | property | partialmethod | singledispatchmethod):
            return True
        # A wrapper such as staticmethod, which `__new__` gets implicitly, copies `__module__`.
        return self._is_user_module(getattr(member, "__module__", None))

    def _list_user_type(self, value: object) -> list[type]:
        """Return the type of `value` in a list, which is empty unless the user defined it."""
        return [type(value)] if self._is_user_module(type(value).__module__) else []

    def _is_user_module(self, module: object) -> bool:
        """Return whether the `__module__` attribute `module` marks code that the user wrote."""
        # Cython's metaclass has a descriptor there, and namedtuple's `__new__` a generated name.
        if not isinstance(module, str) or module.startswith("namedtuple_"):
            return False
        return not self._is_library(module)

    def _only_wraps(self, value: object) -> bool:
        """Whether it is a library's wrapper, such as a cache, that adds nothing to a function."""
        if isinstance(value, partial) or not self._is_library(type(value).__module__):
            return False
        # Not `hasattr`, which some objects answer with yes for every name.
        return getattr_static(value, "__wrapped__", None) is not None

    def _is_library(self, module: str | None) -> bool:
        package = str(module).partition(".")[0]
        file = str(getattr(sys.modules.get(package), "__file__", ""))
        installed = "site-packages" in file or "dist-packages" in file
        ours_or_pythons = package == "secs_core" or package in sys.stdlib_module_names
        return package not in self._own and (installed or ours_or_pythons)

    def _taken_from_outside(self, function: FunctionType) -> list[object]:
        steps = _instructions(function.__code__)
        names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        return [*(_resolve_global(function.__globals__, name) for name in names), *enclosed]


class _FullDigests(_Digests):
    def __init__(self, home: str) -> None:
        super().__init__(home)
        self._own.add("secs_core")

    def _parts(self, value: Any) -> Any:
        # What our packages hold depends on what else was imported, so only the names in use count.
        return [value.__name__] if _is_our_module(value) else super()._parts(value)

    def _taken_from_outside(self, function: FunctionType) -> list[object]:
        imported = [m for m in _imported_by(function) if not self._is_library(m.__name__)]
        taken = [*super()._taken_from_outside(function), *imported]
        steps = _instructions(function.__code__)
        names = [step.argval for step in steps if step.opcode in dis.hasname]
        for value in taken:  # the list grows, so that `sc.baselines.savage` is followed to its end
            if _is_our_module(value):
                _import_lazy_submodules(value)
                namespace = vars(value)
                members = [_resolve_global(namespace, name) for name in names if name in namespace]
                taken += [m for m in members if not any(m is known for known in taken)]
        return taken


def _resolve_global(namespace: dict[str, Any], name: str) -> object:
    """Return the value of `name` in `namespace`, or None if it is absent or cannot be imported."""
    return _resolve_binding(namespace, name, namespace.get(name))


def _resolve_binding(namespace: dict[str, Any], name: str, value: object) -> object:
    """Return `value`. If it is a lazy import, first load it and rebind `name`, as Python does."""
    if not isinstance(value, LazyImportType):
        return value
    with suppress(*IMPORT_FAILURES):
        namespace[name] = value.resolve()
        return namespace[name]
    return None


def _resolve_members(module: ModuleType) -> list[tuple[str, object]]:
    """Return the globals of `module` by name, as they would be if its imports were eager."""
    namespace = vars(module)
    # Importing a submodule overwrites a lazy import of the same name, so copy the bindings first.
    bindings = dict(namespace)
    _import_lazy_submodules(module)
    return [
        (name, _resolve_binding(namespace, name, value))
        for name, value in sorted((namespace | bindings).items())
        if not name.startswith("__") or name == "__getattr__"
    ]


def _import_lazy_submodules(package: ModuleType) -> None:
    """Load each submodule of `package` that a `lazy import package.name` has deferred."""
    prefix = f"{package.__name__}."
    for qualified_name in sorted(sys.lazy_modules):
        name = qualified_name.removeprefix(prefix).partition(".")[0]
        if qualified_name.startswith(prefix) and name not in vars(package):
            with suppress(*IMPORT_FAILURES):
                getattr(package, name)


def _is_our_module(value: object) -> TypeGuard[ModuleType]:
    return isinstance(value, ModuleType) and value.__name__.partition(".")[0] == "secs_core"


def _imported_by(function: FunctionType) -> Iterator[ModuleType]:
    """What the import statements in a function's body give, if they work here."""
    steps = _instructions(function.__code__)
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(*IMPORT_FAILURES):
                yield __import__(step.argval, function.__globals__, {}, names.argval, level.argval)


@lru_cache(maxsize=4096)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            steps += _instructions(constant)
    return steps
