"""Frames, arrays and sparse matrices, described for the library. The descriptions can be pickled."""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _keywords, _native
from ._columns import LARGEST_EXACT, Column, cell, cells_of, column, library_of
from ._frames import check_paired, is_annotated, is_frame, polars_series

# Up to this many rows are quicker to take cell by cell than a series at a time.
FEW_ROWS = 16
# Only a table has columns that these can name.
TABLE_ROLES = {"columns", "dictionary", "row_weights", "site", "time"} | {
    name
    for name, _, _, is_of_labels in _native.declared_roles()
    if not is_of_labels and name != "numeric"
}


@dataclass
class Table:
    names: list[str] | None
    columns: list[Column]
    shape: tuple[int, int]
    missing: list[str] | None = None
    form: ClassVar[str] = "table"

    def add(self, name: str, cells: Column) -> str:
        """Append a column, and return the name that it goes by."""
        self.columns.append(cells)
        if self.names is None:
            return str(len(self.columns))
        while name in self.names:
            name += "_"
        self.names = [*self.names, name]
        return name

    def add_index(self, X: Any, wanted: Container[str] | None = None) -> None:
        """Append the named levels of a pandas index, as a Parquet file has them."""
        if self.names is None or library_of(X) != "pandas":
            return
        for at, name in enumerate(X.index.names):
            if name is None or (name := heading(name)) in self.names:
                continue
            if wanted is None or name in wanted:
                cells = column(X.index.get_level_values(at))
                self.add(name, cells._replace(kind="index"))


@dataclass
class Matrix:
    form: str
    values: NDArray[Any]
    shape: tuple[int, int]
    starts: NDArray[np.uintp] | None = None
    indices: NDArray[np.uint32] | None = None
    names: list[str] | None = None


@dataclass
class Rows:
    values: Table | Matrix
    name: str = "X"
    roles: str = "{}"
    labels: Column | None = None
    patients: Column | None = None
    weights: NDArray[np.float64] | None = None
    has_text_labels: bool = False


def values_of(
    X: Any, *, as_table: bool = False, to_apply: bool = False, has_blanks: bool = False
) -> Table | Matrix:
    """The values of any kind of `X`. An array is a matrix unless it has words, or holes that
    the model cannot take as a matrix that `has_blanks`.
    """
    if (
        type(X) is not np.ndarray
        or X.ndim != 2
        or X.size == 0
        or X.dtype.kind not in "fiub"
    ):
        if is_frame(X):
            return frame_values(X, as_table, to_apply, has_blanks)
        if is_annotated(X):
            named = values_of(X.X, has_blanks=has_blanks)
            named.names = [heading(name) for name in X.var_names]
            return named
        if sparse.issparse(X):
            return sparse_matrix(X)
        if isinstance(X, Mapping):
            return mapping_table(X)
        X = checked_array(X)
    if (
        X.dtype.kind in "fiub"
        and not as_table
        and (matrix := dense_matrix(X, has_blanks))
    ):
        return matrix
    return Table(
        None,
        [column(values) for values in (X.view(np.uint8) if X.dtype == bool else X).T],
        X.shape,
    )


def checked_array(X: Any) -> NDArray[Any]:
    if isinstance(X, (str, bytes)) or hasattr(X, "__fspath__"):
        raise TypeError(
            "X is a path, but must be a frame or an array; read the file first, as with pandas.read_csv"
        )
    if np.ma.isMaskedArray(X):
        X = X.tolist()
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype == object and all(
        isinstance(value, (float, np.floating, type(None)))
        or (
            isinstance(value, (int, np.integer, np.bool_))
            and not isinstance(value, np.timedelta64)
            and abs(int(value)) <= LARGEST_EXACT
        )
        for value in array.flat
    ):
        return array.astype(np.float64)
    return array


