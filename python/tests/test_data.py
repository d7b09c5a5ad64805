"""Every kind of `X` gives the command line's model."""

import datetime as dt
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from scipy import sparse

import nrbm
from nrbm._rows import values_of


def test_a_frame_gives_the_bytes_of_the_command_line(patients, X, y, command):
    patients.to_csv("patients.csv", index=False)
    expected = command.model("patients.csv --label outcome")
    assert nrbm.ClassRBM().fit(X, y).to_bytes() == expected
    for frame in [
        pd.read_csv("patients.csv"),
        patients.convert_dtypes(dtype_backend="pyarrow"),
        pl.from_pandas(patients),
    ]:
        assert nrbm.ClassRBM().fit(frame, "outcome").to_bytes() == expected
    assert nrbm.NRBM(epochs=2).fit(patients).to_bytes() == command.model(
        "patients.csv --epochs 2"
    )


def test_keywords_are_the_flags(patients, command):
    patients.to_csv("patients.csv", index=False)
    Path("columns.csv").write_text(
        "name,unit,high,aliases\nage,years,85,alter;leeftijd\n"
    )
    flags = "--group patient --ignore sex --categorical visits --class-weights yes=3 --decay 0.01 --numbers bins"
    expected = command.model(
        f"patients.csv --label outcome --columns columns.csv {flags}"
    )
    keywords = {
        "ignore": "sex",
        "categorical": [4],
        "class_weights": {"yes": 3},
        "decay": 0.01,
        "numbers": "bins",
    }
    as_dict = {"age": {"unit": "years", "high": 85, "aliases": ["alter", "leeftijd"]}}
    for columns in [Path("columns.csv"), pd.read_csv("columns.csv"), as_dict]:
        assert (
            nrbm.ClassRBM(columns=columns, **keywords)
            .fit(patients, "outcome", groups="patient")
            .to_bytes()
            == expected
        )


def test_a_direction_holds(X, y):
    rows = X.iloc[[0] * 8].assign(age=range(20, 100, 10))
    for way, sign in [("increasing", 1), ("decreasing", -1)]:
        risks = (
            nrbm.ClassRBM(decay=0.01, **{way: "age"})
            .fit(X, y)
            .predict_proba(rows)[:, 1]
        )
        assert (sign * np.diff(risks) >= 0).all()


def test_predictions_have_the_bits_of_the_command_line(patients, X, y, command):
    model = nrbm.ClassRBM(decay=0.01).fit(X, y)
    model.save("risk.nrbm")
    patients.to_csv("patients.csv", index=False)
    printed = pd.read_csv(io.StringIO(command("predict risk.nrbm patients.csv")))
    expected = printed[["p_no", "p_yes"]].to_numpy(np.float32)
    assert list(model.predict(X)) == list(printed["prediction"])
    for estimator in [model, nrbm.load("risk.nrbm")]:
        for rows in [
            X,
            patients.iloc[:, ::-1],
            pl.from_pandas(X),
            X.to_numpy(),
            X.to_dict("list"),
        ]:
            assert np.array_equal(estimator.predict_proba(rows), expected)
    for row in range(30):
        for one in [X.iloc[[row]], pl.from_pandas(X)[row], X.iloc[row].to_dict()]:
            assert np.array_equal(model.predict_proba(one), expected[[row]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, bool, np.int64])
def test_an_array_gives_the_model_of_its_npy_file(bars, dtype, command):
    np.save("bars.npy", bars.astype(dtype))
    expected = command.model("bars.npy --epochs 2")
    for array in [bars.astype(dtype), np.asfortranarray(bars, dtype)]:
        assert nrbm.NRBM(epochs=2).fit(array).to_bytes() == expected


def test_a_float32_array_is_read_where_it_lies(bars):
    model = nrbm.NRBM(4, epochs=1).fit(bars)
    assert values_of(bars).values is bars
    data = model._dataset(bars)
    before = model._model.transform(data, (1, None))[0]
    bars[:] = 1
    after = model._model.transform(data, (1, None))[0]
    assert before != after == model.transform(bars).tobytes()


def test_a_sparse_matrix_stays_sparse():
    # As a dense array, this would take 320 GB.
    random, rows, columns = np.random.default_rng(0), 80_000, 1_000_000
    matrix = sparse.coo_array(
        (np.ones(rows), (np.arange(rows), random.integers(0, 50, rows) * 7)),
        (rows, columns),
    )
    model = nrbm.NRBM(2, epochs=1, words=50).fit(matrix)
    assert model.transform(matrix).shape == (rows, 2)


def test_sparse_and_dense_agree_with_labels_and_patients(bars):
    labels, groups = bars[:, 9] > 0, np.arange(300) // 3
    fit = lambda X, groups: (
        nrbm.ClassRBM(10, decay=0.01).fit(X, labels, groups=groups).predict_proba(X)
    )
    assert np.array_equal(fit(bars, groups), fit(sparse.csc_matrix(bars), groups))
    assert not np.array_equal(fit(bars, groups), fit(bars, None))


def test_an_array_may_have_holes(X, y):
    array = X[["age", "chol"]].to_numpy(float)
    model, named = (
        nrbm.Lasso(beta=0.01).fit(rows, y) for rows in (array, X[["age", "chol"]])
    )
    assert np.array_equal(model.predict_proba(array), named.predict_proba(X))
    assert np.array_equal(
        model.predict_proba(np.ma.masked_invalid(array)), named.predict_proba(array)
    )
    with pytest.raises(ValueError, match="infinity"):
        model.predict(np.array([[np.inf, 1]]))


@pytest.mark.parametrize("library", [pd, pl])
def test_types_say_how_a_column_is_read(library):
    rows = range(60)
    frame = library.DataFrame(
        {
            "stay": [dt.timedelta(hours=row * row % 50) for row in rows],
            "dx": [["I50.9", "E11.9", "N18.3"][: 1 + row % 3] for row in rows],
            "born": [dt.date(1950 + row % 9, 1, 1) for row in rows],
            "who": [2**60 + row // 2 for row in rows],
            "stage": [str(row % 12) for row in rows],
            "y": [row % 2 for row in rows],
        }
    )
    frame = (
        frame.astype({"stage": "category"})
        if library is pd
        else frame.cast({"stage": pl.Categorical})
    )
    read_as = {
        column.name: column.read_as
        for column in nrbm.inspect(frame, "y", groups="who").columns
    }
    assert [read_as[name] for name in ("stay", "dx", "born", "stage")] == [
        "number",
        "codes",
        "left out",
        "category",
    ]
    assert (
        nrbm.evaluate(
            frame, "y", groups="who", model="lasso", lasso=False, beta=0.1, repeats=1
        ).cohort.patients
        == 30
    )


def test_sas_stata_and_spss_come_through_pandas(patients):
    table = patients[["age", "chol", "ward", "outcome"]].replace("yes", "y")
    table = table.assign(ward=table["ward"].cat.rename_categories({"Café": "C"}))
    table.to_stata("patients.dta", write_index=False)
    coded = table.assign(ward=table["ward"].cat.codes)
    pyreadstat.write_sav(
        coded, "patients.sav", variable_value_labels={"ward": dict(enumerate("ABC"))}
    )
    pyreadstat.write_xport(
        table.astype({"ward": str}), "patients.xpt", file_format_version=5
    )
    fit = lambda frame: nrbm.Lasso(beta=0.01).fit(frame, "outcome").predict_proba(table)
    for frame in [
        pd.read_stata("patients.dta"),
        pd.read_spss("patients.sav"),
        pd.read_sas("patients.xpt"),
    ]:
        assert np.array_equal(fit(frame), fit(table))
