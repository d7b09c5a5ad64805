"""Keywords: the library's declared settings, and what can be said about the columns."""

import inspect
import os
import textwrap
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from . import _native
from ._columns import library_of, text
from ._frames import is_frame

SETTINGS = dict(_native.declared_settings(None))

# scikit-learn's names for some of the settings.
ALIASES = {
    "n_components": "hidden",
    "learning_rate": "rate",
    "batch_size": "batch",
    "n_iter": "epochs",
    "random_state": "seed",
    "max_iter": "epochs",
}
# Keywords that only NMF has, as scikit-learn's does.
OF_NMF = {"init": "The start, which can only be 'random'."}

# The form of each role's value. Here, `y` gives the labels.
FORMS = {
    name: form
    for name, form, _, _ in _native.declared_roles()
    if name not in ("label", "labels")
}
OF_LABELS = {
    name for name, *_, is_of_labels in _native.declared_roles() if is_of_labels
}
OF_TIMES = {"time", "censored", "competing", "horizon"}
ROLES = {
    **{name: about for name, _, about, _ in _native.declared_roles() if name in FORMS},
    "columns": "A data dictionary: a file, a frame, or a dict such as {'age': {'unit': 'years', 'high': 120}}.",
    "missing": "Texts that mean 'no value', in place of NA, ?, null and the like.",
}
MACHINE = {
    "n_jobs": "Threads; the result is the same for any number. Default: the cores allowed.",
    "verbose": "Whether to show a progress bar. Default: on a terminal or in a notebook, once a fit is long.",
}


def declare(
    estimator: type[Any], kind: str, *, is_classifier: bool, is_timed: bool
) -> None:
    """Give an estimator its constructor, and the part of its docstring that lists the keywords."""
    settings = dict(_native.declared_settings(kind))
    aliases = {
        alias: f"Another name for `{key}`."
        + (" It also takes a RandomState." if key == "seed" else "")
        for alias, key in ALIASES.items()
        if key in settings and (alias != "max_iter" or kind == "nmf")
    }
    roles = {
        name: about + (" A position counts from 0." * ("Column" in FORMS.get(name, "")))
        for name, about in ROLES.items()
        if is_classifier or name not in OF_LABELS
    }
    own = OF_NMF if kind == "nmf" else {}
    keywords = {**aliases, **own, **settings, **roles, **MACHINE}
    if not is_timed:
        keywords = {name: keywords[name] for name in keywords if name not in OF_TIMES}
    positional, named = (
        inspect.Parameter.POSITIONAL_OR_KEYWORD,
        inspect.Parameter.KEYWORD_ONLY,
    )
    parameters = [
        inspect.Parameter(
            name, positional if name == "n_components" else named, default=None
        )
        for name in keywords
    ]
    signature = inspect.Signature([inspect.Parameter("self", positional), *parameters])

    def __init__(self: Any, *arguments: Any, **given: Any) -> None:
        try:
            bound = signature.bind(self, *arguments, **given).arguments
        except TypeError as error:
            raise TypeError(f"{estimator.__name__}() {error}") from None
        for name in keywords:
            setattr(self, name, bound.get(name))

    vars(__init__)["__signature__"] = signature
    estimator.__init__ = __init__
    entries = (
        f"{name} : optional\n" + textwrap.indent(textwrap.fill(about, 84), "    ")
        for name, about in keywords.items()
    )
    estimator.__doc__ = (
        inspect.cleandoc(estimator.__doc__ or "")
        + "\n\nParameters\n----------\n"
        + "\n".join(entries)
    )


def listed(value: Any) -> list[Any]:
    return (
        list(value)
        if isinstance(value, Iterable) and not isinstance(value, str)
        else [value]
    )


def settings_of(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The settings among some keywords, each written as on the command line."""
    given: dict[str, tuple[str, str]] = {}
    for name, value in keywords.items():
        key = ALIASES.get(name, name)
        if value is not None and key in SETTINGS:
            if key in given:
                raise ValueError(
                    f"`{given[key][0]}=` and `{name}=` are one setting; give only one of them"
                )
            given[key] = name, written(key, value)
    return [(key, value) for key, (_, value) in given.items()]


def written(key: str, value: Any) -> str:
    if isinstance(value, np.random.RandomState):
        return str(value.randint(2**31 - 1))
    if isinstance(value, np.random.Generator):
        return str(value.integers(2**31 - 1))
    if isinstance(value, (Integral, np.bool_)):
        return str(int(value))
    if isinstance(value, Mapping):
        return ",".join(f"{text(name)}={weight}" for name, weight in value.items())
    return ("\n" if key == "stop_words" else ",").join(
        str(item) for item in listed(value)
    )


def reference(name: Any, X: Any) -> str:
    """A column of `X` as the library finds it. A whole number is a position from 0, if there is one."""
    if not isinstance(name, Integral):
        return str(name)
    at, headings = (
        int(name),
        list(X.columns) if is_frame(X) else list(X) if isinstance(X, Mapping) else [],
    )
    if not headings or (is_frame(X) and headings == list(range(len(headings)))):
        return str(at + 1)
    if at in headings and not 0 <= at < len(headings):
        return str(at)
    # The library tries a number as a name first.
    is_name = 0 <= at < len(headings) and str(at + 1) in map(str, headings)
    return str(headings[at] if is_name else at + 1)


def references(names: Any, X: Any) -> list[str]:
    return [] if names is None else [reference(name, X) for name in listed(names)]


def roles_of(keywords: Mapping[str, Any], X: Any = None) -> dict[str, Any]:
    """What some keywords say about the columns of `X`."""
    roles: dict[str, Any] = {}
    for name, value in keywords.items():
        if value is None or (name not in ROLES and name != "compare"):
            continue
        if FORMS.get(name) == "Columns" or name == "compare":
            roles[name] = references(value, X)
        elif FORMS.get(name) == "Column":
            roles[name] = reference(value, X)
        elif FORMS.get(name) == "Value":
            roles[name] = ",".join(text(one) for one in listed(value))
        elif name == "missing":
            roles[name] = [text(one) for one in listed(value)]
        elif FORMS.get(name) == "Switch":
            roles[name] = bool(value)
        elif isinstance(value, (str, os.PathLike)):
            roles["dictionary"] = os.fspath(value)
        else:
            roles[name] = [
                [(field, text(cell)) for field, cell in entry.items()]
                for entry in entries_of(value, X)
            ]
    return {name: value for name, value in roles.items() if value or name == "missing"}


def entries_of(dictionary: Any, X: Any) -> list[Mapping[str, Any]]:
    if isinstance(dictionary, Mapping):
        return [
            {"name": reference(name, X), **fields}
            for name, fields in dictionary.items()
        ]
    if is_frame(dictionary):
        return (
            dictionary.to_dict("records")
            if library_of(dictionary) == "pandas"
            else dictionary.to_dicts()
        )
    return list(dictionary)


def check(job: str, keywords: Mapping[str, Any]) -> None:
    """Refuse a keyword that is neither a setting nor about the columns."""
    for name in keywords:
        if name not in SETTINGS and name not in ALIASES and name not in ROLES:
            raise TypeError(f"{job}() got an unexpected keyword argument {name!r}")