def dense_matrix(array: NDArray[Any], has_blanks: bool) -> Matrix | None:
    if array.dtype in (np.uint8, np.bool_):
        return Matrix("bytes", np.ascontiguousarray(array, np.uint8), array.shape)
    values = single(array)
    # The extremes show NaN and infinity, without a second array.
    if np.isfinite(values.min()) and np.isfinite(values.max()):
        return Matrix("floats", values, array.shape)
    if np.isinf(values).any():
        raise ValueError(
            "X contains infinity, or a value too large for float32; use NaN for a missing value"
        )
    return Matrix("floats", values, array.shape) if has_blanks else None


def single(array: NDArray[Any]) -> NDArray[np.float32]:
    """The array itself, if it is contiguous `float32`."""
    with np.errstate(over="ignore"):
        return np.require(array, np.float32, ["C", "A"])


def sparse_matrix(X: Any) -> Matrix:
    X = check_array(X, accept_sparse="csr", input_name="X")
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return Matrix(
        "sparse",
        single(X.data),
        X.shape,
        X.indptr.astype(np.uintp),
        X.indices.astype(np.uint32),
    )


def frame_values(
    frame: Any, as_table: bool, to_apply: bool, has_blanks: bool
) -> Table | Matrix:
    is_pandas, headings = library_of(frame) == "pandas", list(frame.columns)
    if 0 in frame.shape:
        raise ValueError(
            f"X has shape {frame.shape}, but needs at least one row and one column"
        )
    # pandas numbers the columns of an array from 0, and those are no names.
    names = (
        None
        if headings == list(range(len(headings)))
        else [heading(one) for one in headings]
    )
    if names is None and all(
        isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in frame.dtypes
    ):
        return values_of(frame.to_numpy(), as_table=as_table, has_blanks=has_blanks)
    if not is_pandas and any(dtype.is_nested() for dtype in frame.dtypes):
        fields = (polars_series(frame[name], name) for name in headings)
        return mapping_table(dict(pair for pairs in fields for pair in pairs))
    if to_apply and len(frame) <= FEW_ROWS:
        rows = frame.to_numpy(dtype=object).tolist() if is_pandas else frame.rows()
        return Table(
            names,
            [cells_of(values) for values in zip(*rows)],
            frame.shape,
        )
    series = (
        (values for _, values in frame.items()) if is_pandas else frame.get_columns()
    )
    return Table(names, [column(values) for values in series], frame.shape)


def names_for(X: Any, names: list[str]) -> list[str]:
    """A model's names, for columns that have none. A frame's numbers from 0 are names if the model's were."""
    own = [str(at) for at in range(len(names))]
    return own if is_frame(X) and set(own) == set(names) else names


def heading(name: Any) -> str:
    return str(cell(name if isinstance(name, str) else str(name)))


def mapping_table(columns: Mapping[Any, Any]) -> Table:
    """Columns by name, or the values of one row."""
    if not columns:
        raise ValueError("X has no columns")
    is_row = any(
        isinstance(values, (str, bytes)) or not hasattr(values, "__len__")
        for values in columns.values()
    )
    cells = [
        cells_of([values]) if is_row else column(values) for values in columns.values()
    ]
    series = [values for values in columns.values() if library_of(values) == "pandas"]
    for values in series[1:]:
        check_paired(series[0], values, "its column")
    rows = 1 if is_row else len(next(iter(columns.values())))
    return Table([heading(name) for name in columns], cells, (rows, len(cells)))


def vector(values: Any, name: str, X: Any, rows: int) -> Any:
    """One value for each row of `X`, as a series or an array."""
    check_paired(X, values, name)
    if is_frame(values) or not (library_of(values) and hasattr(values, "name")):
        values = column_or_1d(np.asarray(values), warn=True)
    if len(values) != rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {rows} rows, and {name} has {len(values)}"
        )
    return values


def series_name(values: Any, usual: str) -> str:
    name = getattr(values, "name", None)
    return heading(name) if isinstance(name, str) and name.strip() else usual


