"""Frames of other libraries, as one of the kinds that are read."""

import importlib
import importlib.util
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._columns import library_of

# How a query is run, in Spark and in polars.
RUNS = ("toPandas", "collect")


def is_frame(X: Any) -> bool:
    return bool(library_of(X)) and hasattr(X, "columns")


def is_annotated(X: Any) -> bool:
    """Whether it is an AnnData: a matrix with named rows and columns."""
    return hasattr(type(X), "var_names") and hasattr(type(X), "obs_names")


def usable(X: Any) -> Any:
    """`X` itself, or else a frame or dict with its named columns. A stream can be read only once,
    so each job calls this first.
    """
    if type(X) is np.ndarray and not X.dtype.names:
        return X
    if isinstance(X, (str, os.PathLike)) and str(X).endswith(".h5ad"):
        return importlib.import_module("anndata").read_h5ad(X)
    if is_annotated(X):
        return X.to_memory() if X.isbacked else X
    kind = type(X)
    if hasattr(kind, "__arrow_c_stream__"):
        return X if library_of(X) else from_stream(X)
    for run in RUNS:
        if hasattr(kind, run):
            raise TypeError(f"X is a query that has not been run; give `X.{run}()`")
    if isinstance(X, np.ndarray) and X.dtype.names:
        return {name: X[name] for name in X.dtype.names}
    if not library_of(X) and hasattr(X, "columns"):
        if not hasattr(X, "__array__"):
            raise TypeError(
                f"a {kind.__name__} cannot be read; convert it to a pandas, polars or Arrow table"
            )
        return dict(zip(X.columns, np.asarray(X).T))
    return X


def from_stream(X: Any) -> Any:
    """Anything that offers Arrow's C stream, by whichever library is installed."""
    has = importlib.util.find_spec
    if has("polars") and not (has("pyarrow") and has("pandas")):
        return importlib.import_module("polars").DataFrame(X)
    if not has("pyarrow"):
        raise TypeError(
            f"a {type(X).__name__} is read through pyarrow or polars; install one of them"
        )
    arrow = importlib.import_module("pyarrow")
    table = arrow.table(X)
    while any(is_plain_struct(field) for field in table.schema):
        table = table.flatten()
    if has("pandas"):
        return table.to_pandas(integer_object_nulls=True)
    return table.to_pydict()


def is_plain_struct(field: Any) -> bool:
    return type(field.type).__name__ == "StructType"


def polars_series(series: Any, name: str) -> Iterator[tuple[str, Any]]:
    """A series, or each field of a struct, named as in a Parquet file."""
    if series.dtype.base_type().__name__ != "Struct":
        yield name, series
        return
    for field in series.struct.fields:
        yield from polars_series(series.struct.field(field), f"{name}.{field}")


def check_paired(rows: Any, values: Any, name: str) -> None:
    """Refuse pandas' objects whose indexes say that their rows are not in the same order."""
    if library_of(rows) != "pandas" or library_of(values) != "pandas":
        return
    one, other = (getattr(each, "index", None) for each in (rows, values))
    if one is None or other is None or len(one) != len(other) or one.equals(other):
        return
    # An index that only counts says nothing, unless the other is a shuffle of it.
    counting = importlib.import_module("pandas").RangeIndex(len(one))
    for plain, own in [(one, other), (other, one)]:
        if plain.equals(counting) and not (
            own.nlevels == 1 and own.is_unique and own.isin(counting).all()
        ):
            return
    raise ValueError(
        f"X and {name} have different indexes; give `{name}.loc[X.index]` to pair their rows by index, "
        f"or `{name}.to_numpy()` to pair them by position"
    )
