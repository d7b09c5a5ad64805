"""Results as frames and plain objects, which display in a notebook."""

import base64
import html
import importlib
import importlib.util
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._columns import library_of

FilePath = str | os.PathLike[str]


def frame(columns: Mapping[str, Any], library: str = "", index: Any = None) -> Any:
    """A frame of this library, or else of one that is installed, or else the columns as they are."""
    library = library or next(
        (name for name in ("pandas", "polars") if importlib.util.find_spec(name)), ""
    )
    if library == "polars":
        return importlib.import_module(library).DataFrame(columns, strict=False)
    return (
        importlib.import_module(library).DataFrame(columns, index)
        if library
        else dict(columns)
    )


def frame_like(X: Any, columns: Mapping[str, Any]) -> Any:
    """A frame with a row for each of `X`'s, and its index."""
    library = library_of(X)
    return frame(columns, library, X.index if library == "pandas" else None)


def columns_of(table: Mapping[str, tuple[str, Any]], classes: Any) -> dict[str, Any]:
    """One of the library's tables, with the user's own label for each class."""

    def cells(kind: str, values: Any) -> Any:
        if kind == "text":
            return values
        words = np.frombuffer(values, np.float32 if kind == "number" else np.uint32)
        if kind == "class":
            return classes[words].tolist()
        return words if kind == "number" else words.astype(np.int64)

    return {name: cells(*column) for name, column in table.items()}


def records_frame(records: Sequence[Mapping[str, Any]], library: str = "") -> Any:
    rows = [dict(flattened(record)) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    return frame({name: [row.get(name) for row in rows] for name in names}, library)


def flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The plain values of nested records, and the two ends of each interval."""
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}_")
        elif isinstance(value, list) and key.endswith("interval"):
            yield from zip(
                (
                    f"{prefix}{key.removesuffix('interval')}{end}"
                    for end in ("low", "high")
                ),
                value,
            )
        elif value is not None and not isinstance(value, list):
            yield prefix + key, value


class Record(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(
                f"there is no {name!r}, only {', '.join(self)}"
            ) from None


def parsed(text: str) -> Any:
    return json.loads(text, object_hook=Record)


class Report:
    """A result, with the keys that the command's `--json` has, as items or attributes.

    It prints as the command's text, and a notebook shows its page.
    """

    def __init__(self, report: _native.Report, library: str = "") -> None:
        self._data: Record = parsed(report.json)
        self._text, self._library = report.text, library
        self.html = report.html
        """The self-contained page, if there is one."""

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._data, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._data]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        # A frame of its own keeps the page's styles from the notebook's.
        style = "width:100%;height:40em;border:0;background:white"
        return (
            self.html
            and f'<div><iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe></div>'
        )

    def to_dict(self) -> dict[str, Any]:
        """The whole result, as plain dicts and lists."""
        return json.loads(json.dumps(self._data))

    def to_frame(self, key: str | None = None) -> Any:
        """One of the result's lists as a frame: by default its `models`, or else its `columns`."""
        return records_frame(
            self._data[key or ("models" if "models" in self._data else "columns")],
            self._library,
        )

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write it whole or not at all, as the name's ending says: `.html`, `.json` or `.txt`.

        It replaces only an earlier result of the same kind, unless `force`.
        """
        forms = {
            ".html": ("html", self.html),
            ".htm": ("html", self.html),
            ".json": ("json", json.dumps(self._data, indent=2)),
            ".txt": ("text", self._text),
        }
        kind, content = forms.get(Path(path).suffix.lower(), ("", None))
        if content is None:
            endings = ", ".join(ending for ending, form in forms.items() if form[1])
            raise ValueError(
                f"{os.fspath(path)}: this result is saved as one of {endings}; give it such a name"
            )
        _native.write(path, kind, content.encode(), force)


class Evaluation(Report):
    """How some models did on the same test rows. `to_frame()` has a row for each."""

    predictions: Any
    """Every held-out prediction, as a frame. Repeats, folds and rows are counted from 0."""
    estimator: Any
    """The first model, fitted to all of `X`. There is none after a split at a date, or of nearest neighbours."""


class Stability(Report):
    """How steady each pipeline's risk factors are. `to_frame()` has a row for each pipeline."""

    estimators: dict[str, Any]
    """Each pipeline's model, averaged over the bootstraps."""

    @property
    def factors(self) -> Any:
        """Every pipeline's risk factors, as a frame."""
        records = [
            {"model": one.name, **factor}
            for one in self.models
            for factor in one.factors
        ]
        return records_frame(records, self._library)


class Parts:
    """What a model's hidden units have learned. A notebook shows tiles for pictures, and otherwise a list."""

    def __init__(self, report: _native.Report, png: bytes | None) -> None:
        found = parsed(report.json)
        self.units: list[Record] = found.units
        """Every unit, strongest first, with its `index` among the features and its `top` inputs."""
        self.used: int = found.used
        """The number of units in use."""
        self.png = png
        """The tiles, if the rows are pictures. Darker is a larger weight."""

    def _lines(self) -> list[tuple[int, str]]:
        live = (unit for unit in self.units if unit.live)
        return [
            (
                unit.index,
                ", ".join(f"{one.input} ({one.weight:.2f})" for one in unit.top),
            )
            for unit in live
        ]

    def __repr__(self) -> str:
        lines = (f"{index:>5}  {inputs}" for index, inputs in self._lines())
        return "\n".join([f"{self.used} of {len(self.units)} units are in use", *lines])

    def _repr_png_(self) -> bytes | None:
        return self.png

    def _repr_html_(self) -> str:
        if self.png:
            return f'<img alt="Parts" src="data:image/png;base64,{base64.b64encode(self.png).decode()}">'
        row = '<tr><th>{}</th><td style="text-align:left">{}</td></tr>'
        return f"<table>{''.join(row.format(index, html.escape(inputs)) for index, inputs in self._lines())}</table>"

    def to_frame(self) -> Any:
        """A row for each top input of each unit in use."""
        return records_frame(
            [{"unit": unit.index, **one} for unit in self.units for one in unit.top]
        )

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write the tiles as PNG.

        It replaces only an earlier result of the same kind, unless `force`.
        """
        if self.png is None:
            raise ValueError(
                "the model's rows are not known to be pictures; give `shape=` to `parts()`"
            )
        _native.write(path, "png", self.png, force)
