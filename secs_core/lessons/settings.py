"""A notebook beside its text: its parameters, and the claims that a run should bear out."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import yaml
from IPython import get_ipython

from secs_core.markup import untypeset
from secs_core.plots.gallery import Gallery, show
from secs_core.readers.parameters import like

# The values that each notebook's text describes. `make refresh` copies them here, because a
# reader who edits the parameters cell leaves no trace of them in the notebook.
DEFAULTS = Path(__file__).with_name("defaults.json")
NO_EFFECT_ON_RESULTS = {"out_dir", "n_jobs", "scheduler", "store", "study_path"}
_BOX = "border-left: 4px solid #de8f05; background: #de8f0522; padding: 6px 10px"


def set_up(notebook: str, variables: dict[str, Any]) -> Gallery:
    """Prepare one of the course's notebooks, given its name and its `globals()`.

    Each parameter becomes the kind of value that its default is, since papermill may deliver a
    list or 1e-3 as text. If any then differs from its default, a notice says so, here and under
    every figure. Returns the gallery for the notebook's `out_dir`.
    """
    course = json.loads(DEFAULTS.read_text("utf-8"))
    if notebook not in course:
        raise ValueError(f"{notebook!r} is not one of the course's notebooks: {', '.join(course)}")
    changes = []
    for name, default in course[notebook].items():
        if name in variables:
            variables[name] = value = _read(name, default, variables[name])
            changed = repr(value) != repr(_read(name, default, default))
            if changed and name not in NO_EFFECT_ON_RESULTS:
                changes.append(f"{name} = {value!r:.100} (default {default!r})")
    gallery = Gallery(variables.get("out_dir"), notebook)
    if changes:
        gallery.caption = "Drawn with changed parameters. The text describes the defaults."
        _notify(
            f"This run has {'; '.join(changes)}. The text describes the results at the defaults, "
            "so where the two disagree, believe the outputs."
        )
    return gallery


@contextmanager
def claim(words: str) -> Iterator[None]:
    """Check a claim of a notebook's text, with the assertions in a `with` block.

    If one fails, a notice gives the claim's `words`, and the notebook goes on. With the
    environment variable SECS_STRICT_CLAIMS set, as under `make test`, it is an error.
    """
    try:
        yield
    except Exception as error:  # an edit may also remove a row or a name that the check reads
        if os.environ.get("SECS_STRICT_CLAIMS"):
            error.add_note(f"The text claims: {words}.")
            raise
        if isinstance(error, AssertionError):
            _notify(f"This run does not bear out a claim of the text: {words}.")
        else:
            _notify(f"A claim of the text could not be checked: {words}. The check met {error!r}.")


def has_reader() -> bool:
    """Whether a person runs this cell, who may want a progress bar. A batch run allows no input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent()["content"].get("allow_stdin"))


def _notify(notice: str) -> None:
    show({"text/html": untypeset(escape(notice), _BOX), "text/plain": notice})


def _read(name: str, default: Any, given: Any) -> Any:
    try:
        value = like(default, given)
        # Sizes and levels go on an axis, so they come in order, once each.
        numbers = isinstance(default, list) and all(isinstance(x, int) for x in default)
        return sorted(set(value)) if numbers and default else value
    except ValueError, TypeError, yaml.YAMLError:
        raise ValueError(f"{name} takes a value like {default!r}, not {given!r}") from None


def choose(parameter: str, given: Iterable[str], known: Iterable[str]) -> list[str]:
    """The `known` names that are `given`, in any letter case. Another name is an error."""
    names = {name.lower(): name for name in known}
    wanted = [str(name) for name in given]
    for name in wanted:
        if name.lower() not in names:
            raise ValueError(f"{parameter} can hold {', '.join(names.values())}, but not {name!r}")
    return list(dict.fromkeys(names[name.lower()] for name in wanted))
