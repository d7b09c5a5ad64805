"""Columns of pandas, polars and NumPy as cells, each a number or a text."""

import datetime as dt
import math
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native

# Past this, neighbouring whole numbers are the same float, and two patients would become one.
LARGEST_EXACT = 2**53


class Column(NamedTuple):
    """Distinct cells and each row's position among them, or with no `codes`, every cell."""

    levels: NDArray[np.float64] | list[float | str]
    codes: NDArray[np.int32] | None = None
    kind: Literal["categorical", "duration", "index"] | None = None


class Duration(str):
    """The cell of a length of time."""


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
        return Duration(_native.duration(float(value / np.timedelta64(1, "s"))))
    if isinstance(value, (int, np.integer)):
        return float(value) if abs(int(value)) <= LARGEST_EXACT else str(value)
    if (
        value is None
        or value is np.ma.masked
        or type(value).__name__ in ("NAType", "NaTType")
    ):
        return math.nan
    if isinstance(value, Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value()
        if is_whole and LARGEST_EXACT < value.copy_abs() and value.adjusted() < 100:
            return str(int(value))
        return math.nan if value.is_nan() else float(value)
    if isinstance(value, np.floating):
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
        return Duration(_native.duration(value / dt.timedelta(seconds=1)))
    if isinstance(value, bytes):  # pandas leaves the text of SAS files as bytes.
        return cell(_native.decode(value))
    if isinstance(value, (list, tuple, np.ndarray, set, frozenset)):
        items = [text(item) for item in value]
        return ";".join(
            filter(
                None, sorted(items) if isinstance(value, (set, frozenset)) else items
            )
        )
    if isinstance(value, (Mapping, complex)):
        raise TypeError(
            f"each cell of the argument must be a string or a real number, not {type(value).__name__!r}; give each of its parts a column"
        )
    return str(value)


def text(value: Any) -> str:
    """A cell as the library writes it."""
    found = cell(value)
    if isinstance(found, str):
        return found
    return "" if math.isnan(found) else _native.number_text(found)


def decoded(values: list[Any]) -> list[Any]:
    """With its bytes as text. They are decoded together, since one word seldom shows its encoding."""
    encoded = [value for value in values if isinstance(value, bytes)]
    texts = _native.decode(b"\0".join(encoded)).split("\0") if encoded else []
    if not texts or len(texts) != len(encoded):
        return values
    rest = iter(texts)
    return [next(rest) if isinstance(value, bytes) else value for value in values]


def cells_of(values: Iterable[Any], codes: NDArray[Any] | None = None) -> Column:
    """A column of any objects, which are its levels if there are `codes`."""
    cells = [cell(value) for value in decoded(list(values))]
    first = next(
        (one for one in cells if isinstance(one, str) or not math.isnan(one)), None
    )
    return Column(
        cells,
        None if codes is None else codes.astype(np.int32),
        "duration" if isinstance(first, Duration) else None,
    )


def column(values: Any) -> Column:
    """A series, a one-dimensional array or a list."""
    library = library_of(values)
    if hasattr(values, "to_pylist"):  # One of Arrow's arrays.
        return cells_of(values.to_pylist())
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
    return cells_of(values)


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
        return cells_of(series)
    return coded(levels, codes, series.dtype.name == "category")


def polars_column(series: Any) -> Column:
    dtype = series.dtype
    if dtype.is_float() or dtype.is_integer():
        numbers = series.cast(float).to_numpy()
        if dtype.is_float() or is_exact(numbers):
            return Column(np.ascontiguousarray(numbers))
    name = dtype.base_type().__name__
    if dtype.is_nested() or name in ("Object", "Null"):
        return cells_of(series.to_list())
    levels = series.drop_nulls().unique().sort()
    codes = series.rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1
    return coded(levels.to_list(), codes, name in ("Categorical", "Enum"))


def coded(levels: Any, codes: NDArray[Any], is_categorical: bool) -> Column:
    found = cells_of(levels, codes)
    return found._replace(kind="categorical") if is_categorical else found
