"""Columns of pandas, polars and NumPy as cells, each a number or a text."""

import datetime as dt
import math
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Past this, neighbouring whole numbers are the same float, and two patients would become one.
LARGEST_EXACT = 2**53


class Column(NamedTuple):
    """Distinct cells and each row's position among them, or with no `codes`, every cell."""

    levels: NDArray[np.float64] | list[float | str]
    codes: NDArray[np.int32] | None = None
    is_category: bool = False


def library_of(value: object) -> str:
    """The package that a frame or series comes from, found without importing any."""
    for kind in type(value).__mro__:
        if (package := kind.__module__.partition(".")[0]) in ("pandas", "polars"):
            return package
    return ""


def cell(value: Any) -> float | str:
    """A number, or else the text that a CSV file would hold. NaN is missing."""
    if isinstance(value, float):
        return value
    if isinstance(value, str):
        return value if value.isascii() else unicodedata.normalize("NFC", value)
    if isinstance(value, (bool, np.bool_)):
        return str(value)
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "h"))
    if isinstance(value, (int, np.integer)):
        return float(value) if abs(int(value)) <= LARGEST_EXACT else str(value)
    if (
        value is None
        or value is np.ma.masked
        or type(value).__name__ in ("NAType", "NaTType")
    ):
        return math.nan
    if isinstance(value, (np.floating, Decimal)):
        return float(value)
    if isinstance(value, np.datetime64):
        return cell(value.astype("datetime64[s]").item())
    if isinstance(value, dt.datetime):
        return (
            value.date().isoformat()
            if value.time() == dt.time()
            else value.isoformat(" ", "seconds")
        )
    if isinstance(value, dt.timedelta):
        return value / dt.timedelta(hours=1)
    if isinstance(value, bytes):
        return cell(decoded(value))
    if isinstance(value, (list, tuple, np.ndarray, set, frozenset)):
        items = [text(item) for item in value]
        return ";".join(
            filter(
                None, sorted(items) if isinstance(value, (set, frozenset)) else items
            )
        )
    if isinstance(value, (Mapping, complex)):
        raise TypeError(
            f"each cell of the argument must be a string or a real number, not {type(value).__name__!r}"
        )
    return str(value)


def text(value: Any) -> str:
    """A cell as the library writes it."""
    found = cell(value)
    return (
        found
        if isinstance(found, str)
        else ""
        if math.isnan(found)
        else repr(float(found)).removesuffix(".0")
    )


def decoded(value: bytes) -> str:
    """pandas leaves the text of SAS files as bytes. They are read as the command line reads a file."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


def column(values: Any) -> Column:
    """A series, a one-dimensional array or a list."""
    library = library_of(values)
    if library == "pandas":
        return pandas_column(values)
    if library == "polars":
        return polars_column(values)
    if (
        isinstance(values, np.ndarray)
        and not np.ma.isMaskedArray(values)
        and values.dtype.kind in "fiu"
    ):
        numbers = values.astype(np.float64)
        if values.dtype.kind == "f" or is_exact(numbers):
            return Column(numbers)
    return Column([cell(value) for value in values])


def is_exact(whole_numbers: NDArray[np.float64]) -> bool:
    return not (np.abs(whole_numbers) >= LARGEST_EXACT).any()


def pandas_column(series: Any) -> Column:
    kind = series.dtype.kind
    if kind in "fiu":
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if kind == "f" or is_exact(numbers):
            return Column(np.ascontiguousarray(numbers))
    try:
        codes, levels = series.factorize()
    except (TypeError, NotImplementedError):  # Lists cannot be hashed.
        return Column([cell(value) for value in series])
    return coded(levels, codes, series.dtype.name == "category")


def polars_column(series: Any) -> Column:
    dtype = series.dtype
    if dtype.is_float() or dtype.is_integer():
        numbers = series.cast(float).to_numpy()
        if dtype.is_float() or is_exact(numbers):
            return Column(np.ascontiguousarray(numbers))
    name = dtype.base_type().__name__
    if dtype.is_nested() or name in ("Object", "Null"):
        return Column([cell(value) for value in series.to_list()])
    levels = series.drop_nulls().unique().sort()
    codes = series.rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1
    return coded(levels.to_list(), codes, name in ("Categorical", "Enum"))


def coded(levels: Any, codes: NDArray[Any], is_categorical: bool) -> Column:
    """The type is passed on only for categories that would pass for numbers. Words are judged as in a file."""
    cells = [cell(level) for level in levels]
    is_number = (
        isinstance(one, float) or one.lstrip("-").replace(".", "", 1).isdecimal()
        for one in cells
    )
    return Column(cells, codes.astype(np.int32), is_categorical and all(is_number))
