"""One value means the same in a frame, in its files and in an array."""

import io
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nrbm

FROZEN = Path(__file__).parents[2] / "tests" / "compat" / "durations"


def lasso(**keywords):
    return nrbm.Lasso(beta=0.005, **keywords)


@pytest.fixture
def typed(patients):
    minutes = (patients["age"] - 25) * 97 + np.arange(len(patients)) % 13
    return (
        patients.drop(columns="age")
        .assign(
            stay=pd.to_timedelta(minutes, unit="min"),
            seen=patients["seen"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
            month=patients["seen"].dt.to_period("M"),
            pain=pd.Categorical(np.arange(len(patients)) % 7 % 4),
            icd9=np.array([250.83, 401.9, 38.9], np.float32)[
                np.arange(len(patients)) % 3
            ],
        )
        .set_index("patient")
    )


def test_a_frame_and_its_files_give_one_model(typed, command):
    model = lasso().fit(typed, "outcome")
    expected = model.predict_proba(typed)[:, 1]
    assert "patient" not in model._model.columns
    assert "icd9 = 250.83" in model.input_names_ and "pain = 2" in model.input_names_
    typed.to_csv("a.csv")
    typed.to_parquet("a.parquet")
    typed.assign(stay=typed["stay"].dt.as_unit("s")).to_parquet("seconds.parquet")
    polars = pl.from_pandas(typed.drop(columns="month"))
    polars.write_parquet("polars.parquet")
    flags = "--label outcome --model lasso --beta 0.005"
    assert command.model(f"a.parquet {flags}") == model.to_bytes()
    assert lasso().fit(pa.table(typed), "outcome").to_bytes() == model.to_bytes()
    for file in ["a.csv", "a.parquet", "seconds.parquet", "polars.parquet"]:
        printed = pd.read_csv(io.StringIO(command(f"predict command.nrbm {file}")))
        assert np.array_equal(printed["p_yes"].to_numpy(np.float32), expected), file
    for rows in [polars, typed[:3], polars[:3], typed.iloc[0].to_dict()]:
        found = model.predict_proba(rows)[:, 1]
        assert np.array_equal(found, expected[: len(found)])
    hours = (typed["stay"] / pd.Timedelta(hours=1)).astype(str) + " h"
    np.testing.assert_allclose(
        model.predict_proba(typed.assign(stay=hours))[:, 1], expected, atol=1e-5
    )
    report = nrbm.evaluate(typed, "outcome", model=lasso(), lasso=False, repeats=1)
    assert report.cohort.patients == len(typed) // 2


def test_a_duration_needs_a_model_that_knows_its_unit(typed):
    days = typed["stay"] / pd.Timedelta(days=1)
    with pytest.raises(ValueError, match="lengths of time"):
        lasso().fit(typed.assign(stay=days), "outcome").predict(typed)
    named = lasso().fit(
        typed.assign(stay=days).rename(columns={"stay": "stay_days"}), "outcome"
    )
    risks = [
        named.predict_proba(typed.assign(stay_days=own))
        for own in (days, typed["stay"])
    ]
    np.testing.assert_allclose(*risks, atol=1e-5)


def test_a_model_of_an_earlier_release_keeps_its_answers_for_durations(command):
    stays = pd.DataFrame(
        {"stay": pd.to_timedelta([5, 76, 250], unit="h").as_unit("us")}
    )
    stays.to_parquet("stays.parquet")
    hours, ticks = (nrbm.load(FROZEN / f"{name}.nrbm") for name in ("hours", "ticks"))
    expected = hours.predict_proba({"stay": [5, 76, 250]})
    assert np.array_equal(hours.predict_proba(stays), expected)
    printed = pd.read_csv(
        io.StringIO(command(f"predict {FROZEN}/ticks.nrbm stays.parquet"))
    )
    np.testing.assert_allclose(printed["p_1"], expected[:, 1], atol=1e-5)
    with pytest.raises(ValueError, match="lengths of time"):
        ticks.predict(stays)
    assert (
        "lengths of time"
        in command.run(f"predict {FROZEN}/hours.nrbm stays.parquet").stderr
    )


class Stream:
    """A table of some other library, which can be read once."""

    def __init__(self, frame):
        self.reader = pa.table(frame).to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("absent", [[], ["pandas"], ["pandas", "polars"]])
def test_any_arrow_stream_is_matched_by_name(patients, X, absent, monkeypatch):
    model = lasso().fit(patients, "outcome")
    streams = Stream(patients), Stream(X.iloc[:, ::-1])
    expected = model.predict_proba(X)
    monkeypatch.setattr(
        "importlib.util.find_spec",
        lambda name: name not in absent and sys.modules[name],
    )
    assert lasso().fit(streams[0], "outcome").to_bytes() == model.to_bytes()
    assert np.array_equal(model.predict_proba(streams[1]), expected)


def test_other_tables_are_matched_by_name_or_get_a_remedy(X, y):
    model = lasso().fit(X[["age", "chol"]], y)
    expected = model.predict_proba(X)
    assert np.array_equal(
        model.predict_proba(X[["chol", "age"]].to_records(index=False)), expected
    )
    with pytest.raises(TypeError, match=r"X.collect\(\)"):
        model.predict(pl.from_pandas(X).lazy())
    nested = pl.from_pandas(X).select(labs=pl.struct("age", "chol"))
    assert np.array_equal(
        lasso().fit(nested, y).predict_proba(nested.to_arrow()), expected
    )


@pytest.mark.parametrize("names", [[51222, 50912, 7], [1, 2, 3], [2, 0, 1], [0, 1, 2]])
def test_whole_numbers_are_names(X, y, names):
    frame = X[["age", "chol", "visits"]].astype(float).fillna(3).set_axis(names, axis=1)
    for model, apply in [
        (lasso().fit(frame, y), "predict_proba"),
        (nrbm.NMF(2).fit(frame), "transform"),
    ]:
        expected = getattr(model, apply)(frame)
        for rows in [frame.iloc[:, ::-1], frame.iloc[:, [1, 2, 0]], frame.to_numpy()]:
            np.testing.assert_allclose(getattr(model, apply)(rows), expected, atol=1e-6)
    assert lasso(ignore=[0]).fit(frame, y).coef_[0, 0] == 0


def test_long_ids_stay_apart(X, y):
    ids = [Decimal(2**60 + row // 2) for row in range(len(y))]
    report = nrbm.evaluate(
        X[["age"]], y, groups=ids, model=lasso(), lasso=False, repeats=1
    )
    assert report.cohort.patients == len(y) // 2


def test_the_zero_of_sas_is_a_class(X, y):
    labels = np.where(y == "yes", 1.0, 5.397605346934028e-79)
    assert lasso().fit(X, labels).classes_.tolist() == [0, 1]


def test_bytes_are_decoded_as_a_file_is(X, y):
    wards = (
        X["ward"]
        .astype(str)
        .map({"A": "терапия", "B": "хирургия", "Café": "неврология"})
    )
    model = lasso().fit(X.assign(ward=wards.str.encode("cp1251")), y)
    assert "ward = хирургия" in model.input_names_


def test_a_frames_own_array_is_taken(X, y):
    frame = pd.get_dummies(X[["age", "ward"]]).assign(
        stage=pd.Categorical(np.arange(len(y)) % 3), code=2**25 + np.arange(len(y)) % 2
    )
    model = lasso(categorical="code").fit(frame, y)
    for array in [frame.to_numpy(float), frame.to_numpy()]:
        assert np.array_equal(model.predict_proba(array), model.predict_proba(frame))


def test_an_index_that_differs_is_refused(X, y):
    model, shuffled = lasso().fit(X, y), y.sample(frac=1, random_state=0)
    for call in [lasso().fit, nrbm.evaluate, model.validate, model.score]:
        with pytest.raises(ValueError, match="different indexes"):
            call(X, shuffled)
    with pytest.raises(ValueError, match="different indexes"):
        lasso().fit(X, y, groups=X["patient"][::-1])
    # A fresh index says nothing of the order.
    half = lasso().fit(X[1::2], y[1::2]).to_bytes()
    assert lasso().fit(X[1::2].reset_index(drop=True), y[1::2]).to_bytes() == half


def test_the_labels_own_column_is_no_input(patients, y):
    expected = lasso().fit(patients, "outcome")
    assert lasso().fit(patients, y).to_bytes() == expected.to_bytes()
    graded = patients.assign(outcome=(y == "yes") * (1 + patients["age"] % 3))
    for frame, labels in [(patients, y.to_numpy()), (graded, graded["outcome"] > 0)]:
        model = lasso().fit(frame, labels)
        assert np.array_equal(
            model.predict_proba(frame), expected.predict_proba(patients)
        )
        assert model.coef_.shape == (1, patients.shape[1])

    numbered = pd.DataFrame({0: patients["age"], 1: (y == "yes").astype(int)})
    assert lasso().fit(numbered, numbered[1]).coef_[0, 1] == 0


def test_whole_numbers_give_the_commands_bits(patients, X, y, command):
    patients.to_csv("p.csv", index=False)
    model = nrbm.ClassRBM(integer=True).fit(X, y)
    model.save("m.nrbm")
    command("predict m.nrbm p.csv -o answers.csv")
    risks = model.predict_proba(X)[:, 1]
    assert np.array_equal(pd.read_csv("answers.csv").p_yes.astype(np.float32), risks)
    floats = nrbm.ClassRBM().fit(X, y)
    assert np.array_equal(floats.update(integer=True).predict_proba(X)[:, 1], risks)
    assert 0 < np.abs(floats.predict_proba(X)[:, 1] - risks).max() < 0.01
