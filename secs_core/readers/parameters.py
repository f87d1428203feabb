"""Notebook parameters as papermill delivers them, where a list or 1e-3 may arrive as text."""

import ast
from collections.abc import Iterable
from typing import Any

import yaml

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def as_number(value: Any) -> Any:
    """A number from a number or its text. Whole values become ints, and None stays None."""
    if value is None:
        return None
    if str(value).isdecimal():  # a long seed would lose digits on its way through a float
        return int(value)
    try:
        number = float(value)
    except TypeError, ValueError:
        raise ValueError(f"expected a number, not {value!r}") from None
    return value if isinstance(value, int) else int(number) if number.is_integer() else number


def as_list(value: Any) -> list[Any]:
    """A list from a list, one item, or text such as "[a, b]" or "a,b". Text items stay text."""
    if isinstance(value, str):
        text = value.strip()
        return yaml.load(text if text.startswith("[") else f"[{text}]", yaml.BaseLoader)
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) else [value]


def as_numbers(value: Any) -> list[Any]:
    """A list of numbers from anything that `as_list` takes."""
    return [as_number(item) for item in as_list(value)]


def like(default: object, value: Any) -> Any:
    """`value`, or the text typed for it, as the kind of thing that `default` is."""
    if isinstance(default, str):  # a label such as 39 arrives as a number; a Path stays one
        return str(value) if isinstance(value, int | float) else value
    if isinstance(default, bool):
        if str(value).lower() not in _TRUTH:
            raise ValueError(f"expected yes or no, not {value!r}")
        return _TRUTH[str(value).lower()]
    if isinstance(default, list | tuple):
        numbers = default and {type(item) for item in default} <= {int, float}
        return as_numbers(value) if numbers else as_list(value)
    if isinstance(default, int | float):
        return None if value == "None" else as_number(value)
    if not isinstance(value, str):
        return value
    if isinstance(default, dict):
        if not isinstance(mapping := yaml.safe_load(value), dict):
            raise ValueError(f"expected names with values, not {value!r}")
        return mapping
    try:
        return ast.literal_eval(value)
    except ValueError, SyntaxError:
        return value
