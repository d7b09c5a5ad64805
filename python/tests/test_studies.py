"""Evaluation, stability, explanations, parts and features, held to the command line."""

import ctypes
import io
import pickle
import re
import runpy
import subprocess
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from sklearn.metrics import roc_auc_score

import nrbm

ROOT = Path(__file__).resolve().parents[2]
QUICK = {"decay": 0.01, "hidden": 10, "beta": 0.01}
QUICK_FLAGS = "--label outcome --decay 0.01 --hidden 10 --beta 0.01 --threads 1"


def test_the_readme_goes_from_a_frame_to_c_with_the_same_answers(patients):
    patients[["age", "chol", "ward", "outcome"]].to_csv("patients.csv", index=False)
    readme = (ROOT / "README.md").read_text()
    Path("example.py").write_text(
        re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    )
    names = runpy.run_path("example.py")
    assert "AUC" in Path("report.html").read_text()

    subprocess.run(
        ["cc", "-std=c99", "-O2", "-shared", "-fPIC", "risk.c", "-o", "risk.so", "-lm"],
        check=True,
    )
    risk, header = ctypes.CDLL(Path("risk.so").resolve()), Path("risk.h").read_text()
    macro = lambda name: int(
        re.search(rf"#define RISK_{name.upper()}\w* (\d+)", header)[1]
    )
    assert risk.risk_self_test() == 0
    for row, expected in zip(
        patients.itertuples(), names["model"].predict_proba(patients), strict=True
    ):
        values, answer = (ctypes.c_float * 3)(), (ctypes.c_float * 2)()
        for name, value in [
            ("age", row.age),
            ("chol", row.chol),
            ("ward", macro(f"level_ward_{row.ward[:3]}")),
        ]:
            values[macro(f"column_{name}")] = value
        assert risk.risk_predict(values, answer, None) == 0 and list(answer) == list(
            expected
        )


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        (
            "--group patient --folds 3 --repeats 2 --compare age",
            {"groups": "patient", "folds": 3, "repeats": 2, "compare": "age"},
        ),
        (
            "--date seen --split-date 2021-03-01",
            {"date": "seen", "split_date": pd.Timestamp("2021-03-01")},
        ),
        ("--test later.csv", {}),
    ],
)
def test_evaluate_gives_the_figures_of_the_command(patients, command, flags, keywords):
    earlier, later = patients[:180], patients[180:]
    earlier.to_csv("earlier.csv", index=False)
    later.to_csv("later.csv", index=False)
    expected = command.json(f"evaluate earlier.csv {QUICK_FLAGS} {flags}")
    result = nrbm.evaluate(earlier, "outcome", **QUICK, **(keywords or {"test": later}))
    assert result.models == expected["models"]
    assert list(result.to_frame()["auc"]) == [
        model["auc"] for model in expected["models"]
    ]
    own = result.predictions.query("model == 'classrbm'").groupby(["repeat", "fold"])
    assert np.mean(
        [roc_auc_score(fold["label"], fold["p_yes"]) for _, fold in own]
    ) == pytest.approx(result.models[0].auc)


def test_a_report_shows_and_saves(X, y):
    X = pl.from_pandas(X.rename(columns={"age": '"><script>age'}))
    result = nrbm.evaluate(
        X, y, model=nrbm.Lasso(beta=0.01), lasso=False, folds=2, repeats=1
    )
    assert isinstance(result.to_frame(), pl.DataFrame) and "lasso" in repr(result)
    assert (
        "<iframe" in result._repr_html_()
        and "<script" not in result._repr_html_() + result.html
    )
    assert result.estimator.to_bytes() == nrbm.Lasso(beta=0.01).fit(X, y).to_bytes()
    result.save("report.json")
    assert pd.read_json("report.json", typ="series")["models"][0]["name"] == "lasso"
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    with pytest.raises(ValueError, match=r"\.html"):
        result.save("report.pdf")


def test_stability_gives_the_figures_of_the_command(patients, command):
    patients.to_csv("patients.csv", index=False)
    flags = "--label outcome --model lasso,univariate --bootstraps 5 --shuffles 19 --top 2,3 --beta 0.01"
    expected = command.json(f"stability patients.csv {flags} --threads 1 -o mean.nrbm")
    result = nrbm.stability(
        patients,
        "outcome",
        model=["lasso", "univariate"],
        bootstraps=5,
        shuffles=19,
        top=[2, 3],
        beta=0.01,
    )
    assert result.models == expected["models"]
    assert result.factors["column"][0] == "age"
    assert result.estimators["lasso"].to_bytes() == Path("mean.nrbm").read_bytes()


