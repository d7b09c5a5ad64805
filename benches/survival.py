#!/usr/bin/env python3
"""The time to an event: nrbm beside ridge Cox and a random survival forest, as Markdown tables.

Every model gets the same five folds. Skill is the share of Kaplan-Meier's Brier score that a model
removes, at the nine deciles of the event times. Each fit has one thread, and nrbm's time is that of the
whole command. Needs numpy, pandas and scikit-survival.
"""

import argparse
import io
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parent.parent
Array = Any
# A score that ranks the test rows, their survival at each time, and the seconds that the fit took.
Answer = tuple[Array, Array, float]

PEERS: dict[str, Callable[[], Any]] = {
    "Ridge Cox": lambda: GridSearchCV(
        CoxPHSurvivalAnalysis(), {"alpha": [0.1, 1, 10, 100, 1000]}, cv=3
    ),
    "Forest": lambda: RandomSurvivalForest(min_samples_leaf=15, random_state=0),
}


def outcome(rows: pd.DataFrame) -> Array:
    return Surv.from_arrays(rows["event"] == 1, rows["time"])


def peer(name: str, table: pd.DataFrame, split: Any, times: Array) -> Answer:
    columns = table.drop(columns=["time", "event"])
    factors = [own for own in columns if own.startswith("fac_")]
    X, (train, test) = pd.get_dummies(columns, columns=factors).astype(float), split
    X = (
        SimpleImputer(strategy="median", add_indicator=True)
        .fit(X.iloc[train])
        .transform(X)
    )
    X = StandardScaler().fit(X[train]).transform(X)
    start = time.perf_counter()
    model = PEERS[name]().fit(X[train], outcome(table.iloc[train]))
    seconds = time.perf_counter() - start
    model = getattr(model, "best_estimator_", model)
    curves = model.predict_survival_function(X[test])
    return model.predict(X[test]), np.array([curve(times) for curve in curves]), seconds


def timed(*command: Any) -> tuple[str, float]:
    start = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return done.stdout, time.perf_counter() - start


def ours(nrbm: Path, folder: Path, times: Array) -> tuple[Answer, float]:
    """It also gives the seconds of a classifier of the status, on the same rows."""
    model = folder / "model.nrbm"
    train = [
        nrbm,
        "train",
        folder / "train.csv",
        "--label",
        "event",
        "--threads",
        "1",
        "--force",
    ]
    classifier = timed(*train, "--ignore", "time", "-o", model)[1]
    seconds = timed(*train, "--time", "time", "-o", model)[1]
    predict = [nrbm, "predict", model, folder / "test.csv"]
    score, risks = (
        pd.read_csv(io.StringIO(timed(*predict, *flags)[0]))
        .filter(like="risk_")
        .to_numpy()
        for flags in ([], ["--horizon", ",".join(map(str, times))])
    )
    return (score[:, 0], 1 - risks, seconds), classifier


def measured(
    answer: Answer, table: pd.DataFrame, split: Any, times: Array
) -> dict[str, float]:
    (score, survival, seconds), y = answer, outcome(table)
    train, test = y[split[0]], y[split[1]]
    steps, curve = kaplan_meier_estimator(train["event"], train["time"])
    usual = np.append(1, curve)[np.searchsorted(steps, times, "right")]
    brier, of_usual = (
        brier_score(y, test, own, times)[1].mean()
        for own in (survival, np.tile(usual, (len(test), 1)))
    )
    concordance = concordance_index_censored(test["event"], test["time"], score)[0]
    return {
        "concordance": concordance,
        "skill": 1 - brier / of_usual,
        "seconds": seconds,
    }


def cohort(nrbm: Path, path: Path, folder: Path) -> list[dict[str, Any]]:
    table, found = pd.read_csv(path), []
    deciles = np.quantile(table["time"][table["event"] == 1], np.arange(1, 10) / 10)
    for split in StratifiedKFold(5, shuffle=True, random_state=0).split(
        table, table["event"]
    ):
        tested = table["time"].iloc[split[1]]
        times = np.unique(
            deciles[
                (deciles >= tested.min()) & (deciles < tested.max()) & (deciles > 0)
            ]
        )
        for name, rows in zip(["train.csv", "test.csv"], split):
            table.iloc[rows].to_csv(folder / name, index=False)
        own, classifier = ours(nrbm, folder, times)
        answers = {"nrbm": own} | {
            name: peer(name, table, split, times) for name in PEERS
        }
        rows = [
            {"model": name} | measured(one, table, split, times)
            for name, one in answers.items()
        ]
        rows.append({"model": "nrbm classifier", "seconds": classifier})
        found += [{"cohort": path.stem} | row for row in rows]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", type=Path, nargs="+", help="with columns time, event, num_* and fac_*"
    )
    parser.add_argument("--nrbm", type=Path, default=ROOT / "target/release/nrbm")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        found = pd.DataFrame(
            row
            for path in arguments.tables
            for row in cohort(arguments.nrbm, path, Path(folder))
        )
    for measure in ["concordance", "skill", "seconds"]:
        means = found.pivot_table(measure, "cohort", "model", sort=False)
        means.loc["Mean"] = means.mean()
        print(f"\n| {measure} | " + " | ".join(means.columns) + " |")
        print("| --- " * (1 + len(means.columns)) + "|")
        for name, row in means.iterrows():
            print(f"| {name} | " + " | ".join(f"{own:.4f}" for own in row) + " |")


if __name__ == "__main__":
    main()