def is_structured(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def fields_of(y: NDArray[Any]) -> tuple[str, str]:
    """The fields of a structured outcome that hold the status and the time."""
    names = y.dtype.names or ()
    if len(names) != 2 or y.dtype[1].kind not in "fium":
        raise ValueError(
            f"a structured y needs two fields, the status and then the time, and it has {y.dtype}"
        )
    return names[0], names[1]


def labels_of(X: Any, y: Any) -> NDArray[Any]:
    """The labels as the user has them."""
    if is_structured(y):
        y = y[fields_of(y)[0]]
    if isinstance(y, str):
        is_index = library_of(X) == "pandas" and y not in X and y in X.index.names
        y = X.index.get_level_values(y) if is_index else X[y]
    return zeroed(np.asarray(y).ravel())


def zeroed(values: NDArray[Any]) -> NDArray[Any]:
    """With 0 for what the library takes for it, such as the zeros of a SAS transport file."""
    if values.dtype != np.float64:
        return values
    with np.errstate(over="ignore"):
        return np.where(values.astype(np.float32) == 0, 0, values)


def weights_of(X: Any, weights: Any, rows: int) -> NDArray[np.float64]:
    """One weight for each row. The library checks their values."""
    check_paired(X, weights, "sample_weight")
    try:
        values = np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        raise ValueError(
            "`sample_weight` must be numbers; if these name the patients, give them as `groups=`"
        ) from None
    if values.shape not in [(), (rows,)]:
        raise ValueError(
            f"`sample_weight` has shape {values.shape}, but X has {rows} rows"
        )
    if not values.any():
        raise ValueError("`sample_weight` cannot be all zero weights")
    return np.ascontiguousarray(np.broadcast_to(values, rows))


def weight_column(X: Any, weights: Any) -> str | None:
    """The column of `X` that the weights name or repeat. As an input, it could give the label away."""
    if isinstance(weights, str):
        return heading(weights)
    if weights is None or not is_frame(X) or np.shape(weights) != (len(X),):
        return None
    values = np.asarray(weights)
    if values.dtype.kind not in "fiu" or values.min() == values.max():
        return None
    for name in X.columns:
        own = np.asarray(X[name])
        if own.dtype.kind in "fiu" and np.array_equal(own, values):
            return _keywords.reference(name, X)
    return None


def is_column_of(X: Any, y: Any) -> bool:
    """Whether `y` was taken from a frame that has no names, and would otherwise be read as a matrix."""
    name = getattr(y, "name", None)
    is_numbered = library_of(X) == "pandas" and isinstance(name, (int, np.integer))
    return is_numbered and name in getattr(X, "columns", ()) and X[name].equals(y)


def add_label(
    table: Table, name: str, labels: Column, y: Any
) -> tuple[str, str | None]:
    """Give a table its labels. Returns their column, and any other of that name, from which they were made."""
    if table.names is None or name != series_name(y, "") or name not in table.names:
        return table.add(name, labels), None
    own = table.columns[table.names.index(name)]
    if is_same(own, labels):
        return name, None
    return table.add(name, labels), name


def add_follow_ups(
    values: Table | Matrix, X: Any, y: NDArray[Any], roles: dict[str, Any]
) -> None:
    """Give a table the two fields of a structured outcome, and note their roles."""
    if not isinstance(values, Table):
        raise TypeError("the time to an event needs a frame or a dense array as X")
    if "time" in roles:
        raise ValueError("the times are given twice; give a structured y or `time=`")
    status, time = fields_of(y)
    # There, True is the event whatever the field is called.
    if y.dtype[status].kind == "b":
        roles.setdefault("positive", "True")
    for role, field in (("time", time), ("label", status)):
        cells = column(vector(y[field], "y", X, values.shape[0]))
        # A column of that name in X is the outcome again, and would give it away.
        if field in (values.names or ()):
            roles["ignore"] = [*roles.get("ignore", []), field]
        roles[role] = values.add(field, cells)
    roles["label_came_apart"] = True


def is_same(one: Column, other: Column) -> bool:
    if isinstance(one.levels, np.ndarray) and isinstance(other.levels, np.ndarray):
        return np.array_equal(one.levels, other.levels, equal_nan=True)
    return (
        type(one.levels) is type(other.levels)
        and one.levels == other.levels
        and np.array_equal(np.asarray(one.codes), np.asarray(other.codes))
    )


def rows_of(
    X: Any,
    y: Any,
    groups: Any,
    roles: Mapping[str, Any],
    name: str = "X",
    names: list[str] | None = None,
    *,
    weights: Any = None,
) -> Rows:
    """Rows to learn from or to test on. `y`, `groups` and `weights` are values, or the names of columns.

    An array with a column for each of `names` is given them.
    """
    roles = {**roles, "group": groups} if isinstance(groups, str) else dict(roles)
    if weights is not None and "row_weights" in roles:
        raise ValueError("give `sample_weight=` or `row_weights=`, not both")
    if own := weight_column(X, weights):
        roles["row_weights"], weights = own, None
    missing: Sequence[str] | None = roles.pop("missing", None)
    as_table = (
        any(role in roles for role in TABLE_ROLES)
        or is_column_of(X, y)
        or is_structured(y)
    )
    values = values_of(X, as_table=as_table, has_blanks=y is None)
    if (
        names
        and values.names is None
        and values.form != "sparse"
        and len(names) == values.shape[1]
    ):
        values = values_of(X, as_table=True)
        if isinstance(values, Table):
            values.names = names_for(X, names)
    rows = Rows(values, name)
    if weights is not None:
        rows.weights = weights_of(X, weights, values.shape[0])
    if isinstance(values, Table):
        values.missing = None if missing is None else list(missing)
        values.add_index(X)
        roles["table"] = roles.get("table", values.names is None)
    if groups is not None and not isinstance(groups, str):
        if "group" in roles:
            raise ValueError(
                "the patients are named twice; give `groups=` or `group=`, not both"
            )
        rows.patients = column(vector(groups, "groups", X, values.shape[0]))
        if isinstance(values, Table) and values.names is not None:
            roles["group"], rows.patients = (
                values.add(series_name(groups, "group"), rows.patients),
                None,
            )
    if is_structured(y):
        add_follow_ups(values, X, y, roles)
    elif isinstance(y, str):
        if values.names is None:
            raise ValueError(
                f"y names the column {y!r}, but X has no column names; give the labels themselves"
            )
        roles["label"] = heading(y)
        if isinstance(values, Table) and roles["label"] in values.names:
            rows.has_text_labels = is_text(
                values.columns[values.names.index(roles["label"])]
            )
    elif y is not None:
        y = vector(y, "y", X, values.shape[0])
        labels = column(y)
        if isinstance(labels.levels, np.ndarray) and "positive" not in roles:
            check_classification_targets(
                zeroed(labels.levels[~np.isnan(labels.levels)])
            )
        rows.has_text_labels = is_text(labels)
        if isinstance(values, Table):
            roles["label_came_apart"] = True
            roles["label"], source = add_label(
                values, series_name(y, "label"), labels, y
            )
            # A fitted model, whose `names` these are, takes only the columns that it has.
            if source and names is None and source not in roles.get("keep", []):
                roles["ignore"] = [*roles.get("ignore", []), source]
        else:
            rows.labels = labels
    rows.roles = json.dumps(declared(roles))
    return rows


def is_text(labels: Column) -> bool:
    return isinstance(labels.levels, list) and any(
        isinstance(one, str) for one in labels.levels
    )


def declared(roles: dict[str, Any]) -> dict[str, Any]:
    """The same, with the library's declared roles as pairs of a name and a value."""
    given = [
        (name, str(one))
        for name, *_ in _native.declared_roles()
        for value in [roles.pop(name, None)]
        for one in (value if isinstance(value, list) else [value] if value else [])
    ]
    return {**roles, "given": given}