def studies(X, y, **machine):
    later, few = (
        (X[180:], y[180:]),
        {"bootstraps": 3, "interval_bootstraps": 4, "shuffles": 19},
    )
    return [
        nrbm.stability(
            X,
            y,
            model=["nrbm+net", "lasso"],
            hidden=4,
            epochs=2,
            beta=0.01,
            **few,
            **machine,
        ),
        nrbm.evaluate(
            X, y, groups=X["patient"], folds=3, repeats=2, **QUICK, **machine
        ),
        nrbm.evaluate(X[:180], y[:180], test=later, **QUICK, **machine),
    ]


def test_two_dask_workers_give_the_results_of_one_thread(X, y):
    expected = studies(X, y, n_jobs=1)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        found = studies(X, y)
        assert all(
            client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )
    for one, other in zip(found, expected, strict=True):
        assert one.to_dict() == other.to_dict() and one.html == other.html


def test_explanations_are_those_of_the_command(patients, X, y, command):
    model = nrbm.ClassRBM(decay=0.01).fit(X, y)
    model.save("risk.nrbm")
    patients[100:].to_csv("patients.csv", index=False)
    expected = pd.read_csv(
        io.StringIO(command("explain risk.nrbm patients.csv")), keep_default_na=False
    )
    found = model.explain(X[100:])
    pd.testing.assert_frame_equal(
        found, expected.set_axis(X.index[100:]), check_dtype=False, rtol=1e-6
    )


def test_ranges_are_those_of_the_command(X, y, command):
    model = nrbm.ClassRBM(decay=0.01).fit(X, y)
    model.save("risk.nrbm")
    rows = X[:40].assign(chol=X["chol"].mask(X.index % 2 == 0))
    rows.to_csv("rows.csv", index=False)
    expected = pd.read_csv(io.StringIO(command("predict risk.nrbm rows.csv --range")))
    found = model.predict_range(rows)
    assert found["next_test"][0] == "chol" and found["p_low"][0] < found["p_high"][0]
    expected = expected.fillna({"flags": ""})[found.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-6)


def test_validate_and_update_are_those_of_the_command(patients, command):
    model = nrbm.ClassRBM(decay=0.01).fit(patients[:120], "outcome")
    model.save("risk.nrbm")
    later = patients[120:]
    later.to_csv("later.csv", index=False)
    expected = command.json("validate risk.nrbm later.csv --by ward --compare age")
    result = model.validate(later, by="ward", compare=["age"])
    assert all(result[key] == expected[key] for key in ("models", "subgroups", "shift"))
    assert list(result.to_frame("subgroups")["value"]) == ["A", "B", "Café"]
    values = later.drop(columns="outcome").to_numpy()
    assert model.validate(values, later["outcome"]).models[0] == result.models[0]
    assert model.explain_overall(later).to_dict() == command.json(
        "explain risk.nrbm later.csv --overall"
    )

    Path("card.json").write_text('{"name": "Risk"}')
    command(
        "update risk.nrbm later.csv --recalibrate --sensitivity 0.9 --card card.json -o new.nrbm"
    )
    for card in [{"name": "Risk"}, "card.json"]:
        updated = model.recalibrate(later, sensitivity=0.9, card=card)
        assert updated.to_bytes() == Path("new.nrbm").read_bytes()
    assert updated.update_.after.sensitivity >= 0.9
    assert model.update(threshold=0.25).threshold_ == 0.25
    assert model.to_bytes() == Path("risk.nrbm").read_bytes()


def test_parts_are_tiles_or_lists(bars, X, command):
    model = nrbm.NRBM(16, epochs=20).fit(bars)
    model.save("bars.nrbm")
    command("parts bars.nrbm -o parts.png")
    assert model.parts()._repr_png_() == Path("parts.png").read_bytes()
    model = nrbm.NMF(3).fit(X.rename(columns={"ward": "<b>ward"}))
    parts = model.parts(top=2)
    assert parts.png is None and "<b>" not in parts._repr_html_()
    for unit, name, weight in parts.to_frame().itertuples(index=False):
        assert model.components_[
            unit, list(model.input_names_).index(name)
        ] == np.float32(weight)


def test_features_are_those_of_the_command(command):
    random = np.random.default_rng(0)
    events = lambda count, codes: pd.DataFrame(
        {
            "patient": random.integers(100, 130, count),
            "date": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, count), unit="D"),
            "code": random.choice(codes, count),
        }
    )
    tables = {
        "conditions": events(300, ["I50", "E11"]),
        "encounters": events(120, ["inpatient"]),
    }
    Path("db").mkdir()
    for name, table in tables.items():
        table.to_parquet(f"db/{name}.parquet")
    printed = io.StringIO(command("features db --windows 0-3,3-12"))
    expected = pd.read_csv(printed, parse_dates=["date"], dtype={"patient": str})
    for source in [tables, "db"]:
        found = nrbm.features(source, windows=[(0, 3), (3, 12)])
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)
        assert found.attrs["summary"].rows == len(expected) > 100
