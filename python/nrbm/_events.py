"""One row for each admission, from dated events."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._columns import library_of, text
from ._frames import is_frame, usable
from ._keywords import listed
from ._results import FilePath, frame, parsed
from ._rows import Table, values_of
from ._warnings import warn

COLUMN_ROLES = (
    "patient",
    "date",
    "code",
    "description",
    "value",
    "discharge",
    "birth",
    "death",
    "sex",
)


def features(
    tables: Mapping[str, Any] | FilePath | Sequence[FilePath],
    *,
    admissions: str | Sequence[str] | None = None,
    admission_codes: Sequence[Any] | None = None,
    windows: Sequence[tuple[int, int] | str] | None = None,
    filter: str | None = None,
    preset: str | None = None,
    min_patients: int | None = None,
    end: Any = None,
    date_order: str | None = None,
    **columns: str | Sequence[str],
) -> Any:
    """Turn dated events into a frame with a row for each admission and readmission labels, as `nrbm features` does.

    Nothing after a row's date reaches its features. A label is missing if follow-up is too short. A pandas
    result has the account of what was read in `attrs["summary"]`.

    Parameters
    ----------
    tables
        Frames by name, such as `{"encounters": ..., "conditions": ..., "patients": ...}`, or files or their folder.
    admissions
        The table of admissions, if it is not named like encounters, admissions or visits.
    admission_codes
        The codes that count as an admission.
    windows
        Months before the assessment, by default `[(0, 3), (3, 6), (6, 12), (12, 24)]`.
    filter
        How the events of a window are weighted: uniform or half-gaussian.
    preset
        With `"paper"`, every count, reading and age is squeezed between 0 and 1.
    min_patients
        The patients who must have a code for it to be kept.
    end, date_order
        The last day that the records cover, and dmy, mdy or ymd where the dates do not show it.
    **columns
        Names to try before the usual ones: `patient_column`, and likewise for date, code, description,
        value, discharge, birth, death and sex.
    """
    for name in columns.keys() - {f"{role}_column" for role in COLUMN_ROLES}:
        raise TypeError(f"features() got an unexpected keyword argument {name!r}")
    spans = windows and [
        one if isinstance(one, str) else f"{one[0]}-{one[1]}" for one in listed(windows)
    ]
    lists = {
        "admissions": admissions,
        "admission_codes": admission_codes,
        "windows": spans,
        **columns,
    }
    given: dict[str, Any] = {
        name: [text(one) for one in listed(value)]
        for name, value in lists.items()
        if value is not None
    }
    given.update(
        filter=filter,
        preset=preset,
        min_patients=min_patients,
        end=None if end is None else text(end),
        date_order=date_order,
    )

    frames = (
        {name: usable(one) for name, one in tables.items()}
        if isinstance(tables, Mapping)
        else {}
    )
    paths: list[Any] = (
        []
        if isinstance(tables, Mapping)
        else [tables]
        if is_frame(tables) or hasattr(tables, "__arrow_c_stream__")
        else listed(tables)
    )
    if not all(isinstance(path, (str, os.PathLike)) for path in paths):
        raise TypeError(
            "frames need names, which say what they hold; give a dict such as {'encounters': frame}"
        )
    named = [(name, table_of(name, values)) for name, values in frames.items()]
    header, keys, numbers, report = _native.features(named, paths, json.dumps(given))
    warn(report.warnings)

    values = np.frombuffer(numbers, np.float32).reshape(len(keys), len(header) - 2).T
    patients, dates = (
        [key[0] for key in keys],
        np.array([key[1] for key in keys], "datetime64[ms]"),
    )
    cells: dict[str, Any] = dict(zip(header, [patients, dates, *values]))
    if "follow_up_end" in cells:
        cells["follow_up_end"] = [key[2] or None for key in keys]
    rows = frame(
        cells,
        library_of(next(iter(frames.values()), None)),
    )
    if library_of(rows) == "pandas":
        rows.attrs["summary"] = parsed(report.json)
    return rows


def table_of(name: str, values: Any) -> Table:
    if is_frame(values) and len(values) == 0:
        values = {heading: [] for heading in values.columns}
    table = values_of(values, as_table=True)
    if not isinstance(table, Table) or table.names is None:
        raise TypeError(f"{name} needs named columns")
    table.add_index(values)
    return table
